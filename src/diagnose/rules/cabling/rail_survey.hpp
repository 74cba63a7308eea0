// How each host differs from the similar hosts of its family, which stand in for a plan.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "join/cluster.hpp"

namespace ibwhy::diagnose::cabling {

// An adapter that similar hosts have in the fabric.
struct Lack {
  std::string place;                 // empty if only their number tells
  std::optional<join::NodeId> leaf;  // on which the host's neighbours have it
};

// A cable in another leaf than the neighbours use for it.
struct Stray {
  const join::Plug* plug = nullptr;
  std::string place;
  join::NodeId leaf = 0;  // where it belongs
};

// Whether so few adapters may be meant.
enum class Intent : std::uint8_t {
  Unlikely,
  Possible,  // worth a note, unless the leaves show a loss
  Likely,    // a second kind of host, unless the leaves show a loss or one is dead
};

struct OddHost {
  const join::WiredHost* host = nullptr;
  const join::WiredHost* model = nullptr;  // a host that has all that this one should
  std::size_t complete_hosts = 0;          // that are like the model
  std::size_t alike_hosts = 0;             // that have the same adapters as this one
  std::vector<Lack> lacks;
  std::vector<Stray> strays;
  Intent intent = Intent::Unlikely;
  bool is_renumbered = false;  // its adapters are in the usual order, under other names
  bool is_at_an_end = false;   // its name comes before or after those of all complete hosts
};

std::vector<OddHost> find_odd_hosts(const join::HostFamily& family);

// Rails come in powers of two. This is three quarters of one or more, and not all of it.
bool is_nearly_whole(std::size_t rails);
// Whether so few adapters are half of the usual ones at most, even if a dead leaf has cost the usual hosts some.
bool is_half_or_less(std::size_t adapters, std::size_t usual);

// "mlx5_4", "HCA-3"; empty if the place has no name.
std::string rail_name(const join::HostFamily& family, const std::string& place);
std::string device_at(const join::HostFamily& family, const std::string& place);
std::optional<join::NodeId> sole_leaf(const join::WiredHost& host);  // nothing if it is on several
const join::Plug* plug_at(const join::WiredHost& host, const std::string& place);

}  // namespace ibwhy::diagnose::cabling

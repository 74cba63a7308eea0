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
  Possible,  // worth a note
  Likely,    // a second kind of host, unless something else shows a dead leaf
};

struct OddHost {
  const join::WiredHost* host = nullptr;
  const join::WiredHost* model = nullptr;  // a host that has all that this one should
  std::size_t complete_hosts = 0;          // that are like the model
  std::vector<Lack> lacks;
  std::vector<Stray> strays;
  Intent intent = Intent::Unlikely;
  bool is_renumbered = false;  // its adapters are in the usual order, under other names
};

std::vector<OddHost> find_odd_hosts(const join::HostFamily& family);

// "mlx5_4", "HCA-3"; empty if the place has no name.
std::string rail_name(const join::HostFamily& family, const std::string& place);
std::string device_at(const join::HostFamily& family, const std::string& place);
std::optional<join::NodeId> sole_leaf(const join::WiredHost& host);  // nothing if it is on several
const join::Plug* plug_at(const join::WiredHost& host, const std::string& place);

}  // namespace ibwhy::diagnose::cabling

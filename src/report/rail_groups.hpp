// Sorts the hosts and leaves of a fabric that is wired by rail into groups: the hosts that share a leaf on each rail.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/report.hpp"

namespace ibwhy::report {

// Rails on which nothing was seen, though the neighbours have them.
struct AbsentRails {
  std::vector<std::string> rails;
  std::size_t alarm = 0;  // the number of the first that suspects a part that is not in the topology; zero: none does
};

// Adapters, leaves and links are indexes into the topology.
struct RailHost {
  std::string name;
  std::vector<std::uint32_t> adapters;  // those that are on a rail
  std::vector<std::size_t> links;       // from those to their leaves
  AbsentRails absent;
};

struct RailGroup {
  std::vector<std::uint32_t> leaves;  // in the order of their rails
  std::vector<RailHost> hosts;        // in natural order; never empty
  std::vector<std::string> rails;     // in natural order, the absent ones too
  AbsentRails absent;
};

// In the order of their first hosts. Empty if the fabric has no rails.
std::vector<RailGroup> group_by_rails(const Report& report);

const std::string& rail_of(const Topology& topology, std::size_t link);  // its adapter's, or else its leaf's
std::string hostlist_of(const RailGroup& group);

}  // namespace ibwhy::report

// Finds the parts of one cluster in an earlier reading or a baseline, and how their counters have moved since.
#pragma once

#include <optional>

#include "join/cluster.hpp"

namespace ibwhy::join {

struct Growth {
  std::uint64_t rise = 0;         // a counter that fell was cleared, so its whole value is new
  std::optional<double> seconds;  // between the two readings, if both have a time
};

class Earlier {
 public:
  Earlier(const Cluster& now, const Cluster& then) : now_(now), then_(then) {}

  // By GUID, or else by host and device, or a switch by its cables. Nothing where that fits none, or several.
  const Node* node(const Node& node) const;
  const Port* port(const Port& port) const;
  const Machine* machine_in_same_boot(const Machine& machine) const;      // a boot clears what its kernel has counted
  std::optional<Growth> growth(const Port& port, Counter counter) const;  // nothing if either reading lacks it

 private:
  const Node* replaced_switch(const Node& node) const;

  const Cluster& now_;
  const Cluster& then_;
};

}  // namespace ibwhy::join

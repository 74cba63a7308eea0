// How often a port has counted its link going down.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

struct Downs {
  const join::Port* port = nullptr;  // none if the counter was not read
  std::uint64_t total = 0;
  std::optional<std::uint64_t> fresh;  // since the earlier reading
  std::optional<double> seconds;
};

struct Bounce {
  const join::Port* near = nullptr;  // the host's end, if the cable has one
  const join::Port* far = nullptr;
  Downs lower;
  Downs upper;
  bool is_alone_in_its_host = false;  // whose other links have been counted too

  bool is_dated() const { return lower.fresh || upper.fresh; }
  std::uint64_t count(const Downs& end) const { return is_dated() ? end.fresh.value_or(0) : end.total; }
  std::uint64_t most() const { return std::max(count(lower), count(upper)); }
};

Downs downs_at(const join::Port* port, const Context& context);
Fact downs_fact(const Downs& downs, const join::Cluster& cluster);
void add_downs_facts(const Bounce& bounce, const join::Cluster& cluster, std::vector<Fact>& facts);  // of both ends

// What more than half of a part's cables have counted. Those that are not listed have counted nothing.
template <typename Cable, typename Count>
std::uint64_t shared_by_most(const std::vector<Cable>& listed, std::size_t cables, Count count) {
  std::vector<std::uint64_t> counts(std::max(cables, listed.size()));
  std::ranges::transform(listed, counts.begin(), count);
  std::ranges::sort(counts);
  return counts[(counts.size() - 1) / 2];
}

// A switch that restarts forgets its own counts. Most of its neighbours have one more.
std::map<join::NodeId, std::vector<Bounce>> restarted_switches(const std::vector<Bounce>& bounces,
                                                               const join::Cluster& cluster);

}  // namespace ibwhy::diagnose

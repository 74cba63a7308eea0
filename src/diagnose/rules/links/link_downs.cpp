#include "diagnose/rules/links/link_downs.hpp"

#include <fmt/format.h>

#include "base/strings.hpp"
#include "diagnose/rules/cables.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

// Its hosts may have been restarted together, but that leaves the links to other switches alone.
bool has_lost_its_trunks(const join::Node& node, const std::vector<Bounce>& bounces, const join::Cluster& cluster) {
  const auto is_trunk = [&](const join::Port& port) { return leads_to_a_switch(cluster, port); };
  const auto lost =
      std::ranges::count_if(bounces, [&](const Bounce& one) { return is_trunk(*one.near) && is_trunk(*one.far); });
  return 2 * lost >= std::ranges::count_if(node.ports, is_trunk);
}

}  // namespace

Downs downs_at(const join::Port* port, const Context& context) {
  const std::optional<std::uint64_t> total = port != nullptr ? port->counter(Counter::LinkDowned) : std::nullopt;
  if (!total) return {};
  const std::optional<join::Growth> growth = context.earlier().growth(*port, Counter::LinkDowned);
  if (!growth) return {port, *total};
  return {port, *total, growth->rise, growth->seconds};
}

Fact downs_fact(const Downs& downs, const join::Cluster& cluster) {
  const join::Reading reading = *downs.port->reading(Counter::LinkDowned);
  std::string age = reading.is_saturated() ? " (counter full), age unknown" : ", age unknown";
  if (downs.fresh) age = downs.seconds ? " in " + describe_duration(*downs.seconds) : " since the earlier reading";
  return {fmt::format("{}: went down {}{}", describe(link_end(cluster, downs.port->id)),
                      counted(downs.fresh.value_or(downs.total), "time"), age),
          to_string(reading.seen.source())};
}

void add_downs_facts(const Bounce& bounce, const join::Cluster& cluster, std::vector<Fact>& facts) {
  for (const Downs* end : {&bounce.lower, &bounce.upper}) {
    if (end->port != nullptr) facts.push_back(downs_fact(*end, cluster));
  }
}

std::map<join::NodeId, std::vector<Bounce>> restarted_switches(const std::vector<Bounce>& bounces,
                                                               const join::Cluster& cluster) {
  constexpr std::size_t kFewestLinks = 3;
  std::map<join::NodeId, std::vector<Bounce>> seen_by_neighbours;
  for (const Bounce& bounce : bounces) {
    if (bounce.far == nullptr) continue;
    if (bounce.count(bounce.lower) > 0) seen_by_neighbours[bounce.far->id.node].push_back(bounce);
    if (bounce.count(bounce.upper) > 0) seen_by_neighbours[bounce.near->id.node].push_back(bounce);
  }
  std::erase_if(seen_by_neighbours, [&](const auto& entry) {
    const auto& [id, own] = entry;
    const join::Node& node = cluster.node(id);
    if (!node.is_switch() || own.size() < kFewestLinks) return true;
    const auto links = std::ranges::count_if(node.ports, [](const join::Port& port) { return port.link.has_value(); });
    return 4 * std::ssize(own) < 3 * links || !has_lost_its_trunks(node, own, cluster);
  });
  return seen_by_neighbours;
}

}  // namespace ibwhy::diagnose

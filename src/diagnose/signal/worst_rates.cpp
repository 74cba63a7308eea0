#include "diagnose/signal/worst_rates.hpp"

#include <algorithm>

#include "diagnose/signal/meter.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::size_t kWorstListed = 10;

struct RatedPort {
  join::PortId id;
  ErrorRates rates;
};

std::vector<RatedPort> rated_ports(const Context& context, const Scope& scope) {
  const ErrorMeter meter(context);
  std::vector<RatedPort> rated;
  for (const join::Node& node : context.cluster.nodes()) {
    for (const join::Port& port : node.ports) {
      const bool is_chosen =
          port.link ? scope.has_link(*port.link) : scope.is_everything() || scope.has_host(node.identity.host);
      if (!port.aspects.has(Aspect::Signal) || !is_chosen) continue;
      if (const ErrorRates rates = meter.rates_at(node, port.id.number); !rates.empty())
        rated.push_back({port.id, rates});
    }
  }
  return rated;
}

}  // namespace

std::vector<RatedEnd> worst_rates(const Context& context, const Scope& scope) {
  std::vector<RatedPort> rated = rated_ports(context, scope);
  std::ranges::stable_sort(rated, std::greater(), [](const RatedPort& port) { return port.rates.worst_share(); });
  std::vector<const RatedPort*> highest;
  for (const Gauge gauge : kErrorRateGauges) {
    const auto rate_of = [&](const RatedPort& port) { return port.rates.of(gauge) ? port.rates.of(gauge)->value : -1; };
    if (!rated.empty()) highest.push_back(&*std::ranges::max_element(rated, {}, rate_of));
  }
  std::vector<RatedEnd> worst;
  for (const RatedPort& port : rated) {
    if (worst.size() < kWorstListed || std::ranges::count(highest, &port) > 0)
      worst.push_back({link_end(context.cluster, port.id), port.rates});
  }
  return worst;
}

}  // namespace ibwhy::diagnose

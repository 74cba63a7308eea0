#include "diagnose/rules/links/link_downs.hpp"

#include <fmt/format.h>

#include "base/strings.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {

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

}  // namespace ibwhy::diagnose

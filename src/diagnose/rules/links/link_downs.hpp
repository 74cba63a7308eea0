// How often a port has counted its link going down.
#pragma once

#include <cstdint>
#include <optional>

#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

struct Downs {
  const join::Port* port = nullptr;  // none if the counter was not read
  std::uint64_t total = 0;
  std::optional<std::uint64_t> fresh;  // since the earlier reading
  std::optional<double> seconds;
};

Downs downs_at(const join::Port* port, const Context& context);
Fact downs_fact(const Downs& downs, const join::Cluster& cluster);

}  // namespace ibwhy::diagnose

// With adaptive routing a switch picks among several ports, and its table shows only one of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "diagnose/rule.hpp"
#include "model/devices.hpp"

namespace ibwhy::diagnose {

struct RoutingMode {
  enum class Basis : std::uint8_t { Assumed, Measured, Configured };

  bool is_adaptive = false;
  Basis basis = Basis::Assumed;
};

// The configuration overrides a switch's own answer, and that overrides what is usual for its model.
inline RoutingMode routing_mode_of(const Context& context, const join::Node& node) {
  if (!node.is_switch()) return {};
  if (context.settings.adaptive_routing) return {*context.settings.adaptive_routing, RoutingMode::Basis::Configured};
  if (node.routes_adaptively) return {*node.routes_adaptively, RoutingMode::Basis::Measured};
  // A snapshot of version 1 says only that some switch may.
  const auto says_so = [](const View* view) { return view->may_route_adaptively; };
  return {routes_adaptively_by_default(node.identity) || std::ranges::any_of(context.cluster.views(), says_so),
          RoutingMode::Basis::Assumed};
}

// How it is known that a switch routes adaptively, for a finding's evidence.
inline std::string_view describe_adaptive(RoutingMode::Basis basis) {
  switch (basis) {
    case RoutingMode::Basis::Measured: return "these switches say that they route adaptively";
    case RoutingMode::Basis::Configured: return "the configuration says that these switches route adaptively";
    default: return "these switches may route adaptively";
  }
}

// By NodeId: whether that switch does, or may, route adaptively.
inline std::vector<bool> adaptive_switches(const Context& context) {
  std::vector<bool> is_adaptive;
  is_adaptive.reserve(context.cluster.nodes().size());
  for (const join::Node& node : context.cluster.nodes()) {
    is_adaptive.push_back(routing_mode_of(context, node).is_adaptive);
  }
  return is_adaptive;
}

inline bool may_route_adaptively(const Context& context) {
  return std::ranges::any_of(context.cluster.nodes(),
                             [&](const join::Node& node) { return routing_mode_of(context, node).is_adaptive; });
}

}  // namespace ibwhy::diagnose

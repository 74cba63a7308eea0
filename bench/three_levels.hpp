#pragma once

#include "support/fake_fabric.hpp"

namespace ibwhy::fake {

// Hosts come first among its nodes, then leaves, spines and cores, each by pod.
inline Fabric three_levels(int switch_ports, int pods) {
  const int half = switch_ports / 2;
  const int cores_in_plane = pods * half / switch_ports;
  Fabric fabric;
  for (int host = 0; host < pods * half * half; ++host) fabric.add_host(fmt::format("cn{} mlx5_0", host));
  const auto add_tier = [&](std::string_view name, int count) {
    const auto first = static_cast<std::uint32_t>(fabric.nodes.size());
    for (int index = 0; index < count; ++index) fabric.add_switch(fmt::format("{}{}", name, index), 2 * half);
    return first;
  };
  const std::uint32_t leaves = add_tier("leaf", pods * half);
  const std::uint32_t spines = add_tier("spine", pods * half);
  const std::uint32_t cores = add_tier("core", half * cores_in_plane);
  for (int index = 0; index < pods * half; ++index) {
    const int pod = index / half;
    const int place = index % half;
    for (int port = 0; port < half; ++port) {
      const int uplink = pod * half + port;
      fabric.connect({static_cast<std::uint32_t>(index * half + port), 1}, {leaves + index, port + 1});
      fabric.connect({leaves + index, half + port + 1}, {spines + uplink, place + 1});
      fabric.connect({spines + index, half + port + 1},
                     {cores + place * cores_in_plane + uplink % cores_in_plane, uplink / cores_in_plane + 1});
    }
  }
  fabric.run_manager({0, 1});
  return fabric;
}

}  // namespace ibwhy::fake

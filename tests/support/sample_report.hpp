// Reports made by hand, for the renderers.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <string>

#include "report/render.hpp"

namespace ibwhy::test {

inline constexpr double kSampleTime = 1709518623;  // 2024-03-04 02:17:03 UTC

inline std::string rendered(std::string_view format, const Report& report, const report::Style& style = {}) {
  std::ostringstream out;
  report::find_renderer(format)->render(report, style, out);
  return out.str();
}

inline std::string inventory(const Topology& topology, report::Inventory what, report::InventoryFormat format,
                             const report::Style& style = {}) {
  std::ostringstream out;
  report::render_inventory(topology, what, format, out, style);
  return out.str();
}

inline Finding noisy_cable() {
  return {
      .id = "link.errors",
      .keys = {"link.errors:0x00000000000a0007/31"},
      .severity = Severity::Critical,
      .confidence = Confidence::Likely,
      .title = "The cable between leaf07 port 31 and spine02 port 7 corrupts data",
      .causes = {Cause::Cable},
      .suspects = {{.type = SuspectType::Link,
                    .ends = {{.guid = {0xa0007}, .port = 31, .name = "leaf07", .firmware = "27.2010.6102"},
                             {.guid = {0xb0002}, .port = 7, .name = "spine02", .lid = {9}}}}},
      .evidence = {{"leaf07 port 31: 21,000 symbol errors", "scan"}},
      .explains = {"10 retry-exceeded errors"},
      .next_steps = {{"Reseat both ends. To verify:", "ibwhy scan --interval 60"}},
  };
}

inline Report report_of(std::vector<Finding> findings) {
  return {.time = {Clock::Utc, kSampleTime}, .findings = std::move(findings), .fabric = {16, 120, 180}};
}

// Pods of `width` leaves and `spines` spines; with several pods, cores join the spines of equal number.
class FatTree {
 public:
  FatTree(int pods, int width, int spines, int hosts_on_leaf) {
    std::vector<std::uint32_t> cores;
    for (int core = 0; pods > 1 && core < spines * spines; ++core) cores.push_back(add("core", 3));
    for (int pod = 0; pod < pods; ++pod) {
      std::vector<std::uint32_t> uppers;
      for (int spine = 0; spine < spines; ++spine) {
        uppers.push_back(add("spine", 2));
        for (int core = 0; pods > 1 && core < spines; ++core) connect(uppers.back(), cores[spine * spines + core]);
      }
      for (int count = 0; count < width; ++count) {
        const std::uint32_t leaf = add("leaf", 1);
        for (int host = 0; host < hosts_on_leaf; ++host) connect(add("cn", 0), leaf);
        for (const std::uint32_t spine : uppers) connect(leaf, spine);
      }
    }
  }

  Topology::Node& node(std::string_view name) {
    return *std::find_if(topology.nodes.begin(), topology.nodes.end(),
                         [&](const auto& each) { return each.name == name; });
  }

  Topology::Link& link(std::string_view lower, std::string_view upper) {
    return *std::find_if(topology.links.begin(), topology.links.end(), [&](const Topology::Link& each) {
      return topology.nodes[each.lower.node].name == lower && topology.nodes[each.upper.node].name == upper;
    });
  }

  Topology topology;

 private:
  std::uint32_t add(std::string_view kind, int tier) {
    const auto index = static_cast<std::uint32_t>(topology.nodes.size());
    const std::string name = fmt::format("{}{}", kind, ++counts_[tier]);
    const NodeIdentity identity{.type = tier == 0 ? NodeType::Adapter : NodeType::Switch,
                                .guid = {0x1000 + 16 * index},
                                .description = name,
                                .host = tier == 0 ? name : ""};
    topology.nodes.push_back(
        {.identity = identity, .name = name, .lid = {static_cast<std::uint16_t>(index + 1)}, .tier = tier});
    return index;
  }

  void connect(std::uint32_t lower, std::uint32_t upper) {
    const auto end = [&](std::uint32_t node) {
      return Topology::End{.node = node, .port = ++topology.nodes[node].identity.port_count};
    };
    topology.links.push_back({.lower = end(lower), .upper = end(upper), .rate = {4, Speed::HDR}});
  }

  int counts_[4] = {};
};

}  // namespace ibwhy::test

// Settings that the two ends of a link, or a port and its IPoIB group, must agree on.
#include <fmt/format.h>

#include <algorithm>

#include "diagnose/rule.hpp"
#include "diagnose/rules/cables.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::uint16_t kPartitionMask = 0x7fff;  // the default partition is all ones

void compare_ends(const join::Port& near, const join::Port& far, const join::Cluster& cluster, Results& results) {
  // Until a manager has set them, each end shows its own defaults.
  if (near.status.state != PortState::Active || far.status.state != PortState::Active) return;
  const auto compare = [&](const char* symptom, const char* unit, int ours, int theirs) {
    if (ours == 0 || theirs == 0 || ours == theirs) return;
    const Suspect link = link_suspect(cluster, near.id);
    const std::string text = fmt::format("{} uses {} {}, and {} uses {}", describe(link.ends[0]), ours, unit,
                                         describe(link.ends[1]), theirs);
    results.add({.symptom = symptom, .suspects = {link}, .facts = {{text, to_string(near.source())}}});
  };
  compare("mtu_mismatch", "bytes", near.status.mtu, far.status.mtu);
  compare("lanes_mismatch", "virtual lanes", near.status.virtual_lanes, far.status.virtual_lanes);
}

bool is_member(const join::Node& node, int port, const MulticastGroup& group) {
  const auto table = node.partitions.find(port);
  const auto is_its_key = [&](std::uint16_t key) {
    return (key & kPartitionMask) == (group.partition & kPartitionMask);
  };
  return table == node.partitions.end() ? is_its_key(kPartitionMask)
                                        : std::ranges::any_of(table->second.reading->keys, is_its_key);
}

void compare_with_group(const join::Port& port, const MulticastGroup& group, const join::Cluster& cluster,
                        Results& results) {
  const auto add = [&](const char* symptom, const std::string& has, const std::string& needs) {
    const std::string text =
        fmt::format("{} {}, and the group {} needs {}", describe(link_end(cluster, port.id)), has, group.mgid, needs);
    results.add({.symptom = symptom,
                 .suspects = {link_suspect(cluster, port.id)},
                 .facts = {{text, to_string(port.source())}},
                 .aspect = Aspect::Groups});
  };
  const PortStatus& status = port.status;
  if (status.rate.is_known() && gigabits(status.rate) < group.gigabits) {
    add("too_slow_for_group", "runs at " + to_string(status.rate), fmt::format("{} Gb/s", group.gigabits));
  }
  const int mtu = status.mtu != 0 ? status.mtu : status.mtu_capacity;
  if (mtu != 0 && mtu < group.mtu)
    add("mtu_too_small_for_group", fmt::format("has an MTU of {}", mtu), std::to_string(group.mtu));
}

void compare_with_groups(const View& view, const join::Cluster& cluster, Results& results) {
  for (std::uint32_t index = 0; index < view.nodes.size(); ++index) {
    const join::Node& node = cluster.node(cluster.node_of(view, index));
    if (!node.is_host_adapter() || &node.newest_view() != &view) continue;
    for (const join::Port& port : node.ports) {
      for (const MulticastGroup& group : view.groups) {
        if (port.link && is_member(node, port.id.number, group)) compare_with_group(port, group, cluster, results);
      }
    }
  }
}

}  // namespace

void find_setting_mismatches(const Context& context, Results& results) {
  for_each_cable(context.cluster, [&](const join::Port& near, const join::Port* far) {
    if (far != nullptr) compare_ends(near, *far, context.cluster, results);
  });
  for (const View* view : context.cluster.views()) {
    if (!view->groups.empty()) compare_with_groups(*view, context.cluster, results);
  }
}

}  // namespace ibwhy::diagnose

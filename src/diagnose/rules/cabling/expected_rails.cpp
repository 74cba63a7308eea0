// Holds the hosts that only the fabric shows to --expect-ports.
#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/rules/cabling/rail_steps.hpp"
#include "model/description.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

// By host_key: those whose lack an alarm of an earlier step has told of.
std::set<std::string> hosts_known_to_lack(const Context& context, const Accounted& accounted, const Results& results) {
  std::set<std::string> hosts = accounted.behind_switches;
  for (const Candidate& candidate : results.candidates) {
    if (own_severity(candidate, *context.catalog.find_symptom(candidate.symptom)) == Severity::Info) continue;
    for (const std::vector<Suspect>* parts : {&candidate.suspects, &candidate.impairs}) {
      for (const Suspect& part : *parts) {
        if (part.type == SuspectType::Adapter) hosts.insert(host_key(part.host));
      }
    }
  }
  return hosts;
}

// By host_key: those that may own an adapter whose description names no host.
std::set<std::string> hosts_beside_unnamed_adapters(const join::Cluster& cluster) {
  std::set<std::string> hosts;
  for (const join::HostFamily& family : cluster.families()) {
    for (const join::WiredHost& host : family.hosts) {
      const auto has_unnamed = [&](const auto& usual) {
        return plug_at(host, usual.first) == nullptr && !join::unnamed_plugs(cluster, usual.second).empty();
      };
      const auto is_beside_unnamed = [&](const join::Plug& plug) {
        return !join::unnamed_plugs(cluster, plug.leaf.node).empty();
      };
      if (family.is_wired_by_rail() ? std::ranges::any_of(host.usual_leaves, has_unnamed)
                                    : std::ranges::any_of(host.plugs, is_beside_unnamed))
        hosts.insert(host_key(host.name));
    }
  }
  return hosts;
}

// What a host lacks of the expected ports. They have names only if the fabric tells each of its devices.
struct Shortfall {
  std::size_t count = 0;
  std::vector<std::string> devices;
};

std::size_t count_wanted(const ExpectedPorts& expected) { return std::max(expected.count, expected.names.size()); }

Shortfall shortfall_of(const std::vector<join::Plug>& plugs, const Context& context) {
  const ExpectedPorts& expected = context.settings.expected_ports;
  std::set<std::string> devices;
  for (const join::Plug& plug : plugs) devices.insert(context.cluster.node(plug.adapter.node).identity.device);
  Shortfall shortfall{.count = count_wanted(expected) - std::min(count_wanted(expected), plugs.size())};
  if (devices.contains("")) return shortfall;
  for (const std::string& name : expected.names) {
    const std::string device = name.substr(0, name.find(':'));
    if (devices.insert(device).second) shortfall.devices.push_back(device);
  }
  shortfall.count = std::max(shortfall.count, shortfall.devices.size());
  return shortfall;
}

Candidate lack_of_expected_ports(const join::Host& host, const std::vector<join::Plug>& plugs,
                                 const Shortfall& shortfall, const Context& context) {
  const join::Node& adapter = context.cluster.node(plugs.front().adapter.node);
  const std::string lost = describe_rails(shortfall.devices, shortfall.count);
  Candidate candidate{
      .symptom = "host_lacks_expected_rail",
      .details = {{"node", host.name}, {"lost", lost}},
      .facts = {{fmt::format("{} lacks {}: it has {} in the fabric, and --expect-ports asks for {}", host.name, lost,
                             counted(plugs.size(), "port"), count_wanted(context.settings.expected_ports)),
                 to_string(adapter.source())}}};
  for (const std::string& device : shortfall.devices.empty() ? std::vector<std::string>{""} : shortfall.devices)
    candidate.suspects.push_back(
        {.type = SuspectType::Adapter, .host = host.name, .device = device, .rack = adapter.rack});
  return candidate;
}

// It is a gap if that leaves out every host that the operator has named.
void note_unjudged_hosts(const std::vector<std::string>& hosts, const Settings& settings, Results& results) {
  if (hosts.empty()) return;
  std::set<std::string> keys;
  for (const std::string& host : hosts) keys.insert(host_key(host));
  const std::vector<std::string>& named = settings.only_hosts.empty() ? settings.expected_hosts : settings.only_hosts;
  const bool has_judged_none =
      !named.empty() && std::ranges::all_of(named, [&](const auto& name) { return keys.contains(host_key(name)); });
  (has_judged_none ? results.gaps : results.not_checked)
      .push_back(make_gap<GapKind::ExpectedPortsUnseen>({}, hosts.size(), hosts));
}

}  // namespace

void find_lost_expected_rails(const Context& context, const Accounted& accounted, Results& results) {
  const join::Cluster& cluster = context.cluster;
  if (!context.settings.expected_ports.is_given() || !cluster.has_whole_subnet()) return;
  const std::set<std::string> told = hosts_known_to_lack(context, accounted, results);
  const std::set<std::string> beside_unnamed = hosts_beside_unnamed_adapters(cluster);
  const bool has_unnamed_leaves = count_adapters_on_unnamed_leaves(cluster) > 0;
  std::vector<std::string> unjudged;
  for (const auto& [key, host] : cluster.hosts()) {
    const std::vector<join::Plug> plugs = join::plugs_of(cluster, host);
    const bool is_judged_elsewhere =
        !host.views.empty() || told.contains(key) || accounted.cables_of(host.name).size() > plugs.size();
    const Shortfall shortfall = shortfall_of(plugs, context);
    if (plugs.empty() || is_judged_elsewhere || shortfall.count == 0) continue;
    // With half of the ports or fewer, it may be a login node, or have the rest on another plane.
    const bool has_most = 2 * shortfall.count < count_wanted(context.settings.expected_ports);
    if (has_most && !has_unnamed_leaves && !beside_unnamed.contains(key)) {
      results.add(lack_of_expected_ports(host, plugs, shortfall, context));
    } else {
      unjudged.push_back(host.name);
    }
  }
  note_unjudged_hosts(unjudged, context.settings, results);
}

}  // namespace ibwhy::diagnose::cabling

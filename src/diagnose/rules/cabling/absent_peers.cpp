// Hosts that a job failed towards or from, and that the fabric lacks although it has the hosts of their kind.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/strings.hpp"
#include "diagnose/messages.hpp"
#include "diagnose/rules/cabling/steps.hpp"
#include "diagnose/suspects.hpp"
#include "join/endpoints.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose {
namespace {

// It may have been taken out since, for this or for another reason.
constexpr Sign kAbsentNow{10, false};

// By the keys of their names.
std::map<std::string, std::string> hosts_of_failed_pairs(const Context& context) {
  std::map<std::string, std::string> hosts;
  for (const Observation* message : context.cluster.observations()) {
    if (pair_symptom_of(*message, context) == nullptr) continue;
    for (const auto find : {join::local_endpoint, join::remote_endpoint}) {
      const join::Endpoint end = find(context.cluster, message->fields);
      if (end.is_host && end.ports.empty() && !is_ip_address(end.name)) hosts.emplace(host_key(end.name), end.name);
    }
  }
  return hosts;
}

// Those that are in a whole subnet, and those whose absence another rule judges.
std::set<std::string> hosts_accounted_for(const Context& context) {
  std::set<std::string> hosts = cabling::hosts_behind_silent_ports(context.cluster);
  for (const join::Cluster* cluster : {&context.cluster, &context.before, &context.baseline}) {
    for (const join::Node& node : cluster->nodes()) {
      if (node.is_in_whole_subnet || cluster != &context.cluster) hosts.insert(host_key(node.identity.host));
    }
  }
  for (const auto* names : {&context.settings.expected_hosts, &context.settings.only_hosts}) {
    for (const std::string& name : *names) hosts.insert(host_key(name));
  }
  return hosts;
}

struct Kin {
  std::size_t present = 0;  // of the hosts that wrote to the logs
  std::size_t absent = 0;
};

std::map<std::string, Kin> kin_by_name_family(const join::Cluster& cluster) {
  std::set<std::string> writers;
  for (const Observation* message : cluster.observations())
    writers.insert(host_key(cluster.host_name(message->fields.text("host"))));
  std::map<std::string, Kin> families;
  for (const std::string& name : writers) {
    const join::Host* host = cluster.find_host(name);
    const bool is_present = host != nullptr && std::ranges::any_of(host->adapters, [&](join::NodeId id) {
                              return cluster.node(id).is_in_whole_subnet;
                            });
    Kin& kin = families[name_family(name)];
    ++(is_present ? kin.present : kin.absent);
  }
  return families;
}

}  // namespace

void find_absent_peers(const Context& context, Results& results) {
  const join::Cluster& cluster = context.cluster;
  // Any host may be among the adapters that bear no name.
  if (!cluster.has_whole_subnet() || cabling::count_unnamed_adapters(cluster) > 0) return;
  const std::map<std::string, std::string> hosts = hosts_of_failed_pairs(context);
  if (hosts.empty()) return;
  const std::set<std::string> accounted = hosts_accounted_for(context);
  std::map<std::string, Kin> families = kin_by_name_family(cluster);
  for (const auto& [key, name] : hosts) {
    const Kin& kin = families[name_family(key)];
    if (accounted.contains(key) || kin.present <= 2 * kin.absent) continue;
    const std::string fact =
        fmt::format("{} took part in the job, and no adapter in the fabric bears its name; {} like it {} there", name,
                    counted(kin.present, "host"), kin.present == 1 ? "is" : "are");
    results.add({.symptom = "host_missing",
                 .suspects = {host_suspect(name)},
                 .confidence = Confidence::Likely,
                 .details = {{"node", name}},
                 .facts = {{fact, ""}},
                 .needs_victims = true,
                 .sign = kAbsentNow});
  }
}

}  // namespace ibwhy::diagnose

// Every message whose symptom the catalog knows, but for failed pairs and a manager's record of links, which are each
// judged together.
#include <fmt/format.h>

#include <map>

#include "base/hostlist.hpp"
#include "base/strings.hpp"
#include "diagnose/messages.hpp"
#include "diagnose/rules/machines.hpp"

namespace ibwhy::diagnose {
namespace {

// A tool that timed out on one route goes on to list the hosts that did answer. Whoever is not there is the one.
Fact hosts_that_answered(const std::string& input, const join::Cluster& cluster) {
  std::vector<std::string> hosts;
  for (const View* view : cluster.views()) {
    if (view->source != input || view->coverage == Coverage::Host) continue;
    for (std::uint32_t index = 0; index < view->nodes.size(); ++index) {
      const join::Node& node = cluster.node(cluster.node_of(*view, index));
      if (node.is_host_adapter() && !node.identity.host.empty()) hosts.push_back(node.identity.host);
    }
  }
  if (hosts.empty()) return {};
  return {fmt::format("{} did answer: {}. The silent one is not among them", counted(hosts.size(), "adapter"),
                      fold_hostlist(hosts)),
          input};
}

// At boot the kernel says of every lesser slot that it limits the card. Where the card was read, its port tells
// whether that matters.
void weigh_bandwidth_notices(std::vector<Candidate>& candidates, const Context& context) {
  std::map<std::string, std::vector<Candidate*>> notices;  // by host
  for (Candidate& candidate : candidates) {
    if (candidate.observation->kind == "pcie.degraded")
      notices[join::writer_of(candidate.details).key()].push_back(&candidate);
  }
  if (notices.empty()) return;
  for (const Machine& machine : context.cluster.machines()) {
    for (Candidate* notice : notices[join::HostRef{machine.name, machine.host_file}.key()]) {
      const std::string pci = notice->details.text("pci");
      if (!machine.adapter_at.contains(pci)) continue;
      const double needed = machine.port_gigabits(pci_card(pci));
      const std::optional<std::uint64_t> available = parse_number(notice->details.text("gigabits"));
      const bool holds_port_back = available && static_cast<double>(*available) < needed;
      if (!holds_port_back || machine.manages_nvswitches(machine.adapter_at.at(pci)->identity))
        notice->severity = Severity::Info;
    }
  }
}

}  // namespace

void find_logged_faults(const Context& context, Results& results) {
  std::vector<Candidate> candidates;
  std::map<std::string, Fact> answered;  // by input
  for (const Observation* message : context.cluster.observations()) {
    const knowledge::Symptom* symptom = context.catalog.refine(message->symptom, message->fields);
    if (symptom == nullptr || symptom->blames == knowledge::Blames::Pair ||
        symptom->blames == knowledge::Blames::LoggedLink)
      continue;
    Candidate& candidate = candidates.emplace_back(candidate_for(*message, *symptom, context.cluster));
    if (symptom->blames != knowledge::Blames::RouteEnd) continue;
    const std::string& input = message->source.name;
    if (!answered.contains(input)) answered[input] = hosts_that_answered(input, context.cluster);
    if (!answered[input].text.empty()) candidate.facts.push_back(answered[input]);
  }
  keep_adapters_bus_messages(candidates, context);
  weigh_bandwidth_notices(candidates, context);
  for (Candidate& candidate : candidates) results.add(std::move(candidate));
}

}  // namespace ibwhy::diagnose

#include "diagnose/scheduler/node_states.hpp"

#include <fmt/format.h>

#include <array>
#include <tuple>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/limits.hpp"

namespace ibwhy::diagnose {
namespace {

std::string_view words_for(NodeState state) {
  constexpr std::array<std::string_view, 8> kWords{
      "in service",    "not responding", "draining", "drained", "down", "asleep", "rebooting, or powering up or down",
      "out of service"};
  return kWords.at(static_cast<std::size_t>(state));
}

// The highest is believed, whatever the order of the inputs: the one that excuses least, and then says most.
auto standing_of(const ScheduledNode& node) {
  const ScheduledNodes& record = *node.record;
  return std::tuple(!node.is_out_of_service(), record.since ? record.since->seconds : 0, !record.reason.empty(),
                    record.state != NodeState::Listed, record.state, node.name, record.source);
}

void keep_believed(std::map<std::string, ScheduledNode>& known, const std::string& key, const ScheduledNode& node) {
  const auto [entry, is_new] = known.try_emplace(key, node);
  if (!is_new && standing_of(node) > standing_of(entry->second)) entry->second = node;
}

}  // namespace

std::vector<std::string> names_in(std::string_view hostlist) {
  try {
    return expand_hostlist(hostlist);
  } catch (const UserError&) {
    return {};
  }
}

bool ScheduledNode::is_out_of_service() const {
  const NodeState state = record->state;
  return state != NodeState::InService && state != NodeState::Silent && state != NodeState::Draining;
}

Fact ScheduledNode::fact() const {
  std::string text = fmt::format("the scheduler has {} as {}", name, words_for(record->state));
  if (record->since) text += " since " + to_string(*record->since);
  if (!record->reason.empty()) text += fmt::format(", for the reason \"{}\"", record->reason);
  return {text, to_string(record->source)};
}

NodeStates::NodeStates(const join::Cluster& cluster) {
  std::size_t placements = 0;
  for (const ScheduledNodes& record : cluster.evidence().scheduled_nodes) {
    if (placements > 4 * limits::kScheduledHosts) break;  // several inputs at their limit; the rest excuses nothing
    for (const std::string& host : names_in(record.hosts)) {
      ++placements;
      const ScheduledNode node{record.node.empty() ? host : record.node, &record};
      keep_believed(by_host_, host_key(cluster.host_name(host)), node);
      if (!record.node.empty()) keep_believed(by_node_, host_key(record.node), node);
    }
  }
}

const ScheduledNode* NodeStates::find(std::string_view host) const {
  for (const auto* known : {&by_host_, &by_node_}) {
    if (const auto found = known->find(host_key(host)); found != known->end()) return &found->second;
  }
  return nullptr;
}

}  // namespace ibwhy::diagnose

// Links that went down too seldom to be flapping. Once is enough to end a job.
#include <algorithm>
#include <map>
#include <set>

#include "diagnose/rule.hpp"
#include "diagnose/rules/cables.hpp"
#include "diagnose/rules/links/link_downs.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr Sign kSinceEarlierReading{30, true};
constexpr Sign kOfUnknownAge{0.5, false};
constexpr Sign kRestartOfUnknownAge{3, false};  // a switch restarts far more seldom than a cable drops

// An adapter counts from its host's boot. What only the switch has counted may be restarts.
bool may_be_a_restart(const Bounce& bounce, const join::Cluster& cluster) {
  if (cluster.node(bounce.near->id.node).is_switch()) return false;
  const std::uint64_t own = bounce.count(bounce.lower);
  return own == 0 || (bounce.is_dated() && !bounce.is_alone_in_its_host && own < bounce.count(bounce.upper));
}

Candidate bounce_candidate(const char* symptom, const std::vector<Bounce>& bounces, const Context& context) {
  const Bounce& first = bounces.front();
  Candidate candidate{.symptom = symptom,
                      .suspects = cable_and_adapter(context.cluster, first.near->id),
                      .count = first.most(),
                      .sign = first.is_dated() ? kSinceEarlierReading : kOfUnknownAge};
  for (const Bounce& bounce : bounces) {
    for (const Downs* end : {&bounce.lower, &bounce.upper}) {
      if (bounce.count(*end) > 0) candidate.facts.push_back(downs_fact(*end, context.cluster));
    }
  }
  const Downs& timed = first.lower.seconds ? first.lower : first.upper;
  if (const std::optional<Moment> read =
          timed.seconds ? timed.port->reading(Counter::LinkDowned)->seen.view->time : std::nullopt) {
    candidate.when = TimeSpan{{read->clock, read->seconds - *timed.seconds, read->zone}, *read};
  }
  return candidate;
}

void judge_cable(const Bounce& bounce, const Context& context, Results& results) {
  const bool is_restart = may_be_a_restart(bounce, context.cluster);
  if (is_restart && !bounce.is_dated()) return;
  const char* of_cable = bounce.is_dated() ? "link_bounced" : "link_bounced_undated";
  Candidate candidate = bounce_candidate(is_restart ? "host_link_bounced" : of_cable, {bounce}, context);
  candidate.needs_victims = is_restart || !bounce.is_dated();
  results.add(std::move(candidate));
}

// Cables do not fail together. Most of a host's do go down when it, or its driver, is restarted.
void judge_host(const join::Host& host, std::vector<Bounce> bounces, const Context& context, Results& results) {
  const std::size_t cables = host.adapters.size();
  const bool was_restarted = bounces.size() > 1 && 2 * bounces.size() > cables;
  const std::uint64_t at_adapters =
      shared_by_most(bounces, cables, [](const Bounce& one) { return one.count(one.lower); });
  const std::uint64_t at_switches =
      shared_by_most(bounces, cables, [](const Bounce& one) { return one.count(one.upper); });
  for (Bounce& bounce : bounces) {
    const bool stands_out = bounce.count(bounce.lower) > at_adapters &&
                            (bounce.upper.port == nullptr || bounce.count(bounce.upper) >= at_switches);
    bounce.is_alone_in_its_host = cables > 1 && stands_out;
    if (stands_out || !was_restarted) judge_cable(bounce, context, results);
  }
  if (!was_restarted || !bounces.front().is_dated()) return;
  Candidate candidate = bounce_candidate("host_links_bounced", bounces, context);
  candidate.suspects = {host_suspect(host.name)};
  candidate.details.set("links", std::uint64_t{bounces.size()});
  candidate.needs_victims = true;
  results.add(std::move(candidate));
}

bool has_forgotten_its_counts(const join::Node& node, const std::vector<Bounce>& bounces) {
  return std::ranges::all_of(bounces, [&](const Bounce& bounce) {
    const Downs& own = bounce.near->id.node == node.id ? bounce.lower : bounce.upper;
    return own.port != nullptr && own.total == 0;
  });
}

void take_restarted_switches(std::vector<Bounce>& bounces, const Context& context, Results& results) {
  std::set<const join::Port*> taken;
  for (const auto& [id, own] : restarted_switches(bounces, context.cluster)) {
    const join::Node& node = context.cluster.node(id);
    for (const Bounce& bounce : own) taken.insert(bounce.near);
    const bool is_dated = own.front().is_dated();
    if (!is_dated && !has_forgotten_its_counts(node, own)) continue;
    Candidate candidate =
        bounce_candidate(is_dated ? "switch_links_bounced" : "switch_restarted_undated", own, context);
    candidate.needs_victims = !is_dated;
    if (!is_dated) candidate.sign = kRestartOfUnknownAge;
    candidate.suspects = {node_suspect(node)};
    results.add(std::move(candidate));
  }
  std::erase_if(bounces, [&](const Bounce& bounce) { return taken.contains(bounce.near); });
}

}  // namespace

void find_bounced_links(const Context& context, Results& results) {
  const join::Cluster& cluster = context.cluster;
  std::vector<Bounce> bounces;
  for_each_cable(cluster, [&](const join::Port& near, const join::Port* far) {
    if (!near.has_counted() && (far == nullptr || !far->has_counted())) return;
    const Bounce bounce{&near, far, downs_at(&near, context), downs_at(far, context)};
    if (bounce.most() == 0 || near.status.state == PortState::Down || near.status.is_silent) return;
    if (bounce.is_dated() ? bounce.most() >= context.settings.thresholds.new_link_downs
                          : cluster.observations().empty())
      return;
    bounces.push_back(bounce);
  });
  take_restarted_switches(bounces, context, results);
  std::map<std::string, std::vector<Bounce>> by_host;
  for (const Bounce& bounce : bounces) {
    const join::Node& node = cluster.node(bounce.near->id.node);
    if (node.identity.host.empty() || node.is_switch()) {
      judge_cable(bounce, context, results);
    } else {
      by_host[host_key(node.identity.host)].push_back(bounce);
    }
  }
  for (const auto& [key, own] : by_host) judge_host(cluster.hosts().at(key), own, context, results);
}

}  // namespace ibwhy::diagnose

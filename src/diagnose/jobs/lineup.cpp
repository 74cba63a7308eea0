#include "diagnose/jobs/lineup.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "diagnose/jobs/timing.hpp"
#include "diagnose/jobs/traffic.hpp"
#include "diagnose/rules/adaptive.hpp"

namespace ibwhy::diagnose {
namespace {

// The odds that some part of each kind is behind a job's failures. Its parts share them by the traffic that they carry,
// which allows for the number of parts that are tried.
constexpr double kHostOdds = 0.5;
constexpr double kPortOdds = 0.7;
constexpr double kLinkOdds = 0.5;
constexpr double kSwitchOdds = 0.1;
constexpr double kUnsureTablesOdds = 0.3;

constexpr double kDeadHostsArePeers = 1.5;  // they seldom complain themselves
// Routing engines load some links several times as much as an even split would.
constexpr double kUnevenRoutes = 3;
constexpr double kSlightestExposure = 0.01;  // the many links that each get less cannot be told apart
constexpr std::size_t kMostFaultsOfAPart = 4;

using Meetings = std::vector<Hypothesis::Meeting>;
using Kind = SharedPart::Kind;

bool has_table_of_unsure_use(const Context& context, const join::Node& node) {
  const RoutingMode mode = routing_mode_of(context, node);
  return mode.is_adaptive && mode.basis == RoutingMode::Basis::Assumed && join::has_table(node);
}

double sum_of(const join::Tally& tally) {
  double sum = 0;
  for (const std::uint32_t id : tally.ids()) sum += tally.at(id).amount;
  return sum;
}

void clear(join::Load& load) {
  load.links.clear();
  load.switches.clear();
}

class LineupBuilder {
 public:
  LineupBuilder(const std::vector<FailedPair>& pairs, const std::set<std::string>& bystanders, const KnownFaults& known,
                const join::Cluster& cluster)
      : pairs_(pairs), traffic_(pairs, bystanders, cluster), known_(known), cluster_(cluster) {}

  void add_hosts_and_ports() {
    struct Met {
      const PairEnd* end = nullptr;
      Meetings meetings;
    };
    std::map<std::string, Met> hosts;
    std::map<std::pair<std::string, std::string>, Met> ports;
    std::set<std::pair<std::string, std::string>> host_pairs;
    const double rarity = traffic_.host_count() / 2;
    const auto meet = [](Met& met, const PairEnd& end, std::uint32_t failure, double ratio) {
      met.end = &end;
      if (met.meetings.empty() || met.meetings.back().failure != failure)
        met.meetings.push_back({failure, std::log(ratio)});
    };
    for (std::uint32_t index = 0; index < pairs_.size(); ++index) {
      const FailedPair& pair = pairs_[index];
      const bool is_first = host_pairs.insert(pair.hosts()).second;
      for (const PairEnd* end : {&pair.sender, &pair.peer}) {
        if (end->host.empty()) continue;
        const double role = end == &pair.peer && !pair.is_mutual ? kDeadHostsArePeers : 2 - kDeadHostsArePeers;
        meet(hosts[end->host], *end, index, rarity * (is_first ? role : 1));
        meet(ports[{end->host, end->port}], *end, index, rarity / traffic_.share_of_rail(end->rail));
      }
    }
    for (const auto& [host, met] : hosts) {
      add({.kind = Kind::Host, .end = met.end}, kHostOdds / traffic_.host_count(), met.meetings, known_.of_host(host));
    }
    for (const auto& [port, met] : ports) {
      const double prior = kPortOdds * traffic_.share_of_rail(met.end->rail) / traffic_.host_count();
      add({.kind = Kind::Port, .end = met.end}, prior, met.meetings, known_.of_port(*met.end));
    }
  }

  void add_links_and_switches(join::Flows& flows, Routing& routing, bool is_unsure) {
    join::Load& job = routing.of_job;
    join::Load& own = routing.of_pair;
    clear(job);
    traffic_.send(flows, job);
    std::map<std::uint32_t, Meetings> links;
    std::map<std::uint32_t, Meetings> switches;
    for (std::uint32_t index = 0; index < pairs_.size(); ++index) {
      clear(own);
      send_pair(pairs_[index], cluster_, flows, own);
      add_meetings(index, own.links, job.links, links);
      add_meetings(index, own.switches, job.switches, switches);
    }
    const double link_odds = kLinkOdds * (is_unsure ? kUnsureTablesOdds : 1) / std::max(1.0, sum_of(job.links));
    std::map<join::NodeId, double> odds_of_uplinks;
    for (const auto& [id, meetings] : links) {
      const SharedPart part{.kind = Kind::Link, .id = id, .is_by_unsure_tables = is_unsure};
      const double prior = link_odds * share_of(job.links, id);
      const join::NodeId lower = cluster_.link(id).ends[0].node;
      if (flows.follows_table(lower)) {
        add_plain(part, prior, meetings);
      } else {
        odds_of_uplinks[lower] += prior;
      }
      add_known(part, prior, meetings, known_.of_link(id));
    }
    if (is_unsure) return;
    const double switch_odds = kSwitchOdds / std::max(1.0, sum_of(job.switches));
    for (const auto& [id, meetings] : switches) {
      const double prior = switch_odds * share_of(job.switches, id);
      add_plain({.kind = Kind::Switch, .id = id, .stands_for_uplinks = odds_of_uplinks[id] > 0},
                prior + odds_of_uplinks[id], meetings);
      add_known({.kind = Kind::Switch, .id = id}, prior, meetings, known_.of_switch(id));
    }
  }

  // A fault that may be of another time counts for as much as it accounts for, on all its parts together.
  void scale_undated_signs() {
    std::map<const Fault*, std::set<std::uint32_t>> reached;
    for (std::size_t id = 0; id < lineup_.parts.size(); ++id) {
      if (!lineup_.parts[id].may_be_of_another_time) continue;
      for (const Hypothesis::Meeting& meeting : lineup_.hypotheses[id].meetings)
        reached[lineup_.parts[id].fault].insert(meeting.failure);
    }
    for (std::size_t id = 0; id < lineup_.parts.size(); ++id) {
      if (!lineup_.parts[id].may_be_of_another_time) continue;
      const double share =
          static_cast<double>(reached[lineup_.parts[id].fault].size()) / static_cast<double>(pairs_.size());
      double& prior = lineup_.hypotheses[id].prior;
      prior = std::max(plain_priors_[id], prior * share * share);
    }
  }

  // A part that is in all of these failures and more outranks an undated sign on a part that is in only these.
  void humble_undated_signs() {
    std::vector<std::vector<std::size_t>> met_by(pairs_.size());
    for (std::size_t id = 0; id < lineup_.parts.size(); ++id) {
      const SharedPart& part = lineup_.parts[id];
      if (part.fault != nullptr || !part.is_at_host()) continue;
      for (const Hypothesis::Meeting& meeting : lineup_.hypotheses[id].meetings) met_by[meeting.failure].push_back(id);
    }
    for (std::size_t id = 0; id < lineup_.parts.size(); ++id) {
      const SharedPart& part = lineup_.parts[id];
      if (!part.may_be_of_another_time) continue;
      Hypothesis& sign = lineup_.hypotheses[id];
      const auto outranks = [&](std::size_t other) {
        return !part.is_same_answer(lineup_.parts[other]) && covers_more(lineup_.hypotheses[other], sign);
      };
      if (std::ranges::any_of(met_by[sign.meetings.front().failure], outranks)) sign.prior = plain_priors_[id];
    }
  }

  Lineup take() { return std::move(lineup_); }

 private:
  struct Accused {
    SharedPart part;
    Meetings meetings;
    std::vector<std::uint32_t> cut_off;
    double factor = 1;
  };

  static bool covers_more(const Hypothesis& one, const Hypothesis& other) {
    return one.meetings.size() > other.meetings.size() &&
           std::ranges::includes(one.meetings, other.meetings, {}, &Hypothesis::Meeting::failure,
                                 &Hypothesis::Meeting::failure);
  }

  // A route by another of a port's LIDs may lead where no traffic was reckoned.
  double share_of(const join::Tally& job, std::uint32_t id) const {
    return job.at(id).amount > 0 ? job.at(id).amount : 1 / traffic_.host_count();
  }

  // A route that was read is not compared with a guess at the others as if that were exact.
  void add_meetings(std::uint32_t failure, const join::Tally& own, const join::Tally& job,
                    std::map<std::uint32_t, Meetings>& meetings) const {
    for (const std::uint32_t id : own.ids()) {
      const join::Flow exposure = own.at(id);
      if (exposure.amount < kSlightestExposure) continue;
      const double doubt = exposure.guessed < exposure.amount / 2 ? (kUnevenRoutes - 1) * job.at(id).guessed : 0;
      meetings[id].push_back({failure, std::log(exposure.amount / std::min(1.0, share_of(job, id) + doubt))});
    }
  }

  void add(const SharedPart& part, double prior, const Meetings& meetings, const Suspicions& faults) {
    add_plain(part, prior, meetings);
    add_known(part, prior, meetings, faults);
  }

  // A failure whose peer is not named can only confirm a fault that is known.
  void add_plain(const SharedPart& part, double prior, const Meetings& meetings) {
    Meetings whole = meetings;
    std::erase_if(whole, [&](const auto& meeting) { return !pairs_[meeting.failure].is_whole(); });
    push(part, {prior, std::move(whole), 2, part.is_at_host(), part.kind == Kind::Host}, prior);
  }

  Accused weigh_fault(const KnownFault& known, const SharedPart& part, const Meetings& meetings) const {
    Accused accused{part};
    Timing best = Timing::Misses;
    for (const Hypothesis::Meeting& meeting : meetings) {
      const FailedPair& pair = pairs_[meeting.failure];
      const Timing timing = can_reach(known, part, pair) ? timing_of(*known.fault, pair) : Timing::Misses;
      if (timing != Timing::Misses) accused.meetings.push_back(meeting);
      const bool may_be_passed_by = known.is_of_an_uplink || part.kind == Kind::Link;
      if (timing == Timing::Coincides && !may_be_passed_by) accused.cut_off.push_back(meeting.failure);
      best = std::max(best, timing);
    }
    accused.part.fault = known.fault;
    accused.part.may_be_of_another_time = best == Timing::Doubtful || known.fault->is_undated_sign();
    accused.factor = best == Timing::Doubtful ? known.doubtful_factor : known.factor;
    return accused;
  }

  void add_known(const SharedPart& part, double prior, const Meetings& meetings, const Suspicions& faults) {
    std::vector<Accused> all;
    for (const KnownFault& known : faults) all.push_back(weigh_fault(known, part, meetings));
    std::ranges::stable_sort(all, std::greater(), &Accused::factor);
    std::set<const Fault*> taken;
    for (Accused& one : all) {
      const bool is_one_too_many = taken.size() >= kMostFaultsOfAPart && one.cut_off.empty();
      if (one.meetings.empty() || is_one_too_many || !taken.insert(one.part.fault).second) continue;
      if (!one.cut_off.empty()) lineup_.cut_off[lineup_.parts.size()] = std::move(one.cut_off);
      const bool comes_in_numbers = part.kind == Kind::Host || one.part.has_wide_fault();
      const double odds = prior * std::max(1.0, one.factor);
      push(one.part, {odds, std::move(one.meetings), 1, part.is_at_host(), comes_in_numbers}, prior);
    }
  }

  void push(const SharedPart& part, Hypothesis hypothesis, double plain_prior) {
    if (hypothesis.meetings.empty()) return;
    lineup_.parts.push_back(part);
    lineup_.hypotheses.push_back(std::move(hypothesis));
    plain_priors_.push_back(plain_prior);
  }

  bool stays_on_one_leaf(const FailedPair& pair) const {
    const auto leaf_of = [&](join::PortId port) { return cluster_.peer(cluster_.port(port)).value_or(port).node; };
    return std::ranges::all_of(pair.ports,
                               [&](const auto& ends) { return leaf_of(ends.first) == leaf_of(ends.second); });
  }

  // A dead process explains those who failed towards its host. On the sender it is more often their result.
  bool can_reach(const KnownFault& known, const SharedPart& part, const FailedPair& pair) const {
    const Fault& fault = *known.fault;
    if (known.is_of_an_uplink && stays_on_one_leaf(pair)) return false;
    const bool needs_to_be_peer = fault.family->is_alarm_with_victims && fault.severity == Severity::Info;
    if (needs_to_be_peer && (!part.is_at_host() || pair.peer.host != part.end->host)) return false;
    return is_same_connection(fault, pair.messages.front()->fields);
  }

  const std::vector<FailedPair>& pairs_;
  const Traffic traffic_;
  const KnownFaults& known_;
  const join::Cluster& cluster_;
  Lineup lineup_;
  std::vector<double> plain_priors_;  // of each hypothesis, were no fault known
};

}  // namespace

bool SharedPart::is_same_answer(const SharedPart& other) const {
  if (is_at_host()) return other.is_at_host() && end->host == other.end->host;
  return kind == other.kind && id == other.id;
}

Routing::Routing(const Context& context)
    : believed(context.cluster, adaptive_switches(context)), of_job(context.cluster), of_pair(context.cluster) {
  std::vector<bool> is_adaptive = adaptive_switches(context);
  bool is_unsure = false;
  for (const join::Node& node : context.cluster.nodes()) {
    if (!has_table_of_unsure_use(context, node)) continue;
    is_adaptive[node.id] = false;
    is_unsure = true;
  }
  if (is_unsure) by_tables.emplace(context.cluster, std::move(is_adaptive));
}

Lineup line_up(const std::vector<FailedPair>& pairs, const std::set<std::string>& bystanders, const KnownFaults& known,
               Routing& routing, const join::Cluster& cluster) {
  LineupBuilder builder(pairs, bystanders, known, cluster);
  builder.add_hosts_and_ports();
  builder.add_links_and_switches(routing.believed, routing, false);
  if (routing.by_tables) builder.add_links_and_switches(*routing.by_tables, routing, true);
  builder.scale_undated_signs();
  builder.humble_undated_signs();
  return builder.take();
}

}  // namespace ibwhy::diagnose

#include "diagnose/jobs/accusations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/strings.hpp"
#include "base/vectors.hpp"
#include "diagnose/jobs/job_logs.hpp"
#include "diagnose/messages.hpp"
#include "diagnose/rules/adaptive.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

using Pairs = std::vector<const FailedPair*>;
using PartKind = SharedPart::Kind;

// bench/calibration measures how often each of these is right.
constexpr double kLikely = 0.94;
constexpr double kAgainstNoCulprit = 20;  // the odds that all culprits together must have
constexpr double kSignIsTheCause = 0.8;
constexpr double kWorthListing = 0.02;
// The two failures of a ring name a host, but so do two unrelated ones now and then.
constexpr std::size_t kFewestHostPairs = 3;
constexpr std::size_t kMostQuotes = 3;
constexpr std::size_t kMostOtherWays = 3;

std::size_t host_pairs_in(const Pairs& pairs) {
  std::set<std::pair<std::string, std::string>> hosts;
  for (const FailedPair* pair : pairs) hosts.insert(pair->hosts());
  return hosts.size();
}

// One host complained, once in each of several jobs, as the first rank of them all would.
bool are_complaints_of_separate_jobs(const SharedPart& part, const Pairs& pairs) {
  if (!part.is_at_host() || part.fault != nullptr) return false;
  std::map<std::string, const FailedPair*> by_job;
  for (const FailedPair* pair : pairs) {
    if (pair->is_mutual || pair->sender.host != part.end->host) return false;
    for (const Observation* message : pair->messages) {
      const std::string job = job_id_in(message->source.name);
      if (job.empty() || by_job.try_emplace(job, pair).first->second->hosts() != pair->hosts()) return false;
    }
  }
  return true;
}

template <typename Counts>
double chance_of(const Culprit& culprit, const Lineup& lineup, Counts counts) {
  double chance = 0;
  for (const Culprit::Option& option : culprit.options) {
    if (counts(lineup.parts[option.hypothesis])) chance += option.chance;
  }
  return chance;
}

void add_once(const Suspect& suspect, std::vector<Suspect>& suspects) {
  if (std::ranges::count(suspects, suspect) == 0) suspects.push_back(suspect);
}

void shortlist(const Suspect& suspect, double odds, Candidate& candidate) {
  add_once(suspect, candidate.suspects);
  candidate.odds.resize(candidate.suspects.size());
  double& known = candidate.odds[std::ranges::find(candidate.suspects, suspect) - candidate.suspects.begin()];
  known = std::max(known, odds);
}

class Accuser {
 public:
  Accuser(const Weighed& weighed, const Context& context)
      : pairs_(*weighed.pairs),
        lineup_(weighed.lineup),
        explanation_(weighed.explanation),
        context_(context),
        cluster_(context.cluster) {}

  void accuse_culprits(std::vector<Candidate>& candidates) const {
    for (const Culprit& culprit : explanation_.culprits) {
      Pairs own;
      own.reserve(culprit.failures.size());
      for (const std::uint32_t failure : culprit.failures) own.push_back(&pairs_[failure]);
      if (host_pairs_in(own) > 1 && !are_complaints_of_separate_jobs(lineup_.parts[culprit.hypothesis], own)) {
        candidates.push_back(for_shared_part(culprit, own));
        continue;
      }
      for (const FailedPair* pair : own) {
        candidates.push_back(for_lone_pair(*pair, culprit.options));
        rely_on_known_fault(culprit, candidates.back());
      }
    }
  }

  void list_the_rest(std::vector<Candidate>& candidates) const {
    std::vector<std::vector<Culprit::Option>> options(pairs_.size());
    for (std::size_t id = 0; id < lineup_.parts.size(); ++id) {
      for (const Hypothesis::Meeting& meeting : lineup_.hypotheses[id].meetings)
        options[meeting.failure].push_back({id, std::exp(explanation_.leftover[id])});
    }
    const std::vector<bool> is_taken = taken_by(explanation_, pairs_.size());
    for (std::size_t index = 0; index < pairs_.size(); ++index) {
      if (!is_taken[index]) candidates.push_back(for_lone_pair(pairs_[index], options[index]));
    }
  }

 private:
  Suspect link(join::LinkId id) const { return link_suspect(cluster_, cluster_.link(id)); }

  // A host is named by one adapter only if it has others.
  Suspect port_or_host(const PairEnd& end) const {
    const join::Host* host = cluster_.find_host(end.name);
    const bool has_others = host != nullptr ? host->adapters.size() > 1 : !end.device.empty();
    return has_others && !end.port.empty() ? end.parts.front() : endpoint_suspect(cluster_, end);
  }

  Suspect suspect_of(const SharedPart& part) const {
    if (part.fault != nullptr) return part.fault->candidate.suspects.front();
    switch (part.kind) {
      case PartKind::Host:
      case PartKind::Port: return endpoint_suspect(cluster_, *part.end);
      case PartKind::Link: return link(part.id);
      case PartKind::Switch: break;
    }
    return node_suspect(cluster_.node(part.id));
  }

  Candidate candidate_of(const Pairs& pairs) const {
    const Observation& first = *pairs.front()->messages.front();
    Candidate candidate{
        .details = first.fields, .count = 0, .observation = &first, .is_failed_request = is_failed_request(first)};
    candidate.details.set("input", std::string(file_of(first.source.name)));
    candidate.details.set("pairs", std::uint64_t{host_pairs_in(pairs)});
    for (const FailedPair* pair : pairs) {
      if (candidate.facts.size() < kMostQuotes) candidate.facts.push_back(fact_of(*pair->messages.front()));
      for (const Observation* message : pair->messages) candidate.count += message->count;
      candidate.failures.insert(candidate.failures.end(), pair->messages.begin(), pair->messages.end());
      widen(candidate.when, pair->when);
    }
    return candidate;
  }

  // Last of all, since where the fault was located says more than the wording of one message.
  void choose_symptom(const FailedPair& pair, Candidate& candidate) const {
    const Observation& message = *pair.messages.front();
    Fields fields = message.fields;
    for (const char* field : {"located", "route"}) {
      if (candidate.details.has(field)) fields.set(field, candidate.details.text(field));
    }
    candidate.symptom = context_.catalog.refine(message.symptom, fields)->id;
  }

  // The options for one suspect add up, and the likeliest suspects come first.
  std::vector<std::pair<Suspect, double>> ranked(const std::vector<Culprit::Option>& options, double least) const {
    std::vector<std::pair<Suspect, double>> suspects;
    for (const Culprit::Option& option : options) {
      const SharedPart& part = lineup_.parts[option.hypothesis];
      if (!part.is_at_host() && option.chance < least) continue;
      const Suspect suspect = suspect_of(part);
      auto entry = std::ranges::find(suspects, suspect, &std::pair<Suspect, double>::first);
      if (entry == suspects.end()) entry = suspects.emplace(entry, suspect, 0);
      entry->second += option.chance;
    }
    std::ranges::stable_sort(suspects, std::greater(), &std::pair<Suspect, double>::second);
    return suspects;
  }

  // Both hosts and the route, whatever their odds, and what else stands out on other ways between them.
  Candidate for_lone_pair(const FailedPair& pair, const std::vector<Culprit::Option>& options) const {
    Candidate candidate = candidate_of({&pair});
    candidate.details.set("peer", pair.peer.name);
    candidate.is_mutual = pair.is_mutual;
    for (const PairEnd* end : {&pair.peer, &pair.sender}) {
      if (!end->name.empty()) shortlist(endpoint_suspect(cluster_, *end), 0, candidate);
      candidate.relies_on.insert(candidate.relies_on.end(), end->parts.begin(), end->parts.end());
    }
    add_likeliest(options, candidate);
    for (const join::LinkId id : pair.route) {
      shortlist(link(id), 0, candidate);
      if (pair.ports.size() == 1) candidate.relies_on.push_back(link(id));
    }
    candidate.accepts_signs = pair.sender.host.empty();  // there was nothing to weigh them against
    if (pair.is_route_whole) candidate.details.set("route", "known");
    tell_of_signs(options, candidate);
    choose_symptom(pair, candidate);
    return candidate;
  }

  void add_likeliest(const std::vector<Culprit::Option>& options, Candidate& candidate) const {
    double at_hosts = 0;
    for (const Culprit::Option& option : options) {
      if (lineup_.parts[option.hypothesis].is_at_host()) at_hosts += option.chance;
    }
    std::size_t others = 0;
    for (const auto& [suspect, odds] : ranked(options, at_hosts / 4)) {
      const bool is_listed = std::ranges::count(candidate.suspects, suspect) > 0;
      if (is_listed || ++others <= kMostOtherWays) shortlist(suspect, odds, candidate);
    }
    // Only for the first of the whole shortlist.
    const auto best = std::ranges::find(options, likeliest_left_, &Culprit::Option::hypothesis);
    if (explanation_.leftover.empty() || best == options.end() || lineup_.parts[best->hypothesis].is_at_host()) return;
    const std::size_t count = lineup_.hypotheses[best->hypothesis].meetings.size();
    if (count < 2) return;
    candidate.facts.push_back({fmt::format("{} of the {} failures meet {}, which may be chance", count, pairs_.size(),
                                           describe(suspect_of(lineup_.parts[best->hypothesis]))),
                               ""});
  }

  void tell_of_signs(const std::vector<Culprit::Option>& options, Candidate& candidate) const {
    for (const Culprit::Option& option : options) {
      const Fault* fault = lineup_.parts[option.hypothesis].fault;
      if (fault == nullptr || !fault->candidate.sign || fault->candidate.facts.empty()) continue;
      if (std::ranges::count(candidate.suspects, fault->candidate.suspects.front()) == 0) continue;
      const Fact& sign = fault->candidate.facts.front();
      candidate.facts.push_back({"this may be the cause, or chance: " + sign.text, sign.source});
    }
  }

  // Returns whether the failures are put down to a fault that other evidence shows.
  bool rely_on_known_fault(const Culprit& culprit, Candidate& candidate) const {
    const SharedPart& part = lineup_.parts[culprit.hypothesis];
    if (part.fault == nullptr) return false;
    const std::vector<Suspect>& suspects = part.fault->candidate.suspects;
    const double chance = chance_of(culprit, lineup_, [&](const SharedPart& other) {
      return other.fault != nullptr && (other.fault == part.fault || part.is_same_answer(other));
    });
    // The parts of a wide fault stand in for each other, so it needs only to outweigh the other single parts.
    const double of_all =
        part.has_wide_fault() ? chance_of(culprit, lineup_, [](const SharedPart&) { return true; }) : 1;
    if (part.may_be_chance() && chance < kSignIsTheCause * of_all) return false;
    candidate.blamed_message = part.fault->candidate.observation;
    if (part.may_be_of_another_time && part.fault->candidate.when && !candidate.when)
      candidate.facts.front().text += "; these errors have no time, so check that the job failed then";
    candidate.relies_on = suspects;
    candidate.accepts_signs = true;
    return true;
  }

  bool is_alive_and_unexplained(const Culprit& culprit) const {
    const SharedPart& part = lineup_.parts[culprit.hypothesis];
    const auto is_its_own = [&](std::uint32_t failure) { return pairs_[failure].sender.host == part.end->host; };
    return part.is_at_host() && part.fault == nullptr && std::ranges::any_of(culprit.failures, is_its_own);
  }

  bool is_likely(const Culprit& culprit, const Pairs& pairs) const {
    const SharedPart& part = lineup_.parts[culprit.hypothesis];
    // The job may simply sit on that leaf.
    const bool is_leaf = part.kind == PartKind::Switch && cluster_.node(part.id).tier <= 1;
    if (part.is_by_unsure_tables || part.stands_for_uplinks || is_leaf ||
        explanation_.log_odds < std::log(kAgainstNoCulprit))
      return false;
    if (part.fault == nullptr && host_pairs_in(pairs) < kFewestHostPairs) return false;
    // Several hosts that are alive and cut off at once may share a link that no input shows.
    const auto is_cut_off = [&](const Culprit& other) { return is_alive_and_unexplained(other); };
    if (is_cut_off(culprit) && !std::ranges::all_of(pairs, &FailedPair::is_route_whole) &&
        std::ranges::count_if(explanation_.culprits, is_cut_off) > 1) {
      return false;
    }
    return chance_of(culprit, lineup_, [&](const SharedPart& other) { return part.is_same_answer(other); }) >= kLikely;
  }

  Candidate for_shared_part(const Culprit& culprit, const Pairs& pairs) const {
    const SharedPart& part = lineup_.parts[culprit.hypothesis];
    Candidate candidate = candidate_of(pairs);
    candidate.is_located = true;
    if (part.is_at_host()) {
      accuse_host(part.end->host, pairs, candidate);
    } else {
      accuse_route(part, pairs, candidate);
    }
    const bool is_sure = is_likely(culprit, pairs);
    candidate.confidence = is_sure ? Confidence::Likely : Confidence::Possible;
    if (!rely_on_known_fault(culprit, candidate) && !is_sure) {
      std::vector<Culprit::Option> rivals = culprit.options;
      std::erase_if(rivals, [&](const auto& rival) { return part.is_same_answer(lineup_.parts[rival.hypothesis]); });
      const double least = kWorthListing * culprit.options.front().chance;
      for (const auto& [suspect, chance] : ranked(rivals, least)) {
        if (chance >= least) add_once(suspect, candidate.suspects);
      }
      tell_of_signs(culprit.options, candidate);
    }
    choose_symptom(*pairs.front(), candidate);
    return candidate;
  }

  static void lead_with(Candidate& candidate, const std::string& text, const Pairs& pairs) {
    const std::string source = fmt::format("{} and {} more", candidate.facts.front().source, pairs.size() - 1);
    const std::string count = fmt::format("{} host pairs that failed ", host_pairs_in(pairs));
    candidate.facts.insert(candidate.facts.begin(), {count + text, source});
  }

  void accuse_host(const std::string& host, const Pairs& pairs, Candidate& candidate) const {
    std::set<std::string> ports;
    const PairEnd* end = nullptr;
    std::size_t as_peer = 0;
    std::size_t as_sender = 0;
    for (const FailedPair* pair : pairs) {
      end = pair->peer.host == host ? &pair->peer : &pair->sender;
      as_peer += end == &pair->peer || pair->is_mutual ? 1 : 0;
      as_sender += end == &pair->sender || pair->is_mutual ? 1 : 0;
      if (ports.insert(end->port).second) std::ranges::copy(end->parts, std::back_inserter(candidate.relies_on));
    }
    candidate.suspects = {ports.size() == 1 ? port_or_host(*end) : endpoint_suspect(cluster_, *end)};
    const bool is_target = 2 * as_peer >= pairs.size();
    const bool has_complained = 2 * as_sender >= pairs.size();
    const char* role_of_target = has_complained ? "both" : "peer";
    candidate.details.set("located", is_target ? role_of_target : "sender");
    candidate.details.erase("peer");
    if (is_target) candidate.details.set("peer", end->name);
    if (has_complained) candidate.details.set("host", end->name);
    // A host that complains is alive, which leaves its cable as the first thing to look at.
    if (has_complained && ports.size() == 1 && end->ports.size() == 1 && cluster_.port(end->ports.front()).link)
      candidate.suspects.push_back(link_suspect(cluster_, end->ports.front()));
    const bool is_one_rail = candidate.suspects.front().type == SuspectType::Adapter && end->is_host;
    lead_with(candidate,
              fmt::format("have {} in common", is_one_rail ? describe(candidate.suspects.front()) : end->name), pairs);
  }

  void accuse_route(const SharedPart& part, const Pairs& pairs, Candidate& candidate) const {
    const bool is_link = part.kind == PartKind::Link;
    const join::Node& chooser = cluster_.node(is_link ? cluster_.link(part.id).ends[0].node : part.id);
    const Suspect suspect = is_link ? link(part.id) : node_suspect(chooser);
    candidate.suspects = candidate.relies_on = {suspect};
    const RoutingMode mode = routing_mode_of(context_, chooser);
    const bool has_routes = !mode.is_adaptive && std::ranges::any_of(pairs, &FailedPair::is_route_whole);
    const char* switch_kind = part.stands_for_uplinks && chooser.tier <= 1 ? "leaf" : "switch";
    candidate.details.set("located", is_link ? "link" : switch_kind);
    for (const char* field : {"peer", "port", "lid", "device"}) candidate.details.erase(field);  // of one sender only
    const bool is_exact = has_routes || part.is_by_unsure_tables || (!is_link && chooser.tier <= 1);
    lead_with(candidate, fmt::format("{} routed over {}", is_exact ? "are" : "may be", describe(suspect)), pairs);
    if (!mode.is_adaptive) return;
    const char* verb = mode.basis == RoutingMode::Basis::Assumed ? "was not asked, and may route" : "routes";
    candidate.facts.push_back(
        {fmt::format("{} {} adaptively, so its table shows only one of several ways", chooser.name, verb), ""});
  }

  const std::vector<FailedPair>& pairs_;
  const Lineup& lineup_;
  const Explanation& explanation_;
  const Context& context_;
  const join::Cluster& cluster_;
  std::size_t likeliest_left_ = std::ranges::max_element(explanation_.leftover) - explanation_.leftover.begin();
};

}  // namespace

void accuse_culprits(const Weighed& weighed, const Context& context, std::vector<Candidate>& candidates) {
  Accuser(weighed, context).accuse_culprits(candidates);
}

void list_the_rest(const Weighed& weighed, const Context& context, std::vector<Candidate>& candidates) {
  Accuser(weighed, context).list_the_rest(candidates);
}

}  // namespace ibwhy::diagnose

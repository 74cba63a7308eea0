// From senders that gave up to the host, cable or switch that they have in common.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "diagnose/incident.hpp"
#include "diagnose/messages.hpp"
#include "diagnose/physical_errors.hpp"
#include "diagnose/rules/adaptive.hpp"
#include "diagnose/rules/jobs/failed_pairs.hpp"
#include "diagnose/suspects.hpp"
#include "join/routes.hpp"

namespace ibwhy::diagnose {
namespace {

using Kind = SharedPart::Kind;

constexpr std::size_t kMostQuotes = 3;
constexpr std::size_t kMostSearches = 200;  // each walks the whole fabric

// The end of a pair as narrowly as it is known, so that the fault of another rail does not explain it.
Suspect narrowest(const join::Endpoint& endpoint, const join::Cluster& cluster) {
  if (endpoint.ports.size() != 1 || cluster.node(endpoint.ports.front().node).is_switch()) {
    return endpoint_suspect(cluster, endpoint);
  }
  Suspect adapter = node_suspect(cluster.node(endpoint.ports.front().node));
  if (endpoint.is_host) adapter.host = endpoint.name;
  return adapter;
}

// A peer given only by name is taken to use the sender's rail. If that one is out of sight, it may be what failed.
void rely_on_peers_rail(const FailedPair& pair, Candidate& candidate) {
  if (pair.peer.assumed_device.empty()) return;
  const Suspect rail{.type = SuspectType::Adapter, .host = pair.peer.name, .device = pair.peer.assumed_device};
  if (std::ranges::count(candidate.relies_on, rail) == 0) candidate.relies_on.push_back(rail);
}

// A LID or GID that nothing bears now may be known from before its port was lost.
void name_lost_peer(FailedPair& pair, const Context& context) {
  for (const join::Cluster* earlier : {&context.before, &context.baseline}) {
    if (pair.peer.is_host || !pair.peer.ports.empty()) return;
    const join::Endpoint known = join::remote_endpoint(*earlier, pair.messages.front()->fields);
    if (known.is_host && known.ports.size() == 1) pair.peer = {.name = known.name, .is_host = true};
  }
}

std::uint64_t error_count(const join::Cluster& cluster, join::LinkId id) {
  std::uint64_t most = 0;
  for (const join::PortId end : cluster.link(id).ends) {
    for (const join::Reading& error : physical_errors(cluster.port(end))) most = std::max(most, error.value);
  }
  return most;
}

class Locator {
 public:
  explicit Locator(const Context& context)
      : context_(context), cluster_(context.cluster), is_adaptive_(may_route_adaptively(context)) {}

  Candidate for_accusation(const Accusation& accusation) const {
    Candidate candidate = candidate_of(accusation.pairs);
    candidate.is_located = true;
    const SharedPart& part = accusation.part;
    if (part.kind == Kind::Endpoint) {
      accuse_endpoint(accusation, candidate);
    } else {
      accuse_route(accusation, candidate);
    }
    choose_symptom(*accusation.pairs.front(), candidate);
    const bool is_sure = accusation.is_convincing && (part.kind == Kind::Endpoint || !is_adaptive_);
    candidate.confidence = is_sure ? Confidence::Likely : Confidence::Possible;
    for (const SharedPart& rival : accusation.rivals) {
      candidate.relies_on.push_back(link(rival.id));
      if (!is_sure) candidate.suspects.push_back(link(rival.id));
    }
    return candidate;
  }

  Candidate for_lone_pair(const FailedPair& pair) {
    Candidate candidate = candidate_of({&pair});
    const Fields& fields = pair.messages.front()->fields;
    candidate.details.set("peer", pair.peer.name);
    for (const join::LinkId id : noisy_links(pair)) {
      candidate.suspects.push_back(link(id));
      candidate.facts.push_back({fmt::format("{} may carry this traffic, and has counted {}", describe(link(id)),
                                             counted(error_count(cluster_, id), "error")),
                                 ""});
    }
    if (!pair.peer.name.empty()) {
      candidate.suspects.push_back(endpoint_suspect(cluster_, pair.peer));
      candidate.relies_on.push_back(narrowest(pair.peer, cluster_));
      rely_on_peers_rail(pair, candidate);
    }
    if (!pair.sender.name.empty()) candidate.suspects.push_back(endpoint_suspect(cluster_, pair.sender));
    candidate.relies_on.push_back(pair.sender.ports.size() == 1 ? narrowest(pair.sender, cluster_)
                                                                : logging_adapter(fields, cluster_));
    for (const join::LinkId id : pair.route) {
      if (std::ranges::count(candidate.suspects, link(id)) == 0) candidate.suspects.push_back(link(id));
      candidate.relies_on.push_back(link(id));
    }
    if (pair.is_route_whole) candidate.details.set("route", "known");
    choose_symptom(pair, candidate);
    return candidate;
  }

 private:
  Suspect link(join::LinkId id) const { return link_suspect(cluster_, cluster_.link(id)); }

  Candidate candidate_of(const std::vector<const FailedPair*>& pairs) const {
    const Observation& first = *pairs.front()->messages.front();
    Candidate candidate{
        .details = first.fields, .count = 0, .observation = &first, .is_failed_request = is_failed_request(first)};
    candidate.details.set("input", std::string(file_of(first.source.name)));
    candidate.details.set("pairs", std::uint64_t{pairs.size()});
    for (const FailedPair* pair : pairs) {
      if (candidate.facts.size() < kMostQuotes) candidate.facts.push_back(fact_of(*pair->messages.front()));
      for (const Observation* message : pair->messages) {
        candidate.count += message->count;
        widen(candidate.when, message->when);
      }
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

  static void lead_with(Candidate& candidate, const std::string& text, std::size_t pairs) {
    const std::string source = fmt::format("{} and {} more", candidate.facts.front().source, pairs - 1);
    candidate.facts.insert(candidate.facts.begin(), {text, source});
  }

  void accuse_endpoint(const Accusation& accusation, Candidate& candidate) const {
    std::vector<Suspect> rails;
    const join::Endpoint* accused = nullptr;
    std::size_t as_peer = 0;
    for (const FailedPair* pair : accusation.pairs) {
      const bool is_peer = endpoint_key(pair->peer) == accusation.part.endpoint;
      as_peer += is_peer || pair->messages.size() > 1 ? 1 : 0;
      accused = is_peer ? &pair->peer : &pair->sender;
      rails.push_back(narrowest(*accused, cluster_));
    }
    const bool is_one_rail = std::ranges::count(rails, rails.front()) == std::ssize(rails);
    const Suspect whole = endpoint_suspect(cluster_, *accused);
    const join::Host* host = cluster_.find_host(accused->name);
    candidate.suspects = {is_one_rail && host != nullptr && host->adapters.size() > 1 ? rails.front() : whole};
    candidate.relies_on = {is_one_rail ? rails.front() : whole};
    const FailedPair& first = *accusation.pairs.front();
    if (endpoint_key(first.peer) == accusation.part.endpoint) rely_on_peers_rail(first, candidate);
    const bool is_target = 2 * as_peer >= rails.size();
    candidate.details.set("located", is_target ? "peer" : "sender");
    candidate.details.erase("peer");
    candidate.details.set(is_target ? "peer" : "host", accused->name);
    lead_with(candidate, fmt::format("{} host pairs that failed have {} in common", rails.size(), accused->name),
              rails.size());
  }

  void accuse_route(const Accusation& accusation, Candidate& candidate) const {
    const SharedPart& part = accusation.part;
    const Suspect suspect = part.kind == Kind::Link ? link(part.id) : node_suspect(cluster_.node(part.id));
    candidate.suspects = candidate.relies_on = {suspect};
    const bool has_routes = std::ranges::any_of(accusation.pairs, &FailedPair::is_route_whole);
    const char* switch_kind = has_routes ? "switch" : "leaf";
    candidate.details.set("located", part.kind == Kind::Link ? "link" : switch_kind);
    for (const char* field : {"peer", "port", "lid", "device"}) candidate.details.erase(field);  // of one sender only
    const std::size_t pairs = accusation.pairs.size();
    lead_with(candidate, fmt::format("{} host pairs that failed are routed over {}", pairs, describe(suspect)), pairs);
    if (is_adaptive_) {
      candidate.facts.push_back(
          {"these switches may route adaptively, so the tables show only one of several ways", ""});
    }
  }

  // Where the way is not fixed, or not known, every shortest path may have carried the traffic.
  std::vector<join::LinkId> noisy_links(const FailedPair& pair) {
    std::vector<join::LinkId> links = pair.route;
    const bool is_open = is_adaptive_ || !pair.is_route_whole;
    if (is_open && !pair.sender.ports.empty() && !pair.peer.ports.empty() && ++searches_ <= kMostSearches) {
      links = join::shortest_path_links(cluster_, pair.sender.ports, pair.peer.ports);
    }
    std::erase_if(links,
                  [&](join::LinkId id) { return error_count(cluster_, id) < context_.settings.thresholds.new_errors; });
    std::ranges::stable_sort(links, std::greater(), [&](join::LinkId id) { return error_count(cluster_, id); });
    return links;
  }

  const Context& context_;
  const join::Cluster& cluster_;
  bool is_adaptive_;
  std::size_t searches_ = 0;
};

void locate_incident(const std::vector<const Observation*>& messages, const Context& context, Locator& locator,
                     Results& results) {
  std::vector<FailedPair> pairs;
  for (FailedPair& pair : failed_pairs(messages, context.cluster)) {
    name_lost_peer(pair, context);
    if (std::optional<Candidate> mismatch = partition_mismatch(pair, context.cluster)) {
      mismatch->facts.push_back(fact_of(*pair.messages.front()));
      results.add(std::move(*mismatch));
    } else {
      pairs.push_back(std::move(pair));
    }
  }
  const Intersection found = intersect(pairs, context.cluster);
  for (const Accusation& accusation : found.accusations) results.add(locator.for_accusation(accusation));
  for (const FailedPair* pair : found.unexplained) results.add(locator.for_lone_pair(*pair));
}

}  // namespace

void locate_failed_pairs(const Context& context, Results& results) {
  std::map<std::string, std::vector<const Observation*>> by_finding;
  for (const Observation* message : context.cluster.observations()) {
    const knowledge::Symptom* symptom = context.catalog.refine(message->symptom, message->fields);
    if (symptom != nullptr && symptom->blames == knowledge::Blames::Pair)
      by_finding[symptom->finding].push_back(message);
  }
  Locator locator(context);
  for (auto& [finding, messages] : by_finding) {
    for (const auto& incident :
         split_into_incidents(std::move(messages), [](const Observation* seen) { return seen->when; })) {
      locate_incident(incident, context, locator, results);
    }
  }
}

}  // namespace ibwhy::diagnose

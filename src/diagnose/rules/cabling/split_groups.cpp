// A group that is wired in two ways, where nothing tells which is right.
#include <fmt/format.h>

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/strings.hpp"
#include "diagnose/rules/cabling/rail_steps.hpp"
#include "diagnose/suspects.hpp"
#include "join/wirings.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

std::string followers_of(const join::Wiring& wiring) {
  std::vector<std::string> names;
  names.reserve(wiring.hosts.size());
  for (const join::WiredHost* host : wiring.hosts) names.push_back(host->name);
  return fold_hostlist(names);
}

std::vector<std::string> disputed_places(const join::SplitGroup& split) {
  std::vector<std::string> places;
  for (const auto& [place, leaf] : split.favoured.leaves) {
    if (split.other.leaves.at(place) != leaf) places.push_back(place);
  }
  return places;
}

Fact fact_of_wiring(const join::Wiring& wiring, const std::vector<std::string>& places, const RailSurvey& survey) {
  const join::Cluster& cluster = survey.context.cluster;
  std::vector<std::string> cables;
  cables.reserve(places.size());
  for (const std::string& place : places)
    cables.push_back(
        fmt::format("{} on {}", rail_name(survey.family, place), cluster.node(wiring.leaves.at(place)).name));
  return {fmt::format("{} {} {}", followers_of(wiring), wiring.hosts.size() == 1 ? "has" : "have",
                      listed(cables, cables.size())),
          to_string(cluster.node(wiring.leaves.at(places.front())).source())};
}

// A baseline that names these adapters has either found the wrong ones or shown that both ways are meant.
bool is_settled_by_baseline(const join::SplitGroup& split, const std::string& place, const Accounted& accounted) {
  const auto is_known = [&](const join::WiredHost* host) {
    const join::NodeId adapter = plug_at(*host, place)->adapter.node;
    return accounted.known_adapters.contains(adapter) || accounted.moved_adapters.contains(adapter);
  };
  return std::ranges::all_of(split.favoured.hosts, is_known) && std::ranges::all_of(split.other.hosts, is_known);
}

}  // namespace

void find_groups_wired_in_two_ways(const RailSurvey& survey, Results& results) {
  if (!survey.family.is_wired_by_rail()) return;
  const join::Cluster& cluster = survey.context.cluster;
  for (const join::SplitGroup& split : join::find_split_groups(survey.family.hosts, cluster)) {
    const std::vector<std::string> places = disputed_places(split);
    if (split.is_settled || is_settled_by_baseline(split, places.front(), survey.accounted)) continue;
    Candidate candidate{
        .symptom = "group_wired_in_two_ways",
        .details = {{"node", split.other.hosts.front()->name},
                    {"some", followers_of(split.favoured)},
                    {"rest", followers_of(split.other)}},
        .facts = {fact_of_wiring(split.favoured, places, survey), fact_of_wiring(split.other, places, survey)}};
    for (const std::string& place : places)
      candidate.suspects.push_back(node_suspect(cluster.node(split.favoured.leaves.at(place))));
    if (split.is_usual) candidate.severity = Severity::Info;
    results.add(std::move(candidate));
  }
}

}  // namespace ibwhy::diagnose::cabling

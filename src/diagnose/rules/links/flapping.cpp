// Links that go down again and again, within one interval or over many runs, as against hosts that were restarted.
#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/history/tally.hpp"
#include "diagnose/rules/links/new_downs.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

std::optional<double> interval_of(const Bounce& bounce, const Context& context) {
  if (bounce.lower.seconds || bounce.upper.seconds) return std::max(bounce.lower.seconds, bounce.upper.seconds);
  const std::optional<Moment>& earlier = context.before.views().front()->time;
  const std::optional<double> seconds = earlier ? seconds_between(*earlier, context.time) : std::nullopt;
  return seconds > 0 && context.history.is_kept() ? seconds : std::nullopt;
}

void add_sum(const PartEvent& latest, const PartEvent& sum, std::string_view what, std::vector<Fact>& facts) {
  if (sum.count == latest.count && !facts.empty()) return;
  const std::string text = fmt::format("{} went down {}{}", what, counted(sum.count, "time"), within(sum.when));
  facts.insert(facts.begin(), {text, kHistorySource});
}

void judge_drop(const Drop& drop, const Tally& tally, const Context& context, Results& results) {
  const Thresholds& limits = context.settings.thresholds;
  PartEvent latest = new_event(Happening::Drops, drop.cable.front(), interval_of(drop.bounce, context), context);
  latest.count = drop.count;
  const PartEvent day = tally.sum(latest, kDaySeconds);
  const bool is_in_a_day = length_of(day.when) <= kDaySeconds && !drop.may_be_restarts;
  if (day.count >= (is_in_a_day ? limits.daily_link_downs : limits.new_link_downs)) {
    Candidate candidate{.symptom = "link_flapping", .suspects = drop.cable};
    add_downs_facts(drop.bounce, context.cluster, candidate.facts);
    add_sum(latest, day, "the link", candidate.facts);
    results.add(std::move(candidate));
  }
  results.events.push_back(std::move(latest));
}

const char* symptom_of_restarts(const Suspect& part) {
  if (part.type == SuspectType::Switch) return "switch_keeps_restarting";
  return part.type == SuspectType::Host ? "host_keeps_dropping" : "host_link_keeps_dropping";
}

// Only a host's boots have an allowance of their own.
void judge_restart(const Restart& restart, const Tally& tally, const Context& context, Results& results) {
  const Thresholds& limits = context.settings.thresholds;
  const Bounce& first = restart.bounces.front();
  const Happening kind = restart.is_no_boot ? Happening::Drops : Happening::Restarts;
  PartEvent latest = new_event(kind, restart.part, interval_of(first, context), context);
  latest.count = restart.count;
  const bool may_be_boots = restart.part.type != SuspectType::Switch && !restart.is_no_boot;
  const PartEvent sum = tally.sum(latest, may_be_boots ? kHourSeconds : kDaySeconds);
  // Where the interval is not known, or is long, these may be the boots of a whole year.
  const bool is_in_an_hour = length_of(sum.when) <= kHourSeconds && (context.history.is_kept() || first.upper.seconds);
  const bool is_too_often = may_be_boots ? is_in_an_hour && sum.count >= limits.hourly_restart_link_downs
                                         : sum.count >= limits.new_link_downs;
  Candidate candidate{.suspects = {restart.part}};
  add_downs_facts(first, context.cluster, candidate.facts);
  if (is_too_often && latest.count > 0) {
    candidate.symptom = symptom_of_restarts(restart.part);
    add_sum(latest, sum, restart.part.type == SuspectType::Link ? "the link" : "its links", candidate.facts);
    results.add(std::move(candidate));
  } else if (latest.count >= limits.new_link_downs) {
    candidate.symptom = "host_restarted_often";
    const join::Node& node = context.cluster.node(first.near->id.node);
    candidate.details.set("host", restart.part.host.empty() ? node.identity.host : restart.part.host);
    results.add(std::move(candidate));
  }
  results.events.push_back(std::move(latest));
}

}  // namespace

void find_flapping_links(const Context& context, Results& results) {
  const NewDowns downs = sort_new_downs(context);
  const Tally drops(Happening::Drops, context);
  const Tally restarts(Happening::Restarts, context);
  for (const Drop& drop : downs.drops) judge_drop(drop, drops, context, results);
  for (const Restart& restart : downs.restarts)
    judge_restart(restart, restart.is_no_boot ? drops : restarts, context, results);
}

}  // namespace ibwhy::diagnose

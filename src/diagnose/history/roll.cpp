#include <algorithm>
#include <map>
#include <span>

#include "base/vectors.hpp"
#include "diagnose/diagnose.hpp"
#include "diagnose/history/history.hpp"
#include "diagnose/history/tally.hpp"
#include "diagnose/incident.hpp"
#include "diagnose/place.hpp"

namespace ibwhy::diagnose {
namespace {

// A fabric in which every port has errors must not fill the disk. The oldest go first.
constexpr std::size_t kMostEvents = 50'000;
constexpr std::size_t kMostMendedFaults = 10'000;

// A clock that has been put back would leave things open until it caught up.
void keep_out_of_future(History& history, Moment now) {
  const auto limit = [&](Moment& moment) { moment = moment.seconds > now.seconds ? now : moment; };
  for (PartEvent& event : history.events) {
    limit(event.when.first);
    limit(event.when.last);
  }
  for (FaultRecord& record : history.faults) {
    for (TimeSpan& spell : record.spells) {
      limit(spell.first);
      limit(spell.last);
    }
    if (record.gravest) limit(*record.gravest);
    if (record.mended) limit(*record.mended);
  }
}

// Events are kept as finely as the windows of the rules need, and older ones by incident.
bool belong_together(const TimeSpan& earlier, const TimeSpan& later, Moment now) {
  constexpr double kFinestSeconds = 240;
  const double age = now.seconds - later.last.seconds;
  if (age > kDaySeconds) return later.last.seconds - earlier.last.seconds <= kIncidentGapSeconds;
  const double length = later.last.seconds - earlier.first.seconds;
  return earlier == later || length <= (age > kHourSeconds ? kHourSeconds : kFinestSeconds);
}

void compact_events(std::vector<PartEvent>& events, Moment now, double oldest) {
  std::erase_if(events, [&](const PartEvent& event) { return event.when.last.seconds < oldest; });
  std::ranges::stable_sort(events, {}, [](const PartEvent& event) { return event.when.last.seconds; });
  std::vector<PartEvent> merged;
  std::map<std::pair<Happening, std::string>, std::size_t> last_of_part;
  for (PartEvent& event : events) {
    const auto [last, is_first] = last_of_part.try_emplace({event.kind, part_key(event.part)}, merged.size());
    if (!is_first && belong_together(merged[last->second].when, event.when, now)) {
      absorb(merged[last->second], event);
    } else {
      last->second = merged.size();
      merged.push_back(std::move(event));
    }
  }
  if (merged.size() > kMostEvents) merged.erase(merged.begin(), merged.end() - kMostEvents);
  events = std::move(merged);
}

// The last spell says since when the fault has been open, so it is never joined to another.
void compact_spells(std::vector<TimeSpan>& spells, double oldest) {
  std::vector<TimeSpan> merged;
  for (const TimeSpan& spell : std::span(spells).first(spells.size() - 1)) {
    if (spell.last.seconds < oldest) continue;
    if (merged.empty() || !are_close(merged.back(), spell)) merged.push_back(spell);
    merged.back().last = spell.last;
  }
  merged.push_back(spells.back());
  spells = std::move(merged);
}

void compact_faults(std::vector<FaultRecord>& faults, double oldest) {
  std::erase_if(faults, [&](const FaultRecord& record) { return record.mended && record.mended->seconds < oldest; });
  const auto is_open = [](const FaultRecord& record) { return !record.mended; };
  const auto mended = std::ranges::stable_partition(faults, is_open);
  if (mended.size() > kMostMendedFaults) {
    std::ranges::stable_sort(mended, std::greater(), [](const FaultRecord& record) { return record.mended->seconds; });
    faults.erase(mended.begin() + kMostMendedFaults, faults.end());
  }
  for (FaultRecord& record : faults) {
    compact_spells(record.spells, oldest);
    ++record.runs_ago;
  }
}

}  // namespace

History history_of(Case& saved, const Settings& settings, const knowledge::Catalog& catalog) {
  saved.history = {.start = saved.time, .is_new = true};
  History history = diagnose(saved, settings, catalog).history;
  history.latest.clear();
  return history;
}

void roll_history(Case& run, const Settings& settings) {
  History& history = run.history;
  if (!history.is_kept()) history = {.start = run.time, .is_new = true};
  move_to_end(history.unseen, run.before.views);
  move_to_end(history.latest, history.events);
  history.unseen.clear();
  history.latest.clear();
  keep_out_of_future(history, run.time);
  const double oldest = run.time.seconds - history_seconds(settings);
  compact_events(history.events, run.time, oldest);
  compact_faults(history.faults, oldest);
}

}  // namespace ibwhy::diagnose

#include "diagnose/history/tally.hpp"

#include <algorithm>

#include "diagnose/place.hpp"

namespace ibwhy::diagnose {
namespace {

std::uint64_t capped_sum(std::uint64_t one, std::uint64_t other) { return one + std::min(other, UINT64_MAX - one); }

}  // namespace

PartEvent new_event(Happening kind, Suspect part, std::optional<double> seconds, const Context& context) {
  PartEvent event{.kind = kind, .part = std::move(part), .when = {context.time, context.time}};
  event.when.first.seconds -= seconds.value_or(0);
  return event;
}

void absorb(PartEvent& event, const PartEvent& other) {
  if (other.when.first.seconds < event.when.first.seconds) event.when.first = other.when.first;
  if (other.when.last.seconds > event.when.last.seconds) event.when.last = other.when.last;
  event.count = capped_sum(event.count, other.count);
  for (const auto& [counter, rise] : other.rise.non_zero())
    event.rise.set(counter, capped_sum(event.rise.get(counter).value_or(0), rise));
}

std::string within(const TimeSpan& span) {
  return length_of(span) > 0 ? " in " + describe_duration(length_of(span)) : " in the last runs";
}

std::string since_earlier_reading(std::optional<double> seconds) {
  return seconds ? " in " + describe_duration(*seconds) : " since the earlier reading";
}

std::set<std::string> restarting_parts(const std::vector<PartEvent>& events, const Context& context) {
  const auto longest = static_cast<double>(context.settings.thresholds.restart_seconds);
  std::set<std::string> parts;
  for (const PartEvent& event : events) {
    if (is_restart_of_a_host(event) && context.time.seconds - event.when.last.seconds < longest)
      parts.insert(part_key(event.part));
  }
  return parts;
}

Tally::Tally(Happening kind, const Context& context) {
  for (const PartEvent& event : context.history.events) {
    if (event.kind != kind || context.time.seconds - event.when.first.seconds > kDaySeconds) continue;
    // Two copies of a file may be among the inputs. One file never has two events of a part with the same span.
    std::vector<const PartEvent*>& known = by_part_[part_key(event.part)];
    constexpr std::size_t kMostInADay = 200;
    if (known.size() < kMostInADay && std::ranges::count(known, event.when, &PartEvent::when) == 0)
      known.push_back(&event);
  }
}

PartEvent Tally::sum(PartEvent latest, double window) const {
  const auto found = by_part_.find(part_key(latest.part));
  if (found == by_part_.end()) return latest;
  const double start = latest.when.last.seconds - window;
  for (const PartEvent* event : found->second) {
    if (event->when.first.seconds >= start) absorb(latest, *event);
  }
  return latest;
}

}  // namespace ibwhy::diagnose

#include "app/window.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "model/gap_kinds.hpp"

namespace ibwhy::app {
namespace {

// The part of a span that lies in the window, in seconds from its first moment. It is empty if `end` is less.
struct Overlap {
  double start = 0;
  double end = 0;
};

Overlap overlap_of(const TimeSpan& span, const Window& window) {
  const auto offset_of = [&](const std::optional<Moment>& edge, double otherwise) {
    return edge ? seconds_between(span.first, *edge).value_or(otherwise) : otherwise;
  };
  const double length = std::max(0.0, offset_of(span.last, 0));
  return {std::max(0.0, offset_of(window.from, 0)), std::min(length, offset_of(window.until, length))};
}

bool is_wholly_inside(const std::optional<TimeSpan>& span, const Window& window) {
  return !span || (window.holds(span->first) && window.holds(span->last));
}

bool is_wholly_outside(const std::optional<TimeSpan>& span, const Window& window) {
  if (!span || window.holds(span->first) || window.holds(span->last)) return false;
  const Overlap overlap = overlap_of(*span, window);
  return overlap.end < overlap.start;
}

// Of a message's repeats only the first and the last have a time. Those between are taken to be evenly spaced, and
// at least one of them to lie in the window. Leaves a count of zero if none can.
void trim_repeats(Observation& message, const Window& window) {
  const TimeSpan whole = *message.when;
  const double length = seconds_between(whole.first, whole.last).value_or(0);
  if (message.count < 2 || length <= 0) return;
  const Overlap overlap = overlap_of(whole, window);
  const auto steps = static_cast<double>(std::min<std::uint64_t>(message.count - 1, UINT32_MAX));
  const double first = std::ceil(overlap.start * steps / length);
  const double last = std::floor(overlap.end * steps / length);
  const auto moment_at = [&](double step) {
    Moment moment = whole.first;
    moment.seconds += std::min(std::max(step * length / steps, overlap.start), overlap.end);
    return step == steps ? whole.last : moment;
  };
  const bool has_repeats_between = message.count > 2;
  message.count = static_cast<std::uint64_t>(std::max(last + 1 - first, has_repeats_between ? 1.0 : 0.0));
  message.when = TimeSpan{moment_at(std::min(first, last)), moment_at(last)};
}

bool is_reading_outside(const View& view, const Window& window) { return view.is_live() && !window.holds(view.time); }

// A host check also reads the kernel's log, whose times are uptimes. Those messages go with their reading, which
// alone can show that their faults had ended.
void drop_kernel_logs(Evidence& now, const Window& window) {
  std::map<std::pair<std::string_view, std::string>, bool> is_kept;  // by carriers and host
  for (const View& view : now.views) {
    if (view.is_live()) is_kept[{carriers_of(view.source), view.host}] |= window.holds(view.time);
  }
  std::erase_if(now.observations, [&](const Observation& message) {
    if (!message.is_in_health_check || (message.when && message.when->first.clock != Clock::Uptime)) return false;
    const auto reading = is_kept.find({carriers_of(message.source.name), message.fields.text("host")});
    return reading != is_kept.end() && !reading->second;
  });
}

void drop_readings(Case& a_case, const Window& window) {
  Evidence& now = a_case.now;
  std::set<std::string> files;
  for (const View& view : now.views) {
    if (is_reading_outside(view, window)) files.emplace(file_of(view.source));
  }
  if (files.empty()) return;
  drop_kernel_logs(now, window);
  const auto count = std::erase_if(now.views, [&](const View& view) { return is_reading_outside(view, window); });
  // With no present there is nothing to compare.
  if (now.views.empty()) a_case.before = {};
  // A log with no message in the window shows that none was logged. A reading says nothing of another time.
  (now.empty() ? now.gaps : now.not_checked)
      .push_back(make_gap<GapKind::ReadingsOutsideWindow>({}, count, std::vector(files.begin(), files.end())));
}

}  // namespace

void keep_messages_to_window(Evidence& evidence, const Window& window) {
  std::erase_if(evidence.gaps, [&](const Gap& gap) { return is_wholly_outside(gap.when, window); });
  for (Observation& message : evidence.observations) {
    if (is_wholly_inside(message.when, window)) continue;
    if (is_wholly_outside(message.when, window)) {
      message.count = 0;
      continue;
    }
    if (message.count > 2) {
      evidence.not_checked.push_back(make_gap<GapKind::RepeatsEstimated>({std::string(file_of(message.source.name))}));
    }
    trim_repeats(message, window);
  }
  std::erase_if(evidence.observations, [](const Observation& message) { return message.count == 0; });
}

void keep_to_window(Case& a_case, const Window& window) {
  keep_messages_to_window(a_case.now, window);
  keep_messages_to_window(a_case.before, window);
  drop_readings(a_case, window);
}

}  // namespace ibwhy::app

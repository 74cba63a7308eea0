// What a manager's log says of links, as outages: each from going down to coming back, however many messages tell of
// it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "diagnose/rules/messages/logged_cables.hpp"
#include "knowledge/link_change.hpp"

namespace ibwhy::diagnose {

// A manager logs all that one sweep finds within this many seconds.
inline constexpr double kSweepSeconds = 10;
// A driver closes a host's adapters one after another.
inline constexpr double kShutdownSeconds = 60;

using knowledge::Change;

struct LinkEvent {
  const Observation* message = nullptr;
  Change change = Change::Down;
  double at = 0;  // seconds on the `Timeline`
};

// One scale for times with and without a year or zone. Lines with no time come last, a second apart.
class Timeline {
 public:
  explicit Timeline(const std::vector<const Observation*>& messages);

  double start_of(const Observation& message) const;
  double end_of(const Observation& message) const;

 private:
  double place(const Observation& message, Moment TimeSpan::* end) const;

  std::optional<Moment> origin_;
};

struct Outage {
  LoggedCables::Id cable = 0;
  double at = 0;
  std::optional<double> back_at;  // where the log shows it, if only by the link going down again
  const Observation* return_message = nullptr;
  bool is_seen_active = false;  // in a later reading
  bool is_named = false;        // the link itself was seen to go down, and not only what lies behind it
  bool is_of_whole_node = false;
  bool is_only_counted = false;  // so its time is that of a poll
  std::uint64_t drops = 1;
  std::vector<const Observation*> messages;  // the one that began it first
  std::set<std::string> reporters;           // of its going down

  bool has_ended() const { return back_at || is_seen_active; }
};

// Where only one port went down and only one adapter left, in one sweep, they are the two ends of a cable.
void unite_ends_that_fell_together(const std::vector<LinkEvent>& events, LoggedCables& cables);
// Both in order of time.
std::vector<Outage> outages_in(const std::vector<LinkEvent>& events, const LoggedCables& cables,
                               const Context& context);
// How often the link went down: by its outages, or by the counter at either end if that says more.
std::uint64_t drops_in(const std::vector<const Outage*>& outages);

// Of events or outages in order of time, those from `first` to `last`.
template <typename Items>
auto between(Items& items, double first, double last) {
  const auto time = [](const auto& item) { return item.at; };
  return std::ranges::subrange(std::ranges::lower_bound(items, first, {}, time),
                               std::ranges::upper_bound(items, last, {}, time));
}

}  // namespace ibwhy::diagnose

#include "logs/worth.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace ibwhy::logs {
namespace {

using knowledge::Change;

constexpr double kNever = -std::numeric_limits<double>::infinity();
constexpr double kNearFault = 3600;          // seconds
constexpr double kNearRestart = 900;         // from the first sign of a shutdown to the last of a start
constexpr double kQuickestRestart = 60;      // a link that is back sooner has only dropped
constexpr double kBetweenSpells = 6 * 3600;  // as between the incidents of a diagnosis
constexpr std::ptrdiff_t kCrowd = 4;         // links that fall within a minute; one cable is logged from both its ends
constexpr std::uint64_t kDropsOfFlapping = 4;
constexpr std::uint64_t kRepeatsOfStorm = 100;

template <typename Visit>
void for_each_host(std::span<Entry> entries, Visit visit) {
  while (!entries.empty()) {
    const std::size_t host = entries.front().topic->host;
    const auto end = std::ranges::find_if(entries, [&](const Entry& entry) { return entry.topic->host != host; });
    visit(std::span(entries.begin(), end));
    entries = std::span(end, entries.end());
  }
}

// The times of some of a host's episodes.
class Times {
 public:
  template <typename Predicate>
  Times(std::span<const Entry> entries, Predicate belongs) {
    for (const Entry& entry : entries) {
      if (entry.episode->count == 0 || !belongs(*entry.topic)) continue;
      from_.push_back(entry.episode->from);
      until_.push_back(std::max(entry.episode->until, until_.empty() ? kNever : until_.back()));
    }
  }

  bool is_any_near(const Episode& episode, double seconds) const {
    const auto begun = std::ranges::upper_bound(from_, episode.until + seconds) - from_.begin();
    return begun > 0 && until_[static_cast<std::size_t>(begun - 1)] >= episode.from - seconds;
  }

  std::ptrdiff_t count_between(double from, double until) const {
    return std::ranges::upper_bound(from_, until) - std::ranges::lower_bound(from_, from);
  }

 private:
  std::vector<double> from_;
  std::vector<double> until_;  // the latest so far
};

bool marks_restart(const Topic& topic) { return topic.symptom != nullptr && topic.symptom->marks_restart; }
bool recovers(const Topic& topic) { return topic.symptom != nullptr && !topic.symptom->recovers.empty(); }
bool is_drop(const Topic& topic) { return topic.change && topic.change != Change::Up; }
bool is_trouble(const Topic& topic) { return topic.role == Role::Fault || topic.role == Role::Note; }

// The changes of one link, from its going down until it has been back for hours.
struct Spell {
  std::vector<Entry*> entries;
  std::uint64_t drops = 0;
  bool is_down = false;
  bool is_first = true;

  bool is_over_before(const Entry& next) const {
    return !entries.empty() && next.episode->from - entries.back()->episode->until > kBetweenSpells &&
           !(is_down && next.topic->change == Change::Up);
  }

  void add(Entry& entry) {
    const Change change = *entry.topic->change;
    entries.push_back(&entry);
    drops += change == Change::Up ? 0 : entry.episode->count;
    if (change != Change::Counted) is_down = change != Change::Up && change != Change::Bounce;
  }
};

Worth worth_of(const Spell& spell, const Times& drops) {
  // An older file, which is still to come, may end with this link down.
  if (spell.drops == 0) return spell.is_first ? Worth::LastOfKind : Worth::Restart;
  const double from = spell.entries.front()->episode->from;
  const bool is_long = spell.is_down || spell.entries.back()->episode->until - from >= kQuickestRestart;
  const std::ptrdiff_t beside = drops.count_between(from - kQuickestRestart, from + kQuickestRestart);
  const bool is_in_crowd = beside >= kCrowd * static_cast<std::ptrdiff_t>(spell.drops);
  if (spell.drops >= (is_in_crowd ? 2 : 1) * kDropsOfFlapping) return Worth::Telling;
  if (is_long && is_in_crowd) return Worth::Restart;
  return is_long || is_in_crowd ? Worth::Unusual : Worth::Telling;
}

void close(Spell& spell, Worth worth) {
  const Episode& first = *spell.entries.front()->episode;
  for (Entry* entry : spell.entries) {
    entry->worth = worth;
    entry->rank = {spell.entries.back()->episode->until, first.serial};
  }
  spell.entries.clear();
  spell.drops = 0;
  spell.is_first = false;
}

void weigh_changes(std::span<Entry> entries) {
  const Times drops(entries, is_drop);
  std::unordered_map<std::size_t, Spell> by_port;
  for (Entry& entry : entries) {
    if (!entry.topic->change) continue;
    Spell& spell = by_port[entry.topic->port];
    if (spell.is_over_before(entry)) close(spell, worth_of(spell, drops));
    spell.add(entry);
  }
  for (auto& [port, spell] : by_port) close(spell, spell.is_down ? Worth::Telling : worth_of(spell, drops));
}

void weigh_notes(std::span<Entry> entries) {
  const Times faults(entries, [](const Topic& topic) { return topic.role == Role::Fault; });
  const Times restarts(entries, [](const Topic& topic) { return topic.change || marks_restart(topic); });
  std::unordered_map<std::size_t, double> last_recoveries;  // by port
  for (const Entry& entry : entries) {
    if (recovers(*entry.topic)) last_recoveries[entry.topic->port] = entry.episode->until;
  }
  for (Entry& entry : entries) {
    const Topic& topic = *entry.topic;
    const Episode& episode = *entry.episode;
    if (topic.role != Role::Note) continue;
    const bool stays_down =
        topic.is_port_down && episode.until >= topic.latest && last_recoveries[topic.port] < episode.until;
    if (stays_down || faults.is_any_near(episode, kNearFault) || (topic.may_add_up && episode.count >= kRepeatsOfStorm)) {
      entry.worth = Worth::Telling;
    } else if (restarts.is_any_near(episode, kNearRestart)) {
      entry.worth = Worth::Restart;
    } else {
      entry.worth = topic.may_add_up ? Worth::Telling : Worth::Unusual;
    }
  }
}

// The first of each topic after some trouble with its card shows that the trouble is over.
void keep_signs_of_life(std::span<Entry> entries) {
  std::unordered_map<std::size_t, std::uint64_t> last_troubles;  // by card, counting from 1
  std::unordered_map<const Topic*, std::uint64_t> answered;
  std::uint64_t troubles = 0;
  // A sign counts from its last repeat on, and so does a trouble.
  std::vector<Entry*> by_end;
  for (Entry& entry : entries) by_end.push_back(&entry);
  std::ranges::stable_sort(by_end, {}, [](const Entry* entry) { return entry->episode->until; });
  for (Entry* entry : by_end) {
    const Topic& topic = *entry->topic;
    if (is_trouble(topic) && entry->episode->count > 0) last_troubles[topic.card] = ++troubles;
    if (troubles == 0 || topic.role != Role::Harmless || !(recovers(topic) || marks_restart(topic))) continue;
    const std::uint64_t trouble = topic.card == 0 ? troubles : std::max(last_troubles[topic.card], last_troubles[0]);
    if (std::exchange(answered[&topic], trouble) != trouble) entry->worth = Worth::Telling;
  }
}

// The restart before some trouble excuses it, as does the one after it, which is a sign of life.
void keep_restarts_before_trouble(std::span<Entry> entries) {
  Entry* restart = nullptr;
  for (Entry& entry : entries) {
    if (entry.topic->role == Role::Harmless && marks_restart(*entry.topic)) restart = &entry;
    const bool is_near = restart != nullptr && entry.episode->from - restart->episode->until <= kNearFault;
    if (is_near && is_trouble(*entry.topic) && entry.episode->count > 0) restart->worth = Worth::Telling;
  }
}

void weigh_harmless_of_host(std::span<Entry> entries) {
  const Times faults(entries, [](const Topic& topic) { return topic.role == Role::Fault; });
  for (Entry& entry : entries) {
    const Topic& topic = *entry.topic;
    if (topic.role != Role::Harmless) continue;
    const bool is_context = topic.symptom != nullptr && !recovers(topic) && !marks_restart(topic);
    const bool is_last = entry.episode->until >= topic.latest;
    entry.worth = is_last ? Worth::LastOfKind : Worth::Chatter;
    if (is_context && faults.is_any_near(*entry.episode, kNearFault)) entry.worth = Worth::Telling;
  }
  keep_signs_of_life(entries);
  keep_restarts_before_trouble(entries);
}

}  // namespace

void weigh_notes_and_changes(std::span<Entry> entries) {
  for_each_host(entries, [](std::span<Entry> of_host) {
    weigh_changes(of_host);
    weigh_notes(of_host);
  });
}

void weigh_harmless(std::span<Entry> entries) { for_each_host(entries, weigh_harmless_of_host); }

}  // namespace ibwhy::logs

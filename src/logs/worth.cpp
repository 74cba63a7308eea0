#include "logs/worth.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <unordered_map>

namespace ibwhy::logs {
namespace {

using knowledge::Change;
using knowledge::kQuickestRestartSeconds;

constexpr double kNever = -std::numeric_limits<double>::infinity();
constexpr double kNearFault = 3600;          // seconds
constexpr double kNearRestart = 900;         // from the first sign of a shutdown to the last of a start
constexpr double kBetweenSpells = 6 * 3600;  // as between the incidents of a diagnosis
constexpr std::ptrdiff_t kCrowd = 4;         // links that fall within a minute; one cable is logged from both its ends
constexpr std::uint64_t kDropsOfFlapping = 4;
constexpr std::uint64_t kRepeatsOfStorm = 100;

template <typename Visit>
void for_each_host(std::span<Entry> entries, Visit visit) {
  while (!entries.empty()) {
    const std::size_t host = entries.front().host;
    const auto end = std::ranges::find_if(entries, [&](const Entry& entry) { return entry.host != host; });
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
      if (entry.count == 0 || !belongs(entry)) continue;
      from_.push_back(entry.from);
      until_.push_back(std::max(entry.until, until_.empty() ? kNever : until_.back()));
    }
  }

  bool is_any_near(const Entry& entry, double seconds) const {
    const auto begun = std::ranges::upper_bound(from_, entry.until + seconds) - from_.begin();
    return begun > 0 && until_[static_cast<std::size_t>(begun - 1)] >= entry.from - seconds;
  }

  std::ptrdiff_t count_between(double from, double until) const {
    return std::ranges::upper_bound(from_, until) - std::ranges::lower_bound(from_, from);
  }

 private:
  std::vector<double> from_;
  std::vector<double> until_;  // the latest so far
};

bool is_drop(const Entry& entry) { return entry.change && entry.change != Change::Up; }
bool is_trouble(const Entry& entry) { return entry.role == Role::Fault || entry.role == Role::Note; }

// The changes of one link, from its going down until it has been back for hours.
struct Spell {
  std::span<Entry* const> entries;
  std::uint64_t drops = 0;
  bool is_down = false;
};

// `changes` are sorted by link and time.
Spell first_spell_of(std::span<Entry* const> changes) {
  Spell spell;
  for (const Entry* next : changes) {
    if (!spell.entries.empty()) {
      const Entry& last = *spell.entries.back();
      const bool comes_back = spell.is_down && next->change == Change::Up;
      if (next->port != last.port || (next->from - last.until > kBetweenSpells && !comes_back)) break;
    }
    spell.entries = changes.first(spell.entries.size() + 1);
    spell.drops += next->change == Change::Up ? 0 : next->count;
    if (next->change != Change::Counted) spell.is_down = next->change != Change::Up && next->change != Change::Bounce;
  }
  return spell;
}

Worth worth_of_drops(const Spell& spell, const Times& drops) {
  const double from = spell.entries.front()->from;
  const bool is_long = spell.is_down || spell.entries.back()->until - from >= kQuickestRestartSeconds;
  const std::ptrdiff_t beside = drops.count_between(from - kQuickestRestartSeconds, from + kQuickestRestartSeconds);
  const bool is_in_crowd = beside >= kCrowd * static_cast<std::ptrdiff_t>(spell.drops);
  if (spell.drops >= (is_in_crowd ? 2 : 1) * kDropsOfFlapping) return Worth::Telling;
  if (is_long && is_in_crowd) return Worth::Restart;
  return is_long || is_in_crowd ? Worth::Unusual : Worth::Telling;
}

std::vector<Entry*> changes_by_link(std::span<Entry> entries) {
  std::vector<std::pair<std::size_t, Entry*>> order;
  for (Entry& entry : entries) {
    if (entry.change) order.emplace_back(entry.port, &entry);
  }
  std::ranges::sort(order);
  std::vector<Entry*> changes(order.size());
  std::ranges::copy(order | std::views::values, changes.begin());
  return changes;
}

void weigh_changes(std::span<Entry> entries) {
  const Times drops(entries, is_drop);
  const std::vector<Entry*> changes = changes_by_link(entries);
  bool is_first_of_link = true;
  for (std::span rest = changes; !rest.empty();) {
    const Spell spell = first_spell_of(rest);
    rest = rest.subspan(spell.entries.size());
    const bool is_last_of_link = rest.empty() || rest.front()->port != spell.entries.front()->port;
    // An older file, which is still to come, may end with this link down.
    Worth worth = is_first_of_link ? Worth::LastOfKind : Worth::Restart;
    if (spell.drops > 0) worth = spell.is_down && is_last_of_link ? Worth::Telling : worth_of_drops(spell, drops);
    const std::pair rank{spell.entries.back()->until, spell.entries.front()->episode};
    for (Entry* entry : spell.entries) {
      entry->worth = worth;
      entry->rank = rank;
    }
    is_first_of_link = is_last_of_link;
  }
}

void weigh_notes(std::span<Entry> entries) {
  const Times faults(entries, [](const Entry& entry) { return entry.role == Role::Fault; });
  const Times restarts(entries, [](const Entry& entry) { return entry.change || entry.marks_restart; });
  std::unordered_map<std::size_t, double> last_recoveries;  // by port
  for (const Entry& entry : entries) {
    if (entry.recovers) last_recoveries[entry.port] = entry.until;
  }
  for (Entry& entry : entries) {
    if (entry.role != Role::Note) continue;
    const bool stays_down = entry.is_port_down && entry.is_last && last_recoveries[entry.port] < entry.until;
    if (stays_down || faults.is_any_near(entry, kNearFault) || (entry.may_add_up && entry.count >= kRepeatsOfStorm)) {
      entry.worth = Worth::Telling;
    } else if (restarts.is_any_near(entry, entry.is_trap ? kQuickestRestartSeconds : kNearRestart)) {
      entry.worth = Worth::Restart;
    } else {
      entry.worth = entry.may_add_up ? Worth::Telling : Worth::Unusual;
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
  for (Entry& entry : entries) {
    const bool is_sign = entry.role == Role::Harmless && (entry.recovers || entry.marks_restart);
    if (is_sign || (is_trouble(entry) && entry.count > 0)) by_end.push_back(&entry);
  }
  std::ranges::stable_sort(by_end, {}, [](const Entry* entry) { return entry->until; });
  for (Entry* entry : by_end) {
    if (is_trouble(*entry)) last_troubles[entry->card] = ++troubles;
    if (troubles == 0 || is_trouble(*entry)) continue;
    const std::uint64_t trouble = entry->card == 0 ? troubles : std::max(last_troubles[entry->card], last_troubles[0]);
    if (std::exchange(answered[entry->topic], trouble) != trouble) entry->worth = Worth::Telling;
  }
}

// The restart before some trouble excuses it, as does the one after it, which is a sign of life.
void keep_restarts_before_trouble(std::span<Entry> entries) {
  Entry* restart = nullptr;
  for (Entry& entry : entries) {
    if (entry.role == Role::Harmless && entry.marks_restart) restart = &entry;
    const bool is_near = restart != nullptr && entry.from - restart->until <= kNearFault;
    if (is_near && is_trouble(entry) && entry.count > 0) restart->worth = Worth::Telling;
  }
}

void weigh_harmless_of_host(std::span<Entry> entries) {
  const Times faults(entries, [](const Entry& entry) { return entry.role == Role::Fault; });
  for (Entry& entry : entries) {
    if (entry.role != Role::Harmless) continue;
    const bool is_context = entry.has_symptom && !entry.recovers && !entry.marks_restart;
    entry.worth = entry.is_last ? Worth::LastOfKind : Worth::Chatter;
    if (is_context && faults.is_any_near(entry, kNearFault)) entry.worth = Worth::Telling;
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

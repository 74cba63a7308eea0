#include "logs/thinning.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "logs/worth.hpp"

namespace ibwhy::logs {
namespace {

std::vector<Entry> entries_by_host_and_time(const std::deque<Episode>& episodes) {
  std::vector<Entry> entries;
  entries.reserve(episodes.size());
  std::uint32_t index = 0;
  for (const Episode& episode : episodes) {
    const Topic& topic = *episode.topic;
    if (topic.traits.role != Role::Listing && episode.count > 0) {
      entries.push_back({topic.traits,
                         episode.from,
                         episode.until,
                         episode.count,
                         &topic,
                         index,
                         episode.until >= topic.latest,
                         Worth::Fault,
                         {episode.until, index}});
    }
    ++index;
  }
  const auto place = [](const Entry& entry) { return std::tuple(entry.host, entry.from, entry.episode); };
  if (!std::ranges::is_sorted(entries, {}, place)) std::ranges::sort(entries, {}, place);
  return entries;
}

using Rank = decltype(Entry::rank);

// A cut through the middle of a host's restart would leave a few of its links, which seem to have failed alone.
Rank extended_to_a_lull(Rank limit, std::span<Rank> newer) {
  constexpr double kLull = 10;  // seconds
  constexpr std::size_t kLookedAt = 500;
  const auto end = newer.begin() + static_cast<std::ptrdiff_t>(std::min(newer.size(), kLookedAt));
  std::ranges::partial_sort(newer, end);
  Rank last = limit;
  for (const Rank& next : std::span(newer.begin(), end)) {
    if (next.first - last.first >= kLull) return last;
    last = next;
  }
  return limit;
}

class Thinning {
 public:
  Thinning(std::deque<Episode>& episodes, Losses& losses)
      : episodes_(episodes), entries_(entries_by_host_and_time(episodes)), losses_(losses) {}

  void run(bool is_final) {
    limit_faults();
    weigh_notes_and_changes(entries_);
    const auto of = [](bool is_harmless, Worth worth) {
      return [=](const Entry& one) { return one.worth == worth && (one.role == Role::Harmless) == is_harmless; };
    };
    // While a whole cluster is shut down, each of its links is one that has not come back.
    keep_newest((is_final ? 1 : 2) * limits::kObservations, of(false, Worth::Telling));
    keep_newest(limits::kRoutineMessages, of(false, Worth::Unusual));
    keep_newest(limits::kRoutineMessages, of(false, Worth::Restart));
    keep_newest(limits::kLastMessages, of(false, Worth::LastOfKind));
    drop_traps_of_dropped_changes();
    weigh_harmless(entries_);
    keep_newest(limits::kObservations, of(true, Worth::Telling));
    keep_newest(limits::kLastMessages, of(true, Worth::LastOfKind));
    keep_newest(limits::kRoutineMessages / 2, of(true, Worth::Chatter));
  }

 private:
  void limit_faults() {
    std::map<std::uint32_t, std::size_t> counts;  // by signature
    const auto is_fault = [](const Entry& entry) { return entry.role == Role::Fault; };
    for (const Entry& entry : entries_) {
      if (is_fault(entry)) ++counts[entry.signature];
    }
    for (const auto& counted : counts) {
      if (counted.second <= limits::kObservationsOfOneKind) continue;
      keep_newest(limits::kObservationsOfOneKind,
                  [&](const Entry& entry) { return entry.signature == counted.first && is_fault(entry); });
    }
    keep_newest(limits::kObservations, is_fault);
  }

  template <typename Predicate>
  void keep_newest(std::size_t most, Predicate belongs) {
    std::vector<Rank> ranks;
    for (const Entry& entry : entries_) {
      if (belongs(entry) && entry.count > 0) ranks.push_back(entry.rank);
    }
    if (ranks.size() <= most) return;
    const auto newest_dropped = ranks.end() - static_cast<std::ptrdiff_t>(most) - 1;
    std::ranges::nth_element(ranks, newest_dropped);
    const auto limit = extended_to_a_lull(*newest_dropped, std::span(newest_dropped + 1, ranks.end()));
    for (Entry& entry : entries_) {
      if (belongs(entry) && entry.count > 0 && entry.rank <= limit) drop(entry);
    }
  }

  void drop(Entry& entry) {
    Episode& episode = episodes_[entry.episode];
    if (entry.worth >= Worth::Telling) {
      losses_.by_input[entry.input] += entry.count;
    } else if (entry.role != Role::Harmless) {
      losses_.routine += entry.count;
      if (!losses_.last_routine || losses_.last_routine->until < entry.until) {
        losses_.last_routine = Episode{.until = entry.until, .run = episode.run, .when = episode.when};
        losses_.input_of_last_routine = entry.input;
      }
    }
    if (entry.change) dropped_changes_.push_back(entry.from);
    entry.count = episode.count = 0;
  }

  // A trap that no named change accounts for would pass for a link that flaps.
  void drop_traps_of_dropped_changes() {
    std::ranges::sort(dropped_changes_);
    for (Entry& trap : entries_) {
      if (!trap.is_trap || trap.role != Role::Note) continue;
      const auto changes = std::ranges::upper_bound(dropped_changes_, trap.until + knowledge::kSweepDelaySeconds) -
                           std::ranges::lower_bound(dropped_changes_, trap.from - knowledge::kSweepDelaySeconds);
      trap.count -= std::min(trap.count, knowledge::kTrapsOfOneChange * static_cast<std::uint64_t>(changes));
      episodes_[trap.episode].count = trap.count;
    }
  }

  std::deque<Episode>& episodes_;
  std::vector<Entry> entries_;
  Losses& losses_;
  std::vector<double> dropped_changes_;  // their times
};

}  // namespace

void thin_out(std::deque<Episode>& episodes, bool is_final, Losses& losses) {
  Thinning(episodes, losses).run(is_final);
}

}  // namespace ibwhy::logs

#include "logs/thinning.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "logs/worth.hpp"

namespace ibwhy::logs {
namespace {

std::vector<Entry> entries_by_host_and_time(std::span<Topic* const> topics) {
  std::vector<Entry> entries;
  for (Topic* topic : topics) {
    if (topic->role == Role::Listing) continue;
    for (Episode& episode : topic->episodes)
      entries.push_back({.topic = topic, .episode = &episode, .rank = {episode.until, episode.serial}});
  }
  struct Order {
    std::size_t host;
    double from;
    std::uint64_t serial;
    std::size_t index;
    auto operator<=>(const Order&) const = default;
  };
  // Sorting the entries themselves would chase two pointers for each comparison.
  std::vector<Order> order;
  order.reserve(entries.size());
  for (const Entry& entry : entries)
    order.push_back({entry.topic->host, entry.episode->from, entry.episode->serial, order.size()});
  std::sort(order.begin(), order.end());
  std::vector<Entry> sorted;
  sorted.reserve(entries.size());
  for (const Order& next : order) sorted.push_back(entries[next.index]);
  return sorted;
}

class Thinning {
 public:
  Thinning(std::span<Topic* const> topics, Losses& losses)
      : entries_(entries_by_host_and_time(topics)), losses_(losses) {}

  void run(bool is_final) {
    limit_faults();
    weigh_notes_and_changes(entries_);
    const auto of = [](bool is_harmless, Worth worth) {
      return [=](const Entry& one) { return one.worth == worth && (one.topic->role == Role::Harmless) == is_harmless; };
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
    std::map<const knowledge::Signature*, std::size_t> counts;
    for (const Entry& entry : entries_) counts[entry.topic->signature] += entry.topic->role == Role::Fault ? 1 : 0;
    const auto is_fault = [](const Entry& entry) { return entry.topic->role == Role::Fault; };
    for (const auto& counted : counts) {
      if (counted.second <= limits::kObservationsOfOneKind) continue;
      keep_newest(limits::kObservationsOfOneKind,
                  [&](const Entry& entry) { return entry.topic->signature == counted.first && is_fault(entry); });
    }
    keep_newest(limits::kObservations, is_fault);
  }

  template <typename Predicate>
  void keep_newest(std::size_t most, Predicate belongs) {
    std::vector<Entry*> chosen;
    for (Entry& entry : entries_) {
      if (belongs(entry) && entry.episode->count > 0) chosen.push_back(&entry);
    }
    if (chosen.size() <= most) return;
    const auto newest_dropped = chosen.end() - static_cast<std::ptrdiff_t>(most) - 1;
    std::ranges::nth_element(chosen, newest_dropped, {}, &Entry::rank);
    const auto limit = (*newest_dropped)->rank;
    for (Entry* entry : chosen) {
      if (entry->rank <= limit) drop(*entry);
    }
  }

  void drop(const Entry& entry) {
    Episode& episode = *entry.episode;
    if (entry.worth >= Worth::Telling) {
      losses_.by_input[entry.topic->input] += episode.count;
    } else if (entry.topic->role != Role::Harmless) {
      losses_.routine += episode.count;
      if (!losses_.last_routine || losses_.last_routine->until < episode.until) {
        losses_.last_routine = Episode{.when = episode.when, .until = episode.until};
        losses_.input_of_last_routine = entry.topic->input;
      }
    }
    if (entry.topic->change) dropped_changes_.push_back(episode.from);
    episode.count = 0;
  }

  // A trap that no named change accounts for would pass for a link that flaps.
  void drop_traps_of_dropped_changes() {
    constexpr double kSweepDelay = 60;
    constexpr std::uint64_t kTrapsOfOneChange = 2;
    std::ranges::sort(dropped_changes_);
    for (const Entry& entry : entries_) {
      if (!entry.topic->is_trap || entry.topic->role != Role::Note) continue;
      Episode& trap = *entry.episode;
      const auto changes = std::ranges::upper_bound(dropped_changes_, trap.until + kSweepDelay) -
                           std::ranges::lower_bound(dropped_changes_, trap.from - kSweepDelay);
      trap.count -= std::min(trap.count, kTrapsOfOneChange * static_cast<std::uint64_t>(changes));
    }
  }

  std::vector<Entry> entries_;
  Losses& losses_;
  std::vector<double> dropped_changes_;  // their times
};

}  // namespace

void thin_out(std::span<Topic* const> topics, bool is_final, Losses& losses) {
  Thinning(topics, losses).run(is_final);
  for (Topic* topic : topics) {
    std::erase_if(topic->episodes, [](const Episode& episode) { return episode.count == 0; });
    if (topic->episodes.capacity() > 2 * topic->episodes.size()) topic->episodes.shrink_to_fit();
  }
}

}  // namespace ibwhy::logs

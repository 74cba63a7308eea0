#include "text/records/time_order.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/limits.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kMostHeldBytes = 16 * limits::kMebibyte;

std::size_t memory_of(const Record& record) {
  std::size_t bytes = sizeof record + record.message.size() + record.pod.size() + record.file.size();
  for (const std::string& remark : record.remarks) bytes += sizeof remark + remark.size();
  return bytes + record.host.size() + record.program.size();
}

}  // namespace

void TimeTrend::Steps::add(double from, double to) {
  rises += to > from ? 1 : 0;
  falls += to < from ? 1 : 0;
}

void TimeTrend::add(const Record& record) {
  if (!record.time) return;
  const double seconds = record.time->seconds;
  double& last_of_host = last_of_host_.try_emplace(record.host, seconds).first->second;
  within_hosts_.add(last_of_host, seconds);
  overall_.add(last_.value_or(seconds), seconds);
  last_ = last_of_host = seconds;
  is_coarse_ = is_coarse_ && seconds == std::floor(seconds);
}

// The logs of several hosts may follow each other in any order, so the steps within each count first.
std::optional<bool> TimeTrend::is_newest_first() const {
  if (within_hosts_.falls != within_hosts_.rises) return within_hosts_.falls > within_hosts_.rises;
  if (overall_.rises > 0) return false;
  return overall_.falls > 0 ? std::optional(true) : std::nullopt;
}

void TimeOrder::add(Record record) {
  const double before = held_.empty() ? 0 : held_.back().seconds;
  const double seconds = record.time ? record.time->seconds : before;
  const std::size_t bytes = memory_of(record);
  held_.push_back({std::move(record), seconds, bytes});
  bytes_ += bytes;
  if (bytes_ > kMostHeldBytes) release(longest_pause());
}

// The place in the second half at which a cut is least likely to part the lines of one message.
std::size_t TimeOrder::longest_pause() const {
  std::size_t best = held_.size();
  double longest = 0;
  for (std::size_t index = held_.size() / 2 + 1; index < held_.size(); ++index) {
    const double pause = std::abs(held_[index].seconds - held_[index - 1].seconds);
    if (pause <= longest) continue;
    longest = pause;
    best = index;
  }
  return best;
}

void TimeOrder::release(std::size_t count) {
  constexpr double kLongestTie = 2;  // seconds; a message's own prefix may be that much coarser than its record's time
  const std::span part(held_.data(), count);
  TimeTrend trend;
  for (const Held& held : part) trend.add(held.record);
  if (trend.is_newest_first().value_or(expects_newest_first_)) {
    std::ranges::reverse(part);
    // Loki parts the lines of one host by their labels.
    std::ranges::stable_sort(part, {}, &Held::seconds);
    for (std::size_t index = 0; index < count; ++index) {
      const bool may_tie = index > 0 && part[index].seconds - part[index - 1].seconds < kLongestTie;
      part[index].record.turn = may_tie ? part[index - 1].record.turn + 1 : 0;
    }
  }
  for (Held& held : part) {
    bytes_ -= held.bytes;
    sink_(std::move(held.record));
  }
  held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(count));
}

}  // namespace ibwhy::text

#include "logs/open_messages.hpp"

#include <algorithm>
#include <cmath>

namespace ibwhy::logs {
namespace {

constexpr int kMostOwnLinesBetween = 40;          // a health dump has some twenty lines, most of no interest
constexpr std::uint64_t kMostLinesBetween = 400;  // of all hosts, which a central log mixes
constexpr std::uint64_t kLinesForEachOpen = 4;  // besides: when many hosts dump at once, each waits for all the others
constexpr double kMostSecondsBetween = 30;      // a dump is printed at once, but a slow console or syslog spreads it
constexpr std::size_t kMostOfOneWriter = 16;    // eight adapters of two functions may fail together
constexpr std::size_t kMostOpen = 25'000;       // bounds memory, and leaves room for every host of a large cluster
constexpr std::size_t kLongestAppended = 1000;  // real dumps are far shorter, and an endless one must not grow a field

std::string writer_of(std::string_view task, std::string_view host) {
  return std::string(task).append(" ").append(host);
}

bool name_different_pci_functions(const Fields& one, const Fields& other) {
  return one.has("pci") && other.has("pci") && one.text("pci") != other.text("pci");
}

bool is_long_after(const std::optional<Moment>& earlier, const std::optional<Moment>& later) {
  return earlier && later && std::abs(seconds_between(*earlier, *later).value_or(0)) > kMostSecondsBetween;
}

void add_fields(Fields& fields, const Fields& more, const std::vector<std::string>& appends) {
  for (const auto& [name, value] : more.all()) {
    if (!fields.has(name)) {
      fields.set(name, value);
    } else if (std::find(appends.begin(), appends.end(), name) != appends.end()) {
      const std::string so_far = fields.text(name);
      if (so_far.size() < kLongestAppended) fields.set(name, so_far + " " + more.text(name));
    }
  }
}

// Any past the 64th share the last bit.
std::uint64_t bit_of(std::size_t follow) { return std::uint64_t{1} << std::min<std::size_t>(follow, 63); }

}  // namespace

void OpenMessages::close_superseded(const knowledge::Signature& signature, const Fields& fields, const QueuedLine& line) {
  if (empty() || signature.follows.empty()) return;
  const auto opens = by_writer_.find(writer_of(line.task(), line.host));
  if (opens == by_writer_.end()) return;
  for (Open& open : opens->second) {
    open.has_ended |= open.message.signature == &signature &&
                      !name_different_pci_functions(open.message.fields, fields);
  }
  close_ended(opens->second);
}

void OpenMessages::open(Message message, const QueuedLine& line) {
  if (by_writer_.size() >= kMostOpen || count_ >= kMostOpen) close_all();
  close_superseded(*message.signature, message.fields, line);
  newest_writer_ = writer_of(line.task(), line.host);
  OpenList& opens = by_writer_[newest_writer_];
  if (opens.size() == kMostOfOneWriter) opens.front().has_ended = true;
  close_ended(opens);
  opens.push_back({.message = std::move(message), .last_time = line.time, .last_joined = lines_});
  ++count_;
}

bool OpenMessages::follow(const Passage& passage, std::size_t from, std::size_t until) {
  if (empty() || from >= until) return false;
  const QueuedLine& line = *passage.head;
  const std::string writer = writer_of(line.task(), line.host);
  if (follow_writer(writer, passage, from, until, true)) return true;
  // Libraries put their prefix on only some lines of a message.
  if (line.host.empty()) {
    return newest_writer_ != writer && newest_writer_.starts_with(writer) &&
           follow_writer(newest_writer_, passage, from, until, false);
  }
  return line.has_library_host && follow_writer(writer_of(line.task(), ""), passage, from, until, false);
}

bool OpenMessages::follow_writer(const std::string& writer, const Passage& passage, std::size_t from, std::size_t until,
                                 bool is_same_writer) {
  const auto found = by_writer_.find(writer);
  if (found == by_writer_.end()) return false;
  bool has_joined = false;
  for (auto open = found->second.rbegin(); open != found->second.rend(); ++open) {
    if (is_long_after(open->last_time, passage.head->time)) open->has_ended = true;
    const bool is_near = is_same_writer || lines_ - open->last_joined <= kMostOwnLinesBetween;
    if (!has_joined && !open->has_ended && is_near && join(*open, passage, from, until)) {
      has_joined = true;
    } else if (is_same_writer && !has_joined && ++open->own_lines_passed > kMostOwnLinesBetween) {
      open->has_ended = true;
    }
  }
  close_ended(found->second);
  return has_joined;
}

bool OpenMessages::join(Open& open, const Passage& passage, std::size_t from, std::size_t until) const {
  const std::vector<knowledge::Extractor>& follows = open.message.signature->follows;
  bool has_joined = false;
  bool may_grow = false;
  for (std::size_t index = 0; index < follows.size(); ++index) {
    const knowledge::Extractor& follow = follows[index];
    for (auto match = search(follow.pattern, passage, from); match && match->begin < until;
         match = search(follow.pattern, passage, std::max(match->end, match->begin + 1))) {
      const Fields more = follow.fields_of(*match);
      if (name_different_pci_functions(open.message.fields, more)) continue;
      add_fields(open.message.fields, more, follow.appends);
      passage.claim_up_to(follow.pattern, match->end);
      open.matched_follows |= bit_of(index);
      has_joined = true;
    }
    may_grow |= !follow.appends.empty() || (open.matched_follows & bit_of(index)) == 0;
  }
  if (!has_joined) return false;
  if (open.message.host.empty()) open.message.host = passage.head->host;
  if (passage.head->time) open.last_time = passage.head->time;
  open.last_joined = lines_;
  open.own_lines_passed = 0;
  open.has_ended = !may_grow;
  return true;
}

void OpenMessages::count_line() {
  if (++lines_ < next_sweep_ || by_writer_.empty()) return;
  const std::uint64_t most_idle_lines = kMostLinesBetween + kLinesForEachOpen * count_;
  for (auto writer = by_writer_.begin(); writer != by_writer_.end();) {
    for (Open& open : writer->second) open.has_ended |= lines_ - open.last_joined > most_idle_lines;
    close_ended(writer->second);
    writer = writer->second.empty() ? by_writer_.erase(writer) : std::next(writer);
  }
  // A sweep visits every open message, so it comes the more seldom the more there are.
  next_sweep_ = lines_ + kMostLinesBetween / 4 + count_;
}

void OpenMessages::close_ended(OpenList& opens) {
  for (const Open& open : opens) {
    if (open.has_ended) sink_.add(open.message);
  }
  count_ -= std::erase_if(opens, [](const Open& open) { return open.has_ended; });
}

void OpenMessages::close_all() {
  for (const auto& [writer, opens] : by_writer_) {
    for (const Open& open : opens) sink_.add(open.message);
  }
  by_writer_ = {};
  count_ = 0;
}

}  // namespace ibwhy::logs

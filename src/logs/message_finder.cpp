#include "logs/message_finder.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/utf8.hpp"

namespace ibwhy::logs {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kLongestOrdinaryLine = 400;  // a longer one may hold several messages and prose besides
constexpr std::size_t kLongestExcerpt = 300;       // a few lines of a report

// Of the head, and of the lines into which it was evidently wrapped.
std::size_t end_of_wrapped_head(const Passage& passage) {
  if (!passage.head->starts_message || passage.head->has_library_host) return passage.head_size();
  int wraps = 0;
  for (const auto& [line, offset] : passage.continuations) {
    if (line->follows_blank || wraps++ == kMostWraps) return offset - 1;
  }
  return passage.text.size();
}

}  // namespace

MessageFinder::MessageFinder(SignatureIndex& index, std::unique_ptr<MessageSink> sink)
    : index_(index),
      anchors_(index.anchors().words()),
      sink_(std::move(sink)),
      queue_(index.anchors(), [this](const Passage& passage) { read(passage); }),
      open_(*sink_) {
  anchors_.emplace_back("repeated");  // of syslogd's "last message repeated"
}

void MessageFinder::consume(const text::Line& line) {
  if (!is_recognised_) recognise(line);
  if (sink_->is_full()) return;
  const std::optional<std::string_view> rest = commands_.strip(line);
  if (!rest) return queue_.push(line);
  // Something must stand in its place, or "last message repeated" would mean the line before it.
  text::Line stripped = line;
  stripped.text = rest->empty() ? "..." : *rest;
  queue_.push(stripped);
}

void MessageFinder::finish() {
  queue_.flush();
  open_.close_all();
  sink_->finish();
}

void MessageFinder::recognise(const text::Line& line) {
  constexpr int kConvincingStamps = 3;         // prose, too, may start a line with a date
  constexpr std::uint64_t kLinesTried = 5000;  // a job shows its library early, and each line costs many searches
  constexpr std::size_t kShortestTelling = 4;  // "ORTE"
  const bool is_from_kernel = line.time && line.time->clock == Clock::Uptime;
  const bool is_stamped = line.has_log_prefix || line.time;
  is_recognised_ = (is_stamped && (!line.program.empty() || !line.host.empty() || is_from_kernel)) ||
                   (is_stamped && ++stamped_lines_ >= kConvincingStamps);
  if (is_recognised_ || line.number > kLinesTried || line.text.size() < kShortestTelling) return;
  const std::string_view start = line.text.substr(0, kLongestOrdinaryLine);
  const auto& producers = index_.set().producers;
  is_recognised_ = std::any_of(producers.begin(), producers.end(), [&](const knowledge::Producer& producer) {
    return (producer.anchors.empty() || !producer.failure) && producer.pattern.is_found_in(start);
  });
}

void MessageFinder::watch_for_boot(const QueuedLine& line) {
  constexpr double kLongestDisorder = 30;  // processors log a little out of order
  if (!line.time || line.time->clock != Clock::Uptime) return;
  const auto last = uptimes_.find(line.host);
  if (last == uptimes_.end()) {
    if (uptimes_.size() < limits::kObservations) uptimes_.emplace(line.host, line.time->seconds);
    return;
  }
  if (line.time->seconds < last->second - kLongestDisorder) {
    open_.close_all();
    sink_->note_boot(line.host);
  }
  last->second = line.time->seconds;
}

void MessageFinder::read(const Passage& passage) {
  watch_for_boot(*passage.head);
  open_.count_line();
  head_matches_.clear();
  first_match_after_head_ = kNone;
  const SignatureIndex::Candidates& candidates = index_.candidates(passage.text, passage.anchors);
  for (const knowledge::Signature* signature : candidates.signatures) {
    if (!signature->is_fallback) collect_matches(*signature, passage);
  }
  // The later line of a known message is neither a fallback's nor unknown.
  const bool has_followed = head_matches_.empty() && open_.follow(passage, 0, passage.head_size());
  if (has_followed) return;
  const bool was_offered_to_open_messages = head_matches_.empty();
  for (const knowledge::Signature* signature : candidates.signatures) {
    if (signature->is_fallback) collect_matches(*signature, passage);
  }
  if (head_matches_.empty()) {
    passage.pass_prefix_on();
    return report_unknown_failure(passage, candidates);
  }
  is_recognised_ = true;
  std::sort(head_matches_.begin(), head_matches_.end(), [](const SignatureMatch& left, const SignatureMatch& right) {
    return std::pair(left.match.begin, left.signature) < std::pair(right.match.begin, right.signature);
  });
  if (!was_offered_to_open_messages && !open_.empty()) {
    fill_message(head_matches_.front(), passage);
    open_.close_superseded(message_, *passage.head);
    open_.follow(passage, 0, head_matches_.size() == 1 ? passage.head_size() : head_matches_.front().match.begin + 1);
  }
  report_head_matches(passage);
}

void MessageFinder::collect_matches(const knowledge::Signature& signature, const Passage& passage) {
  const knowledge::Pattern& pattern = signature.first_line.pattern;
  for (std::size_t from = 0; std::optional<Match> match = search(pattern, passage, from);) {
    if (match->begin >= passage.head_size()) {
      if (!signature.is_fallback) first_match_after_head_ = std::min(first_match_after_head_, match->begin);
      return;
    }
    from = std::max(match->end, match->begin + 1);
    if (signature.is_fallback && is_claimed(*match, passage)) continue;
    passage.claim_up_to(pattern, match->end);
    head_matches_.push_back({&signature, std::move(*match)});
  }
}

bool MessageFinder::is_claimed(const Match& match, const Passage& passage) const {
  const auto& claims = passage.head->claims;
  const bool is_ordinary = passage.head_size() <= kLongestOrdinaryLine;
  return first_match_after_head_ < match.end ||
         std::any_of(
             claims.begin(), claims.end(), [&](const auto& claim) { return match.begin < claim.end; }) ||
         std::any_of(
             head_matches_.begin(), head_matches_.end(),
             [&](const SignatureMatch& other) {
               return is_ordinary || (other.match.begin < match.end && match.begin < other.match.end);
             });
}

void MessageFinder::fill_message(const SignatureMatch& found, const Passage& passage) {
  const QueuedLine& head = *passage.head;
  const Match& match = found.match;
  const bool uses_label = match.begin < head.label_size;
  message_.signature = found.signature;
  message_.fields = found.signature->first_line.fields_of(match);
  message_.host = uses_label && head.is_label_host ? std::string_view() : head.host;
  if (message_.host.empty()) message_.host = head.prompt_host;
  if (!head.file.empty() && message_.host.empty() && !message_.fields.has("host"))
    message_.fields.set("host_file", head.file);
  message_.time = head.time;
  message_.line = head.number;
  message_.repeats = head.repeats;
  const bool is_alone = head_matches_.size() == 1 && passage.head_size() <= kLongestOrdinaryLine;
  const std::size_t start =
      is_alone && match.end <= kLongestExcerpt ? std::min(match.begin, head.label_size) : match.begin;
  const std::size_t end = is_alone ? std::max(match.end, passage.head_size()) : match.end;
  message_.excerpt = shortened(passage.text.substr(start, end - start), kLongestExcerpt);
}

void MessageFinder::report_head_matches(const Passage& passage) {
  for (auto found = head_matches_.begin(); found != head_matches_.end(); ++found) {
    fill_message(*found, passage);
    if (found->signature->follows.empty()) {
      sink_->add(message_);
      continue;
    }
    open_.open(message_, *passage.head);
    // A flattened message has its later lines in the same one.
    const auto next = std::find_if(found, head_matches_.end(),
                                   [&](const SignatureMatch& other) { return other.match.begin >= found->match.end; });
    open_.follow(passage, found->match.end, next == head_matches_.end() ? passage.head_size() : next->match.begin);
  }
}

void MessageFinder::report_unknown_failure(const Passage& passage, const SignatureIndex::Candidates& candidates) {
  const QueuedLine& head = *passage.head;
  const std::size_t end = end_of_wrapped_head(passage);
  // The wrap may have fallen between a prefix, which says "ERROR", and a message that is known.
  const bool is_part_of_known =
      !head.claims.empty() || (head.starts_message && first_match_after_head_ <= passage.head_size() + 1);
  if (is_part_of_known) return;
  for (const knowledge::Producer* producer : candidates.producers) {
    std::string_view text = passage.text.substr(0, std::min(end, first_match_after_head_));
    if (is_recognised_ && !producer->failure->is_found_in(text)) continue;
    const std::optional<Match> match = search(producer->pattern, passage, 0);
    if (!match || match->begin >= passage.head_size()) continue;
    is_recognised_ = true;
    text.remove_prefix(passage.head_size() > kLongestOrdinaryLine ? match->begin
                                                                  : std::min(match->begin, head.label_size));
    text = shortened(text, kLongestOrdinaryLine);
    if (!producer->failure->is_found_in(text) || (producer->harmless && producer->harmless->is_found_in(text)))
      continue;
    return sink_->add(UnknownFailure{producer, shortened(text, kLongestExcerpt), head.time, head.number});
  }
}

}  // namespace ibwhy::logs

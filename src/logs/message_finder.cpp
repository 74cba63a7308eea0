#include "logs/message_finder.hpp"

#include <algorithm>

#include "base/limits.hpp"

namespace ibwhy::logs {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kOrdinaryLine = 400;  // a longer one may hold several messages and prose besides
constexpr std::size_t kLongestExcerpt = 300;

// Cuts between characters.
std::string_view shortened(std::string_view text, std::size_t most) {
  if (text.size() <= most) return text;
  while (most > 0 && (static_cast<unsigned char>(text[most]) & 0xc0U) == 0x80U) --most;
  return text.substr(0, most);
}

// Of the head, and of the lines into which it was evidently wrapped.
std::size_t end_of_wrapped_head(const Passage& passage) {
  constexpr std::size_t kMostWraps = 2;
  if (!passage.head->starts_message || passage.head->has_library_host) return passage.head_size();
  std::size_t wraps = 0;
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
  anchors_.emplace_back("repeated");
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
  constexpr int kConvincingStamps = 3;  // prose, too, may start a line with a date
  constexpr std::uint64_t kLinesTried = 5000;
  const bool is_from_kernel = line.time && line.time->clock == Clock::Uptime;
  const bool is_stamped = line.has_log_prefix || line.time;
  is_recognised_ = (is_stamped && (!line.program.empty() || !line.host.empty() || is_from_kernel)) ||
                   (is_stamped && ++prefixed_lines_ >= kConvincingStamps);
  if (is_recognised_ || line.number > kLinesTried || line.text.size() < 4) return;
  const std::string_view start = line.text.substr(0, kOrdinaryLine);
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
  found_.clear();
  later_begin_ = kNone;
  const SignatureIndex::Candidates& candidates = index_.candidates(passage.text, passage.anchors);
  for (const knowledge::Signature* signature : candidates.signatures) {
    if (!signature->is_fallback) find(*signature, passage);
  }
  // The later line of a known message is neither a fallback's nor unknown.
  const bool has_followed = found_.empty() && open_.follow(passage, 0, passage.head_size());
  if (has_followed) return;
  const bool is_offered = found_.empty();
  for (const knowledge::Signature* signature : candidates.signatures) {
    if (signature->is_fallback) find(*signature, passage);
  }
  if (found_.empty()) {
    passage.pass_prefix_on();
    return report_unknown_failure(passage, candidates);
  }
  is_recognised_ = true;
  std::sort(found_.begin(), found_.end(), [](const Found& left, const Found& right) {
    return std::pair(left.match.begin, left.signature) < std::pair(right.match.begin, right.signature);
  });
  if (!is_offered && !open_.empty()) {
    fill_message(found_.front(), passage);
    open_.close_superseded(message_, *passage.head);
    open_.follow(passage, 0, found_.size() == 1 ? passage.head_size() : found_.front().match.begin + 1);
  }
  report_found(passage);
}

void MessageFinder::find(const knowledge::Signature& signature, const Passage& passage) {
  const knowledge::Pattern& pattern = signature.first_line.pattern;
  for (std::size_t from = 0; std::optional<Match> match = search(pattern, passage, from);) {
    if (match->begin >= passage.head_size()) {
      if (!signature.is_fallback) later_begin_ = std::min(later_begin_, match->begin);
      return;
    }
    from = std::max(match->end, match->begin + 1);
    if (signature.is_fallback && is_taken(*match, passage)) continue;
    passage.cover(pattern, match->end);
    found_.push_back({&signature, std::move(*match)});
  }
}

bool MessageFinder::is_taken(const Match& match, const Passage& passage) const {
  const auto& covers = passage.head->covers;
  const bool is_ordinary = passage.head_size() <= kOrdinaryLine;
  return later_begin_ < match.end ||
         std::any_of(
             covers.begin(), covers.end(), [&](const auto& cover) { return match.begin < cover.end; }) ||
         std::any_of(
             found_.begin(), found_.end(),
             [&](const Found& other) {
               return is_ordinary || (other.match.begin < match.end && match.begin < other.match.end);
             });
}

void MessageFinder::fill_message(const Found& found, const Passage& passage) {
  const QueuedLine& head = *passage.head;
  const Match& match = found.match;
  const bool uses_label = match.begin < head.label_size;
  message_.signature = found.signature;
  message_.fields = found.signature->first_line.fields_of(match);
  message_.host = uses_label && head.is_label_host ? std::string_view() : head.host;
  message_.time = head.time;
  message_.line = head.number;
  message_.repeats = head.repeats;
  const bool is_alone = found_.size() == 1 && passage.head_size() <= kOrdinaryLine;
  const std::size_t start =
      is_alone && match.end <= kLongestExcerpt ? std::min(match.begin, head.label_size) : match.begin;
  const std::size_t end = is_alone ? std::max(match.end, passage.head_size()) : match.end;
  message_.excerpt = shortened(passage.text.substr(start, end - start), kLongestExcerpt);
}

void MessageFinder::report_found(const Passage& passage) {
  for (auto found = found_.begin(); found != found_.end(); ++found) {
    fill_message(*found, passage);
    if (found->signature->follows.empty()) {
      sink_->add(message_);
      continue;
    }
    open_.open(message_, *passage.head);
    // A flattened message has its later lines in the same one.
    const auto next =
        std::find_if(found, found_.end(), [&](const Found& other) { return other.match.begin >= found->match.end; });
    open_.follow(passage, found->match.end, next == found_.end() ? passage.head_size() : next->match.begin);
  }
}

void MessageFinder::report_unknown_failure(const Passage& passage, const SignatureIndex::Candidates& candidates) {
  const QueuedLine& head = *passage.head;
  const std::size_t end = end_of_wrapped_head(passage);
  // The wrap may have fallen between a prefix, which says "ERROR", and a message that is known.
  const bool is_part_of_known =
      !head.covers.empty() || (head.starts_message && later_begin_ <= passage.head_size() + 1);
  if (is_part_of_known) return;
  for (const knowledge::Producer* producer : candidates.producers) {
    std::string_view text = passage.text.substr(0, std::min(end, later_begin_));
    if (is_recognised_ && !producer->failure->is_found_in(text)) continue;
    const std::optional<Match> match = search(producer->pattern, passage, 0);
    if (!match || match->begin >= passage.head_size()) continue;
    is_recognised_ = true;
    text.remove_prefix(passage.head_size() > kOrdinaryLine ? match->begin : std::min(match->begin, head.label_size));
    text = shortened(text, kOrdinaryLine);
    if (!producer->failure->is_found_in(text) || (producer->harmless && producer->harmless->is_found_in(text)))
      continue;
    return sink_->add(UnknownFailure{producer, shortened(text, kLongestExcerpt), head.time, head.number});
  }
}

}  // namespace ibwhy::logs

#include "snapshot/framing.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/utf8.hpp"
#include "snapshot/schema.hpp"
#include "snapshot/snapshot.hpp"

namespace ibwhy::snapshot {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{1} << 16U;  // what a pipe holds
constexpr std::size_t kLongestOpening = 128;                // from the brace to the end of the marker
constexpr std::string_view kSpace = " \t\r\n";

bool take_suffix(std::string_view& text, std::string_view suffix) {
  text = text.substr(0, text.find_last_not_of(kSpace) + 1);
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

}  // namespace

std::size_t find_snapshot(std::string_view text, std::size_t from) {
  constexpr std::size_t kLookBack = kLongestOpening - schema::kMarker.size();
  for (std::size_t at = text.find(schema::kMarker, from); at != std::string_view::npos;
       at = text.find(schema::kMarker, at + 1)) {
    const std::size_t first = std::max(from, at - std::min(at, kLookBack));
    std::string_view before = text.substr(first, at - first);
    const auto opening_backwards = schema::list("\"", ":", "\"", schema::kMarkerKey, "\"", "{");
    if (std::ranges::all_of(opening_backwards, [&](std::string_view part) { return take_suffix(before, part); })) {
      return first + before.size();
    }
  }
  return std::string_view::npos;
}

bool is_snapshot_filler(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return text.find_first_not_of(" \t\r\n[],") == std::string_view::npos;
}

bool starts_with_snapshot(input::Stream& stream) {
  const std::string_view head = stream.peek(4 * kLongestOpening);  // with room for filler before it
  const std::size_t start = find_snapshot(head);
  return start != std::string_view::npos && is_snapshot_filler(head.substr(0, start));
}

// How much of the window cannot belong to an opening whose rest is still to come.
std::size_t SnapshotBytes::end_of_decided_bytes() const {
  return is_stream_over_ ? window_.size() : window_.size() - std::min(window_.size(), kLongestOpening);
}

// Returns the end of the decided bytes, which lies beyond `start_` unless the stream is over.
std::size_t SnapshotBytes::refill() {
  while (end_of_decided_bytes() <= start_ && !is_stream_over_) {
    window_.erase(0, std::exchange(start_, 0));
    const std::size_t kept = window_.size();
    window_.resize(kept + kChunkBytes);
    const std::size_t count = stream_.read({window_.data() + kept, kChunkBytes});
    is_stream_over_ = count < kChunkBytes;
    window_.resize(kept + count);
    std::erase_if(window_, [](char byte) { return byte == '\n' || byte == '\r'; });  // mail may have wrapped it
  }
  return end_of_decided_bytes();
}

bool SnapshotBytes::advance() {
  start_ -= static_cast<std::size_t>(egptr() - gptr());
  setg(nullptr, nullptr, nullptr);
  has_skipped_text_ = false;
  is_at_end_ = false;
  note_progress();
  for (std::size_t end = refill(); start_ < end; end = refill()) {
    const std::size_t opening = find_snapshot(window_, start_);
    is_at_opening_ = opening != std::string::npos;
    const std::size_t stop = is_at_opening_ ? opening : end;
    if (!is_snapshot_filler(std::string_view(window_).substr(start_, stop - start_))) has_skipped_text_ = true;
    start_ = stop;
    if (is_at_opening_) return true;
  }
  return false;
}

bool SnapshotBytes::has_stalled() const { return bytes_without_progress_ > limits::kLineBytes; }

SnapshotBytes::int_type SnapshotBytes::underflow() {
  setg(nullptr, nullptr, nullptr);
  const std::size_t end = refill();
  const std::size_t next = find_snapshot(window_, start_ + (std::exchange(is_at_opening_, false) ? 1 : 0));
  const std::size_t stop = std::min(end, next);
  is_at_end_ = stop <= start_ || has_stalled();
  if (is_at_end_) return traits_type::eof();
  setg(&window_[start_], &window_[start_], window_.data() + stop);
  bytes_without_progress_ += stop - start_;
  start_ = stop;
  return traits_type::to_int_type(*gptr());
}

}  // namespace ibwhy::snapshot

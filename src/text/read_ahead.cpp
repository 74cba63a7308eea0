#include "text/read_ahead.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "text/line_starts.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kMostLinesAhead = 4096;  // of one chunk, which has more only if they are too short for a log
constexpr std::size_t kRoomForTexts = std::size_t{32} << 10U;  // more is taken as needed

bool lies_within(std::string_view part, std::string_view whole) {
  return std::less_equal()(whole.data(), part.data()) &&
         std::less_equal()(part.data() + part.size(), whole.data() + whole.size());
}

}  // namespace

SpareCleaner::SpareCleaner(std::string_view start_of_input) : start_of_input_(start_of_input) {
  renew();
  is_of_use_ = is_as_new();
}

void SpareCleaner::renew() {
  cleaner_.emplace(start_of_input_, [this](Line& line) { sink_(line); });
}

LineCleaner& SpareCleaner::start(LineCleaner::Sink sink) {
  sink_ = std::move(sink);
  if (!is_as_new()) renew();
  return *cleaner_;
}

ReadAhead::ReadAhead(std::span<LineConsumer* const> consumers)
    : room_(kRoomForTexts), texts_(room_.data(), room_.size()) {
  for (LineConsumer* consumer : consumers) preparers_.push_back(consumer->make_preparer());
}

std::string_view ReadAhead::kept(std::string_view text) {
  char* const copy = static_cast<char*>(texts_.allocate(text.size() + 1, 1));
  text.copy(copy, text.size());
  return {copy, text.size()};
}

// Readers tell by their addresses which of a line's texts are one and the same.
void ReadAhead::keep(Line line) {
  const std::array texts{&line.text, &line.host,  &line.task,        &line.program,
                         &line.file, &line.label, &line.library_host};
  std::array<std::string_view, texts.size()> originals;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    std::string_view& text = *texts.at(index);
    originals.at(index) = text;
    if (text.data() == nullptr || lies_within(text, raw_)) continue;
    std::size_t outer = 0;
    while (!lies_within(text, originals.at(outer))) ++outer;
    const auto offset = static_cast<std::size_t>(text.data() - originals.at(outer).data());
    text = outer == index ? kept(text) : texts.at(outer)->substr(offset, text.size());
  }
  cleaned_.push_back(line);
}

std::size_t ReadAhead::read(const Chunk& chunk, SpareCleaner& spare) {
  lines_.clear();
  if (!spare.is_of_use()) return 0;
  texts_.release();
  LineCleaner& cleaner = spare.start([this](const Line& line) { keep(line); });
  for (const Hit& hit : chunk.hits) {
    if (lines_.size() == kMostLinesAhead || !spare.is_as_new()) break;
    RawLine raw = raw_line_at(chunk.lines, hit);
    raw_ = raw.bytes = kept(raw.bytes);  // the chunk's own bytes may change
    cleaned_.clear();
    cleaner.feed(raw);
    const bool is_ready = spare.is_as_new() && cleaned_.size() == 1;
    if (!is_ready) cleaner.flush();
    lines_.push_back(is_ready ? std::optional(ReadyLine{cleaned_.front(), 0, lines_.size(), preparers_})
                              : std::nullopt);
  }
  // One step at a time for all lines keeps its code in the cache.
  for (std::size_t consumer = 0; consumer < preparers_.size(); ++consumer) {
    if (preparers_[consumer]) prepare_for(consumer, chunk);
  }
  return lines_.size();
}

void ReadAhead::prepare_for(std::size_t consumer, const Chunk& chunk) {
  for (std::optional<ReadyLine>& ready : lines_) {
    if (!ready || (chunk.hits[ready->place].audience & bit_of(consumer)) == 0) continue;
    preparers_[consumer]->prepare(ready->line, ready->place);
    ready->prepared_for |= bit_of(consumer);
  }
}

}  // namespace ibwhy::text

#include "text/lines.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "model/gap_kinds.hpp"
#include "text/dispatcher.hpp"
#include "text/large_input.hpp"
#include "text/wraps/unwrap.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kSmallInput = limits::kMebibyte;  // more than any paste, and still quick to read line by line
constexpr std::size_t kSampleBytes = std::size_t{64} << 10U;

void read_small(std::string_view bytes, Dispatcher& dispatcher) {
  // Without any line feed, a carriage return is what counts the lines.
  const char line_end = bytes.find('\n') == std::string_view::npos ? '\r' : '\n';
  for (std::uint64_t number = 1; !bytes.empty(); ++number) {
    const std::size_t end = std::min(bytes.find(line_end), bytes.size());
    dispatcher.feed({bytes.substr(0, end), number}, kEveryone);
    bytes.remove_prefix(std::min(end + 1, bytes.size()));
  }
}

// All of a small input.
std::string_view start_of(input::Stream& stream) {
  const std::string_view start = stream.peek(kSampleBytes);
  return start.size() == kSampleBytes ? stream.peek(kSmallInput + 1) : start;
}

// Null if the input was not wrapped.
std::unique_ptr<input::Stream> with_lines_rejoined(input::Stream& stream, std::span<LineConsumer* const> consumers) {
  const FitOf fit_of = [&](std::string_view text) {
    Fit sum;
    for (LineConsumer* consumer : consumers) {
      const Fit fit = consumer->fit(text);
      sum = {sum.parts + fit.parts, sum.letters + fit.letters};
    }
    return sum;
  };
  const std::string_view start = start_of(stream);
  if (start.size() > kSmallInput) return unwrapping_stream(stream, start, fit_of);
  std::optional<std::string> text = unwrapped(start, fit_of);
  return text ? std::make_unique<input::MemoryStream>(stream.name(), std::move(*text)) : nullptr;
}

std::vector<Gap> read_whole_lines(input::Stream& stream, std::span<LineConsumer* const> consumers) {
  const std::string_view start = start_of(stream);
  const bool is_small = start.size() <= kSmallInput;
  const std::string sample = without_vacated_rows(is_small ? start : start.substr(0, kSampleBytes));
  Dispatcher dispatcher(consumers, sample);
  std::vector<Gap> gaps;
  if (is_small) {
    read_small(start, dispatcher);
  } else {
    gaps = read_large(stream, sample, dispatcher);
  }
  dispatcher.cleaner().finish();
  if (dispatcher.cleaner().has_dropped_copies()) {
    gaps.push_back(make_gap<GapKind::TooManyCopiedLines>({stream.name()}, limits::kCopiedLines));
  }
  for (LineConsumer* consumer : consumers) consumer->finish();
  return gaps;
}

}  // namespace

void read_as_given(std::string_view lines, LineConsumer& consumer) {
  LineConsumer* const only = &consumer;
  Dispatcher dispatcher({&only, 1}, lines);
  read_small(lines, dispatcher);
  dispatcher.cleaner().finish();
  consumer.finish();
}

std::vector<Gap> read_lines(input::Stream& stream, std::span<LineConsumer* const> consumers) {
  const std::unique_ptr<input::Stream> rejoined = with_lines_rejoined(stream, consumers);
  return read_whole_lines(rejoined ? *rejoined : stream, consumers);
}

}  // namespace ibwhy::text

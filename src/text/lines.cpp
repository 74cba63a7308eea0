#include "text/lines.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "model/gap_kinds.hpp"
#include "text/dispatcher.hpp"
#include "text/large_input.hpp"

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

}  // namespace

std::vector<Gap> read_lines(input::Stream& stream, std::span<LineConsumer* const> consumers) {
  std::string_view start = stream.peek(kSampleBytes);
  if (start.size() == kSampleBytes) start = stream.peek(kSmallInput + 1);
  const bool is_small = start.size() <= kSmallInput;
  Dispatcher dispatcher(consumers, is_small ? start : start.substr(0, kSampleBytes));
  std::vector<Gap> gaps;
  if (is_small) {
    read_small(start, dispatcher);
  } else {
    gaps = read_large(stream, start.substr(0, kSampleBytes), dispatcher);
  }
  dispatcher.cleaner().finish();
  if (dispatcher.cleaner().has_dropped_copies()) {
    gaps.push_back(make_gap<GapKind::TooManyCopiedLines>({stream.name()}, limits::kCopiedLines));
  }
  for (LineConsumer* consumer : consumers) consumer->finish();
  return gaps;
}

}  // namespace ibwhy::text

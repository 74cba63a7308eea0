#include "text/wraps/unwrap.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "text/search/chunks.hpp"
#include "text/wraps/joints.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kWrapSampleBytes = std::size_t{16} << 10U;  // some hundred rows
constexpr std::size_t kBlockBytes = std::size_t{256} << 10U;

std::string joined_rows(std::span<const Row> rows, const Joints& joints) {
  std::string text;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (row > 0) text += '\n';
    text += rows[row].bytes;
    const std::size_t first = row;
    for (; joints[row]; ++row)
      text.append(joints[row]->has_lost_blank ? " " : "").append(rows[row + 1].bytes.substr(joints[row]->margin));
    for (std::size_t vacated = first; vacated < row; ++vacated) text.append("\n").append(kVacatedRow);
  }
  return text;
}

// Unwraps one block after another. Other threads use the consumers meanwhile, so it cannot ask them what reads better.
class UnwrappingStream final : public input::Stream {
 public:
  UnwrappingStream(input::Stream& wrapped, Widths widths)
      : Stream(wrapped.name()), wrapped_(wrapped), widths_(std::move(widths)) {}

 private:
  std::size_t read_some(std::span<char> buffer) override {
    if (position_ == ready_.size()) unwrap_block();
    const std::size_t size = ready_.copy(buffer.data(), buffer.size(), position_);
    position_ += size;
    return size;
  }

  void unwrap_block() {
    const std::size_t held = block_.size();
    block_.resize(held + kBlockBytes);
    block_.resize(held + wrapped_.read(std::span(block_).subspan(held)));
    const std::vector<Row> rows = rows_of(block_);
    Widths widths = widths_;
    const Joints joints = find_joints(rows, rulers_for(block_), {}, Proof::Strong, widths);
    const std::size_t count = block_.size() < held + kBlockBytes ? rows.size() : settled_rows(rows, joints);
    position_ = 0;
    if (count == 0) {
      ready_ = std::exchange(block_, {});
    } else if (count == rows.size()) {
      ready_ = joined_rows(rows, joints);
      block_.clear();
    } else {
      ready_ = joined_rows(std::span(rows).first(count), joints) + '\n';
      block_.erase(0, static_cast<std::size_t>(rows[count].bytes.data() - block_.data()));
    }
  }

  // The last row is not whole yet, so the line above it may go on too.
  static std::size_t settled_rows(const std::vector<Row>& rows, const Joints& joints) {
    std::size_t count = rows.size() - std::min<std::size_t>(rows.size(), 2);
    while (count > 0 && joints[count - 1]) --count;
    return count;
  }

  input::Stream& wrapped_;
  Widths widths_;
  std::string block_;
  std::string ready_;
  std::size_t position_ = 0;
};

// If any line was wrapped, its rows are likely to be the longest.
std::string_view from_longest_row(std::string_view text) {
  std::size_t longest = 0;
  std::size_t size = 0;
  for (std::size_t begin = 0, end = 0; (end = text.find('\n', begin)) != std::string_view::npos; begin = end + 1) {
    if (end - begin <= size) continue;
    longest = begin;
    size = end - begin;
  }
  return text.substr(longest, kWrapSampleBytes);
}

void learn_widths(std::string_view sample, const FitOf& fit_of, Widths& widths, Proof proof = Proof::Strong) {
  Widths found;
  find_joints(rows_of(sample), rulers_for(sample), fit_of, proof, found);
  widths.merge(found);
}

}  // namespace

std::optional<std::string> unwrapped(std::string_view text, const FitOf& fit_of) {
  const std::vector<Row> rows = rows_of(text);
  Widths widths;
  const Joints joints = find_joints(rows, rulers_for(text), fit_of, Proof::Usual, widths);
  return widths.empty() ? std::nullopt : std::optional(joined_rows(rows, joints));
}

std::string without_vacated_rows(std::string_view text) {
  std::string lines;
  for (const std::string_view row : split(text, '\n')) {
    if (row != kVacatedRow) lines.append(row).append("\n");
  }
  if (!lines.empty()) lines.pop_back();
  return lines;
}

std::unique_ptr<input::Stream> unwrapping_stream(input::Stream& stream, std::string_view start, const FitOf& fit_of) {
  Widths widths;
  learn_widths(start.substr(0, kWrapSampleBytes), fit_of, widths);
  // That no row of a whole mebibyte is longer is some proof in itself.
  const std::string_view longest = from_longest_row(start);
  Widths likely;
  learn_widths(longest, fit_of, likely, Proof::Usual);
  if (const std::size_t width = length_of(rows_of(longest).front(), Ruler::Characters); likely.contains(width))
    widths.insert(width);
  learn_widths(longest, fit_of, widths);
  if (const auto file = stream.plain_file(); file && file->size > kWrapSampleBytes) {
    learn_widths(text_at(*file, file->size / 2, kWrapSampleBytes), fit_of, widths);
    learn_widths(text_at(*file, file->size - kWrapSampleBytes, kWrapSampleBytes), fit_of, widths);
  }
  return widths.empty() ? nullptr : std::make_unique<UnwrappingStream>(stream, std::move(widths));
}

}  // namespace ibwhy::text

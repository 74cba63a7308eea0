#include "formats/fabric/fabric_reader.hpp"

#include "base/limits.hpp"
#include "formats/omissions.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::formats {
namespace {

constexpr int kMostRecordLines = 12;            // a row with every counter, wrapped by mail
constexpr std::size_t kMostRecordBytes = 4096;  // of one line; several times the longest that a tool prints
constexpr std::size_t kMostGaps = 10;           // of one reader, so that damage cannot flood the report

// Takes one letter off the text, and undoes what a word processor does to quotes and dashes.
char take_plain_letter(std::string_view& text) {
  constexpr std::string_view kCurly = "‘’“”–—";
  constexpr std::string_view kPlain = "''\"\"--";
  constexpr std::size_t kBytes = 3;
  const char first = text[0];
  const std::size_t at =
      first == kCurly[0] && text.size() >= kBytes ? kCurly.find(text.substr(0, kBytes)) : kCurly.size();
  text.remove_prefix(at < kCurly.size() ? kBytes : 1);
  if (at < kCurly.size()) return kPlain[at / kBytes];
  return first == '\t' ? ' ' : first;
}

// With single spaces.
void make_plain(std::string_view line, std::string& plain) {
  plain.clear();
  for (line = line.substr(0, kMostRecordBytes); !line.empty();) {
    const char letter = take_plain_letter(line);
    if (letter != ' ' || !plain.ends_with(' ')) plain += letter;
  }
}

}  // namespace

bool FabricReader::read(const text::Line& line) {
  if (line.text.empty() || views_.is_full()) return false;
  if (marks_omission(line.text)) {
    has_marked_omission_ = true;
    return false;
  }
  views_.set_line(line.number);
  return read_line(line);
}

void FabricReader::finish(const std::string& source, Evidence& evidence) {
  const std::string& tool = views_.tool();
  const bool was_full = views_.is_full();
  end_input();
  for (const Gap& gap : gaps_) evidence.gaps.push_back(with_source(gap, {source}));
  if (was_full) {
    evidence.gaps.push_back(make_gap<GapKind::OutputTooManyNodes>({source}, tool, limits::kNodes));
  } else if (damaged_lines_ > 0 && !has_marked_omission_) {
    evidence.gaps.push_back(make_gap<GapKind::OutputDamaged>({source, first_damaged_line_}, tool, damaged_lines_));
  } else if (is_cut_short_ && !has_marked_omission_) {
    evidence.gaps.push_back(make_gap<GapKind::OutputCutShort>({source}, tool));
  } else if (is_cut_short_ || is_excerpt_ || damaged_lines_ > 0) {
    evidence.not_checked.push_back(make_gap<GapKind::OutputIsExcerpt>({source}, tool));
  }
  for (View& view : views_.take_views()) evidence.views.push_back(std::move(view));
}

void FabricReader::report_cut_short() { is_cut_short_ = true; }

void FabricReader::report_damaged(std::uint64_t line) {
  if (damaged_lines_++ == 0) first_damaged_line_ = line;
}

void FabricReader::report_gap(Gap gap) {
  if (gaps_.size() < kMostGaps) gaps_.push_back(std::move(gap));
}

bool RecordReader::read_line(const text::Line& line) {
  make_plain(line.text, line_);
  const bool is_start = starts_record(Cursor(line_));
  if (is_start || lines_ == kMostRecordLines) flush();
  if (is_start) {
    first_line_ = line.number;
  } else if (lines_ > 0) {
    record_ += '\n';
  } else {
    return false;
  }
  record_ += line_;
  ++lines_;
  return is_start;
}

void RecordReader::flush() {
  if (lines_ == 0) return;
  views_.set_line(first_line_);
  // Mail wraps between words, and a terminal in the middle of one.
  if (!read_record(Cursor(record_)) && (std::erase(record_, '\n') == 0 || !read_record(Cursor(record_)))) {
    report_damaged(first_line_);
  }
  record_.clear();
  lines_ = 0;
}

void RecordReader::end_input() {
  flush();
  end_records();
}

}  // namespace ibwhy::formats

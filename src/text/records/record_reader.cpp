#include "text/records/record_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/strings.hpp"
#include "base/utf8.hpp"
#include "text/clean/scrub.hpp"

namespace ibwhy::text {
namespace {

struct Escaping {
  bool of_slashes = false;  // as rsyslog and PHP write JSON
  bool of_markup = false;   // as Go does
};

std::string as_in_json(std::string_view word, Escaping escaping) {
  std::string spelled;
  for (const char letter : word) {
    if (escaping.of_markup && (letter == '<' || letter == '>' || letter == '&')) {
      spelled += fmt::format("\\u{:04x}", static_cast<int>(letter));
      continue;
    }
    if (letter == '"' || letter == '\\' || letter == '\t' || (escaping.of_slashes && letter == '/')) spelled += '\\';
    spelled += letter == '\t' ? 't' : letter;
  }
  return spelled;
}

std::vector<SourceLine> source_lines_of(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<SourceLine> lines;
  for (const std::string_view line : split(text, contains(text, "\n") ? '\n' : '\r')) {
    const std::string_view words = without_quoting(line);
    lines.push_back({.text = words, .indent = static_cast<std::size_t>(words.data() - line.data())});
  }
  return lines;
}

std::optional<RecordColumns> columns_in(std::vector<SourceLine> lines, const GrepLabels& grep) {
  for (SourceLine& line : lines) take_grep_label(grep, line);
  return find_record_columns(lines);
}

}  // namespace

RecordReader::Survey RecordReader::survey(std::string_view start_of_input, const GrepLabels& grep) {
  const std::vector<SourceLine> lines = source_lines_of(start_of_input);
  Survey found{.columns = columns_in(lines, grep)};
  TimeTrend trend;
  std::size_t records = 0;
  std::size_t plain_lines = 0;
  std::size_t inner_lines = 0;  // those after a record's first
  const auto count_record = [&](Record&& record) {
    ++records;
    trend.add(record);
  };
  RecordFinder finder(grep, found.columns, count_record,
                      [&](const SourceLine& line) { plain_lines += !line.text.empty(); });
  for (const SourceLine& line : lines) {
    inner_lines += finder.is_inside_record() ? 1 : 0;
    finder.read(line);
  }
  finder.flush();
  found.has_records = records > 0;
  found.is_newest_first = trend.is_newest_first().value_or(false);
  found.may_be_newest_first = found.is_newest_first || trend.is_too_coarse();
  const bool is_mostly_records = found.has_records && 2 * plain_lines <= lines.size();
  const bool may_have_tall_cells = found.columns && contains(start_of_input, "\"");
  found.needs_every_line =
      is_mostly_records && (found.may_be_newest_first || may_have_tall_cells || 2 * inner_lines >= lines.size());
  return found;
}

RecordReader::RecordReader(std::string_view start_of_input, const GrepLabels& grep, RecordSink on_record,
                           TextSink on_text)
    : survey_(survey(start_of_input, grep)),
      order_(on_record, survey_.is_newest_first),
      finder_(grep, survey_.columns,
              survey_.may_be_newest_first ? [this](Record&& record) { order_.add(std::move(record)); }
                                          : std::move(on_record),
              [this, sink = std::move(on_text)](const SourceLine& line) {
                // What follows other text may be another export. Blank lines and grep's "--" part nothing.
                if (!order_.is_empty() && line.text.size() <= 2) return;
                if (!order_.is_empty()) order_.flush();
                sink(line);
              }) {}

void RecordReader::flush() {
  finder_.flush();
  if (!order_.is_empty()) order_.flush();
}

void RecordReader::add_spellings(std::vector<Anchor>& anchors) const {
  if (!survey_.has_records) return;
  for (const Anchor& plain : std::vector(anchors)) {
    std::set<std::string> spellings{plain.word};
    for (const Escaping escaping : {Escaping{}, Escaping{true, false}, Escaping{false, true}, Escaping{true, true}}) {
      const std::string spelled = as_in_json(plain.word, escaping);
      if (spellings.insert(spelled).second) anchors.push_back({spelled, plain.audience});
    }
  }
  // Any word may be in a message that the journal gives as a list of bytes.
  for (const char* mark : {R"("MESSAGE":[)", R"("MESSAGE": [)", R"("MESSAGE" : [)"})
    anchors.push_back({mark, ~Audience{0}});
}

}  // namespace ibwhy::text

#include "input/own_report.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "base/utf8.hpp"
#include "input/sniff.hpp"

namespace ibwhy::input {
namespace {

constexpr std::size_t kOpeningBytes = 1024;  // in which every form of report shows what it is

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool starts_with_number_and(std::string_view text, std::string_view rest) {
  const std::size_t end = text.find_first_not_of("0123456789,");
  return end != 0 && end != std::string_view::npos && text.substr(end).starts_with(rest);
}

// Without colour, and without the carriage return that a terminal adds.
std::string take_plain_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::string plain;
  for (std::size_t escape = line.find("\033["); escape != std::string_view::npos; escape = line.find("\033[")) {
    plain += line.substr(0, escape);
    line.remove_prefix(std::min(line.find('m', escape), line.size() - 1) + 1);
  }
  return plain.append(line);
}

// What came before a line.
struct LinesBefore {
  bool is_blank = false;
  char block = '\0';  // how the last line that is not blank starts
};

bool opens_text(std::string_view text) {
  const std::string line = take_plain_line(text);
  if (!starts_with_any(line, {"HEALTHY  ", "WARNING  ", "CRITICAL  ", "UNKNOWN  "})) return false;
  const std::string_view summary = std::string_view(line).substr(line.find(' ') + 2);
  return starts_with_any(summary, {"no fault", "no new fault", "cannot scan"}) ||
         starts_with_number_and(summary, " fault");
}

// Only headings start at the margin. srun pads its labels with spaces.
bool is_text_line(std::string_view line, LinesBefore before) {
  if (line.starts_with(' ')) return !before.is_blank && !starts_with_number_and(trim(line), ": ");
  if (starts_with_number_and(line, ". ") || line.starts_with("! ") || opens_text(line)) return true;
  return contains(line, "(--verbose shows") ||
         (before.is_blank && starts_with_any(line, {"Notes", "Gaps: ", "Checked", "Not checked", "From "}));
}

bool opens_markdown(std::string_view text) {
  const std::string line = take_plain_line(text);
  return line == "# InfiniBand: healthy" || line == "# InfiniBand: warning" || line == "# InfiniBand: critical" ||
         line == "# InfiniBand: unknown";
}

// A paragraph is one line, below a heading or a table.
bool is_markdown_line(std::string_view line, LinesBefore before) {
  return starts_with_any(line, {"# ", "## ", "### ", "- ", "|", "**"}) ||
         (line.starts_with("  ") && !starts_with_number_and(trim(line), ": ")) ||
         (before.is_blank && (before.block == '#' || before.block == '|' || line.starts_with("Checked")));
}

// Also once jq has packed it or sorted its keys.
bool opens_json(std::string_view text) {
  if (!text.starts_with('{')) return false;
  const std::string_view members = trim(text.substr(1));
  return (members.starts_with("\"schema_version\"") && contains(members, "\"verdict\"")) ||
         (starts_with_any(members, {"\"checked\"", "\"fabric\""}) && contains(members, "\"adapters\"") &&
          contains(members, "\"findings\""));
}

bool is_json_line(std::string_view line, LinesBefore /*before*/) {
  if (line.starts_with(' '))
    return starts_with_any(trim(line), {"\"", "{", "}", "[", "]"}) || !contains(trim(line), " ");
  return line == "{" || line == "}" || (opens_json(line) && line.ends_with('}'));
}

bool opens_metrics(std::string_view text) { return text.starts_with("# HELP ibwhy_"); }

bool is_metrics_line(std::string_view line, LinesBefore /*before*/) {
  return starts_with_any(line, {"# HELP ibwhy_", "# TYPE ibwhy_", "ibwhy_"});
}

bool opens_page(std::string_view text) {
  return text.starts_with("<!DOCTYPE html>") && contains(text, "<title>ibwhy: ");
}

struct Layout {
  bool (*opens)(std::string_view start);
  bool (*has_line)(std::string_view line, LinesBefore before);
};

constexpr std::array<Layout, 4> kLayouts{{{opens_text, is_text_line},
                                          {opens_markdown, is_markdown_line},
                                          {opens_json, is_json_line},
                                          {opens_metrics, is_metrics_line}}};

bool has_only_lines_of(const Layout& layout, std::string_view text) {
  for (LinesBefore before; !text.empty();) {
    const std::string line = take_plain_line(text);
    const bool is_blank = trim(line).empty();
    if (!is_blank && !layout.has_line(line, before)) return false;
    before = {is_blank, is_blank ? before.block : line.front()};
  }
  return true;
}

std::string_view without_margin(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return text.substr(std::min(text.find_first_not_of("\r\n"), text.size()));
}

bool opens_report(std::string_view start) {
  return opens_page(start) || std::ranges::any_of(kLayouts, [&](const Layout& layout) { return layout.opens(start); });
}

}  // namespace

bool is_own_report(std::string_view text) {
  text = without_margin(text);
  const std::string_view start = text.substr(0, kOpeningBytes);
  if (opens_page(start)) return trim(text).ends_with("</html>");
  return std::ranges::any_of(
      kLayouts, [&](const Layout& layout) { return layout.opens(start) && has_only_lines_of(layout, text); });
}

bool is_own_report(Stream& stream) {
  if (!opens_report(without_margin(stream.peek(kOpeningBytes)))) return false;
  std::size_t size = kSniffBytes;
  while (size < limits::kDocumentBytes && stream.peek(size).size() == size) size *= 2;
  const std::string_view text = stream.peek(size);
  // Of a longer one, the whole lines within the limit decide.
  return is_own_report(text.size() < size ? text : text.substr(0, text.rfind('\n')));
}

}  // namespace ibwhy::input

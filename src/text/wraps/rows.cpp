#include "text/wraps/rows.hpp"

#include <glib.h>

#include <algorithm>

#include "base/strings.hpp"
#include "base/utf8.hpp"
#include "text/clean/cursor.hpp"

namespace ibwhy::text {
namespace {

Row row_of(std::string_view bytes) {
  while (bytes.ends_with('\r')) bytes.remove_suffix(1);
  Row row{.bytes = bytes};
  while (row.margin < bytes.size() && (is_blank(bytes[row.margin]) || bytes[row.margin] == '>')) {
    if (bytes[row.margin++] == '>') row.quoting = row.margin;
  }
  return row;
}

// Most rows have one length, and many of those only through blanks.
bool is_padded(const std::vector<Row>& rows) {
  constexpr std::size_t kTenths = 9;
  const auto padded = std::ranges::find_if(rows, [](const Row& row) { return row.bytes.ends_with("  "); });
  if (padded == rows.end()) return false;
  const std::size_t width = length_of(*padded, Ruler::Characters);
  std::size_t written = 0;
  std::size_t full = 0;
  for (const Row& row : rows) {
    written += row.is_empty() ? 0 : 1;
    full += !row.is_empty() && length_of(row, Ruler::Characters) == width ? 1 : 0;
  }
  return 10 * full >= kTenths * written;
}

void skip_colour(std::string_view& text) {
  const auto last = std::ranges::find_if(text, is_letter);
  text.remove_prefix(std::min(static_cast<std::size_t>(last - text.begin()) + 1, text.size()));
}

// Bytes count for one column each if `is_by_bytes`.
std::size_t columns_in(std::string_view text, bool is_by_bytes) {
  constexpr std::size_t kTabStop = 8;
  std::size_t columns = 0;
  while (!text.empty()) {
    if (text.front() == '\x1b' && !is_by_bytes) {
      skip_colour(text);
    } else if (static_cast<unsigned char>(text.front()) < 0x80 || is_by_bytes) {
      columns += text.front() == '\t' ? kTabStop - (columns % kTabStop) : 1;
      text.remove_prefix(1);
    } else {
      columns += g_unichar_iswide(take_character(text)) != 0 ? 2 : 1;
    }
  }
  return columns;
}

}  // namespace

std::vector<Row> rows_of(std::string_view text) {
  std::vector<Row> rows;
  for (const std::string_view bytes : split(text, '\n')) rows.push_back(row_of(bytes));
  if (!is_padded(rows)) return rows;
  for (Row& row : rows) row = row_of(row.bytes.substr(0, row.bytes.find_last_not_of(' ') + 1));
  return rows;
}

std::vector<Ruler> rulers_for(std::string_view text) {
  unsigned bits = 0;
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  const bool is_ascii = bits < 0x80;
  std::vector<Ruler> rulers{Ruler::Characters};
  if (!is_ascii || contains(text, "\t") || contains(text, "\x1b")) rulers.push_back(Ruler::Columns);
  if (!is_ascii) rulers.push_back(Ruler::Bytes);
  return rulers;
}

std::size_t length_of(const Row& row, Ruler ruler) {
  if (ruler == Ruler::Characters)
    return row.bytes.size() - static_cast<std::size_t>(std::ranges::count_if(row.bytes, continues_character));
  // Tab stops were counted before any reply quoted the row.
  const std::size_t quoted = std::min(row.margin, row.quoting + (row.quoting > 0 ? 1 : 0));
  return quoted + columns_in(row.bytes.substr(quoted), ruler == Ruler::Bytes);
}

std::string shape_of(std::string_view text) {
  std::string shape(text);
  std::ranges::replace_if(shape, is_digit, '0');
  return shape;
}

}  // namespace ibwhy::text

#include "report/escape.hpp"

#include <csv.h>
#include <fmt/format.h>
#include <glib.h>

#include <algorithm>

#include "base/strings.hpp"
#include "base/utf8.hpp"
#include "report/render.hpp"

namespace ibwhy::report {
namespace {

bool is_printable_ascii(char byte) { return byte >= ' ' && byte <= '~'; }

// Controls move the cursor; format characters reorder or hide what stands near them.
bool is_invisible(gunichar character) {
  const GUnicodeType type = g_unichar_type(character);
  return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR ||
         type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

void append_visibly(gunichar character, std::string& out) {
  if (character == '\t' || character == '\n' || character == '\r') {
    out += ' ';
  } else if (is_invisible(character)) {
    out += character < 0x100 ? fmt::format("\\x{:02x}", character) : fmt::format("\\u{:04x}", character);
  } else {
    append_character(character, out);
  }
}

bool is_inside_word(std::string_view text, std::size_t place) {
  return place > 0 && place + 1 < text.size() && g_ascii_isalnum(text[place - 1]) && g_ascii_isalnum(text[place + 1]);
}

}  // namespace

std::string plain(std::string_view text) {
  if (std::ranges::all_of(text, is_printable_ascii)) return std::string(text);
  std::string out;
  while (!text.empty()) append_visibly(take_character(text), out);
  return out;
}

std::string for_terminal(std::string_view text) {
  std::string out;
  for (const std::string_view line : split(text, '\n')) out += plain(line) + '\n';
  out.pop_back();
  return out;
}

std::size_t columns(std::string_view text) {
  std::size_t count = 0;
  while (!text.empty()) {
    const gunichar character = take_character(text);
    if (g_unichar_iszerowidth(character) == 0) count += g_unichar_iswide(character) != 0 ? 2 : 1;
  }
  return count;
}

std::string html(std::string_view text) {
  const std::string line = plain(text);
  gchar* escaped = g_markup_escape_text(line.data(), static_cast<gssize>(line.size()));
  std::string out(escaped);
  g_free(escaped);
  return out;
}

std::string markdown(std::string_view text) {
  const std::string line(trim(plain(text)));
  const std::size_t after_digits = line.find_first_not_of("0123456789");
  std::string out;
  for (std::size_t place = 0; place < line.size(); ++place) {
    const char letter = line[place];
    const bool is_markup = contains("\\`*[]<>|~&$#@", {&letter, 1}) || (letter == '_' && !is_inside_word(line, place));
    const bool opens_block = place == 0 ? contains("-+=", {&letter, 1})
                                        : place == after_digits && (letter == '.' || letter == ')') &&
                                              (place + 1 == line.size() || line[place + 1] == ' ');
    const bool makes_link =
        line.compare(place, 3, "://") == 0 || (place >= 3 && line.compare(place - 3, 4, "www.") == 0);
    if (is_markup || opens_block || makes_link) out += '\\';
    out += letter;
  }
  return out;
}

std::string prometheus_label(std::string_view text) {
  std::string out;
  for (const char letter : plain(text)) {
    if (letter == '\\' || letter == '"') out += '\\';
    out += letter;
  }
  return out;
}

std::string csv_field(std::string_view text) {
  std::string field = plain(text);
  if (trim(field).find_first_of("=+-@") == 0) field.insert(0, "'");
  // Some spreadsheets split at semicolons.
  if (field.find_first_of(",;\"") == std::string::npos && trim(field).size() == field.size()) return field;
  std::string quoted(csv_write(nullptr, 0, field.data(), field.size()), ' ');
  csv_write(quoted.data(), quoted.size(), field.data(), field.size());
  return quoted;
}

}  // namespace ibwhy::report

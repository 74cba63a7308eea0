#include "base/utf8.hpp"

#include <glib.h>

#include <array>

namespace ibwhy {

char32_t take_character(std::string_view& text) {
  constexpr char32_t kReplacement = 0xfffd;
  gunichar character = static_cast<unsigned char>(text.front());
  // GLib refuses a zero byte, so ASCII is not left to it.
  if (character >= 0x80) character = g_utf8_get_char_validated(text.data(), static_cast<gssize>(text.size()));
  const bool is_valid = g_unichar_validate(character) != 0;
  text.remove_prefix(is_valid ? static_cast<std::size_t>(g_unichar_to_utf8(character, nullptr)) : 1);
  return is_valid ? character : kReplacement;
}

void append_character(char32_t character, std::string& text) {
  std::array<char, 6> bytes{};  // as many as GLib may write
  text.append(bytes.data(), static_cast<std::size_t>(g_unichar_to_utf8(character, bytes.data())));
}

std::string_view shortened(std::string_view text, std::size_t most) {
  if (text.size() <= most) return text;
  while (most > 0 && continues_character(text[most])) --most;
  return text.substr(0, most);
}

}  // namespace ibwhy

// Text is taken for UTF-8, and any input may hold bytes that are not.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace ibwhy {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Removes one character from the front of a text that is not empty. A stray byte gives U+FFFD.
char32_t take_character(std::string_view& text);
void append_character(char32_t character, std::string& text);

inline bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; }
// At most so many bytes from the start, cut between characters.
std::string_view shortened(std::string_view text, std::size_t most);

}  // namespace ibwhy

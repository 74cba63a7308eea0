// Small text helpers that every layer needs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibwhy {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::vector<std::string_view> split(std::string_view text, char separator);  // keeps empty pieces
std::vector<std::string_view> split_words(std::string_view text);

// Both take the whole text or nothing. A "0x" makes parse_number read hex, and is optional for parse_hex.
std::optional<std::uint64_t> parse_number(std::string_view text);
std::optional<std::uint64_t> parse_hex(std::string_view text);
std::optional<double> parse_real(std::string_view text);  // a finite number, with any blanks around it

std::string with_commas(std::uint64_t number);  // "21,000"
// "1 link", "3 links", "2 switches".
std::string counted(std::uint64_t count, std::string_view noun);
// "a", "a and b", "a, b and 4 more".
std::string listed(const std::vector<std::string>& items, std::size_t most = 6);
// One shell word that stands for exactly this text. Plain words stay as they are.
std::string shell_quoted(std::string_view text);

}  // namespace ibwhy

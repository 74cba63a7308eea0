#include "base/strings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/byte_vector.hpp"

namespace ibwhy {
namespace {

constexpr std::string_view kSpace = " \t\r\n\f\v";

std::optional<std::uint64_t> parse_digits(std::string_view text, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool has_hex_prefix(std::string_view text) { return text.starts_with("0x") || text.starts_with("0X"); }

}  // namespace

std::string_view trim(std::string_view text) {
  if (!text.empty() && text.front() > ' ' && text.back() > ' ') return text;
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

// The standard search stops at every first letter. This one tests both ends of `part` at sixteen places at once.
bool contains(std::string_view text, std::string_view part) {
  constexpr std::size_t kStep = sizeof(SixteenBytes);
  if (part.size() < 2 || text.size() < part.size() + kStep) return text.find(part) != std::string_view::npos;
  const SixteenBytes first = SixteenBytes{} + static_cast<signed char>(part.front());
  const SixteenBytes last = SixteenBytes{} + static_cast<signed char>(part.back());
  const auto starts_in_step_at = [&](const char* from) {
    unsigned places = places_of((sixteen_bytes_at(from) == first) & (sixteen_bytes_at(from + part.size() - 1) == last));
    while (places != 0 && !std::equal(part.begin(), part.end(), from + std::countr_zero(places), std::equal_to()))
      places &= places - 1;
    return places != 0;
  };
  const char* const last_step = text.data() + text.size() - part.size() - (kStep - 1);
  for (const char* from = text.data(); from < last_step; from += kStep) {
    if (starts_in_step_at(from)) return true;
  }
  return starts_in_step_at(last_step);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  while (!(text = trim(text)).empty()) {
    words.push_back(text.substr(0, text.find_first_of(kSpace)));
    text.remove_prefix(words.back().size());
  }
  return words;
}

std::optional<std::uint64_t> parse_number(std::string_view text) {
  return has_hex_prefix(text) ? parse_hex(text) : parse_digits(text, 10);
}

std::optional<std::uint64_t> parse_hex(std::string_view text) {
  return parse_digits(has_hex_prefix(text) ? text.substr(2) : text, 16);
}

std::optional<double> parse_real(std::string_view text) {
  text = trim(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_whole = error == std::errc() && end == text.data() + text.size();
  return is_whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t place = text.size(); place > 3; place -= 3) text.insert(place - 3, ",");
  return text;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (noun.ends_with("ry")) return fmt::format("{} {}ies", with_commas(count), noun.substr(0, noun.size() - 1));
  return fmt::format("{} {}{}", with_commas(count), noun, noun.ends_with("ch") || noun.ends_with('s') ? "es" : "s");
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
  if (items.size() <= 1) return items.empty() ? "" : items.front();
  const std::size_t leading = std::min(most, items.size() - 1);
  const std::size_t rest = items.size() - leading;
  const std::string last = rest == 1 ? items.back() : with_commas(rest) + " more";
  return fmt::format("{} and {}", fmt::join(items.data(), items.data() + leading, ", "), last);
}

std::string shell_quoted(std::string_view text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:/@%+=";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

}  // namespace ibwhy

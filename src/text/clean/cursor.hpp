// Reads a line from the left. Prefixes are parsed by hand because this runs for every line of interest.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ibwhy::text {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
constexpr bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
constexpr bool is_letter(char letter) { return is_lower(letter) || is_upper(letter); }
constexpr bool is_alphanumeric(char letter) { return is_letter(letter) || is_digit(letter); }
constexpr bool is_hex_digit(char letter) {
  return is_digit(letter) || (letter >= 'a' && letter <= 'f') || (letter >= 'A' && letter <= 'F');
}
constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
constexpr bool is_visible(char letter) { return !is_blank(letter); }
constexpr bool is_name_letter(char letter) {
  return is_alphanumeric(letter) || letter == '-' || letter == '.' || letter == '_';
}

// A step that fails takes nothing. To try several steps, work on a copy.
class Cursor {
 public:
  static constexpr std::size_t kLongestWord = 255;  // the longest host name

  explicit Cursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool is_at_end() const { return rest_.empty(); }
  bool is_at_word_end() const { return rest_.empty() || is_blank(rest_.front()); }
  char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  void skip(std::size_t count) { rest_.remove_prefix(count); }

  bool take(char letter) {
    if (rest_.empty() || rest_.front() != letter) return false;
    skip(1);
    return true;
  }

  // Inlined, it compares a literal without a call.
  [[gnu::always_inline]] bool take(std::string_view word) {
    if (rest_.size() < word.size() || std::char_traits<char>::compare(rest_.data(), word.data(), word.size()) != 0)
      return false;
    skip(word.size());
    return true;
  }

  template <bool (*belongs)(char)>
  std::string_view take_while(std::size_t most = kLongestWord) {
    const std::size_t end = most < rest_.size() ? most : rest_.size();
    std::size_t size = 0;
    while (size < end && belongs(rest_[size])) ++size;
    const std::string_view taken(rest_.data(), size);
    skip(size);
    return taken;
  }

  bool take_blanks() { return !take_while<is_blank>(rest_.size()).empty(); }
  bool take_digits() { return !take_while<is_digit>().empty(); }
  std::string_view take_word() { return take_while<is_visible>(); }
  std::string_view take_name() { return is_alphanumeric(peek()) ? take_while<is_name_letter>() : std::string_view(); }

  // A whole run of between `fewest` and `most` digits; `most` is at most 18.
  std::optional<std::int64_t> take_number(std::size_t fewest, std::size_t most) {
    std::size_t size = 0;
    std::int64_t number = 0;
    for (; is_digit(peek(size)); ++size) {
      if (size == most) return std::nullopt;
      number = number * 10 + (rest_[size] - '0');
    }
    if (size < fewest) return std::nullopt;
    skip(size);
    return number;
  }

  // Takes everything up to and with `last`, if that is near.
  bool take_through(char last, std::size_t most) {
    const std::size_t at = rest_.substr(0, most).find(last);
    if (at == std::string_view::npos) return false;
    skip(at + 1);
    return true;
  }

 private:
  std::string_view rest_;
};

}  // namespace ibwhy::text

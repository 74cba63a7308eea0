#include "formats/fabric/cursor.hpp"

#include <algorithm>
#include <charconv>

#include "base/limits.hpp"
#include "base/strings.hpp"

namespace ibwhy::formats {
namespace {

std::string_view without_leading_space(std::string_view text) {
  while (!text.empty() && (text[0] == ' ' || text[0] == '\t' || text[0] == '\n')) text.remove_prefix(1);
  return text;
}

}  // namespace

std::string_view Cursor::rest() { return rest_ = without_leading_space(rest_); }

bool Cursor::at_line_end() const {
  const std::size_t next = rest_.find_first_not_of(" \t");
  return next == std::string_view::npos || rest_[next] == '\n';
}

bool Cursor::skip(std::string_view literal) {
  if (!ok_) return false;
  std::string_view text = without_leading_space(rest_);
  for (const char wanted : literal) {
    if (wanted == ' ') {
      text = without_leading_space(text);
    } else if (!text.empty() && text[0] == wanted) {
      text.remove_prefix(1);
    } else {
      return false;
    }
  }
  rest_ = text;
  return true;
}

Cursor& Cursor::expect(std::string_view literal) {
  ok_ = skip(literal);
  return *this;
}

std::uint64_t Cursor::digits(int base) {
  std::uint64_t value = 0;
  const std::string_view text = rest();
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  ok_ = ok_ && error == std::errc{};
  if (!ok_) return 0;
  rest_.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return value;
}

std::uint64_t Cursor::number() { return digits(skip("0x") ? 16 : 10); }

std::uint64_t Cursor::hex() {
  skip("0x");
  return digits(16);
}

std::uint64_t Cursor::at_most(std::uint64_t value, std::uint64_t most) {
  ok_ = ok_ && value <= most;
  return ok_ ? value : 0;
}

int Cursor::port() { return static_cast<int>(at_most(number(), limits::kPorts)); }

std::string_view Cursor::word() {
  const std::string_view text = rest();
  ok_ = ok_ && !text.empty();
  if (!ok_) return {};
  const std::string_view found = text.substr(0, text.find_first_of(" \t\n"));
  rest_.remove_prefix(found.size());
  return found;
}

std::string Cursor::until(std::string_view end) {
  for (std::size_t at = rest_.find(end[0]); ok_ && at != std::string_view::npos; at = rest_.find(end[0], at + 1)) {
    Cursor after(rest_.substr(at));
    if (!after.skip(end)) continue;
    std::string text(trim(rest_.substr(0, at)));
    std::replace(text.begin(), text.end(), '\n', ' ');
    rest_ = after.rest_;
    return text;
  }
  ok_ = false;
  return {};
}

std::string_view Cursor::rest_of_line() {
  const std::string_view line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(line.size());
  return trim(line);
}

}  // namespace ibwhy::formats

#include "anonymize/codes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/strings.hpp"

namespace ibwhy::anonymize {
namespace {

// After these, even "a0012f" is a code and no host.
constexpr std::array<std::string_view, 10> kLabelsOfHex{"syndrome", "synd",   "ext_synd",   "vendor_syndrome",
                                                        "opcode",   "op_mod", "vendor_err", "vendor_error",
                                                        "vend_err", "hw_synd"};
constexpr std::array<std::string_view, 16> kOtherLabels{"status", "fw_status", "err",      "error",  "errno", "code",
                                                        "event",  "cmd",       "command",  "op",     "rc",    "ret",
                                                        "failed", "reason",    "returned", "subtype"};

bool is_wholly(std::string_view word, const RE2& pattern) {
  return RE2::FullMatch(re2::StringPiece(word.data(), word.size()), pattern);
}

bool is_label_of_hex(std::string_view word) { return std::ranges::count(kLabelsOfHex, to_lower(word)) > 0; }
bool is_code_label(std::string_view word) {
  return is_label_of_hex(word) || std::ranges::count(kOtherLabels, to_lower(word)) > 0;
}

// Too short for a MAC address or a GUID.
bool is_short_hex(std::string_view word) {
  constexpr std::size_t kLongest = 10;  // "0x" and 32 bits
  return word.starts_with("0x") && word.size() <= kLongest && parse_hex(word);
}

bool is_part_number(std::string_view word) {
  static const RE2 kPart(R"(M[A-Z]{1,2}[0-9][0-9A-Z]{2,8}-[0-9A-Z]{2,10}|9[0-9]{2}-9[0-9A-Z]{4}-[0-9A-Z-]{4,8})");
  return is_wholly(word, kPart);
}

bool is_board_id(std::string_view word) {
  static const RE2 kBoard(R"([A-Z]{2}[A-Z_][0-9][0-9A-F][0-9]{8})");
  return is_wholly(word, kBoard);
}

// An address, a time or a path stays one word, so that no piece of it passes for a code.
std::vector<std::string_view> words_of_message(std::string_view text) {
  static const RE2 kWord(R"(([A-Za-z_]+):(?:0x|-)|(-?\w+(?:[-.:/@]+\w+)*))", RE2::Latin1);
  std::vector<std::string_view> words;
  std::array<re2::StringPiece, 3> match;
  const re2::StringPiece all(text.data(), text.size());
  for (std::size_t from = 0; kWord.Match(all, from, all.size(), RE2::UNANCHORED, match.data(), match.size());) {
    const re2::StringPiece word = match[1].empty() ? match[2] : match[1];
    words.emplace_back(word.data(), word.size());
    from = static_cast<std::size_t>(word.data() - all.data()) + word.size();
  }
  return words;
}

}  // namespace

bool is_vendor_code(std::string_view word) {
  if (word.empty() || word.front() >= 'a') return false;
  return is_short_hex(word) || is_board_id(word) || is_part_number(word);
}

bool is_labelled_code(std::string_view label, std::string_view value) {
  static const RE2 kHex(R"([0-9a-fA-F]{1,8})");
  static const RE2 kNumber(R"(-?[0-9][0-9a-fA-F]{0,3})");
  return is_label_of_hex(label) ? is_wholly(value, kHex) : is_code_label(label) && is_wholly(value, kNumber);
}

std::string codes_in(std::string_view text) {
  static const RE2 kCommand(R"([A-Z][A-Z0-9]*(?:_[A-Z0-9]{1,11})+)");
  static const RE2 kConstant(R"((?:IBV|IB|RDMA_CM|UCS|FI)_[A-Z_]+)");
  constexpr std::size_t kFarthestLabel = 5;  // as in "status bad resource state(0x9)"
  const std::vector<std::string_view> words = words_of_message(text);
  std::vector<std::string> codes;
  std::string_view label;
  std::size_t distance = 0;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at];
    const bool has_label = !label.empty() && ++distance <= kFarthestLabel;
    if (is_short_hex(word) && at > 0 && *(word.data() - 1) == '(' && is_wholly(words[at - 1], kCommand)) {
      codes.push_back(fmt::format("{}({})", words[at - 1], word));
    } else if (has_label && (is_short_hex(word) || (distance == 1 && is_labelled_code(label, word)))) {
      codes.push_back(fmt::format("{} {}", std::exchange(label, {}), word));
    } else if (is_code_label(word)) {
      label = word;
      distance = 0;
    } else if (is_board_id(word) || is_part_number(word) || is_wholly(word, kConstant)) {
      codes.emplace_back(word);
    }
  }
  return fmt::format("{}", fmt::join(codes, ", "));
}

std::string_view model_of_cable(std::string_view cable) {
  const std::vector<std::string_view> words = split_words(cable);
  std::size_t size = 0;
  for (const std::string_view& word : words) {
    const bool is_part = is_part_number(word);
    const bool has_digit = word.find_first_of("0123456789") != std::string_view::npos;
    if (&word == &words.back() && !is_part) break;
    size = static_cast<std::size_t>(word.data() - cable.data()) + word.size();
    if (is_part || (has_digit && &word != words.data())) break;  // a vendor's name may have a digit
  }
  return cable.substr(0, size);
}

}  // namespace ibwhy::anonymize

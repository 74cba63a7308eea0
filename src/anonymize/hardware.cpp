#include "anonymize/hardware.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>

namespace ibwhy::anonymize {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";
constexpr std::string_view kHexLetters = kHexDigits.substr(10);
constexpr std::size_t kDigitsOfMac = 12;
constexpr std::size_t kDigitsOfGuid = 16;
constexpr std::size_t kLongestStem = 3;  // hex letters that end the word before an address: "node", "mac", "guid"

bool has_hex_letter(std::string_view digits) { return digits.find_first_of(kHexLetters) != std::string_view::npos; }

std::string_view address_in_run(std::string_view run, bool follows_letter) {
  constexpr std::size_t kFewestInHostlist = 10;  // a hostlist may put a MAC's last two digits in brackets
  // "node00000017" is only a long number.
  const std::string_view number = run.substr(std::min(run.find_first_not_of(kHexLetters), run.size()));
  if (follows_letter && !has_hex_letter(number) && number.size() < kDigitsOfMac - 1) return {};
  for (const std::size_t digits : {kDigitsOfMac, kDigitsOfGuid}) {
    if (run.size() >= digits && run.size() <= digits + kLongestStem) return run.substr(run.size() - digits);
  }
  const bool is_mixed = has_hex_letter(run) && !number.empty();
  return run.size() > kDigitsOfGuid || (run.size() >= kFewestInHostlist && is_mixed) ? run : std::string_view();
}

}  // namespace

std::string_view find_plain_hardware_address(std::string_view text) {
  for (std::size_t start = text.find_first_of(kHexDigits); start != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_not_of(kHexDigits, start), text.size());
    // The x of "enx" and "0x" says that all of what follows is the address.
    const int before = start == 0 ? ' ' : std::tolower(static_cast<unsigned char>(text[start - 1]));
    const std::string_view address =
        address_in_run(text.substr(start, end - start), std::isalpha(before) && before != 'x');
    if (!address.empty()) return address;
    start = text.find_first_of(kHexDigits, end);
  }
  return {};
}

std::string_view find_grouped_hardware_address(std::string_view text) {
  static const RE2 kGrouped(
      R"((?i)(?:(?:^|[^\da-f])[\da-f]{0,3}?)"
      R"(([\da-f]{2}(?:[-:._][\da-f]{2}){5,}|[\da-f]{4}(?:[-:._][\da-f]{4}){2,}|)"
      R"([\da-f]{6}(?:[-:._][\da-f]{6})+|[\da-f]{8}(?:[-:._][\da-f]{8})+)[\da-f]{0,2}|\bswitch-([\da-f]{6}))(?:[^\da-f]|$))",
      RE2::Latin1);
  re2::StringPiece whole;
  re2::StringPiece half;
  if (text.size() <= kDigitsOfMac ||
      !RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), kGrouped, &whole, &half)) {
    return {};
  }
  if (whole.empty()) return {half.data(), half.size()};
  // One pair too many is the end of the word before it, as in "node-" or "cn01-".
  constexpr std::size_t kPairWithSeparator = 3;
  const bool is_in_pairs = kHexDigits.find(whole[2]) == std::string_view::npos;
  if (is_in_pairs && whole.size() % 2 == 0 && whole.data() != text.data() &&
      std::isalnum(static_cast<unsigned char>(*(whole.data() - 1))) != 0) {
    whole.remove_prefix(kPairWithSeparator);
  }
  return {whole.data(), whole.size()};
}

}  // namespace ibwhy::anonymize

#include "anonymize/addresses.hpp"

#include <arpa/inet.h>
#include <endian.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <iterator>

#include "base/strings.hpp"

namespace ibwhy::anonymize {
namespace {

// A card's node, port and system GUIDs lie close together, and stay so.
constexpr std::uint64_t kGuidSpacing = 0x10;
// IPoIB's link-local address is the port's GUID with this bit turned over.
constexpr std::uint64_t kUniversalBit = std::uint64_t{0x02} << 56U;
constexpr std::uint64_t kLinkLocalPrefix = std::uint64_t{0xfe80} << 48U;
constexpr std::uint64_t kDocumentationPrefix = std::uint64_t{0x20010db8} << 32U;
constexpr std::uint32_t kReservedNetwork = 240U << 24U;  // which no site uses

std::uint32_t stand_in_for(std::uint32_t address, Numbering<std::uint32_t>& numbering) {
  const std::uint32_t network = address >> 24U;
  const bool is_everywhere_alike = address == 0 || network == 127 || network == 255;
  return is_everywhere_alike ? address : kReservedNetwork + static_cast<std::uint32_t>(numbering(address));
}

// Some tools print "c:42:a1:b2:3:d4".
std::string with_whole_pairs(std::string_view address) {
  std::string out;
  for (const std::string_view pair : split(address, ':')) out += fmt::format("{}{:0>2}", out.empty() ? "" : ":", pair);
  return out;
}

}  // namespace

void AddressStandIns::settle() {
  for (const std::uint64_t tail : interface_ids_) {
    if (!guids_.contains(tail ^ kUniversalBit)) guid({tail});
  }
  std::uint64_t previous = 0;
  for (auto& [original, stand_in] : guids_) {
    stand_in = highest_guid_ += std::min(original - previous, kGuidSpacing);
    previous = original;
  }
  ipv4_.settle();
  hardware_.settle();
  is_settled_ = true;
}

Guid AddressStandIns::guid(Guid original) {
  if (!original || original.value == UINT64_MAX) return original;  // not known, or read from a dead card
  const auto [entry, is_new] = guids_.try_emplace(original.value);
  if (is_new && is_settled_) entry->second = highest_guid_ += kGuidSpacing;
  return {entry->second};
}

std::optional<std::string> AddressStandIns::hex_guid(std::string_view word) {
  constexpr std::size_t kDigits = 16;
  constexpr std::size_t kFewestDigits = 9;  // eight or fewer may be a 32-bit status code
  const std::size_t prefix = word.starts_with("0x") || word.starts_with("0X") ? 2 : 0;
  const std::size_t digits = word.size() - prefix;
  const std::optional<std::uint64_t> value = digits < kFewestDigits ? std::nullopt : parse_hex(word);
  if (!value || (digits != kDigits && !guids_.contains(*value))) return std::nullopt;
  if (*value <= UINT16_MAX && !guids_.contains(*value)) return std::string(word);  // a status, printed in full width
  return fmt::format("{}{:016x}", word.substr(0, prefix), guid({*value}).value);
}

std::optional<std::string> AddressStandIns::address(std::string_view text) {
  constexpr std::size_t kGroupedGuidLength = 19;  // "0002:c903:00a1:b2c0"
  constexpr std::ptrdiff_t kHardwareColons = 5;   // between the six pairs of a MAC address
  if (text.find_first_not_of("0123456789abcdefABCDEF.:") != std::string_view::npos) return std::nullopt;
  const auto colons = std::ranges::count(text, ':');
  if (colons == 0) return ipv4(std::string(text));
  if (auto stand_in = ipv6(std::string(text))) return stand_in;
  if (colons >= kHardwareColons) return hardware(with_whole_pairs(text));
  const std::optional<Guid> grouped =
      colons == 3 && text.size() == kGroupedGuidLength ? parse_guid(text) : std::nullopt;
  return grouped ? std::optional(hardware(text)) : std::nullopt;
}

std::string AddressStandIns::hardware(std::string_view spelt) {
  constexpr std::size_t kSizeOfGuid = 16;
  const auto is_hex = [](unsigned char letter) { return std::isxdigit(letter) != 0; };
  std::string out = to_lower(spelt);
  std::string digits;
  std::ranges::copy_if(out, std::back_inserter(digits), is_hex);
  const bool is_everywhere_alike =
      digits.find_first_not_of('0') == std::string::npos || digits.find_first_not_of('f') == std::string::npos;
  if (is_everywhere_alike) return std::string(spelt);
  // "02" makes it locally administered, so no maker's.
  const std::size_t width = std::max<std::size_t>(digits.size(), 3) - 2;
  const std::string stand_in = digits.size() == kSizeOfGuid ? fmt::format("{:016x}", guid({*parse_hex(digits)}).value)
                                                            : fmt::format("02{:0>{}}", hardware_(digits), width);
  auto next = stand_in.begin();
  for (char& letter : out) {
    if (is_hex(static_cast<unsigned char>(letter))) letter = *next++;
  }
  return out;
}

std::optional<std::string> AddressStandIns::ipv4(const std::string& text) {
  std::uint32_t address = 0;
  if (inet_pton(AF_INET, text.c_str(), &address) != 1) return std::nullopt;
  address = htobe32(stand_in_for(be32toh(address), ipv4_));
  std::array<char, INET_ADDRSTRLEN> spelt{};
  return inet_ntop(AF_INET, &address, spelt.data(), spelt.size());
}

std::optional<std::string> AddressStandIns::ipv6(const std::string& text) {
  constexpr std::uint64_t kMappedIpv4 = 0xffff;
  std::array<std::uint64_t, 2> halves{};
  if (inet_pton(AF_INET6, text.c_str(), halves.data()) != 1) return std::nullopt;
  std::uint64_t prefix = be64toh(halves[0]);
  std::uint64_t tail = be64toh(halves[1]);
  const bool is_multicast = prefix >> 56U == 0xff;
  if ((prefix == 0 && tail <= 1) || (is_multicast && tail <= UINT32_MAX)) return text;  // the same at every site
  if (prefix == 0 && tail >> 32U == kMappedIpv4) {
    tail = kMappedIpv4 << 32U | stand_in_for(static_cast<std::uint32_t>(tail), ipv4_);
  } else {
    tail = interface_id(tail);
    if (!is_multicast && prefix != kLinkLocalPrefix) prefix = kDocumentationPrefix + prefixes_(prefix);
  }
  halves = {htobe64(prefix), htobe64(tail)};
  std::array<char, INET6_ADDRSTRLEN> spelt{};
  return inet_ntop(AF_INET6, halves.data(), spelt.data(), spelt.size());
}

std::uint64_t AddressStandIns::interface_id(std::uint64_t tail) {
  if (!is_settled_) return *interface_ids_.insert(tail).first;
  const std::uint64_t flipped_bit = !guids_.contains(tail) && guids_.contains(tail ^ kUniversalBit) ? kUniversalBit : 0;
  return guid({tail ^ flipped_bit}).value ^ flipped_bit;
}

}  // namespace ibwhy::anonymize

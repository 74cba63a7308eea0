// Big-endian fields that libibmad does not name.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "base/strings.hpp"

namespace ibwhy::scan {

inline std::uint16_t half_word(const std::uint8_t* at) { return static_cast<std::uint16_t>(at[0] << 8U | at[1]); }
inline std::uint32_t word(const std::uint8_t* at) { return std::uint32_t{half_word(at)} << 16U | half_word(at + 2); }
inline std::uint64_t double_word(const std::uint8_t* at) { return std::uint64_t{word(at)} << 32U | word(at + 4); }

// Bits `high` down to `low` of a word.
inline std::uint32_t bits(const std::uint8_t* at, unsigned high, unsigned low) {
  return word(at) << (31U - high) >> (31U - high + low);
}

inline std::string text(const std::uint8_t* at, std::size_t most) {
  return std::string(trim(std::string(at, std::find(at, at + most, 0))));
}

inline bool is_printable(const std::string& words) {
  return std::ranges::all_of(words, [](char letter) { return letter >= ' ' && letter <= '~'; });
}

}  // namespace ibwhy::scan

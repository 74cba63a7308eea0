// Big-endian numbers in a datagram.
#pragma once

#include <cstdint>

namespace ibwhy::fake {

inline void put(std::uint8_t* at, int bytes, std::uint64_t value) {
  for (int index = bytes; index-- > 0; value >>= 8U) at[index] = static_cast<std::uint8_t>(value);
}

inline std::uint64_t get(const std::uint8_t* at, int bytes) {
  std::uint64_t value = 0;
  for (int index = 0; index < bytes; ++index) value = value << 8U | at[index];
  return value;
}

}  // namespace ibwhy::fake

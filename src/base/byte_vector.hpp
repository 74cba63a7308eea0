// Sixteen bytes at once, in whatever registers the processor has for that.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace ibwhy {

using SixteenBytes = signed char __attribute__((vector_size(16)));

inline SixteenBytes sixteen_bytes_at(const char* text) {
  SixteenBytes bytes;
  std::memcpy(&bytes, text, sizeof bytes);
  return bytes;
}

// A bit for each place at which a comparison came out true.
inline unsigned places_of(SixteenBytes outcome) {
#ifdef __SSE2__
  using Chars = char __attribute__((vector_size(16)));
  return static_cast<unsigned>(__builtin_ia32_pmovmskb128(std::bit_cast<Chars>(outcome)));
#else
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2> >(outcome);
  unsigned places = 0;
  for (unsigned place = 0; (halves[0] | halves[1]) != 0 && place < sizeof outcome; ++place)
    places |= outcome[place] != 0 ? 1U << place : 0;
  return places;
#endif
}

}  // namespace ibwhy

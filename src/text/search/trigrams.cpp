#include "text/search/trigrams.hpp"

#include <algorithm>
#include <cstring>

// The compiler maps its vector types to whatever the processor has. On x86-64 the choice is made at start-up.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define IBWHY_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define IBWHY_VECTORISED
#endif

namespace ibwhy::text {
namespace {

constexpr std::size_t kVectorBytes = 32;
using PairVector = std::uint16_t __attribute__((vector_size(kVectorBytes)));
using ByteVector = unsigned char __attribute__((vector_size(kVectorBytes)));

constexpr std::size_t kMostVectorsCounted = 255;  // a lane counts its line feeds in a byte

constexpr std::size_t kGroup = 4;  // places whose lookups are judged together
constexpr std::size_t kGroupBytes = 2 * kGroup;
constexpr std::size_t kGroups = TrigramSet::kBatchBytes / kGroupBytes;
constexpr std::size_t kStepBytes = 256;
constexpr std::size_t kHashedAhead = 128;    // so that the vector and the scalar units work side by side
constexpr std::size_t kFetchedAhead = 4096;  // the loops are too busy for the processor to look so far by itself
constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kBytesRead = TrigramSet::kBatchBytes + kHashedAhead + 2;

using Hashes = std::array<std::uint16_t, (TrigramSet::kBatchBytes + kHashedAhead) / 2>;
using GroupMarks = std::array<std::uint8_t, kGroups>;  // not zero if any trigram of the group is in the set
using GroupList = std::array<std::uint16_t, kGroups + 1>;

[[gnu::always_inline]] inline void hash_vector(const char* text, TrigramHash hash, std::uint16_t* hashes) {
  PairVector first;
  PairVector second;
  PairVector mixed;
  std::memcpy(&first, text, kVectorBytes);
  std::memcpy(&second, text + 2, kVectorBytes);
  hash.mix(first, second, mixed);
  std::memcpy(hashes, &mixed, kVectorBytes);
}

[[gnu::always_inline]] inline void count_in_vector(const char* text, ByteVector& counts) {
  ByteVector bytes;
  std::memcpy(&bytes, text, kVectorBytes);
  counts -= reinterpret_cast<ByteVector>(bytes == '\n');
}

[[gnu::always_inline]] inline std::uint32_t sum_of(const ByteVector& counts) {
  std::uint32_t sum = 0;
  for (std::size_t lane = 0; lane < kVectorBytes; ++lane) sum += counts[lane];
  return sum;
}

// Loads set the pace, so each fetches two hashes.
[[gnu::always_inline]] inline std::uint8_t look_up_group(const std::uint8_t* followers, const std::uint16_t* hashes) {
  std::uint8_t any = 0;
#pragma GCC unroll 2
  for (std::size_t place = 0; place < kGroup; place += 2) {
    std::uint32_t two = 0;
    std::memcpy(&two, hashes + place, sizeof two);
    any |= followers[two & 0xffffU];
    any |= followers[two >> 16U];
  }
  return any;
}

// Has the processor fetch as many bytes at `coming` meanwhile. `marks` is volatile, or the compiler would gather its
// bytes in a register, which is slower than storing each.
[[gnu::always_inline]] inline void take_step(const char* text, const char* coming, TrigramHash hash,
                                             const std::uint8_t* followers, std::uint16_t* hashes,
                                             volatile std::uint8_t* marks, ByteVector& line_feeds) {
#pragma GCC unroll 32
  for (std::size_t at = 0; at < kStepBytes; at += kGroupBytes) {
    if (at % kCacheLine == 0) __builtin_prefetch(coming + at);
    if (at % kVectorBytes == 0) {
      hash_vector(text + at + kHashedAhead, hash, hashes + (at + kHashedAhead) / 2);
      count_in_vector(text + at, line_feeds);
    }
    marks[at / kGroupBytes] = look_up_group(followers, hashes + at / 2);
  }
}

// Few are marked, so it first passes over them eight at a time. Returns their number.
[[gnu::always_inline]] inline std::size_t list_marked(const GroupMarks& marks, GroupList& groups) {
  GroupList runs;
  std::size_t run_count = 0;
#pragma GCC unroll 64
  for (std::size_t first = 0; first < kGroups; first += sizeof(std::uint64_t)) {
    std::uint64_t run = 0;
    std::memcpy(&run, &marks[first], sizeof run);
    runs[run_count] = static_cast<std::uint16_t>(first);
    run_count += run != 0 ? 1 : 0;
  }
  std::size_t count = 0;
  for (std::size_t run = 0; run < run_count; ++run) {
    const std::size_t first = runs[run];
#pragma GCC unroll 8
    for (std::size_t step = 0; step < sizeof(std::uint64_t); ++step) {
      groups[count] = static_cast<std::uint16_t>(first + step);
      count += marks[first + step] != 0 ? 1 : 0;
    }
  }
  return count;
}

// Has no branch on a single place, which would mostly be mispredicted.
IBWHY_VECTORISED TrigramSet::Found find_in_batch(const char* batch, const char* coming, std::size_t from,
                                                 TrigramHash hash, const std::uint8_t* followers,
                                                 TrigramPlace* places) {
  static_assert(TrigramSet::kBatchBytes / kVectorBytes <= kMostVectorsCounted);
  alignas(kVectorBytes) Hashes hashes;
  for (std::size_t at = 0; at < kHashedAhead; at += kVectorBytes) hash_vector(batch + at, hash, &hashes[at / 2]);
  GroupMarks marks;
  ByteVector line_feeds{};
  for (std::size_t at = 0; at < TrigramSet::kBatchBytes; at += kStepBytes) {
    take_step(batch + at, coming + at, hash, followers, &hashes[at / 2], &marks[at / kGroupBytes], line_feeds);
  }
  GroupList groups;
  TrigramPlace* next = places;
  for (std::size_t index = 0, count = list_marked(marks, groups); index < count; ++index) {
#pragma GCC unroll 4
    for (std::size_t step = 0; step < kGroup; ++step) {
      const std::size_t place = groups[index] * kGroup + step;
      *next = {static_cast<std::uint32_t>(from + 2 * place), hashes[place]};
      next += followers[hashes[place]] >> TrigramSet::class_of(batch[2 * place + 3]) & 1U;
    }
  }
  return {static_cast<std::size_t>(next - places), sum_of(line_feeds)};
}

IBWHY_VECTORISED std::uint32_t count_in_vectors(const char* text, std::size_t vectors) {
  std::uint32_t count = 0;
  while (vectors > 0) {
    ByteVector counts{};
    for (std::size_t step = std::min(vectors, kMostVectorsCounted); step > 0; --step, --vectors, text += kVectorBytes) {
      count_in_vector(text, counts);
    }
    count += sum_of(counts);
  }
  return count;
}

}  // namespace

TrigramHash::TrigramHash(unsigned seed) : factor_(static_cast<std::uint16_t>((seed + 1) * 0x9e3779b1U >> 16U | 1U)) {}

std::uint16_t TrigramHash::operator()(std::string_view text) const {
  const std::array<char, 4> bytes{text[0], text[1], text[2]};
  std::array<std::uint16_t, 2> pairs{};
  std::memcpy(pairs.data(), bytes.data(), bytes.size());
  std::uint32_t hash = 0;
  mix<std::uint32_t>(pairs[0], pairs[1], hash);
  return static_cast<std::uint16_t>(hash % kValues);
}

TrigramSet::Found TrigramSet::find(std::string_view text, std::size_t from, Places& places) const {
  if (from + kBytesRead <= text.size()) {
    const char* coming = text.data() + std::min(from + kFetchedAhead, text.size() - kBatchBytes);
    return find_in_batch(text.data() + from, coming, from, hash_, followers_.data(), places.data());
  }
  std::array<char, kBytesRead> padded{};
  text.copy(padded.data(), padded.size(), from);
  return find_in_batch(padded.data(), padded.data(), from, hash_, followers_.data(), places.data());
}

std::uint32_t count_line_feeds(std::string_view text) {
  const std::size_t vectors = text.size() / kVectorBytes;
  const std::string_view rest = text.substr(vectors * kVectorBytes);
  return count_in_vectors(text.data(), vectors) +
         static_cast<std::uint32_t>(std::count(rest.begin(), rest.end(), '\n'));
}

}  // namespace ibwhy::text

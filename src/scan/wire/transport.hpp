// The seam between a scan and the wire.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace ibwhy::scan {

using Duration = std::chrono::microseconds;

inline constexpr std::size_t kMadBytes = 256;
using Mad = std::array<std::uint8_t, kMadBytes>;  // one management datagram

struct Address {
  std::uint16_t lid = 0;
  std::uint8_t service_level = 0;
  std::uint32_t queue_pair = 0;
  std::uint32_t q_key = 0;
};

struct Arrival {
  Mad mad{};
  std::size_t size = 0;
  bool has_timed_out = false;  // `mad` is then the header of our own request, and no more
};

class Transport {
 public:
  virtual ~Transport() = default;

  virtual Duration now() = 0;
  // Sends once. A reply or a notice of the timeout should follow, but after some failures neither does.
  virtual bool send(const Mad& mad, const Address& address, Duration timeout) = 0;
  // False if nothing arrived. It may return early.
  virtual bool receive(Arrival& arrival, Duration longest_wait) = 0;
};

}  // namespace ibwhy::scan

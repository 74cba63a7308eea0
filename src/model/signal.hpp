// What a port's firmware knows of its physical layer. Empty and `Unknown` mean "not read".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/quantity.hpp"

namespace ibwhy {

// What is in the port's cage. An active cable has its modules fixed to it, and may be copper or fibre.
enum class Medium : std::uint8_t { Unknown, Empty, PassiveCopper, ActiveCable, Transceiver };

// What hides bit errors from applications. With `Retransmission` the link also sends again what FEC cannot mend.
enum class Correction : std::uint8_t { Unknown, None, Fec, Retransmission };

std::string_view to_string(Medium medium);  // "passive copper"; empty if it is not known

// A module's own measurement and the alarm limits that it stores.
struct ModuleMeasure {
  Gauge gauge = Gauge::RawBer;
  std::vector<double> values;  // one for each lane, from the port's own first lane where that is known
  std::optional<double> low;
  std::optional<double> high;

  bool has_limits() const { return low && high && *low < *high; }  // copper stores zeros
  bool operator==(const ModuleMeasure&) const = default;
};

// FEC blocks that arrived with about this many bad symbols. The last bin is the most that the code can mend.
struct FecBin {
  int most_errors = 0;
  std::uint64_t blocks = 0;

  bool operator==(const FecBin&) const = default;
};

struct SignalReading {
  static constexpr int kNoDiagnosis = 1023;  // the opcode for "not available"
  static constexpr int kUnplugged = 1024;    // higher opcodes are the module's faults

  int port = 0;
  // Rates and counts are all since the counters were last cleared. Raw errors come before FEC, effective errors remain
  // after it, and symbol errors remain after retransmission too.
  std::optional<double> raw_ber;
  std::optional<double> effective_ber;
  std::optional<double> symbol_ber;
  std::optional<double> seconds;
  std::optional<std::uint64_t> bits;  // received
  std::optional<std::uint64_t> raw_errors;
  std::optional<std::uint64_t> effective_errors;
  std::optional<std::uint64_t> symbol_errors;
  std::vector<std::uint64_t> lane_errors;  // raw
  std::vector<FecBin> histogram;
  Correction correction = Correction::Unknown;
  Medium medium = Medium::Unknown;
  std::optional<int> status_opcode;
  std::string recommendation;
  // Why the link last went down, as the PDDR register numbers it: at this end, and as the far end told it.
  std::optional<int> down_reason;
  std::optional<int> peer_down_reason;
  // Of the cable or module at this end.
  std::string vendor;
  std::string part;
  std::string serial;
  std::vector<ModuleMeasure> module;

  const ModuleMeasure* measure(Gauge gauge) const;
  bool operator==(const SignalReading&) const = default;
};

struct FanReading {
  int number = 0;  // of its tachometer, from 0
  std::optional<std::uint32_t> rpm;
  std::optional<bool> is_too_slow;  // by the switch's own limit

  bool operator==(const FanReading&) const = default;
};

// Of a switch.
struct CoolingReading {
  std::optional<double> celsius;          // of its chip
  std::optional<double> warning_celsius;  // the chip's own limit
  std::vector<FanReading> fans;

  bool operator==(const CoolingReading&) const = default;
};

// Firmware gives a bit error rate as a coefficient and a power of ten. Both give zero for "no error seen", and nothing
// for a rate at which no link stays up.
std::optional<double> as_error_rate(double number);
std::optional<double> error_rate_of(std::uint64_t coefficient, std::uint64_t magnitude);  // 5 and 10 for 5e-10

}  // namespace ibwhy

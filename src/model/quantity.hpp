// Every number that is read from a port, with its names, its width and what it means.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/aspect.hpp"

namespace ibwhy {

enum class Counter : std::uint8_t {
  SymbolErrors,
  LinkErrorRecovery,
  LinkDowned,
  RcvErrors,
  RcvRemotePhysicalErrors,
  RcvSwitchRelayErrors,
  XmitDiscards,
  XmitConstraintErrors,
  RcvConstraintErrors,
  LocalLinkIntegrityErrors,
  ExcessiveBufferOverrunErrors,
  VL15Dropped,
  XmitWait,
  XmitData,  // in 4-byte words, as is RcvData
  RcvData,
  // A driver's own, which it keeps in hw_counters.
  AckTimeouts,
  RetriesExceeded,
  SequenceErrorsSent,  // the peer missed a packet from this port
  SequenceErrorsReceived,
  EarlyRetransmissions,
  CongestionNotices,
  IgnoredCongestionNotices,
  RdmaPacketsSent,
  // An Ethernet interface's.
  DamagedFrames,
  DiscardedFrames,
  CarrierLosses,
};
inline constexpr int kStandardCounterCount = static_cast<int>(Counter::RcvData) + 1;  // those that InfiniBand defines
inline constexpr int kCounterCount = static_cast<int>(Counter::CarrierLosses) + 1;

// A real value, which tells how things stand and counts nothing.
enum class Gauge : std::uint8_t {
  RawBer,
  EffectiveBer,
  SymbolBer,
  Temperature,
  Voltage,
  BiasCurrent,
  RxPower,
  TxPower
};
inline constexpr int kGaugeCount = static_cast<int>(Gauge::TxPower) + 1;

enum class Meaning : std::uint8_t {
  Error,       // of the port's own link, one at a time
  ErrorBurst,  // the same, many at a time
  LinkDown,
  Symptom,  // of a fault elsewhere, or of none: damaged packets travel downstream, and a busy port drops some
  Waiting,  // as every port under load does
  Volume,
  Light,  // means nothing while the link is down, as none comes in and the lasers may be off
  Supply,
};

struct Quantity {
  std::string_view name;  // a counter's is perfquery's current one
  std::string_view noun;  // of one of what a counter counts
  std::string_view unit;  // of a gauge
  int bits = 0;           // of a counter's narrow form
  Aspect aspect = Aspect::Counters;
  Meaning meaning = Meaning::Symptom;
  // In lower case, and for a standard counter without "port", "counter" and "_".
  std::array<std::string_view, 4> spellings;
};

const Quantity& quantity_of(Counter counter);
const Quantity& quantity_of(Gauge gauge);

inline std::string_view to_string(Counter counter) { return quantity_of(counter).name; }
inline std::string_view to_string(Gauge gauge) { return quantity_of(gauge).name; }
// Any spelling: perfquery's old and new, sysfs's or ibdiagnet's, in any letter case.
std::optional<Counter> parse_counter(std::string_view name);
// A file in hw_counters, as mlx5, bnxt_re, irdma or rxe names it.
std::optional<Counter> parse_driver_counter(std::string_view file);
// A row of `ethtool -S`, or a file of an interface in sysfs.
std::optional<Counter> parse_interface_counter(std::string_view name);
std::optional<Gauge> parse_gauge(std::string_view label);  // mlxlink's, in lower case
// The value at which the narrow form of this counter sticks.
std::uint64_t saturation_value(Counter counter);

}  // namespace ibwhy

// Turns a port's counts into the rates that are judged: the present ones where an earlier reading allows, and otherwise
// those since the counters were cleared.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "diagnose/history/tally.hpp"
#include "diagnose/rule.hpp"
#include "diagnose/signal/limits.hpp"

namespace ibwhy::diagnose {

struct Measured {
  ErrorRate rate;
  std::optional<std::uint64_t> errors;
  std::optional<double> seconds;   // in which they were counted
  std::optional<double> old_rate;  // since the clearing, if this reading shows that it no longer holds
  bool is_estimate = false;        // the time is the host's uptime, and the counters may be older
  bool is_excused = false;         // the link went down in that time, or got another cable

  bool is_over() const { return rate.value > rate.limit; }
};

struct Measurement {
  KindOfLink link;
  std::array<std::optional<Measured>, kErrorRateGauges.size()> each;
  std::optional<double> raw_before;  // the same cable's, over the time before the earlier reading
  std::vector<PartEvent> events;     // for the history

  const std::optional<Measured>& of(Gauge gauge) const { return each.at(static_cast<std::size_t>(gauge)); }
  ErrorRates rates() const;
};

// The detail of a candidate that keeps Measurement::raw_before while its alarm is open.
inline constexpr const char* kRawBeforeDetail = "raw_before";

class ErrorMeter {
 public:
  explicit ErrorMeter(const Context& context);

  Measurement measure(const join::Node& node, const join::Signal& signal) const;
  ErrorRates rates_at(const join::Node& node, int port) const;  // by its newest reading

 private:
  class PortMeter;

  const Context& context_;
  Tally effective_errors_;
  Tally symbol_errors_;
  std::multimap<std::string, const FaultRecord*> open_faults_;  // that rest on error rates, by each end's key
};

// The port's status as of that reading, or else as other tools show it.
PortStatus status_at(const join::Node& node, const join::Signal& signal);

}  // namespace ibwhy::diagnose

// How every report and list writes a bit error rate.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/error_rates.hpp"

namespace ibwhy::report {

std::string_view kind_of_rate(Gauge gauge);  // "raw", "effective" or "symbol"
// The rate that gives a port its worst share. Nothing if none was read.
std::optional<Gauge> nearest_to_limit(const ErrorRates& rates);

std::string describe_ber(double rate);                      // "5.0e-10", or "0" if no error was seen
std::string describe_share(double share);                   // "83%", or "12x" above the limit
std::string describe_nearness(const ErrorRates& rates);     // "83% raw", or "not read"
std::string_view describe_period(const ErrorRate& rate);    // "recent" or "since clearing"
std::string_view describe_period(const ErrorRates& rates);  // of the one nearest to its limit; empty if there is none

}  // namespace ibwhy::report

#include "model/signal.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace ibwhy {

std::string_view to_string(Medium medium) {
  constexpr std::array<std::string_view, 5> kNames{"", "empty", "passive copper", "active cable", "transceiver"};
  return kNames.at(static_cast<std::size_t>(medium));
}

const ModuleMeasure* SignalReading::measure(Gauge gauge) const {
  const auto found = std::ranges::find(module, gauge, &ModuleMeasure::gauge);
  return found == module.end() || found->values.empty() ? nullptr : &*found;
}

std::optional<double> as_error_rate(double number) {
  constexpr double kNoErrorSeen = 1e-200;  // firmware then gives 15E-255
  constexpr double kImpossible = 1e-2;     // such a figure is what a cut leaves of "5E-10" or "15E-255"
  if (number < 0 || number >= kImpossible) return std::nullopt;
  return number < kNoErrorSeen ? 0 : number;
}

std::optional<double> error_rate_of(std::uint64_t coefficient, std::uint64_t magnitude) {
  if (magnitude == 0) return std::nullopt;  // the port does not measure it
  return as_error_rate(static_cast<double>(coefficient) * std::pow(10.0, -static_cast<double>(magnitude)));
}

}  // namespace ibwhy

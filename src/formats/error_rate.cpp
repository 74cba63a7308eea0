#include "formats/error_rate.hpp"

#include <cmath>

#include "base/strings.hpp"

namespace ibwhy::formats {
namespace {

std::optional<double> as_error_rate(double number) {
  constexpr double kNoErrorSeen = 1e-200;  // firmware then gives 15E-255
  constexpr double kImpossible = 1e-2;     // such a figure is what a cut leaves of "5E-10" or "15E-255"
  if (number < 0 || number >= kImpossible) return std::nullopt;
  return number < kNoErrorSeen ? 0 : number;
}

}  // namespace

std::optional<double> parse_error_rate(std::string_view text) {
  const std::optional<double> number = parse_real(text);
  return number ? as_error_rate(*number) : std::nullopt;
}

std::optional<double> error_rate_of(std::uint64_t coefficient, std::uint64_t magnitude) {
  if (magnitude == 0) return std::nullopt;  // the port does not measure it
  return as_error_rate(static_cast<double>(coefficient) * std::pow(10.0, -static_cast<double>(magnitude)));
}

}  // namespace ibwhy::formats

// Bit error rates as mlxlink and ibdiagnet print them.
#pragma once

#include <optional>
#include <string_view>

#include "base/strings.hpp"
#include "model/signal.hpp"

namespace ibwhy::formats {

// "5E-10", "1.5e-254"
inline std::optional<double> parse_error_rate(std::string_view text) {
  const std::optional<double> number = parse_real(text);
  return number ? as_error_rate(*number) : std::nullopt;
}

}  // namespace ibwhy::formats

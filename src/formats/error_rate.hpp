// Bit error rates, which mlxlink and ibdiagnet both take from a register that holds a coefficient and a power of ten.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ibwhy::formats {

// Both give zero for "no error seen", and nothing for a rate at which no link stays up.
std::optional<double> parse_error_rate(std::string_view text);                            // "5E-10", "1.5e-254"
std::optional<double> error_rate_of(std::uint64_t coefficient, std::uint64_t magnitude);  // 5 and 10

}  // namespace ibwhy::formats

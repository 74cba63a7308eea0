#include "formats/fabric/ibdiagnet_values.hpp"

#include <vector>

#include "base/limits.hpp"
#include "base/strings.hpp"

namespace ibwhy::formats {

std::optional<Counter> parse_ibdiagnet_counter(std::string_view name) {
  for (const std::string_view suffix : {"_extended", "Extended", "Ext"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return parse_counter(name);
}

void add_ibdiagnet_count(Counters& counters, Counter counter, std::string_view value) {
  const std::optional<std::uint64_t> count = parse_number(value);
  const bool is_negative = count > static_cast<std::uint64_t>(INT64_MAX);
  if (count && !is_negative && count > counters.get(counter)) counters.set(counter, *count);
}

Correction correction_from_codes(std::string_view fec_mode, std::string_view retransmission) {
  constexpr std::uint64_t kLastStandardCode = 4;  // RS(544,514)
  constexpr std::uint64_t kFirstWithPlr = 13;
  constexpr std::uint64_t kLastWithPlr = 14;
  if (parse_number(retransmission).value_or(0) != 0) return Correction::Retransmission;
  const std::optional<std::uint64_t> mode = parse_number(fec_mode);
  if (!mode) return Correction::Unknown;
  if (*mode <= kLastStandardCode) return *mode == 0 ? Correction::None : Correction::Fec;
  return *mode >= kFirstWithPlr && *mode <= kLastWithPlr ? Correction::Retransmission : Correction::Unknown;
}

// ibdiagnet packs the fields into one number, a byte each: basic, extended, the vendor's, and second extended.
SpeedMasks unpack_speeds(std::uint64_t packed) {
  const auto byte = [&](unsigned index) { return static_cast<std::uint32_t>(packed >> (8 * index)) & 0xffU; };
  return {.basic = byte(0), .extended = byte(1), .second_extended = byte(3), .has_fdr10 = (byte(2) & 1U) != 0};
}

std::optional<int> parse_panel_port(std::string_view label) {
  std::vector<int> parts;
  for (const std::string_view part : split(label, '/')) {
    const auto number = parse_number(trim(part));
    if (!number || *number == 0 || *number > static_cast<std::uint64_t>(limits::kPorts)) return std::nullopt;
    parts.push_back(static_cast<int>(*number));
  }
  if (parts.empty() || parts.size() > 4) return std::nullopt;
  if (parts.size() > 2) parts.erase(parts.begin());
  int port = parts.front();
  for (std::size_t index = 1; index < parts.size(); ++index) {
    if (parts[index] > 2) return std::nullopt;
    port = (port - 1) * 2 + parts[index];
  }
  return port <= limits::kPorts ? std::optional(port) : std::nullopt;
}

}  // namespace ibwhy::formats

#include "formats/host/mlxlink_histogram.hpp"

#include "base/strings.hpp"
#include "formats/host/labels.hpp"

namespace ibwhy::formats {

bool MlxlinkHistogram::read(std::string_view label, std::string_view value) {
  constexpr std::string_view kBin = "bin ";
  constexpr std::uint64_t kHighest = 63;  // the register has six bits for a bin's bounds
  const auto number = label.starts_with(kBin) ? parse_number(label.substr(kBin.size())) : std::nullopt;
  if (!number || *number > kHighest) return false;
  const std::string_view range = enclosed(value, '[', ']');
  const auto most_errors = parse_number(range.substr(range.find(':') + 1));
  const auto blocks = parse_number(value.substr(value.find_last_of("], \t") + 1));
  if (most_errors && *most_errors <= kHighest && blocks) bins_[*number] = {static_cast<int>(*most_errors), *blocks};
  return true;
}

void MlxlinkHistogram::set_code(std::string_view fec_mode) {
  constexpr int kMendedByLongCodes = 15;  // half of their 30 check symbols
  if (contains(fec_mode, "544,514") || contains(fec_mode, "546,516")) most_mended_ = kMendedByLongCodes;
}

std::vector<FecBin> MlxlinkHistogram::whole() const {
  std::vector<FecBin> bins;
  for (const auto& [number, bin] : bins_) {
    if (number != bins.size()) return {};
    bins.push_back(bin);
  }
  if (bins.empty() || bins.back().most_errors < most_mended_) return {};
  return bins;
}

}  // namespace ibwhy::formats

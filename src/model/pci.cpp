#include "model/pci.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/strings.hpp"

namespace ibwhy {

bool is_infiniband_class(std::uint32_t pci_class) {
  return pci_class == kInfinibandClass || pci_class == kSerialInfinibandClass;
}

bool is_mellanox_adapter_class(std::uint32_t pci_class) {
  return is_infiniband_class(pci_class) || pci_class == kEthernetClass || pci_class == kOtherNetworkClass ||
         pci_class == kMemoryClass;
}

bool is_virtual_device(std::uint32_t device_id) {
  // ConnectX-2 and -3, Connect-IB, ConnectX-4 to -6, every later ConnectX, and BlueField.
  constexpr std::array<std::uint32_t, 10> kIds{0x1002, 0x1004, 0x1012, 0x1014, 0x1016,
                                               0x1018, 0x101a, 0x101c, 0x101e, 0xa2d3};
  return std::ranges::count(kIds, device_id) > 0;
}

double parse_gigatransfers(std::string_view text) {
  constexpr double kFastest = 1024;
  text = trim(text);
  double value = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  const bool has_unit = trim(text.substr(static_cast<std::size_t>(end - text.data()))).starts_with("GT/s");
  return has_unit && value > 0 && value <= kFastest ? value : 0;
}

int parse_pci_width(std::string_view text) {
  constexpr std::uint64_t kWidest = 32;
  text = trim(text);
  const std::uint64_t width = parse_number(text.substr(text.starts_with('x') ? 1 : 0)).value_or(0);
  return width <= kWidest ? static_cast<int>(width) : 0;
}

std::string to_string(const PciLink& link) {
  std::string width = link.width == 0 ? "" : fmt::format("x{}", link.width);
  if (link.gigatransfers == 0) return width;
  return fmt::format("{:g} GT/s{}{}", link.gigatransfers, width.empty() ? "" : " ", width);
}

bool is_below(const PciLink& link, const PciLink& best) {
  return (link.width != 0 && link.width < best.width) ||
         (link.gigatransfers != 0 && link.gigatransfers < best.gigatransfers);
}

void add_pci_observations(const View& view, Evidence& evidence) {
  for (const PciFunction& function : view.machine.pci) {
    const auto add = [&](const char* kind, std::string excerpt) -> Fields& {
      Observation& observation = evidence.observations.emplace_back(
          Observation{.kind = kind, .source = {view.source, function.line}, .excerpt = std::move(excerpt)});
      observation.fields.set("host", view.host);
      observation.fields.set("pci", function.address);
      return observation.fields;
    };
    const bool carries_jobs = !function.is_bridge && !function.is_virtual_function && !function.manages_nvswitches;
    if (carries_jobs && is_below(function.link, function.best_link)) {
      add("pcie.degraded", fmt::format("{} of {}", to_string(function.link), to_string(function.best_link)));
    }
    for (const auto* counts : {&function.errors.correctable, &function.errors.non_fatal, &function.errors.fatal}) {
      for (const auto& [name, count] : *counts) {
        if (name == "TOTAL" || is_routine_pcie_error(name)) continue;
        Fields& fields = add("pcie.error", fmt::format("{} {}", name, count));
        fields.set("counter", name);
        fields.set("value", count);
      }
    }
  }
}

bool is_routine_pcie_error(std::string_view name) {
  return name == "UnsupReq" || name == "Unsupported Request" || name == "NonFatalErr" || name == "AdvNonFatalErr" ||
         name == "Advisory Non-Fatal";
}

}  // namespace ibwhy

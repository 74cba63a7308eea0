#include "formats/plans/plan_switches.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "formats/plans/plan_words.hpp"

namespace ibwhy::formats {
namespace {

using SwitchNames = std::unordered_set<std::string>;

// Not "OSFP7", which is a cage with two ports.
std::optional<int> qsfp_number(const PlanEnd& end) {
  static const RE2 kQsfp(R"((?i)qsfp[-_ ]?(\d\d?))");
  int number = 0;
  return end.port == 0 && RE2::FullMatch(end.device, kQsfp, &number) ? std::optional(number) : std::nullopt;
}

// Failing all else, plans name the host first.
void place_loose_device(PlannedCable& cable, const SwitchNames& switches) {
  const auto has_device = [](const PlanEnd& end) { return is_verbs_device(end.device); };
  if (cable.loose_device.empty() || std::ranges::any_of(cable.ends, has_device)) return;
  const auto like_switch = [&](const PlanEnd& end) {
    return std::tuple(end.is_called_switch, end.device.empty(), end.port != 0, switches.contains(end.name));
  };
  std::ranges::min_element(cable.ends, {}, like_switch)->device = cable.loose_device;
}

}  // namespace

SwitchNames find_planned_switches(const std::vector<SheetPlan>& sheets) {
  SwitchNames switches;
  for (const SheetPlan& sheet : sheets) {
    for (const PlannedCable& cable : sheet.cables) {
      for (std::size_t side = 0; side < cable.ends.size(); ++side) {
        const PlanEnd& end = cable.ends[side];
        const bool faces_adapter = is_verbs_device(cable.ends[1 - side].device) && !is_verbs_device(end.device);
        if (end.is_called_switch || end.is_on_switch() || faces_adapter) switches.insert(end.name);
      }
    }
  }
  return switches;
}

void settle_ends_by_kind(std::vector<SheetPlan>& sheets) {
  const SwitchNames switches = find_planned_switches(sheets);
  bool counts_from_zero = false;
  for_each_end(sheets,
               [&](const PlanEnd& end) { counts_from_zero |= qsfp_number(end) == 0 && switches.contains(end.name); });
  for (SheetPlan& sheet : sheets) {
    for (PlannedCable& cable : sheet.cables) {
      for (PlanEnd& end : cable.ends) {
        const std::optional<int> number = qsfp_number(end);
        if (!number || counts_from_zero || !switches.contains(end.name)) continue;
        end.port = *number;
        end.device.clear();
      }
      place_loose_device(cable, switches);
    }
  }
}

}  // namespace ibwhy::formats

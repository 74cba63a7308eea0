#include "knowledge/link_change.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace ibwhy::knowledge {
namespace {

constexpr auto kChanges = std::to_array<std::pair<std::string_view, Change>>({
    {"manager_saw_link_down", Change::Down},
    {"manager_saw_link_up", Change::Up},
    {"manager_saw_link_bounce", Change::Bounce},
    {"manager_counted_link_downs", Change::Counted},
    {"manager_saw_port_leave", Change::Left},
    {"manager_saw_node_leave", Change::NodeLeft},
});

}  // namespace

std::optional<Change> change_told_by(const Symptom& symptom) {
  const auto* const found = std::ranges::find(kChanges, symptom.id, &std::pair<std::string_view, Change>::first);
  return found != kChanges.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace ibwhy::knowledge

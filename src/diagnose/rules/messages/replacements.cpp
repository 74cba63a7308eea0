#include "diagnose/rules/messages/replacements.hpp"

#include <algorithm>
#include <set>

namespace ibwhy::diagnose {
namespace {

// As against "N/A", which a manager logs until it has read the module.
bool gives_a_serial(const Observation* message) {
  return message->fields.text("serial").find_first_of("123456789") != std::string::npos;
}

}  // namespace

Replacements::Replacements(std::vector<const Observation*> messages, const Timeline& timeline,
                           const LoggedCables& cables) {
  std::erase_if(messages, [&](const Observation* message) { return !gives_a_serial(message) || !cables.of(*message); });
  std::ranges::stable_sort(messages, {}, [&](const Observation* message) { return timeline.start_of(*message); });
  // Each end of an optical link has a module with a number of its own.
  std::map<std::pair<LoggedCables::Id, std::size_t>, std::string> at_end;
  std::set<std::pair<LoggedCables::Id, std::string>> seen;
  for (const Observation* message : messages) {
    const LoggedCables::Id cable = *cables.of(*message);
    const std::string serial = message->fields.text("serial");
    std::string& known = at_end[{cable, cables.end_with_serial(cable, *message)}];
    if (seen.emplace(cable, serial).second && !known.empty())
      by_cable_[cable].push_back({timeline.start_of(*message), known, serial, message});
    known = serial;
  }
}

const Replacement* Replacements::first_after(LoggedCables::Id cable, double at) const {
  const auto found = by_cable_.find(cable);
  if (found == by_cable_.end()) return nullptr;
  const auto next = std::ranges::upper_bound(found->second, at, {}, &Replacement::at);
  return next != found->second.end() ? &*next : nullptr;
}

}  // namespace ibwhy::diagnose

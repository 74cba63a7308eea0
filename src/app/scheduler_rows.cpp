#include "app/scheduler_rows.hpp"

#include <map>

#include "model/gap_kinds.hpp"

namespace ibwhy::app {

void settle_messages_in_reasons(Evidence& evidence) {
  std::map<Source, const ScheduledNodes*> rows;
  for (const ScheduledNodes& nodes : evidence.scheduled_nodes) {
    if (!nodes.reason.empty()) rows.emplace(nodes.source, &nodes);
  }
  if (rows.empty()) return;
  if (!evidence.views.empty()) {
    std::erase_if(evidence.observations, [&](const Observation& message) { return rows.contains(message.source); });
    std::erase_if(evidence.gaps,
                  [&](const Gap& gap) { return gap.kind == GapKind::UnknownFailure && rows.contains(gap.source); });
  }
  for (Observation& message : evidence.observations) {
    const auto row = rows.find(message.source);
    if (row != rows.end() && row->second->hosts.find_first_of("[,") == std::string::npos && !message.fields.has("host"))
      message.fields.set("host", row->second->hosts);
  }
}

}  // namespace ibwhy::app

// What a run of a history tells the operator, in few enough words to compare.
#pragma once

#include <gmock/gmock.h>

#include "support/watch.hpp"

namespace ibwhy::test {

using Said = std::vector<std::string>;

inline const Watch::End kUplink{"leaf03", 41};
inline const Watch::End kRail{"gpu002 mlx5_4"};
inline const RailShape kOneRail{.groups = 3, .hosts_per_group = 4, .devices = {"mlx5_0"}};

// "critical link.down" for each alarm.
inline Said said(const Report& report) {
  Said alarms;
  for (const Finding& finding : report.findings) {
    if (finding.is_alarm()) alarms.push_back(fmt::format("{} {}", to_string(finding.severity), finding.id));
  }
  return alarms;
}

inline bool has_note(const Report& report, const std::string& id) {
  return std::ranges::any_of(report.findings,
                             [&](const Finding& finding) { return finding.id == id && !finding.is_alarm(); });
}

}  // namespace ibwhy::test

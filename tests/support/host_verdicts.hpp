// What the operator is told about hosts, in few enough words to compare.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <string>
#include <vector>

#include "diagnose/diagnose.hpp"

namespace ibwhy::test {

using Alarms = std::vector<std::string>;

inline Report judge_hosts(std::vector<View> now, const Settings& settings = {}, std::vector<View> before = {}) {
  static const knowledge::Catalog kCatalog = knowledge::Catalog::load();
  Case evidence;
  evidence.now.views = std::move(now);
  evidence.before.views = std::move(before);
  return diagnose::diagnose(evidence, settings, kCatalog);
}

// "critical link.down oak1/0000:21:00.0" for each alarm.
inline Alarms host_alarms_in(const Report& report) {
  Alarms alarms;
  for (const Finding& finding : report.findings) {
    if (!finding.is_alarm()) continue;
    std::set<std::string> parts;
    for (const Suspect& suspect : finding.suspects) {
      const std::string& slot = suspect.pci.empty() ? suspect.device : suspect.pci;
      if (!suspect.host.empty()) parts.insert(" " + suspect.host + (slot.empty() ? "" : "/" + slot));
    }
    alarms.push_back(fmt::format("{} {}{}", to_string(finding.severity), finding.id, fmt::join(parts, "")));
  }
  return alarms;
}

inline Alarms alarms_of(const View& host, const Settings& settings = {}) {
  return host_alarms_in(judge_hosts({host}, settings));
}

}  // namespace ibwhy::test

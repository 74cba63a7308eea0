// Runs a diagnosis, and sums up what the operator is told.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "diagnose/diagnose.hpp"
#include "support/fat_tree.hpp"

namespace ibwhy::test {

using Told = std::vector<std::string>;

inline Report report_on(const Case& evidence, const Settings& settings = {}) {
  static const knowledge::Catalog catalog = knowledge::Catalog::load();
  return diagnose::diagnose(evidence, settings, catalog);
}

inline Case case_of(const FatTree& fabric, std::vector<Observation> messages = {}) {
  return {.time = *fabric.view.time, .now = {.observations = std::move(messages), .views = {fabric.view}}};
}

inline Case case_of(std::vector<Observation> messages) { return {.now = {.observations = std::move(messages)}}; }

// `now` is read ten minutes after `before`.
inline Case case_since(const FatTree& before, FatTree now) {
  now.view.time->seconds += 600;
  Case evidence = case_of(now);
  evidence.before.views = {before.view};
  return evidence;
}

inline std::string short_name(const Suspect& suspect) {
  if (suspect.ends.empty()) return suspect.host.empty() ? suspect.name : suspect.host;
  const LinkEnd& end = suspect.ends.front();
  return fmt::format("{}/{}", end.name.empty() ? end.path : end.name.substr(0, end.name.find(' ')), end.port);
}

// "link.errors likely leaf2/11" for each alarm, with its first suspect.
inline Told alarms_in(const Report& report) {
  Told told;
  for (const Finding& finding : report.findings) {
    if (!finding.is_alarm()) continue;
    const std::string part = finding.suspects.empty() ? "" : " " + short_name(finding.suspects.front());
    told.push_back(fmt::format("{} {}{}", finding.id, to_string(finding.confidence), part));
  }
  return told;
}

inline Told told(const Case& evidence, const Settings& settings = {}) {
  return alarms_in(report_on(evidence, settings));
}
inline Told told(const FatTree& fabric, std::vector<Observation> messages = {}) {
  return told(case_of(fabric, std::move(messages)));
}

inline Observation gave_up(const std::string& host, const std::string& peer, std::uint64_t status = 12) {
  return {.kind = "completion.error",
          .symptom = "completion_error",
          .fields = {{"host", host}, {"peer", peer}, {"status", status}},
          .source = {"job.out", 1},
          .excerpt = "error polling"};
}

inline Observation logged(const std::string& symptom, const std::string& host,
                          const std::string& pci = "0000:5e:00.0") {
  return {.symptom = symptom, .fields = {{"host", host}, {"pci", pci}}, .source = {"messages", 1}, .excerpt = symptom};
}

// OpenSM's line on a port of this switch.
inline Observation manager_saw(bool is_up, const NodeIdentity& a_switch, int port, Source source) {
  return {.symptom = is_up ? "manager_saw_link_up" : "manager_saw_link_down",
          .fields = {{"guid", to_string(a_switch.guid)},
                     {"type", "Switch"},
                     {"name", a_switch.description},
                     {"port", static_cast<std::uint64_t>(port)}},
          .source = std::move(source),
          .excerpt = "changed state"};
}

inline Observation at(double seconds, Observation message) {
  const Moment time{Clock::Utc, 1'700'000'000 + seconds};
  message.when = TimeSpan{time, time};
  return message;
}

}  // namespace ibwhy::test

#include "diagnose/advice/adviser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/hostlist.hpp"
#include "diagnose/advice/commands.hpp"
#include "diagnose/advice/placeholders.hpp"
#include "diagnose/advice/story.hpp"
#include "diagnose/advice/targets.hpp"

namespace ibwhy::diagnose {
namespace {

// Hosts are worth draining when their own hardware or cable is at fault, and nobody guessed.
bool calls_for_draining(const Finding& finding, const Fault& fault) {
  const std::set<Cause> hardware{Cause::Cable, Cause::Switch, Cause::AdapterHardware, Cause::AdapterFirmware,
                                 Cause::Pcie,  Cause::Power,  Cause::Thermal,         Cause::PeerDown};
  const bool is_guess = fault.is_failed_pair() && finding.confidence == Confidence::Possible;
  if (!finding.is_alarm() || is_guess || finding.causes.empty()) return false;
  const bool is_unplugged = finding.causes.front() == Cause::Cabling && finding.severity == Severity::Critical;
  return is_unplugged || hardware.contains(finding.causes.front());
}

bool is_critical(const Fault& fault) { return fault.severity == Severity::Critical; }

// Not one that has ended, nor one that a health check or the site holds to be no ground for draining.
bool still_harms_its_host(const Fault& fault) {
  const bool has_ended = fault.recovery != nullptr || fault.candidate.has_ended || !fault.symptom->recovers.empty();
  return is_critical(fault) || (!has_ended && fault.ceiling == Severity::Critical);
}

// The log of a part may hold several incidents.
std::size_t count_parts(const std::vector<Fault>& group) {
  std::set<std::vector<Suspect>> logged;
  std::size_t others = 0;
  for (const Fault& fault : group) {
    if (fault.candidate.spells.empty()) ++others;
    if (!fault.candidate.spells.empty()) logged.insert(fault.candidate.suspects);
  }
  return others + logged.size();
}

// A note shows no evidence, so its title must not read like news.
std::string how_long_over(const std::vector<Fault>& group) {
  if (!std::ranges::all_of(group, &Fault::is_over)) return "";
  const std::optional<double> least_age = std::ranges::min_element(group, {}, &Fault::age)->age;
  return least_age ? fmt::format(", {} ago", describe_duration(*least_age)) : ", which is over";
}

}  // namespace

Fields Adviser::values_for(const std::vector<Fault>& group, const Finding& finding) const {
  const Fault& first = group.front();
  Fields values = first.candidate.details;
  add_suspect_values(first.candidate.suspects, values);
  // Where a peer is blamed, {host} is still the one that complained.
  const bool blames_peer = first.is_failed_pair() || first.symptom->blames == knowledge::Blames::Peer;
  if (blames_peer && !first.candidate.details.has("host")) values.erase("host");
  set_target_values(first.candidate.suspects, context_, places_, values);
  values.set("parts", std::uint64_t{count_parts(group)});
  values.set("hosts", fold_hostlist(finding.hosts));
  values.set("finding", finding.id);
  if (!values.has("part")) values.set("part", values.has("host") ? values.text("host") : "the host");
  return values;
}

void Adviser::add_steps(const knowledge::Symptom& symptom, const Fields& values, const std::vector<std::string>& hosts,
                        Finding& finding) const {
  Fields for_commands = values;
  for_commands.erase("hosts");
  for_commands.set("hosts", names_.scheduler_hostlist(hosts));
  for (const knowledge::NextStep& step : symptom.next_steps) {
    if (step.needs.empty() || for_commands.has(step.needs))
      finding.next_steps.push_back({filled(step.text, values), command_for(step, for_commands, context_, names_)});
  }
}

void Adviser::advise(const std::vector<Fault>& group, Finding& finding) const {
  const knowledge::Symptom& symptom = *group.front().symptom;
  const Fields values = values_for(group, finding);
  const std::size_t parts = count_parts(group);
  finding.title = filled_title(parts > 1 && !symptom.title_many.empty() ? symptom.title_many : symptom.title, values);
  if (parts > 1 && symptom.title_many.empty()) finding.title += fmt::format(" (and {} more)", parts - 1);
  finding.title += how_long_over(group);
  if (std::ranges::all_of(group, &Candidate::is_carried_over, &Fault::candidate)) finding.title += ", as last measured";
  finding.meaning = filled(symptom.meaning, values);
  add_steps(symptom, values, finding.hosts, finding);
  if (!calls_for_draining(finding, group.front())) return;
  // Of a host that was checked, critical says "drain", and so a warning must not, whatever the other hosts have.
  std::set<std::string> critical;
  for (const std::string& name : hosts_of(group, is_critical)) critical.insert(host_key(name));
  std::vector<std::string> harmed = hosts_of(group, still_harms_its_host);
  std::erase_if(harmed, [&](const std::string& name) {
    return !critical.contains(host_key(name)) && context_.cluster.host_check_of(name) != nullptr;
  });
  add_steps(*context_.catalog.find_symptom("hosts_to_drain"), values, harmed, finding);
}

}  // namespace ibwhy::diagnose

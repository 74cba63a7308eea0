#include "diagnose/pipeline/faulty_parts.hpp"

#include <algorithm>
#include <map>

namespace ibwhy::diagnose {
namespace {

// Which end of a cable comes first depends on which was worse in this run.
std::string steady_name(Suspect part) {
  std::ranges::sort(part.ends, {}, [](const LinkEnd& end) { return part_key(end); });
  return describe(part);
}

FaultyPart faulty_part_of(const Fault& fault) {
  const Candidate& candidate = fault.candidate;
  FaultyPart part{.key = key_of(fault, ""), .severity = fault.severity};
  if (candidate.seen) part.since = candidate.seen->first;
  const bool is_a_loss = (candidate.aspect == Aspect::PortState || candidate.aspect == Aspect::Cabling) &&
                         (fault.is_of_a_down_port() || fault.takes_port_down);
  part.rests_on_history = candidate.is_remembered || (candidate.seen && (is_a_loss || candidate.is_an_absence));
  const std::vector<Suspect> parts = faulty_parts(fault);
  if (parts.empty()) return part;
  part.key = key_of(fault, part_key(std::ranges::min(parts, {}, [](const Suspect& one) { return part_key(one); })));
  if (candidate.details.has("part_of")) {
    part.name = describe(Suspect{.type = SuspectType::Host, .host = candidate.details.text("part_of")});
  } else if (parts.size() == 1) {
    part.name = steady_name(parts.front());
  }
  return part;
}

}  // namespace

// An adapter that only stands beside its cable, or a guess further down a shortlist, is not a faulty part.
std::vector<Suspect> faulty_parts(const Fault& fault) {
  std::vector<Suspect> parts = fault.candidate.suspects;
  if (parts.size() < 2) return parts;
  const bool leads_with_link = parts.front().type == SuspectType::Link;
  if (fault.is_failed_pair()) parts.resize(1);
  parts.resize(parts.size() - (fault.has_cable_of_victim ? 1 : 0));
  std::erase_if(parts, [&](const Suspect& part) { return leads_with_link && part.type == SuspectType::Adapter; });
  return parts;
}

std::string key_of(const Fault& fault, const std::string& part) {
  return part.empty() ? fault.symptom->finding : fault.symptom->finding + ":" + part;
}

void note_open_parts(const std::vector<Fault>& group, Finding& finding) {
  std::map<std::string, FaultyPart> parts;  // the cables of a host that is gone are one
  std::optional<TimeSpan> seen;
  for (const Fault& fault : group) {
    FaultyPart part = faulty_part_of(fault);
    FaultyPart& known = parts.try_emplace(part.name.empty() ? part.key : part.name, part).first->second;
    known.key = std::min(known.key, part.key);
    known.severity = std::max(known.severity, part.severity);
    widen(seen, fault.candidate.seen);
  }
  for (auto& [name, part] : parts) finding.parts.push_back(std::move(part));
  if (seen) finding.since = seen->first;
  widen(finding.when, seen);
}

}  // namespace ibwhy::diagnose

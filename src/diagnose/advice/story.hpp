// Tells what supports a group of similar faults, what they explain, and in which order it happened.
#pragma once

#include <vector>

#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {

std::vector<std::string> hosts_of(const std::vector<Fault>& group, bool (*is_wanted)(const Fault&) = nullptr);
std::vector<Fact> evidence_of(const std::vector<Fault>& group);
std::vector<std::string> victims_of(const std::vector<Fault>& group);
std::vector<Event> timeline_of(const std::vector<Fault>& group);
// The first fault's evidence in full, and a line of each other's.
std::vector<Fact> evidence_of_repeats(const std::vector<Fault>& group);
std::vector<Event> timeline_of(const Offender& offender);

}  // namespace ibwhy::diagnose

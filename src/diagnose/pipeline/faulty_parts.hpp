// The parts that a fault is of, under names that last from run to run.
#pragma once

#include <string>
#include <vector>

#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {

std::vector<Suspect> faulty_parts(const Fault& fault);
std::string key_of(const Fault& fault, const std::string& part);
// Fills Finding::parts, and says since when a history has seen them.
void note_open_parts(const std::vector<Fault>& group, Finding& finding);

}  // namespace ibwhy::diagnose

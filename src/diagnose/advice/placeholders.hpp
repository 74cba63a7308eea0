// Fills the placeholders in the catalog's texts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/finding.hpp"
#include "model/observation.hpp"

namespace ibwhy::diagnose {

std::string filled(std::string_view text, const Fields& values);
std::string filled_title(std::string_view text, const Fields& values);  // and starts with a capital, but for a name
// A value goes into a command only if it is a plain word, or is {hosts}. Quoting would not do: ssh takes one layer off.
std::string filled_command(std::string_view command, const Fields& values);

// Adds what the first suspect tells, as {part}, {host}, {pci}, {lid} and so on, where `values` lacks it.
void add_suspect_values(const std::vector<Suspect>& suspects, Fields& values);

}  // namespace ibwhy::diagnose

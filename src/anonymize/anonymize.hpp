// Makes a case fit to leave the site.
#pragma once

#include <string>
#include <vector>

#include "model/evidence.hpp"
#include "model/settings.hpp"

namespace ibwhy::anonymize {

// Replaces host names, descriptions, addresses, GUIDs, serial numbers and file names, each by the same stand-in
// wherever it occurs, and drops all of a log's text but its status codes. The result gives the same findings under the
// new names.
Case anonymized(const Case& original);

// The same in place, for a case that is then diagnosed: `settings` and `names` (such as the two ends of a trace) are
// rewritten to mean the same parts.
void anonymize(Case& a_case, Settings& settings, std::vector<std::string>& names);

}  // namespace ibwhy::anonymize

#pragma once

#include <string>

#include "join/cluster.hpp"
#include "knowledge/catalog.hpp"
#include "model/evidence.hpp"
#include "model/report.hpp"
#include "model/settings.hpp"

namespace ibwhy::diagnose {

// Pure: the same arguments always give the same report.
Report diagnose(const Case& evidence, const Settings& settings, const knowledge::Catalog& catalog);

// Judges only the route between two endpoints (see join::find_endpoint), and adds it there and back as
// Report::traces. Throws UserError for an endpoint that is not in the fabric.
Report trace(const Case& evidence, const Settings& settings, const knowledge::Catalog& catalog, const std::string& from,
             const std::string& to);

// The inventory, with no findings marked.
Topology topology_of(const Case& evidence, const Settings& settings, const knowledge::Catalog& catalog);

struct PartInQuestion {
  Guid node;
  int port = 0;  // zero: a switch as a whole
};

// What a scan should read more of, the gravest first: both ends of each cable that is or was a suspect, or stands out.
std::vector<PartInQuestion> parts_in_question(const Case& so_far, const Settings& settings,
                                              const knowledge::Catalog& catalog);

}  // namespace ibwhy::diagnose

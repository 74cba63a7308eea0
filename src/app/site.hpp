#pragma once

#include <vector>

#include "app/request.hpp"
#include "base/moment.hpp"
#include "knowledge/catalog.hpp"
#include "model/evidence.hpp"
#include "model/settings.hpp"

namespace ibwhy::app {

// What the options, and the files that they name, say of this cluster. An option outranks the configuration file.
struct Site {
  Settings settings;
  std::vector<HostAlias> aliases;
  Window window;
  std::vector<std::string> files;  // the configuration file, and those that it names
};

// Throws UserError.
Site load_site(const Request& request);
// Throws UserError if the configuration names a finding that the catalog lacks.
void check_finding_ids(const Settings& settings, const knowledge::Catalog& catalog);

}  // namespace ibwhy::app

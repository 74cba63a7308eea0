#pragma once

#include <string>

#include "app/request.hpp"
#include "app/site.hpp"
#include "knowledge/catalog.hpp"

namespace ibwhy::app {

// Takes parts out of a file's history, and says what it took. It changes nothing unless it finds every one of them.
int forget(const Request& request, const Site& site, const knowledge::Catalog& catalog);

// The file that `forget` would be given for the findings of this request; empty if that is not plain.
std::string history_file_of(const Request& request);

}  // namespace ibwhy::app

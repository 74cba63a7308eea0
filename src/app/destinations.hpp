// Refuses, before any work is done, to write where something would be lost.
#pragma once

#include <string>
#include <vector>

#include "app/request.hpp"

namespace ibwhy::app {

// Throws UserError if --output, --save or --record would overwrite an input or each other, or cannot be written.
void check_destinations(const Request& request);

// The same for inputs that the request does not name, such as the default configuration file.
void check_not_overwritten(const Request& request, const std::vector<std::string>& inputs);

}  // namespace ibwhy::app

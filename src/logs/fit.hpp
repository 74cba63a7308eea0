#pragma once

#include <string_view>

#include "logs/signature_index.hpp"
#include "text/lines.hpp"

namespace ibwhy::logs {

// How much of a few lines the catalog can read.
text::Fit fit_to_signatures(std::string_view lines, const SignatureIndex& index);

}  // namespace ibwhy::logs

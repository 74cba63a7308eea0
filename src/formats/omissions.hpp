#pragma once

#include <string_view>

namespace ibwhy::formats {

// Whether a line stands for others that were left out, as "..." and "[snip]" do.
bool marks_omission(std::string_view text);

}  // namespace ibwhy::formats

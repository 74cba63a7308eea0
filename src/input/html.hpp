#pragma once

#include <optional>
#include <string>
#include <string_view>
#include "model/gap.hpp"

namespace ibwhy::input {

struct HtmlText {
  std::string text;
  std::optional<Gap> problem;  // with no source, if the text ends where a limit was passed
};

// The lines that a browser would show.
HtmlText html_to_text(std::string_view html);

}  // namespace ibwhy::input

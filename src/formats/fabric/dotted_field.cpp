#include "formats/fabric/dotted_field.hpp"

#include "base/strings.hpp"
#include "formats/fabric/cursor.hpp"

namespace ibwhy::formats {

std::optional<DottedField> parse_dotted_field(std::string_view line) {
  const std::size_t end = line.find_first_of(":.");
  if (end == 0 || end == std::string_view::npos) return std::nullopt;
  Cursor rest(line.substr(end));
  int dots = rest.skip(":") ? 1 : 0;
  while (rest.skip(".") || rest.skip("…")) ++dots;  // a word processor joins three into one
  if (dots < 2) return std::nullopt;
  return DottedField{.name = trim(line.substr(0, end)), .value = rest.rest()};
}

}  // namespace ibwhy::formats

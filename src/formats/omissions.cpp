#include "formats/omissions.hpp"

namespace ibwhy::formats {

bool marks_omission(std::string_view text) {
  constexpr std::size_t kLongestMark = 24;  // as in "[... 120 more lines]"
  const std::size_t start = text.find_first_not_of("[<(-* ");
  if (text.size() > kLongestMark || start == std::string_view::npos) return false;
  const std::string_view mark = text.substr(start);
  return mark.starts_with("..") || mark.starts_with("…") || mark.starts_with("snip") || mark.starts_with("SNIP");
}

}  // namespace ibwhy::formats

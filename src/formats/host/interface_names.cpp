#include "formats/host/interface_names.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "text/clean/cursor.hpp"

namespace ibwhy::formats {

bool is_interface_name(std::string_view word) {
  constexpr std::size_t kLongestName = 15;  // the kernel's limit
  return !word.empty() && word.size() <= kLongestName && word.front() != '-' && word.front() != '.' &&
         std::ranges::all_of(word, text::is_name_letter);
}

bool is_named_like_ipoib(std::string_view name) {
  return name.starts_with("ib") || contains(name, "_ib") || contains(name, "_opa");
}

std::string_view interface_in_path(std::string_view path, std::string_view stem) {
  const std::size_t start = path.rfind(stem);
  if (start == std::string_view::npos) return {};
  std::string_view name = path.substr(start + stem.size());
  if (name.ends_with(".txt")) name.remove_suffix(4);
  return is_interface_name(name) ? name : "";
}

}  // namespace ibwhy::formats

#include "model/description.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/strings.hpp"
#include "model/address.hpp"

namespace ibwhy {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace

bool is_factory_description(std::string_view description) {
  constexpr std::array<std::string_view, 11> kAnywhere{"mellanox technologies",
                                                       "nvidia technologies",
                                                       "infiniband hca",
                                                       "infiniscale",
                                                       "infinihost",
                                                       "connectx",
                                                       "aggregation node",
                                                       " guid=0x",
                                                       "roce driver",
                                                       "iwarp",
                                                       "elastic fabric"};
  constexpr std::array<std::string_view, 13> kFirstWords{"localhost", "(none)", "@",      "hca-#",    "mlx#_#",
                                                         "hfi#_#",    "qib#",   "qlogic", "voltaire", "topspin",
                                                         "mellanox",  "isr#",   "rxe"};
  const std::string text = to_lower(trim(description));
  const std::string first = name_family(text.substr(0, text.find_first_of(" ./")));
  return text.empty() || std::ranges::count(kFirstWords, first) > 0 ||
         std::ranges::any_of(kAnywhere, [&](std::string_view mark) { return contains(text, mark); });
}

std::string host_in_description(std::string_view description) {
  return is_factory_description(description) ? "" : std::string(split_words(description).front());
}

std::string label_in_description(std::string_view description) {
  if (is_factory_description(description)) return {};
  return std::string(trim(trim(description).substr(split_words(description).front().size())));
}

std::string device_in_description(std::string_view description) {
  const auto words = split_words(description);
  if (words.size() != 2 || is_factory_description(description)) return {};
  // "HCA-1" counts a host's cards in an order of its own, and is no verbs name.
  const bool is_verbs_name =
      words[1].front() >= 'a' && words[1].front() <= 'z' && std::ranges::any_of(words[1], is_digit);
  return is_verbs_name ? std::string(words[1]) : "";
}

std::string switch_name_in_description(std::string_view description) {
  description = trim(description);
  const std::size_t colon = description.find(':');
  if (!description.starts_with("MF0;") || colon == std::string_view::npos) return std::string(description);
  std::string_view slot = description.substr(std::min(description.find('/', colon), description.size()));
  if (slot.ends_with("/U1")) slot.remove_suffix(3);
  return std::string(description.substr(4, colon - 4)) + std::string(slot);
}

std::string name_family(std::string_view name) {
  std::string family;
  for (const char letter : host_key(name)) {
    if (!is_digit(letter)) {
      family += letter;
    } else if (!family.ends_with('#')) {
      family += '#';
    }
  }
  return family;
}

bool is_before_by_number(const std::string& one, const std::string& other) {
  return strverscmp(one.c_str(), other.c_str()) < 0;
}

}  // namespace ibwhy

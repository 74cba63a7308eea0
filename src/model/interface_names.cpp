#include "model/interface_names.hpp"

#include <algorithm>
#include <array>

namespace ibwhy {
namespace {

std::string_view without_number(std::string_view word) {
  return word.substr(0, word.find_last_not_of("0123456789") + 1);
}

}  // namespace

bool is_interface_word(std::string_view word) {
  constexpr auto kWords = std::to_array<std::string_view>({"ib",    "ipoib", "rail", "hsn",  "rdma",  "roce", "eth",
                                                           "eno",   "bond",  "mgmt", "mgt",  "mgmnt", "mng",  "adm",
                                                           "admin", "oob",   "int",  "priv", "ext",   "pub",  "data"});
  return std::ranges::count(kWords, without_number(word)) > 0;
}

std::string without_interface(const std::string& key) {
  const std::size_t last = key.find_last_of("-_");
  if (last != std::string::npos && is_interface_word(key.substr(last + 1))) return key.substr(0, last);
  const std::size_t first = key.find_first_of("-_");
  if (first != std::string::npos && is_interface_word(key.substr(0, first))) return key.substr(first + 1);
  const std::size_t digit = without_number(key).find_last_of("0123456789");
  return digit != std::string::npos && is_interface_word(key.substr(digit + 1)) ? key.substr(0, digit + 1) : key;
}

bool is_ipoib_name(const std::string& key) { return without_number(key).ends_with("-ib"); }

}  // namespace ibwhy

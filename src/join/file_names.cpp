#include "join/file_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/strings.hpp"

namespace ibwhy::join {
namespace {

constexpr std::string_view kNumerals = "0123456789";

bool says_what_file_holds(std::string_view word) {
  static const std::set<std::string_view> kWords{
      "after",  "before",       "day",    "devinfo", "dmesg",    "err",  "file",     "gz",      "hca",
      "ib",     "ibdev2netdev", "ibstat", "ibv",     "ibstatus", "job",  "json",     "kern",    "kernel",
      "kmsg",   "link",         "log",    "logs",    "lspci",    "mlx",  "messages", "mlxlink", "new",
      "old",    "out",          "output", "part",    "paste",    "port", "rdma",     "run",     "slurm",
      "stderr", "stdout",       "syslog", "tar",     "test",     "tgz",  "try",      "txt",     "var",
      "xz",     "zip",          "zst",    "addr",    "ethtool",  "gids", "mlnx",     "qos",     "show"};
  return kWords.contains(word);
}

std::string_view stem_of(std::string_view word) { return word.substr(0, word.find_last_not_of(kNumerals) + 1); }

}  // namespace

NameWords telling_words(std::string_view path) {
  std::string spaced = to_lower(path);
  std::ranges::replace_if(spaced, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; }, ' ');
  NameWords words;
  const std::vector<std::string_view> all = split_words(spaced);
  for (std::size_t index = 0; index < all.size(); ++index) {
    std::string_view word = all[index];
    // "ip" is a tool, except in a cloud's name for a host: "ip-10-0-0-7".
    const bool is_tool = stem_of(word) == "ip" && (index + 1 == all.size() || !stem_of(all[index + 1]).empty());
    if (is_tool || says_what_file_holds(stem_of(word)))
      word.remove_prefix(stem_of(word).size());  // "dmesg2" goes with "ibstat2"
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

std::string as_host_name(const NameWords& words) { return fmt::format("{}", fmt::join(words, "-")); }

bool name_sibling_hosts(const NameWords& one, const NameWords& other) {
  constexpr std::size_t kLongestHostNumber = 4;  // a longer one is a date or a job
  const auto [left, right] = std::ranges::mismatch(one, other);
  if (left == one.end() || right == other.end() || stem_of(*left) != stem_of(*right)) return false;
  if (!stem_of(*left).empty()) return true;
  return left != one.begin() && !stem_of(*(left - 1)).empty() && left->size() <= kLongestHostNumber;
}

std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace ibwhy::join

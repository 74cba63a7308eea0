#include "base/hostlist.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"

namespace ibwhy {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kMostDigits = 18;

void check_size(std::size_t names) {
  if (names > limits::kHostlistNames) {
    throw UserError(fmt::format("a hostlist may hold at most {} names", with_commas(limits::kHostlistNames)));
  }
}

std::vector<std::string> expand_ranges(std::string_view ranges) {
  std::vector<std::string> numbers;
  for (const std::string_view range : split(ranges, ',')) {
    const auto bounds = split(range, '-');
    const std::string_view low = trim(bounds.front());
    const auto first = parse_number(low);
    const auto last = parse_number(trim(bounds.back()));
    if (bounds.size() > 2 || !first || !last || *last < *first || low.size() > kMostDigits) {
      throw UserError(fmt::format("'{}' in a hostlist is neither a number nor a rising range", range));
    }
    check_size(*last - *first);
    check_size(numbers.size());
    for (std::uint64_t step = 0; step <= *last - *first; ++step) {
      numbers.push_back(fmt::format("{:0{}}", *first + step, low.size()));
    }
  }
  return numbers;
}

std::vector<std::string> each_with_each(const std::vector<std::string>& heads, const std::vector<std::string>& tails) {
  check_size(heads.size() * tails.size());
  std::vector<std::string> names;
  for (const std::string& head : heads) {
    for (const std::string& tail : tails) names.push_back(head + tail);
  }
  return names;
}

// Expands the first pattern of `list`, and removes it from there.
std::vector<std::string> take_pattern(std::string_view& list) {
  std::vector<std::string> names{""};
  while (true) {
    const std::size_t stop = std::min(list.find_first_of("[], \t\r\n"), list.size());
    for (std::string& name : names) name += list.substr(0, stop);
    list.remove_prefix(stop);
    if (list.starts_with(']')) throw UserError("a hostlist has a ']' with no '[' before it");
    if (!list.starts_with('[')) break;
    const std::size_t close = list.find(']');
    if (close == std::string_view::npos) throw UserError("a hostlist has a '[' that is never closed");
    names = each_with_each(names, expand_ranges(list.substr(1, close - 1)));
    list.remove_prefix(close + 1);
  }
  if (!list.empty()) list.remove_prefix(1);
  return names;
}

using Numbers = std::set<std::pair<std::size_t, std::string>>;  // by length, then by digits

std::string fold_numbers(const Numbers& numbers) {
  std::vector<std::pair<std::string, std::string>> runs;
  for (const auto& [length, digits] : numbers) {
    const auto successor = [](const auto& run) {
      return fmt::format("{:0{}}", *parse_number(run.second) + 1, run.first.size());
    };
    if (!runs.empty() && digits == successor(runs.back())) {
      runs.back().second = digits;
    } else {
      runs.emplace_back(digits, digits);
    }
  }
  std::vector<std::string> texts;
  texts.reserve(runs.size());
  for (const auto& [first, last] : runs) texts.push_back(first == last ? first : first + "-" + last);
  return numbers.size() == 1 ? texts.front() : fmt::format("[{}]", fmt::join(texts, ","));
}

}  // namespace

std::vector<std::string> expand_hostlist(std::string_view list) {
  std::vector<std::string> hosts;
  while (!list.empty()) {
    for (std::string& name : take_pattern(list)) {
      if (!name.empty()) hosts.push_back(std::move(name));
    }
    check_size(hosts.size());
  }
  return hosts;
}

std::string fold_hostlist(const std::vector<std::string>& hosts) {
  std::set<std::string> patterns;
  std::map<std::pair<std::string, std::string>, Numbers> families;  // by what stands before and after the number
  for (const std::string& host : hosts) {
    const std::size_t end = host.find_last_of(kDigits) + 1;  // npos wraps to zero
    const std::size_t start = end == 0 ? 0 : host.find_last_not_of(kDigits, end - 1) + 1;
    if (end == 0 || end - start > kMostDigits) {
      patterns.insert(host);
    } else {
      families[{host.substr(0, start), host.substr(end)}].emplace(end - start, host.substr(start, end - start));
    }
  }
  for (const auto& [ends, numbers] : families) patterns.insert(ends.first + fold_numbers(numbers) + ends.second);
  return fmt::format("{}", fmt::join(patterns, ","));
}

}  // namespace ibwhy

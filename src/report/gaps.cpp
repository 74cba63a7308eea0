#include "report/gaps.hpp"

#include <fmt/format.h>

#include <set>

#include "base/hostlist.hpp"
#include "base/strings.hpp"
#include "model/gap_kinds.hpp"
#include "report/gap_wording.hpp"

namespace ibwhy::report {
namespace {

constexpr std::string_view kDelivery = "{delivery}";

std::string describe_delivery(const Gap& gap) {
  const std::string place = to_string(gap.source);
  if (!gap.sender.empty()) return fmt::format("{} (from {})", place, gap.sender);
  return gap.task.empty() ? place : fmt::format("{} (from task {})", place, gap.task);
}

std::string describe_gap_number(std::uint64_t number, GapHolds holds, std::string_view style) {
  if (holds == GapHolds::Seconds) return describe_duration(static_cast<double>(number));
  if (style.empty()) return std::to_string(number);
  return style == "," ? with_commas(number) : counted(number, style);
}

std::string describe_gap_items(const GapArgument& argument, GapHolds holds, std::string_view style) {
  if (contains(style, "|")) return std::string(split(style, '|')[argument.items.size() == 1 ? 0 : 1]);
  std::vector<std::string> names;
  names.reserve(argument.items.size() + 1);
  for (const GapItem& item : argument.items) names.push_back(describe(item));
  if (holds == GapHolds::Hosts) return fold_hostlist(names);
  if (argument.number > 0) names.push_back(with_commas(argument.number) + " more");
  return listed(names);
}

struct Filling {
  std::string text;
  bool is_blank = false;
};

// A snapshot may lack any argument, and the anonymiser takes foreign text away.
Filling fill_placeholder(std::string_view placeholder, const Gap& gap) {
  if (placeholder == "source") return {to_string(gap.source), gap.source.name.empty()};
  if (placeholder == "delivery") return {describe_delivery(gap)};
  const std::vector<std::string_view> halves = split(placeholder, ':');
  const std::string_view style = halves.size() > 1 ? halves[1] : "";
  const GapParameter* parameter = info_of(gap.kind).find(halves[0]);
  const GapArgument* argument = gap.find(halves[0]);
  if (parameter == nullptr || argument == nullptr) return {"...", true};
  if (is_number(parameter->holds))
    return {describe_gap_number(argument->number, parameter->holds, style), argument->number == 0};
  return {describe_gap_items(*argument, parameter->holds, style), argument->items.empty()};
}

Filling fill_wording(std::string_view wording, const Gap& gap) {
  Filling all;
  for (std::size_t open = 0; (open = wording.find_first_of("{[")) != std::string_view::npos;) {
    const bool is_optional = wording[open] == '[';
    const std::size_t close = wording.find(is_optional ? ']' : '}', open);
    const std::string_view inside = wording.substr(open + 1, close - open - 1);
    const Filling part = is_optional ? fill_wording(inside, gap) : fill_placeholder(inside, gap);
    all.text += wording.substr(0, open);
    if (!is_optional || !part.is_blank) all.text += part.text;
    all.is_blank = all.is_blank || part.is_blank;
    wording.remove_prefix(close + 1);
  }
  all.text += wording;
  return all;
}

std::string without_advice(const Gap& gap) {
  const GapWording& wording = wording_of(gap.kind);
  std::string text = gap.is_of_baseline ? "baseline: " : "";
  if (!gap.carrier.name.empty()) text.append(to_string(gap.carrier)).append(kCiting);
  if (!gap.sender.empty() && !wording.text.starts_with(kDelivery)) text += gap.sender + ": ";
  if (wording.prevents_scan) text += "cannot scan: ";
  return text + fill_wording(wording.text, gap).text;
}

}  // namespace

std::string describe(const Gap& gap) {
  const std::string_view advice = wording_of(gap.kind).advice;
  return advice.empty() ? without_advice(gap) : fmt::format("{}. {}", without_advice(gap), advice);
}

std::vector<const Gap*> distinct_gaps(const std::vector<Gap>& gaps) {
  std::set<std::string> seen;
  std::vector<const Gap*> distinct;
  for (const Gap& gap : gaps) {
    if (seen.insert(describe(gap)).second) distinct.push_back(&gap);
  }
  return distinct;
}

std::vector<std::string> describe(const std::vector<Gap>& gaps) {
  std::vector<std::string> sentences;
  for (const Gap* gap : distinct_gaps(gaps)) sentences.push_back(describe(*gap));
  return sentences;
}

std::string describe_scan_refusal(const Gap& gap) {
  const bool is_own = gap.sender.empty() && gap.carrier.name.empty() && !gap.is_of_baseline;
  return is_own && wording_of(gap.kind).prevents_scan ? without_advice(gap) : "";
}

std::string describe(const GapItem& item) {
  return item.port ? fmt::format("{} port {}", item.text, *item.port) : item.text;
}

}  // namespace ibwhy::report

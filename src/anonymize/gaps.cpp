#include "anonymize/gaps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "anonymize/codes.hpp"
#include "anonymize/products.hpp"
#include "base/strings.hpp"
#include "model/address.hpp"
#include "model/gap_kinds.hpp"
#include "model/pci.hpp"

namespace ibwhy::anonymize {
namespace {

// A launcher may give several hosts as one text: "192.0.2.9,cn[1,4-6]".
std::string hosts_stand_in(std::string_view hosts, StandIns& stand_ins) {
  static const RE2 kEntry(R"(((?:[^,\[]|\[[^\]]*\]?)+))", RE2::Latin1);
  std::vector<std::string> entries;
  re2::StringPiece rest(hosts.data(), hosts.size());
  for (std::string entry; RE2::FindAndConsume(&rest, kEntry, &entry);)
    entries.push_back(contains(entry, "[") ? stand_ins.hostlist(entry) : stand_ins.host(entry));
  return fmt::format("{}", fmt::join(entries, ","));
}

// --exclude takes any name. One that `device` would leave as it is may still be a host's, such as "n17", or an address.
std::string device_stand_in(const std::string& name, StandIns& stand_ins) {
  return parse_pci_address(name) || is_product_name(name) ? stand_ins.message(name) : stand_ins.device(name);
}

// The name may be either kind's, and a host's stays a host's. Only a host is named by an address.
std::string node_stand_in(const std::string& description, StandIns& stand_ins) {
  return stand_ins.description(description, /*is_switch=*/!is_ip_address(description.substr(0, description.find(' '))));
}

// Empty if nothing of the text may stay.
std::string argument_stand_in(const std::string& text, GapHolds holds, StandIns& stand_ins) {
  switch (holds) {
    case GapHolds::Words: return text;
    case GapHolds::CatalogId: return is_product_name(text) ? stand_ins.message(text) : "";
    case GapHolds::Node:
    case GapHolds::Nodes: return node_stand_in(text, stand_ins);
    case GapHolds::Device:
    case GapHolds::Devices: return device_stand_in(text, stand_ins);
    case GapHolds::SysfsPath: return stand_ins.system_path(text);
    case GapHolds::LogText: return codes_in(text);
    case GapHolds::Hosts:
    case GapHolds::Endpoints: return hosts_stand_in(text, stand_ins);
    case GapHolds::Files: return stand_ins.source(text);
    case GapHolds::Number:
    case GapHolds::Seconds:
    case GapHolds::Foreign: break;
  }
  return "";
}

// Different sentences stay different gaps.
void withhold_sentence(Gap& gap, StandIns& stand_ins) {
  const GapArgument* text = gap.find("text");
  const std::string id = text == nullptr || text->items.empty() ? "" : stand_ins.identifier(text->items.front().text);
  gap.kind = GapKind::WithheldSentence;
  gap.arguments = make_gap<GapKind::WithheldSentence>({}, id).arguments;
}

}  // namespace

Gap with_anonymous_arguments(Gap gap, StandIns& stand_ins) {
  if (gap.kind == GapKind::Sentence) withhold_sentence(gap, stand_ins);
  std::vector<GapArgument> kept;
  for (GapArgument& argument : gap.arguments) {
    const GapParameter* parameter = info_of(gap.kind).find(argument.name);
    if (parameter == nullptr || parameter->holds == GapHolds::Foreign) continue;
    for (GapItem& item : argument.items) item.text = argument_stand_in(item.text, parameter->holds, stand_ins);
    std::erase_if(argument.items, [](const GapItem& item) { return item.text.empty(); });
    kept.push_back(std::move(argument));
  }
  gap.arguments = std::move(kept);
  return gap;
}

}  // namespace ibwhy::anonymize

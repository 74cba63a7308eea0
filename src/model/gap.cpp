#include "model/gap.hpp"

#include <set>

#include "model/gap_kinds.hpp"

namespace ibwhy {

const GapArgument* Gap::find(std::string_view name) const {
  const auto found = std::ranges::find(arguments, name, &GapArgument::name);
  return found != arguments.end() ? &*found : nullptr;
}

Gap with_source(Gap gap, Source source) {
  gap.source = std::move(source);
  return gap;
}

void drop_repeats(std::vector<Gap>& gaps) {
  std::set<Gap> seen;
  std::erase_if(gaps, [&](const Gap& gap) { return !seen.insert(gap).second; });
}

const GapParameter* GapKindInfo::find(std::string_view parameter) const {
  const std::span<const GapParameter> all = parameters();
  const auto found = std::ranges::find(all, parameter, &GapParameter::name);
  return found != all.end() ? &*found : nullptr;
}

std::optional<GapKind> parse_gap_kind(std::string_view name) {
  const auto found = std::ranges::find(kGapKinds, name, &GapKindInfo::name);
  return found != kGapKinds.end() ? std::optional(static_cast<GapKind>(found - kGapKinds.begin())) : std::nullopt;
}

GapValue::GapValue(std::string_view text) {
  if (!text.empty()) argument_.items.push_back({std::string(text)});
}

GapValue::GapValue(const std::vector<std::string>& names, std::uint64_t unnamed) : argument_{.number = unnamed} {
  for (const std::string& name : names) argument_.items.push_back({name});
}

Gap make_gap(GapKind kind, Source source, std::initializer_list<GapValue> values) {
  Gap gap{kind, std::move(source)};
  for (const GapValue& value : values) {
    const std::string_view name = info_of(kind).slots.at(gap.arguments.size()).name;
    gap.arguments.emplace_back(value.argument()).name = name;
  }
  return gap;
}

}  // namespace ibwhy

// The kinds of gap, what the arguments of each hold, and how to make one.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <span>

#include "model/gap.hpp"

namespace ibwhy {

enum class GapKind : std::uint16_t {
#define GAP(enumerator, ...) enumerator,
#include "model/gap_kinds.def"
#undef GAP
};

// The anonymiser goes by this, so a text that may say anything about the site is Foreign, and never Words.
enum class GapHolds : std::uint8_t {
  Number,
  Seconds,
  Words,      // fixed ones: ours, a tool's name, or the C library's for an errno
  CatalogId,  // a site may have chosen it
  Node,       // a description, or a GUID
  Device,
  SysfsPath,
  LogText,
  Foreign,  // such as a library's error, or what a node printed
  // Lists.
  Hosts,
  Nodes,
  Devices,
  Files,
  Endpoints,  // hosts, addresses or LIDs, as the operator gave them
};

constexpr bool is_number(GapHolds holds) { return holds <= GapHolds::Seconds; }
constexpr bool is_list(GapHolds holds) { return holds >= GapHolds::Hosts; }

struct GapParameter {
  std::string_view name;
  GapHolds holds = GapHolds::Foreign;
};

struct GapKindInfo {
  static constexpr std::size_t kMostParameters = 6;

  std::string_view name;
  std::array<GapParameter, kMostParameters> slots;

  constexpr std::span<const GapParameter> parameters() const {
    return {slots.begin(), std::ranges::find(slots, std::string_view(), &GapParameter::name)};
  }
  const GapParameter* find(std::string_view parameter) const;
};

// In the order of the enum.
inline constexpr std::array kGapKinds = [] {
  using enum GapHolds;
  return std::to_array<GapKindInfo>({
#define GAP(enumerator, name, ...) {name, {{__VA_ARGS__}}},
#include "model/gap_kinds.def"
#undef GAP
  });
}();

constexpr const GapKindInfo& info_of(GapKind kind) { return kGapKinds.at(static_cast<std::size_t>(kind)); }
std::optional<GapKind> parse_gap_kind(std::string_view name);

// Whatever a call site has at hand for an argument.
class GapValue {
 public:
  GapValue(std::integral auto number) : argument_{.number = static_cast<std::uint64_t>(number)} {}
  GapValue(std::string_view text);
  GapValue(GapItem item) : argument_{.items = {std::move(item)}} {}
  GapValue(const std::vector<std::string>& names, std::uint64_t unnamed = 0);
  GapValue(std::vector<GapItem> items, std::uint64_t unnamed = 0)
      : argument_{.number = unnamed, .items = std::move(items)} {}

  const GapArgument& argument() const { return argument_; }

 private:
  GapArgument argument_;
};

// For a kind that is known only at run time. The values come in the order of its parameters.
Gap make_gap(GapKind kind, Source source, std::initializer_list<GapValue> values);

// make_gap<GapKind::OutputDamaged>({file, line}, "ibroute", 3). It compiles only with the values that the kind takes.
template <GapKind Kind, typename... Values>
Gap make_gap(Source source = {}, const Values&... values) {
  constexpr std::array<bool, sizeof...(Values)> kAreNumbers{std::integral<Values>...};
  static_assert(std::ranges::equal(kAreNumbers, info_of(Kind).parameters(), {}, {},
                                   [](const GapParameter& parameter) { return is_number(parameter.holds); }),
                "the values differ from the parameters in model/gap_kinds.def");
  return make_gap(Kind, std::move(source), {GapValue(values)...});
}

}  // namespace ibwhy

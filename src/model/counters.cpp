#include "model/counters.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/strings.hpp"

namespace ibwhy {
namespace {

struct CounterFacts {
  std::string_view name;
  int bits;
  std::array<std::string_view, 3> spellings;  // as `bare` leaves them
};

constexpr std::array<CounterFacts, kCounterCount> kCounters{{
    {"SymbolErrorCounter", 16, {"symbolerror", "symbolerrors"}},
    {"LinkErrorRecoveryCounter", 8, {"linkerrorrecovery", "linkrecovers"}},
    {"LinkDownedCounter", 8, {"linkdowned", "linkdown"}},
    {"PortRcvErrors", 16, {"rcverrors"}},
    {"PortRcvRemotePhysicalErrors", 16, {"rcvremotephysicalerrors", "rcvremotephyserrors"}},
    {"PortRcvSwitchRelayErrors", 16, {"rcvswitchrelayerrors", "rcvswrelayerrors"}},
    {"PortXmitDiscards", 16, {"xmitdiscards", "xmtdiscards", "xmitdiscard"}},
    {"PortXmitConstraintErrors", 8, {"xmitconstrainterrors", "xmtconstrainterrors"}},
    {"PortRcvConstraintErrors", 8, {"rcvconstrainterrors"}},
    {"LocalLinkIntegrityErrors", 4, {"locallinkintegrityerrors", "linkintegrityerrors"}},
    {"ExcessiveBufferOverrunErrors",
     4,
     {"excessivebufferoverrunerrors", "excbufoverrunerrors", "excessivebuffererrors"}},
    {"VL15Dropped", 16, {"vl15dropped"}},
    {"PortXmitWait", 32, {"xmitwait", "xmtwait"}},
    {"PortXmitData", 32, {"xmitdata", "xmtdata"}},
    {"PortRcvData", 32, {"rcvdata"}},
}};

// Drops what the tools disagree on: case, underscores, and a "port" before or a "counter" after.
std::string bare(std::string_view name) {
  std::string text = to_lower(name);
  std::erase(text, '_');
  if (text.starts_with("port")) text.erase(0, 4);
  if (text.ends_with("counter")) text.resize(text.size() - 7);
  return text;
}

std::uint16_t bit(Counter counter) { return static_cast<std::uint16_t>(1U << static_cast<unsigned>(counter)); }

}  // namespace

std::string_view to_string(Counter counter) { return kCounters.at(static_cast<std::size_t>(counter)).name; }

std::optional<Counter> parse_counter(std::string_view name) {
  const std::string wanted = bare(name);
  for (std::size_t index = 0; index < kCounters.size() && !wanted.empty(); ++index) {
    if (std::ranges::count(kCounters[index].spellings, wanted) > 0) return static_cast<Counter>(index);
  }
  return std::nullopt;
}

std::uint64_t saturation_value(Counter counter) {
  return (std::uint64_t{1} << kCounters.at(static_cast<std::size_t>(counter)).bits) - 1;
}

void Counters::set(Counter counter, std::uint64_t value) {
  read_ |= bit(counter);
  std::erase_if(non_zero_, [&](const auto& entry) { return entry.first == counter; });
  if (value == 0) return;
  const std::pair entry{counter, value};
  non_zero_.insert(std::ranges::lower_bound(non_zero_, entry), entry);
}

std::optional<std::uint64_t> Counters::get(Counter counter) const {
  if ((read_ & bit(counter)) == 0) return std::nullopt;
  for (const auto& [which, value] : non_zero_) {
    if (which == counter) return value;
  }
  return 0;
}

}  // namespace ibwhy

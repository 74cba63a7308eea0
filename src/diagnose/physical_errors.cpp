#include "diagnose/physical_errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/strings.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::array<std::pair<Counter, std::string_view>, 5> kPhysical{{
    {Counter::SymbolErrors, "symbol error"},
    {Counter::RcvErrors, "receive error"},
    {Counter::LinkErrorRecovery, "link recovery"},
    {Counter::LocalLinkIntegrityErrors, "link integrity error"},
    {Counter::ExcessiveBufferOverrunErrors, "buffer overrun"},
}};

// A 64-bit counter cannot get this far by counting: firmware subtracted a larger value from a smaller.
constexpr std::uint64_t kUnderflow = std::uint64_t{1} << 63U;

const join::Node* earlier_node(const join::Cluster& before, const join::Node& node) {
  std::vector<join::NodeId> same = before.nodes_with_guid(node.any_guid());
  if (same.size() > 1) std::erase_if(same, [&](join::NodeId id) { return before.node(id).name != node.name; });
  const join::Host* host =
      node.any_guid() || node.identity.device.empty() ? nullptr : before.find_host(node.identity.host);
  if (host != nullptr) {
    std::ranges::copy_if(host->adapters, std::back_inserter(same),
                         [&](join::NodeId id) { return before.node(id).identity.device == node.identity.device; });
  }
  return same.size() == 1 ? &before.node(same.front()) : nullptr;
}

}  // namespace

std::vector<Tally> physical_errors(const join::Port& port) {
  std::vector<Tally> tallies;
  for (const auto& [counter, noun] : kPhysical) {
    const std::uint64_t value = port.counter(counter).value_or(0);
    if (value > 0 && value < kUnderflow) tallies.push_back({counter, value});
  }
  return tallies;
}

bool is_saturated(const Tally& tally) { return tally.value == saturation_value(tally.counter); }

std::string describe(const std::vector<Tally>& tallies) {
  std::vector<std::string> texts;
  for (const Tally& tally : tallies) {
    const auto entry = std::ranges::find(kPhysical, tally.counter, &decltype(kPhysical)::value_type::first);
    texts.push_back(counted(tally.value, entry->second) + (is_saturated(tally) ? " (counter full)" : ""));
  }
  return listed(texts);
}

const join::Port* earlier_port(const join::Cluster& before, const join::Node& node, const join::Port& port) {
  const join::Node* earlier = before.nodes().empty() ? nullptr : earlier_node(before, node);
  return earlier != nullptr ? earlier->find_port(port.id.number) : nullptr;
}

std::optional<std::uint64_t> growth(const join::Port* earlier, const join::Port& port, Counter counter) {
  const auto was = earlier != nullptr ? earlier->counter(counter) : std::nullopt;
  const auto is = port.counter(counter);
  if (!was || !is) return std::nullopt;
  return *is >= *was ? *is - *was : *is;
}

std::optional<double> seconds_since(const join::Port& earlier, const join::Port& port) {
  const std::optional<Moment>& from = earlier.sightings.front().view->time;
  const std::optional<Moment>& to = port.sightings.front().view->time;
  const auto seconds = from && to ? seconds_between(*from, *to) : std::nullopt;
  return seconds && *seconds > 0 ? seconds : std::nullopt;
}

}  // namespace ibwhy::diagnose

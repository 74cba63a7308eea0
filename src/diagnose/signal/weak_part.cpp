#include "diagnose/signal/weak_part.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ibwhy::diagnose {
namespace {

constexpr double kDarkDbm = -30;
// Ethernet's standards allow a fibre inside a data centre 2 to 4 dB, its connectors included.
constexpr double kUsualLossDb = 4;
constexpr double kGraveLossDb = 6;  // each module's own measurement may be 2 dB off
constexpr double kNearLimitDb = 1;
constexpr double kUsualSpreadDb = 6;  // between the lanes of one module

struct Light {
  const join::Signal* signal = nullptr;
  const ModuleMeasure* measure = nullptr;

  explicit operator bool() const { return measure != nullptr; }
};

// Only a list that has just the link's own lanes can be compared with the other end's.
Light light_at(const join::Node& node, int port, Gauge gauge, std::size_t lanes) {
  for (const join::Signal& signal : node.signals_of(port)) {
    const ModuleMeasure* measure = signal.reading->measure(gauge);
    if (measure != nullptr && measure->has_limits() && measure->values.size() == lanes && !is_all_dark(*measure))
      return {&signal, measure};
  }
  return {};
}

std::string levels(const ModuleMeasure& light) { return fmt::format("{:.1f} dBm", fmt::join(light.values, ", ")); }

bool is_one_piece(const join::Signal* near, const join::Signal* far) {
  const auto is_cable = [](const join::Signal* plug) {
    return plug != nullptr &&
           (plug->reading->medium == Medium::PassiveCopper || plug->reading->medium == Medium::ActiveCable);
  };
  return is_cable(near) || is_cable(far) ||
         (near != nullptr && far != nullptr && !near->reading->serial.empty() &&
          near->reading->serial == far->reading->serial);
}

std::optional<std::size_t> dim_lane(const ModuleMeasure& received, const ModuleMeasure& sent) {
  const auto [weakest, strongest] = std::ranges::minmax_element(received.values);
  const bool is_dim = *weakest < *received.low + kNearLimitDb || *strongest - *weakest > kUsualSpreadDb;
  if (is_dim) return weakest - received.values.begin();
  for (std::size_t lane = 0; lane < sent.values.size(); ++lane) {
    if (sent.values[lane] - received.values[lane] > kGraveLossDb) return lane;
  }
  return std::nullopt;
}

// Null where it cannot be told.
const char* judge_levels(const ModuleMeasure& received, const ModuleMeasure& sent, Candidate& candidate) {
  if (std::ranges::max(received.values) > *received.high) return nullptr;
  const auto weakest_sent = std::ranges::min_element(sent.values);
  const bool is_sender_weak = *weakest_sent < *sent.low;
  const std::optional<std::size_t> lane =
      is_sender_weak ? std::optional<std::size_t>(weakest_sent - sent.values.begin()) : dim_lane(received, sent);
  if (!lane) return "receiver";
  const double loss = sent.values[*lane] - received.values[*lane];
  candidate.details.set("lane", std::uint64_t{*lane + 1});
  if (is_sender_weak || loss <= kUsualLossDb) return "transmitter";
  candidate.facts.push_back({fmt::format("lane {} loses {:.0f} dB on the way", *lane + 1, loss), ""});
  return "fibre";
}

}  // namespace

bool is_all_dark(const ModuleMeasure& light) {
  return std::ranges::all_of(light.values, [](double dbm) { return dbm <= kDarkDbm; });
}

void find_weak_part(const SignalSubject& receiver, const Context& context, Candidate& candidate) {
  const std::optional<join::PortId> peer = receiver.peer(context.cluster);
  const join::Node* far = peer ? &context.cluster.node(peer->node) : nullptr;
  const std::size_t lanes = receiver.status.rate.lanes;
  const Light received = light_at(receiver.node, receiver.reading.port, Gauge::RxPower, lanes);
  const Light sent = peer ? light_at(*far, peer->number, Gauge::TxPower, lanes) : Light{};
  const char* part = nullptr;
  if (received && sent) {
    const SignalSubject sender(*far, *sent.signal);
    candidate.facts.push_back(sender.fact("its lanes send " + levels(*sent.measure)));
    candidate.facts.push_back(
        SignalSubject(receiver.node, *received.signal).fact("its lanes receive " + levels(*received.measure)));
    candidate.details.set("sender_name", sender.name());
    part = judge_levels(*received.measure, *sent.measure, candidate);
  }
  if (is_one_piece(receiver.node.plug_of(receiver.reading.port), peer ? far->plug_of(peer->number) : nullptr))
    part = "cable";
  candidate.details.set("weak_part", std::string(part != nullptr ? part : "unknown"));
}

}  // namespace ibwhy::diagnose

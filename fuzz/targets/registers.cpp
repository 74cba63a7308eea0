// The decoders of the firmware's registers, and the rules on whatever they accept. Each block of the input is the reply
// for one register of one end of a cable.
#include <array>
#include <cmath>

#include "scan/wire/register_layouts.hpp"
#include "targets/pipeline.hpp"
#include "targets/targets.hpp"

namespace ibwhy::fuzz {
namespace {

// On the heap and of the exact size, so that a sanitizer sees any read beyond it.
using Register = std::vector<std::uint8_t>;

bool decode_for_port(std::uint8_t choice, const std::uint8_t* read, SignalReading& signal) {
  switch (choice % 6) {
    case 0: return scan::decode_error_rates(read, signal);
    case 1: return scan::decode_correction(read, signal);
    case 2: return scan::decode_diagnosis(read, signal);
    case 3: return scan::decode_link_down(read, signal);
    case 4:
      return scan::decode_histogram(read, scan::decode_histogram_bins(read).value_or(std::vector<FecBin>(19)), signal);
    default:
      return scan::decode_module(
          read, {scan::decode_first_lane(read).value_or(read[1] % 8), read[2] % 13, read[3] == 0}, signal);
  }
}

void decode_for_switch(const std::uint8_t* read, CoolingReading& cooling) {
  scan::decode_chip_temperature(read, cooling);
  cooling.fans = scan::decode_fans(read);
  for (FanReading& fan : cooling.fans) fan.rpm = scan::decode_fan_speed(read);
  scan::decode_slow_fans(read, cooling.fans);
  require(scan::decode_infiniband_number(read) == scan::decode_panel_place(read).cage,
          "both are a word's lowest ten bits");
}

void check_reading(const SignalReading& signal) {
  for (const std::optional<double> rate : {signal.raw_ber, signal.effective_ber, signal.symbol_ber})
    require(rate.value_or(0) >= 0 && rate.value_or(0) < 1e-2, "a link can be up at any rate that is accepted");
  require(signal.symbol_errors.value_or(0) <= signal.bits.value_or(0), "there are no more errors than bits");
  for (const ModuleMeasure& measure : signal.module) {
    require(measure.has_limits() && !measure.values.empty(), "a measure has values and limits");
    require(std::ranges::all_of(measure.values, [](double value) { return std::isfinite(value); }),
            "values are finite");
  }
}

NodeReading switch_at_one_end(std::uint32_t index) {
  const PortStatus status{.state = PortState::Active, .physical = PhysicalState::LinkUp, .rate = {4, Speed::NDR}};
  return {.identity = {.type = NodeType::Switch, .guid = Guid{0x100 + index}, .device_id = 0xd2f2, .port_count = 64},
          .ports = {{.number = 1, .status = status, .peer = PortRef{1 - index, 1}}},
          .signals = {{.port = 1}}};
}

}  // namespace

void fuzz_registers(std::string_view bytes) {
  const View cable{
      .source = "scan", .coverage = Coverage::Subnet, .nodes = {switch_at_one_end(0), switch_at_one_end(1)}};
  Case evidence{.time = {Clock::Utc, 1.75e9}, .now = {.views = {cable}}, .before = {.views = {cable}}};
  for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), scan::kRegisterBytes))) {
    Register read(scan::kRegisterBytes);
    std::copy_n(bytes.begin(), std::min(bytes.size(), read.size()), read.begin());
    const std::uint8_t choice = read.front();
    NodeReading& node = ((choice & 0x80U) != 0 ? evidence.before : evidence.now).views.front().nodes[choice >> 6U & 1U];
    if ((choice & 0x20U) != 0) decode_for_switch(read.data(), node.cooling);
    const SignalReading was = node.signals.front();
    require(decode_for_port(choice & 0x1fU, read.data(), node.signals.front()) || node.signals.front() == was,
            "a reply that makes no sense changes nothing");
    check_reading(node.signals.front());
  }
  judge(evidence);
  save_and_replay(evidence);
}

}  // namespace ibwhy::fuzz

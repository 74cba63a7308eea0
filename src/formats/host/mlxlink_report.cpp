#include "formats/host/mlxlink_report.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/strings.hpp"
#include "formats/correction.hpp"
#include "formats/error_rate.hpp"
#include "formats/host/labels.hpp"
#include "formats/host/mlxlink_target.hpp"
#include "model/port_codes.hpp"

namespace ibwhy::formats {
namespace {

constexpr std::size_t kLongestValue = 300;  // room for a recommendation, or a value for each of eight lanes

// "-3,-2,-1,0 [-8..4]"
ModuleMeasure parse_measure(Gauge gauge, std::string_view text) {
  ModuleMeasure measure{.gauge = gauge};
  for (const std::string_view lane : split(text.substr(0, text.find('[')), ',')) {
    if (const auto value = parse_real(lane)) measure.values.push_back(*value);
  }
  const std::string_view range = enclosed(text, '[', ']');
  if (const std::size_t dots = range.find(".."); dots != std::string_view::npos) {
    measure.low = parse_real(range.substr(0, dots));
    measure.high = parse_real(range.substr(dots + 2));
  }
  return measure;
}

// Empty unless every lane has a count, since each is known by its place.
std::vector<std::uint64_t> parse_lane_counts(std::string_view text) {
  std::vector<std::uint64_t> counts;
  for (const std::string_view lane : split(text, ',')) {
    const auto count = parse_number(trim(lane));
    if (!count) return {};
    counts.push_back(*count);
  }
  return counts;
}

Medium parse_cable_type(std::string_view type) {
  if (type.starts_with("Passive copper")) return Medium::PassiveCopper;
  if (type.starts_with("Active cable")) return Medium::ActiveCable;
  if (type.starts_with("Optical Module")) return Medium::Transceiver;
  return type.starts_with("Cable unplugged") ? Medium::Empty : Medium::Unknown;
}

// mlxlink has one state for both layers, and shows "Active" as soon as the link is up. So it never tells whether a
// subnet manager has been there.
void set_state(std::string_view value, PortStatus& status) {
  const std::string state = to_lower(value);
  if (state == "active" || contains(state, "linkup")) {
    status.physical = PhysicalState::LinkUp;
  } else if (state != "n/a" && !state.empty()) {
    status.state = PortState::Down;
    status.physical = state.starts_with("close") ? PhysicalState::Disabled : parse_physical_state(state);
  }
}

// "IB-NDR" or "0x000000e0 (NDR,HDR,EDR)", against "400G" or "0x0001bff2 (400G_4X,200G_2X)".
LinkLayer layer_of_speeds(std::string_view speeds) {
  if (contains(speeds, "DR")) return LinkLayer::InfiniBand;
  return contains(speeds, "G") ? LinkLayer::Ethernet : LinkLayer::Unknown;
}

void observe_module(const std::string& source, const NodeReading& node, Evidence& evidence) {
  const SignalReading& signal = node.signals.front();
  if (signal.status_opcode.value_or(0) < SignalReading::kUnplugged) return;
  Observation observation{
      .kind = signal.status_opcode == SignalReading::kUnplugged ? "module.unplugged" : "module.error",
      .source = {source, node.line},
      .excerpt = signal.recommendation};
  observation.fields.set("host", node.identity.host);
  observation.fields.set("device", node.identity.device);
  observation.fields.set("pci", node.identity.pci);
  observation.fields.set("port", static_cast<std::uint64_t>(signal.port));
  observation.fields.set("value", static_cast<std::uint64_t>(*signal.status_opcode));
  evidence.observations.push_back(std::move(observation));
}

}  // namespace

std::optional<int> opcode_of_recommendation(std::string_view text) {
  constexpr auto kOpcodes = std::to_array<std::pair<std::string_view, int>>({
      {"no issue was observed", 0},
      {"closed by command", 1},
      {"negotiation failure", 2},
      {"no partner detected", 2},
      {"link training", 5},
      {"logical mismatch", 9},
      {"pcs did not", 9},
      {"fec is not locked", 12},
      {"remote fault", 14},
      {"signal integrity", 15},
      {"compliance code mismatch", 16},
      {"large number of physical errors", 17},
      {"speed degradation", 35},
      {"signal not detected", 57},
      {"cable is unplugged", 1024},
      {"long range for non", 1025},
      {"bus stuck", 1026},
      {"unsupported eeprom", 1027},
      {"unsupported cable", 1029},
      {"module temperature", 1030},
      {"shorted cable", 1031},
      {"power budget", 1032},
  });
  const std::string words = to_lower(text.substr(0, kLongestValue));
  const auto found = std::ranges::find_if(kOpcodes, [&](const auto& known) { return contains(words, known.first); });
  return found == kOpcodes.end() ? std::nullopt : std::optional(found->second);
}

void MlxlinkReports::note(const text::Line& line) {
  if (machines_.is_new_command(line)) end_report();
  machines_.note(line);
}

bool MlxlinkReports::read_command(std::string_view text) {
  const auto invocation = find_invocation(text, "mlxlink");
  if (!invocation) return false;
  end_report();
  MlxlinkTarget target = mlxlink_target(*invocation);
  identity_ = std::move(target.identity);
  port_.number = target.port;
  return true;
}

bool MlxlinkReports::set(const std::string& label, std::string_view value, std::uint64_t line) {
  if (labels_.contains(label)) end_report();
  value = value.substr(0, kLongestValue);
  if (!set_link(label, value) && !set_signal(label, value) && !set_counts(label, value) && !set_module(label, value))
    return false;
  if (labels_.empty()) port_.line = static_cast<std::uint32_t>(line);
  labels_.insert(label);
  return true;
}

bool MlxlinkReports::set_link(std::string_view label, std::string_view value) {
  PortStatus& status = port_.status;
  if (label == "state") {
    set_state(value, status);
  } else if (label == "speed" || label == "enabled link speed" || label == "enabled link speed (ext.)") {
    if (status.layer == LinkLayer::Unknown) status.layer = layer_of_speeds(value);
    if (value.starts_with("IB-")) status.rate.speed = parse_speed(value.substr(3)).value_or(Speed::Unknown);
  } else if (label == "width") {
    const std::uint64_t lanes = parse_number(value.substr(0, value.find_first_of("xX"))).value_or(0);
    status.rate.lanes = static_cast<std::uint8_t>(lanes <= kMostLinkLanes ? lanes : 0);
  } else if (label == "link down counter" || label == "link error recovery counter") {
    const Counter counter = label == "link down counter" ? Counter::LinkDowned : Counter::LinkErrorRecovery;
    if (const auto count = parse_number(value)) port_.counters.set(counter, *count);
  } else {
    return false;
  }
  return true;
}

bool MlxlinkReports::set_signal(std::string_view label, std::string_view value) {
  const std::optional<Gauge> gauge = parse_gauge(label);
  if (gauge == Gauge::RawBer) {
    signal_.raw_ber = parse_error_rate(value);
  } else if (gauge == Gauge::EffectiveBer) {
    signal_.effective_ber = parse_error_rate(value);
  } else if (gauge == Gauge::SymbolBer) {
    signal_.symbol_ber = parse_error_rate(value);
  } else if (label == "fec") {
    signal_.correction = parse_correction(value);
    histogram_.set_code(value);
  } else if (label == "status opcode") {
    if (const auto code = parse_number(first_word(value)); code && *code <= UINT16_MAX)
      signal_.status_opcode = static_cast<int>(*code);
  } else if (label == "recommendation") {
    signal_.recommendation = value;
  } else {
    return false;
  }
  return true;
}

bool MlxlinkReports::set_counts(std::string_view label, std::string_view value) {
  constexpr double kSecondsInAMinute = 60;
  if (label == "symbol errors") {
    signal_.symbol_errors = parse_number(value);
  } else if (label == "effective physical errors") {
    signal_.effective_errors = parse_number(value);
  } else if (label == "raw physical errors per lane") {
    signal_.lane_errors = parse_lane_counts(value);
  } else if (label == "time since last clear [min]") {
    if (const double minutes = parse_real(value).value_or(0); minutes > 0 && minutes < UINT32_MAX)
      signal_.seconds = minutes * kSecondsInAMinute;
  } else {
    return histogram_.read(label, value);
  }
  return true;
}

bool MlxlinkReports::set_module(std::string_view label, std::string_view value) {
  if (label == "cable type") {
    signal_.medium = parse_cable_type(value);
    return true;
  }
  for (const auto& [name, field] :
       {std::pair("vendor name", &SignalReading::vendor), std::pair("vendor part number", &SignalReading::part),
        std::pair("vendor serial number", &SignalReading::serial)}) {
    if (label != name) continue;
    if (value != "N/A") signal_.*field = value;
    return true;
  }
  const std::optional<Gauge> gauge = parse_gauge(label);
  if (!gauge || quantity_of(*gauge).aspect != Aspect::Module) return false;
  ModuleMeasure measure = parse_measure(*gauge, value);
  if (!measure.values.empty()) signal_.module.push_back(std::move(measure));
  return true;
}

void MlxlinkReports::end_report() {
  if (labels_.empty()) return;
  if (machines_.has_room()) {
    // A rate says more than a count, so the count is a port's counter only where there is no rate.
    if (signal_.symbol_errors && !signal_.symbol_ber) port_.counters.set(Counter::SymbolErrors, *signal_.symbol_errors);
    machines_.start_repeat_of(identity_.device);
    NodeReading& node = machines_.add_adapter(identity_.device, port_.line);
    node.identity = identity_;
    signal_.port = port_.number;
    signal_.histogram = histogram_.whole();
    if (!signal_.status_opcode) signal_.status_opcode = opcode_of_recommendation(signal_.recommendation);
    node.ports = {port_};
    node.signals = {signal_};
  }
  labels_.clear();
  identity_ = {};
  port_ = {.number = 1};
  signal_ = {};
  histogram_ = {};
}

void MlxlinkReports::finish(const std::string& source, Evidence& evidence) {
  end_report();
  Evidence read;
  machines_.finish(source, read);
  for (const View& view : read.views) {
    for (const NodeReading& node : view.nodes) observe_module(source, node, read);
  }
  evidence.append(std::move(read));
}

}  // namespace ibwhy::formats

#include "formats/fabric/ibdiagnet_module.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "model/light.hpp"

namespace ibwhy::formats {
namespace {

constexpr double kBrightestDbm = 20;  // far above any laser here, and far below any upper limit in microwatts
constexpr double kThousand = 1000;

bool is_module_label(std::string_view label) {
  constexpr auto kLabels = std::to_array<std::string_view>(
      {"source", "identifier", "vendor", "pn", "sn", "length", "type", "temperature", "supplyvoltagereporting"});
  constexpr std::size_t kLongestOfALane = std::string_view("rx1power").size();
  const bool has_direction = label.starts_with("rx") || label.starts_with("tx");
  if (label.ends_with("highthresh") || label.ends_with("lowthresh")) return has_direction || label.starts_with("alarm");
  if (has_direction) return label.size() <= kLongestOfALane && (label.ends_with("power") || label.ends_with("bias"));
  return std::ranges::count(kLabels, label) > 0;
}

std::optional<double> number_before(std::string_view text, std::string_view unit) {
  return text.ends_with(unit) ? parse_real(text.substr(0, text.size() - unit.size())) : std::nullopt;
}

std::optional<double> scaled(std::optional<double> number, double factor) {
  return number ? std::optional(*number * factor) : std::nullopt;
}

// Whole dBm are signed, and ibdiagnet prints their 16 bits as if they were not: 65530 is -6.
double with_sign(double printed) { return printed > INT16_MAX ? printed - (UINT16_MAX + 1) : printed; }

// "1.585 mW, 2.000 dBm". Only the second is always right: 0 dBm comes with "-999.999 mW", and -2 with "inf mW".
std::optional<double> parse_light(std::string_view text) {
  const auto printed = number_before(text.substr(text.find(',') + 1), "dBm");
  if (!printed || with_sign(*printed) > kBrightestDbm) return std::nullopt;
  return std::max(with_sign(*printed), kNoLightDbm);
}

}  // namespace

bool ModuleFields::set(std::string_view label, std::string_view value) {
  constexpr std::size_t kLongestValue = 80;
  constexpr std::size_t kMostFields = 64;  // twice as many as are known
  std::string key = to_lower(label);
  std::erase_if(key, [](char letter) { return letter == ' ' || letter == '\t'; });
  return is_module_label(key) && values_.size() < kMostFields &&
         values_.try_emplace(std::move(key), trim(value).substr(0, kLongestValue)).second;
}

std::string_view ModuleFields::text(std::string_view label) const {
  const auto found = values_.find(label);
  return found == values_.end() || found->second == "N/A" || found->second == "NA" ? std::string_view() : found->second;
}

std::optional<double> ModuleFields::number(std::string_view label, std::string_view unit) const {
  return number_before(text(label), unit);
}

// "Type" is the transmitter's technology. The register gives a length only where the fibre is fixed to the module.
Medium ModuleFields::medium() const {
  const std::string type = to_lower(text("type"));
  if (type.starts_with("copper")) {
    if (contains(type, "active")) return Medium::ActiveCable;
    return contains(type, "unequalized") || contains(type, "passive") ? Medium::PassiveCopper : Medium::Unknown;
  }
  if (!contains(type, " nm") || !is_from_register() || !values_.contains("length")) return Medium::Unknown;
  return number("length", "m").value_or(0) > 0 ? Medium::ActiveCable : Medium::Transceiver;
}

void ModuleFields::describe_module(SignalReading& signal) const {
  signal.vendor = text("vendor");
  signal.part = text("pn");
  signal.serial = text("sn");
  signal.medium = medium();
  signal.module.clear();
  // What a module does not measure is printed as zero.
  if (const double celsius = number("temperature", "C").value_or(0); celsius != 0) {
    signal.module.push_back({.gauge = Gauge::Temperature,
                             .values = {celsius},
                             .low = number("alarmtemperaturelowthresh", "C"),
                             .high = number("alarmtemperaturehighthresh", "C")});
  }
  const auto millivolts = [&](std::string_view label) {
    const auto microvolts = number(label, "uV");
    return microvolts ? std::optional(*microvolts / kThousand) : std::nullopt;
  };
  if (const double supply = millivolts("supplyvoltagereporting").value_or(0); supply != 0) {
    signal.module.push_back({.gauge = Gauge::Voltage,
                             .values = {supply},
                             .low = millivolts("alarmvoltagelowthresh"),
                             .high = millivolts("alarmvoltagehighthresh")});
  }
}

// The limits have no unit. The register has them in whole dBm or in microwatts, which their size tells apart.
ModuleMeasure ModuleFields::light(Gauge gauge, std::string_view direction, std::size_t lanes) const {
  ModuleMeasure measure{.gauge = gauge};
  for (std::size_t lane = 1; lane <= lanes; ++lane) {
    const auto level = parse_light(text(fmt::format("{}{}power", direction, lane)));
    if (!level) return {};
    measure.values.push_back(*level);
  }
  const auto low = number(fmt::format("{}powerlowthresh", direction), "");
  const auto high = number(fmt::format("{}powerhighthresh", direction), "");
  if (!low || !high || !is_from_register()) return measure;
  const auto to_dbm = with_sign(*high) <= kBrightestDbm ? with_sign : dbm_of_microwatts;
  measure.low = to_dbm(*low);
  measure.high = to_dbm(*high);
  return measure;
}

ModuleMeasure ModuleFields::bias(std::size_t lanes) const {
  constexpr double kMilliampsInAStep = 0.002;
  ModuleMeasure measure{.gauge = Gauge::BiasCurrent};
  for (std::size_t lane = 1; lane <= lanes; ++lane) {
    const auto milliamps = number(fmt::format("tx{}bias", lane), "mA");
    if (!milliamps) return {};
    measure.values.push_back(*milliamps);
  }
  // Stronger lasers may count in larger steps, by a factor that is not printed.
  if (!contains(text("type"), "VCSEL")) return measure;
  measure.low = scaled(number("txbiaslowthresh", ""), kMilliampsInAStep);
  measure.high = scaled(number("txbiashighthresh", ""), kMilliampsInAStep);
  return measure;
}

std::vector<ModuleMeasure> ModuleFields::lane_measures(std::size_t lanes) const {
  if (to_lower(text("type")).starts_with("copper")) return {};
  const auto is_all = [](const ModuleMeasure& measure, double level) {
    return std::ranges::all_of(measure.values, [&](double value) { return value == level; });
  };
  std::vector measures{bias(lanes), light(Gauge::RxPower, "rx", lanes), light(Gauge::TxPower, "tx", lanes)};
  // The file shows no states. A link needs light, so dark lanes are another port's, or the port is down or has no
  // sensor.
  if (!measures[1].values.empty() && is_all(measures[1], kNoLightDbm)) return {};
  std::erase_if(measures, [&](const ModuleMeasure& measure) {
    return is_all(measure, kNoLightDbm) ||
           (is_all(measure, 0) && (measure.gauge == Gauge::BiasCurrent || !measure.has_limits()));
  });
  return measures;
}

}  // namespace ibwhy::formats

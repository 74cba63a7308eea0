// The PDDR register's page on the module, as register_access_table.adb in mstflint lays it out.
#include <algorithm>
#include <array>
#include <cmath>

#include "model/light.hpp"
#include "scan/wire/bytes.hpp"
#include "scan/wire/register_layouts.hpp"

namespace ibwhy::scan {
namespace {

constexpr int kModuleLanes = 8;
constexpr std::size_t kNameBytes = 16;

enum class Unit : std::uint8_t { Celsius, Voltage, Bias, Light };

struct MeasureLayout {
  Gauge gauge;
  Unit unit;
  std::size_t at;
  std::size_t limits_at;  // the high one, then the low
  unsigned monitor_bit;
  double least;  // that a module can measure or store
  double most;

  bool is_by_lane() const { return unit == Unit::Bias || unit == Unit::Light; }
};

constexpr auto kMeasures = std::to_array<MeasureLayout>({
    {Gauge::Temperature, Unit::Celsius, 0x4c, 0x80, 8, -50, 126},
    {Gauge::Voltage, Unit::Voltage, 0x4e, 0x84, 9, 1000, 5000},
    {Gauge::BiasCurrent, Unit::Bias, 0x70, 0x90, 12, 0, 525},
    {Gauge::RxPower, Unit::Light, 0x50, 0x88, 11, -60, 15},
    {Gauge::TxPower, Unit::Light, 0x60, 0x8c, 10, -60, 15},
});

double to_hundredths(double value) { return std::round(value * 100) / 100; }

class ModulePage {
 public:
  explicit ModulePage(const std::uint8_t* body) : body_(body) {}

  std::string name_at(std::size_t offset) const {
    const bool is_unwritten =
        std::all_of(body_ + offset, body_ + offset + kNameBytes, [](std::uint8_t byte) { return byte == 0xff; });
    return is_unwritten ? "" : text(body_ + offset, kNameBytes);
  }
  std::uint32_t type() const { return bits(body_ + 0x4, 31, 28); }

  // Older firmware does not say what is monitored. A measure that is not has no limits.
  bool has(const MeasureLayout& layout) const {
    const bool is_ruled_out =
        bits(body_ + 0x9c, 15, 8) != 0 && bits(body_ + 0x9c, layout.monitor_bit, layout.monitor_bit) == 0;
    return !is_ruled_out && half_word(body_ + layout.limits_at) != half_word(body_ + layout.limits_at + 2);
  }

  bool has_second_half_in_use() const { return double_word(body_ + 0x78) != 0; }  // by its lasers' currents

  ModuleMeasure measure(const MeasureLayout& layout, ModuleLanes lanes) const {
    ModuleMeasure read{.gauge = layout.gauge,
                       .low = value_at(layout, layout.limits_at + 2),
                       .high = value_at(layout, layout.limits_at)};
    if (!layout.is_by_lane()) lanes = {.count = 1};
    for (int lane = lanes.first; lane < std::min(lanes.first + lanes.count, kModuleLanes); ++lane)
      read.values.push_back(value_at(layout, layout.at + (2 * static_cast<std::size_t>(lane))));
    return read;
  }

 private:
  // Firmware may ignore the request for microwatts. No module's upper limit is as low as 30 of those.
  bool is_in_dbm(const MeasureLayout& layout) const {
    return static_cast<std::int16_t>(half_word(body_ + layout.limits_at)) <= 30;
  }

  double value_at(const MeasureLayout& layout, std::size_t offset) const {
    const std::uint16_t number = half_word(body_ + offset);
    const auto with_sign = static_cast<std::int16_t>(number);
    switch (layout.unit) {
      case Unit::Celsius: return to_hundredths(with_sign / 256.0);
      case Unit::Voltage: return number / 10.0;
      case Unit::Bias: return to_hundredths(number * 0.002 * (1U << bits(body_ + 0x98, 11, 10)));
      case Unit::Light: break;
    }
    if (is_in_dbm(layout)) return with_sign;
    return dbm_of_microwatts(number);
  }

  const std::uint8_t* body_;
};

bool is_possible(const ModuleMeasure& measure, const MeasureLayout& layout) {
  const auto is_in_range = [&](double value) { return value >= layout.least && value <= layout.most; };
  return measure.has_limits() && is_in_range(*measure.low) && is_in_range(*measure.high) &&
         std::ranges::all_of(measure.values, is_in_range);
}

std::optional<Medium> medium_of(std::uint32_t type) {
  using enum Medium;
  // After these come twisted pair and optics that are built in.
  constexpr std::array kMedia{Unknown, ActiveCable, Transceiver, PassiveCopper, Empty,
                              Unknown, Unknown,     Unknown,     Unknown};
  return type < kMedia.size() ? std::optional(kMedia.at(type)) : std::nullopt;
}

// A module that cannot be read just then shows zeros, where one that works has a supply.
bool is_blank(const ModulePage& page) {
  return page.has(kMeasures[1]) && page.measure(kMeasures[1], {}).values[0] == 0;
}

}  // namespace

bool decode_module(const std::uint8_t* page, ModuleLanes lanes, SignalReading& signal) {
  const ModulePage read(page + 8);
  const std::optional<Medium> medium = medium_of(read.type());
  if (medium == Medium::Empty) {
    signal.medium = Medium::Empty;
    return true;
  }
  std::array names{read.name_at(0x14), read.name_at(0x24), read.name_at(0x3c)};
  if (!medium || !std::ranges::all_of(names, is_printable)) return false;
  if (lanes.is_assumed && read.has_second_half_in_use()) lanes = {};
  std::vector<ModuleMeasure> measures;
  const bool has_measures = medium != Medium::PassiveCopper && !is_blank(read);
  for (const MeasureLayout& layout : kMeasures) {
    if (!has_measures || !read.has(layout)) continue;
    ModuleMeasure measure = read.measure(layout, lanes);
    if (!is_possible(measure, layout)) return false;
    if (!measure.values.empty()) measures.push_back(std::move(measure));
  }
  signal.medium = *medium;
  signal.vendor = std::move(names[0]);
  signal.part = std::move(names[1]);
  signal.serial = std::move(names[2]);
  signal.module = std::move(measures);
  return true;
}

}  // namespace ibwhy::scan

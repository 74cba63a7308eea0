// What ibdiagnet prints of one cable or module, in its .cables file or as a row of CABLE_INFO.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/signal.hpp"

namespace ibwhy::formats {

class ModuleFields {
 public:
  static constexpr std::size_t kPrintedLanes = 4;  // the module's first, whichever port is asked

  // Spaces and letter case in a label do not matter. Returns whether it is one that we use, and comes for the first
  // time.
  bool set(std::string_view label, std::string_view value);
  bool names_a_module() const { return !text("pn").empty() || !text("sn").empty(); }
  bool may_serve_two_ports() const { return text("identifier").starts_with("OSFP"); }

  // Its identity, temperature and voltage, which hold for all of its ports.
  void describe_module(SignalReading& signal) const;
  // The light and bias of its first `lanes`.
  std::vector<ModuleMeasure> lane_measures(std::size_t lanes) const;

 private:
  std::string_view text(std::string_view label) const;  // empty for "N/A"
  std::optional<double> number(std::string_view label, std::string_view unit) const;
  bool is_from_register() const { return text("source").starts_with("PHY"); }  // else from the module's own memory
  Medium medium() const;
  ModuleMeasure light(Gauge gauge, std::string_view direction, std::size_t lanes) const;
  ModuleMeasure bias(std::size_t lanes) const;

  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace ibwhy::formats

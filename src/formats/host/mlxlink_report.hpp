// mlxlink gives the same labelled values as text and as JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "formats/host/machines.hpp"
#include "formats/host/mlxlink_histogram.hpp"
#include "model/evidence.hpp"

namespace ibwhy::formats {

// The status opcode for which the firmware gives this text, for an excerpt that lacks the opcode's own line.
std::optional<int> opcode_of_recommendation(std::string_view text);

// Gathers reports, each about one port. Only the command line above one says which.
class MlxlinkReports {
 public:
  void note(const text::Line& line);  // for every line
  bool read_command(std::string_view text);
  // `label` is as plain_label leaves it. Returns whether it is one that we use. A label that comes a second time
  // starts the next report.
  bool set(const std::string& label, std::string_view value, std::uint64_t line);
  void end_report();
  void finish(const std::string& source, Evidence& evidence);

 private:
  bool set_link(std::string_view label, std::string_view value);
  bool set_signal(std::string_view label, std::string_view value);
  bool set_counts(std::string_view label, std::string_view value);
  bool set_module(std::string_view label, std::string_view value);

  Machines machines_{"mlxlink", "mlxlink", Coverage::Fragment};
  // The report under way.
  std::set<std::string> labels_;
  NodeIdentity identity_;
  PortReading port_{.number = 1};
  SignalReading signal_;
  MlxlinkHistogram histogram_;
};

}  // namespace ibwhy::formats

// The rows of `mlxlink --rx_fec_histogram --show_histogram`.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "model/signal.hpp"

namespace ibwhy::formats {

class MlxlinkHistogram {
 public:
  // "bin 3" with "[3]  120" or "[4:7],120". Returns whether the label is a bin's.
  bool read(std::string_view label, std::string_view value);
  void set_code(std::string_view fec_mode);
  // Empty if rows are missing, since the last bin stands for the most that the code can mend.
  std::vector<FecBin> whole() const;

 private:
  std::map<std::uint64_t, FecBin> bins_;  // by number, since JSON has "Bin 10" before "Bin 2"
  int most_mended_ = 7;                   // by the weakest code that has a histogram
};

}  // namespace ibwhy::formats

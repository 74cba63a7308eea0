// A port that shows another serial number has another cable or module, and what the old one did is over.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "diagnose/place.hpp"
#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

// The detail of a record that a replacement ended.
inline constexpr const char* kReplacedDetail = "replaced";

class ReplacedCables {
 public:
  // Those that this run is the first to see.
  ReplacedCables(const Context& context, const PlaceFinder& places);

  // The context's history, with their faults mended and their events gone. Nothing if there are none.
  std::optional<History> history_after() const;
  // Puts a note in place of what their counters gained since the earlier reading, which either cable may have caused.
  void excuse(Results& results) const;
  bool has(const Suspect& part) const;
  // How long ago the old one was last seen there, or zero if that is not known. Nothing for a port that has kept its
  // cable.
  std::optional<double> seconds_since_old(join::PortId port) const;

 private:
  struct Replacement {
    join::PortId port;
    std::string old_serial;
    double seconds_ago = 0;
  };

  void compare(const Suspect& cable, Moment seen);
  void compare_with_earlier_reading();
  void add(join::PortId port, const std::string& old_serial, std::optional<Moment> seen);
  Candidate note_on(const Replacement& replacement) const;

  const Context& context_;
  const PlaceFinder& places_;
  std::map<join::PortId, Replacement> by_end_;  // both ends of each cable
};

inline std::optional<double> seconds_since_old_cable(const Context& context, join::PortId port) {
  return context.replaced != nullptr ? context.replaced->seconds_since_old(port) : std::nullopt;
}

}  // namespace ibwhy::diagnose

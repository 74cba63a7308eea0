#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/moment.hpp"
#include "model/address.hpp"

namespace ibwhy {

// Both in rising order.
enum class Severity : std::uint8_t { Info, Warning, Critical };
enum class Confidence : std::uint8_t { Possible, Likely, Certain };

enum class Cause : std::uint8_t {
  Cable,
  Cabling,
  Switch,
  AdapterHardware,
  AdapterFirmware,
  Pcie,
  Power,
  Thermal,
  Driver,
  HostConfig,
  SubnetManager,
  Routing,
  Addressing,
  Congestion,
  PeerDown,
  Application,
};
inline constexpr std::size_t kMostCauses = 4;

// The names in the JSON report and the catalog.
std::string_view to_string(Severity severity);
std::string_view to_string(Confidence confidence);
std::string_view to_string(Cause cause);
std::optional<Severity> parse_severity(std::string_view name);
std::optional<Confidence> parse_confidence(std::string_view name);
std::optional<Cause> parse_cause(std::string_view name);
std::string_view describe(Cause cause);  // for people: "cable, connector or module"

// One end of a cable. Zero and empty mean "not known", here and in `Suspect`.
struct LinkEnd {
  Guid guid;  // the node's, or the port's if no other is known
  int port = 0;
  std::string name;
  std::string path;  // the directed route to this end's node, if it has no GUID
  Lid lid;
  std::string rack;
  std::string firmware;
  std::string label;   // on the switch's panel, where that is not the port's number: "1/18/1"
  std::string serial;  // of the cable or module at this end, as are the next two
  std::string vendor;
  std::string part;

  auto operator<=>(const LinkEnd&) const = default;
};

enum class SuspectType : std::uint8_t { Link, Switch, Adapter, Host };

std::string_view to_string(SuspectType type);

struct Suspect {
  SuspectType type = SuspectType::Host;
  std::vector<LinkEnd> ends;  // of a link: one or two
  Guid guid;
  std::string name;  // of a switch
  std::string host;
  std::string host_file;  // stands for a host that has no name, where the input shows several such
  std::string pci;
  std::string device;
  std::string rack;
  std::string firmware;

  auto operator<=>(const Suspect&) const = default;
};

std::string describe_port(int number, const std::string& label);  // "port 35 (panel 1/18/1)"
std::string describe(const LinkEnd& end);                         // "leaf07 port 31"
// A noun phrase: "the cable between leaf07 port 31 and spine02 port 7", "adapter mlx5_0 (0000:02:00.0) in cn012".
std::string describe(const Suspect& suspect);

struct Fact {
  std::string text;
  std::string source;

  auto operator<=>(const Fact&) const = default;
};

struct Step {
  std::string text;
  std::string command;  // ready to paste into a shell; may be empty

  auto operator<=>(const Step&) const = default;
};

struct Event {
  Moment time;
  std::string host;
  std::string text;
};

// What lasts of one faulty part from run to run, whichever others share its finding.
struct FaultyPart {
  std::string key;
  std::string name;  // empty if the fault is of no one part
  Severity severity = Severity::Info;
  std::optional<Moment> since;
  bool rests_on_history = false;  // so it ends if the history forgets it
};

struct Finding {
  std::string id;
  std::vector<std::string> keys;  // one for each faulty part, stable from run to run
  Severity severity = Severity::Info;
  Confidence confidence = Confidence::Possible;
  std::string title;
  std::string meaning;  // a few sentences on what happened
  std::vector<Cause> causes;
  std::vector<Suspect> suspects;
  std::vector<Fact> evidence;
  std::vector<std::string> explains;
  std::vector<Step> next_steps;
  std::vector<std::string> hosts;  // affected
  std::optional<TimeSpan> when;
  std::vector<Event> timeline;  // the first cause, its consequences and any recovery, in order; may be empty
  std::string acknowledged;     // the reason and expiry, if an acknowledgement made this `info`
  std::vector<FaultyPart> parts;
  std::optional<Moment> since;    // when a run of the history first saw it
  std::size_t incidents = 0;      // separate ones, of its one part; zero: they were not counted
  std::vector<std::string> jobs;  // that it ended

  bool is_alarm() const { return severity != Severity::Info; }
};

// What `ibwhy about` says of one finding id.
struct FindingGuide {
  struct Check {
    Cause cause = Cause::Cable;
    std::string how_to_tell;
  };

  std::string id;
  std::string summary;  // one line
  std::string meaning;
  std::vector<Check> checks;
};

}  // namespace ibwhy

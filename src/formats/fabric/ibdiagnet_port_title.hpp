// The line with which ibdiagnet starts each port in its .pm and .cables files.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "formats/fabric/view_builder.hpp"

namespace ibwhy::formats {

struct PortTitle {
  int number = 0;
  Lid lid;
  Guid guid;  // the port's, which on a switch is the node's
  std::uint32_t device_id = 0;
  std::string name;
  std::uint32_t line = 0;
};

// "Port=1 Lid=0x00b4 GUID=0x0002c90300a1b2c0 Device=54002 Port Name=leaf1/U1/P1", in version 1 in lower case
std::optional<PortTitle> parse_port_title(std::string_view text, std::uint32_t line);

// A title does not tell which file it is of, so a reader adds its port only when it has seen a row of its own.
class TitledPorts {
 public:
  bool has(const PortTitle& title) const { return listed_.contains({title.guid, title.number}); }
  PortRef add(const PortTitle& title, ViewBuilder& views);  // a port that comes again starts the next view

 private:
  std::set<std::pair<Guid, int>> listed_;
};

}  // namespace ibwhy::formats

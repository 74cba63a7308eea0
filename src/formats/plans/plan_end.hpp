// One end of a planned cable, as people and their tools write it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/limits.hpp"
#include "formats/fabric/view_builder.hpp"
#include "formats/plans/port_dates.hpp"

namespace ibwhy::formats {

struct PlanEnd {
  std::string name;    // a chip in a director chassis is "name/L16/U2"
  std::string device;  // which adapter of a host
  int port = 0;        // zero: the plan does not say
  // For a label such as "1/2", which is `port` on switches that count chip/port, and this on those that count
  // cage/port.
  std::optional<int> port_in_cage;
  bool is_on_first_chip = false;  // or in the first cage
  bool is_in_later_cage = false;
  bool is_called_switch = false;  // by the heading of its column
  bool is_decimal = false;        // "1.9" for "1/9"
  std::optional<PortDate> date;   // in place of a port
  std::string label;              // as written, if the port may turn out not to be known

  bool says_where() const { return port != 0 || !device.empty() || date; }
  bool is_on_switch() const { return port > limits::kAdapterPorts && device.empty(); }
};

// From a name and a label such as "7", "Port 7", "P7", "1/4/1", "L16/U2/P20", "Blade 16_Port 2/20" or "mlx5_0".
// Nothing if the label makes no sense.
std::optional<PlanEnd> parse_plan_end(std::string_view name, std::string_view label);
// From both in one: "leaf1:7", "leaf1 port 7", "leaf1/P7", "leaf1[7]", or a name alone.
std::optional<PlanEnd> parse_plan_end(std::string_view both);

// Equal for the same port of the same adapter or switch.
std::string key_of(const PlanEnd& end);

// Adds the cable unless it is there already. In the view, port 0 stands for any port.
void add_planned_cable(ViewBuilder& plan, const PlanEnd& first, const PlanEnd& second);

}  // namespace ibwhy::formats

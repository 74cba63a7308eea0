// Finds a plan's tables by their headings.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::formats {

using Cells = std::vector<std::string>;  // of one row, trimmed

// Where a table holds one end of each cable.
struct EndColumns {
  std::size_t name = 0;
  std::optional<std::size_t> port;  // none: it is in the name's cell
  std::optional<std::size_t> adapter;
  std::optional<std::size_t> cage;
  bool is_switch = false;  // by its heading
};

struct PlanColumns {
  std::array<EndColumns, 2> ends;
  std::vector<std::size_t> statuses;
  std::vector<std::size_t> types;  // of the cable, or of an end
  // All that the table covers, with the columns that it does not read.
  std::size_t first = 0;
  std::size_t last = 0;
  bool has_other_port = false;         // a column of ports that belongs to neither end
  bool has_bare_port_between = false;  // right before the second name, so that it may be either end's
  bool is_titled = false;      // the first end is named above the table, and its `name` is the column of its port
  bool lacks_devices = false;  // an export of NetBox or Nautobot that has only the ports, or their ids

  bool has_ports() const { return ends[0].port || ends[1].port; }
  std::vector<std::size_t> of_ends() const;
};

// The tables whose headings stand in this row, from left to right. The row above may hold their first halves.
std::vector<PlanColumns> find_plan_tables(const Cells& row, const Cells& above);
// Those that list the ports of one device, which a title names.
std::vector<PlanColumns> find_titled_tables(const Cells& row);

bool is_heading(std::string_view cell);
// "Port" and "Node 1" are headings wherever they stand, unlike "Port 1" and "leaf1".
bool is_plainly_heading(std::string_view cell);

}  // namespace ibwhy::formats

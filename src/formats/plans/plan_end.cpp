#include "formats/plans/plan_end.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/strings.hpp"
#include "formats/fabric/cursor.hpp"
#include "formats/fabric/ibdiagnet_values.hpp"
#include "formats/plans/plan_words.hpp"
#include "model/address.hpp"

namespace ibwhy::formats {
namespace {

// What is left of "Port 7", "p7", "swp7", "IB1/7" or a spreadsheet's "7.0". Empty if it is no port's number.
std::string_view digits_of_port(std::string_view lower) {
  const std::size_t point = lower.find_last_not_of('0');
  const bool is_whole =
      point != std::string_view::npos && point + 1 < lower.size() && contains(".,", lower.substr(point, 1));
  Cursor text(is_whole ? lower.substr(0, point) : lower);
  const bool may_be_interface = !contains(lower, "/");  // "ib0"
  if (!text.skip("port") && !text.skip("swp") && !text.skip("p") && !may_be_interface) text.skip("ib");
  text.skip("#");
  return text.at_digit() ? text.rest() : std::string_view();
}

bool read_number(std::string_view number, PlanEnd& end) {
  std::string digits(number);
  end.is_decimal = std::ranges::count(digits, '.') == 1;
  std::ranges::replace(digits, '.', '/');
  const std::optional<int> on_panel = parse_panel_port(digits);
  const auto parts = split(digits, '/');
  if (parts.size() == 2 && parse_number(parts[0]) == 1) {
    end.port = parse_panel_port(parts[1]).value_or(0);
    end.port_in_cage = on_panel;
    end.is_on_first_chip = true;
  } else {
    end.port = on_panel.value_or(0);
    end.is_in_later_cage = parts.size() == 2;
  }
  return end.port != 0;
}

// "L16", "S02", "U1", "leaf3"
bool is_board(std::string_view lower) {
  Cursor text(lower);
  const bool has_kind = text.skip("leaf") || text.skip("spine") || text.skip("l") || text.skip("s") || text.skip("u");
  text.number();
  return has_kind && text.ok() && text.rest().empty();
}

// "L16/U2/P20", "U1/P1", "mlx5_0/P1", "mlx5_0:1" or "HCA-2"
bool read_path(std::string_view label, PlanEnd& end) {
  const std::string lower = to_lower(label);
  const std::size_t last = lower.find(" port") != std::string::npos ? lower.find(" port") : lower.find_last_of("/:");
  if (last == std::string::npos) {
    end.device = label;
    return true;
  }
  if (!read_number(digits_of_port(std::string_view(lower).substr(last + 1)), end)) return false;
  const std::string_view first = std::string_view(lower).substr(0, std::min(last, lower.find('/')));
  if (!is_board(first)) {
    end.device = trim(label.substr(0, first.size()));
  } else if (lower.compare(0, last, "u1") != 0) {
    end.name.append("/").append(label.substr(0, last));
  }
  return true;
}

// UFM's "Blade 16_Port 2/20" is port 20 of the second chip on leaf 16.
bool read_blade(Cursor text, PlanEnd& end) {
  const int blade = text.port();
  text.skip("_");
  const int chip = text.expect("port").port();
  const bool has_chip = text.skip("/");
  end.port = has_chip ? text.port() : chip;
  end.name += fmt::format("/L{:02}/U{}", blade, has_chip ? chip : 1);
  return text.ok() && end.port != 0;
}

// NVOS calls the second port of cage 4 "sw4p2".
bool read_cage(std::string_view lower, PlanEnd& end) {
  Cursor text(lower);
  const int cage = text.expect("sw").port();
  const int port = text.expect("p").port();
  if (!text.ok() || !text.rest().empty()) return false;
  end.port = parse_panel_port(fmt::format("{}/{}", cage, port)).value_or(0);
  return end.port != 0;
}

// NetBox shows a port's label after its name, and people write remarks so. An apostrophe keeps a cell from becoming a
// date, and so does a formula such as ="1/9".
std::string_view bare_label(std::string_view label) {
  if (label.ends_with(')')) label = label.substr(0, label.find(" ("));
  if (label.starts_with("=\"") && label.size() > 3 && label.ends_with('"')) label = label.substr(2, label.size() - 3);
  if (label.starts_with('\'')) label.remove_prefix(1);
  return label;
}

bool read_label(std::string_view label, PlanEnd& end) {
  const std::string lower = to_lower(label);
  if (Cursor text(lower); text.skip("blade")) return read_blade(text, end);
  if (read_cage(lower, end)) return true;
  if (label == "0") {  // the first adapter, if the name turns out to be a host's
    end.device = label;
    return true;
  }
  const std::string_view digits = digits_of_port(lower);
  const bool is_number = !digits.empty() && !contains(digits, "p");
  if (PlanEnd numbered = end; is_number && read_number(digits, numbered)) {
    end = std::move(numbered);
    return true;
  }
  // The ports of a table of network flows can pass for the numbers of days.
  if (!is_ip_address(end.name)) end.date = parse_port_date(label);
  if (end.date) return true;
  return !is_number && !contains(label, ",") && std::isalpha(static_cast<unsigned char>(lower[0])) != 0 &&
         read_path(label, end);
}

PortRef add_end(ViewBuilder& plan, const PlanEnd& end, bool is_taken) {
  // Two cables at one port are two adapters of a host, which the plan does not tell apart.
  const ViewBuilder::Index index = is_taken ? plan.add_node() : plan.node(to_lower(end.name + "\n" + end.device));
  plan.describe(index, end.name);
  plan[index].identity.device = end.device;
  plan.port({index, end.port});
  return {index, end.port};
}

}  // namespace

std::optional<PlanEnd> parse_plan_end(std::string_view name, std::string_view label) {
  PlanEnd end{.name = std::string(trim(name))};
  label = bare_label(trim(label));
  // UFM gives the description of a host's adapter as its port.
  if (to_lower(label).starts_with(to_lower(end.name) + " ")) label = trim(label.substr(end.name.size()));
  if (label.empty() || label == "-") return end;
  if (!read_label(label, end)) return std::nullopt;
  if (end.date || end.is_decimal) end.label = label;
  return end;
}

std::optional<PlanEnd> parse_plan_end(std::string_view both) {
  if (both.ends_with(']') || both.ends_with(')')) both.remove_suffix(1);
  // A switch's own description, "MF0;leaf1:MQM8700/U1", holds both of the usual separators.
  const std::size_t chip = contains(both, ";") ? both.rfind("/U") : std::string_view::npos;
  std::size_t end = both.find_first_of(":[(/#", chip == std::string_view::npos ? 0 : chip + 1);
  if (end == std::string_view::npos) end = to_lower(both).find(" port");
  if (end == std::string_view::npos) end = both.rfind(' ');
  if (end == std::string_view::npos) end = to_lower(both).rfind("-p");
  if (const std::size_t at = to_lower(both).rfind("_p"); end == std::string_view::npos && has_digit(both.substr(0, at)))
    end = at;
  if (end == std::string_view::npos || end == 0) return parse_plan_end(both, "");
  if ((both[end] == '-' || both[end] == '_') && !parse_number(both.substr(end + 2))) return parse_plan_end(both, "");
  return parse_plan_end(both.substr(0, end), both.substr(end + 1));
}

std::string key_of(const PlanEnd& end) { return to_lower(fmt::format("{}\n{}\n{}\n", end.name, end.device, end.port)); }

void add_planned_cable(ViewBuilder& plan, const PlanEnd& first, const PlanEnd& second) {
  PortRef from = add_end(plan, first, false);
  PortRef to = add_end(plan, second, false);
  if (from == to || plan.port(from).peer == to) return;
  if (plan.port(from).peer) from = add_end(plan, first, true);
  if (plan.port(to).peer) to = add_end(plan, second, true);
  plan.link(from, to, {});
  plan.link(to, from, {});
  plan.view().coverage = Coverage::Plan;
}

}  // namespace ibwhy::formats

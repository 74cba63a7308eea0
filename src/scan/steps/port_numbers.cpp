#include "scan/steps/port_numbers.hpp"

#include <fmt/format.h>

#include <memory>

#include "model/devices.hpp"
#include "model/panel.hpp"
#include "scan/wire/register_layouts.hpp"

namespace ibwhy::scan {
namespace {

// As far as mlxlink looks.
int last_local_port(const NodeIdentity& node) {
  switch (switch_chip_of(node)) {
    case SwitchChip::SwitchIb: return 36;
    case SwitchChip::Quantum: return 82;
    case SwitchChip::Quantum2: return 130;
    default: return 148;
  }
}

// Zero unless a rule gives the switch's labels, and the port is whole.
int port_at(const PanelPlace& place, const NodeIdentity& node) {
  const std::string label =
      fmt::format("1/{}{}", place.cage, place.position == 0 ? "" : fmt::format("/{}", place.position));
  return place.is_split ? 0 : port_with_panel_label(node, node.port_count, label).value_or(0);
}

class MapReader : public std::enable_shared_from_this<MapReader> {
 public:
  MapReader(Survey& survey, std::uint32_t node, std::function<void()> next)
      : survey_(survey), node_(node), next_(std::move(next)) {}

  void ask(int local) {
    const RegisterRequest request =
        goes_by_labels_ ? RegisterRequest::panel_label(local) : RegisterRequest::infiniband_number(local);
    ask_register(survey_, {node_, 0}, request,
                 [self = shared_from_this(), local](const RegisterReply& reply) { self->take(local, reply); });
  }

 private:
  // The local ports that a whole port leaves unused follow it, and may repeat its number.
  void take(int local, const RegisterReply& reply) {
    const NodeIdentity& identity = survey_.node(node_).identity;
    std::map<int, int>& local_ports = survey_.notes[node_].local_ports;
    if (reply.data != nullptr) {
      const int port =
          goes_by_labels_ ? port_at(decode_panel_place(reply.data), identity) : decode_infiniband_number(reply.data);
      if (port >= 1 && port <= identity.port_count) local_ports.try_emplace(port, local);
    }
    // With a hole in the map, a repeated number might be taken for the port's own.
    if (reply.trouble == Trouble::Unanswered) {
      local_ports.clear();
      next_();
    } else if (reply.trouble != Trouble::Unsupported && local < last_local_port(identity)) {
      ask(local + 1);
    } else if (local_ports.empty() && !std::exchange(goes_by_labels_, true)) {
      ask(1);
    } else {
      next_();
    }
  }

  Survey& survey_;
  std::uint32_t node_;
  std::function<void()> next_;
  bool goes_by_labels_ = false;
};

}  // namespace

std::optional<PortAddress> register_address(const Survey& survey, PortRef port) {
  const NodeNotes& notes = survey.notes[port.node];
  if (notes.registers != Registers::Offered) return std::nullopt;
  if (!is_switch(survey.view.nodes[port.node])) {
    return survey.is_set_up(port) ? std::optional(PortAddress{port.port}) : std::nullopt;
  }
  if (notes.local_ports.empty()) return PortAddress{.number = port.port, .is_local = false};
  const auto local = notes.local_ports.find(port.port);
  return local != notes.local_ports.end() ? std::optional(PortAddress{local->second}) : std::nullopt;
}

void ask_register(Survey& survey, PortRef port, const RegisterRequest& request, RegisterDesk::Handler handler) {
  const NodeReading& node = survey.node(port.node);
  const Lid lid = node.find_port(is_switch(node) ? 0 : port.port)->status.lid.value_or(Lid{});
  survey.registers.ask({port.node, node.identity.device_id, lid}, request, std::move(handler));
}

void read_local_ports(Survey& survey, std::uint32_t node, std::function<void()> next) {
  std::make_shared<MapReader>(survey, node, std::move(next))->ask(1);
}

}  // namespace ibwhy::scan

#include "app/own_registers.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "base/strings.hpp"
#include "model/gap_kinds.hpp"
#include "model/pci.hpp"
#include "scan/own_port.hpp"
#include "snapshot/snapshot.hpp"

namespace ibwhy::app {
namespace {

constexpr scan::Duration kOwnPortTimeout = std::chrono::milliseconds(100);

struct OwnPort {
  NodeReading* adapter;
  const PortReading* port;
};

bool is_left_alone(const NodeIdentity& adapter, const MachineReading& machine) {
  const auto is_its_card = [&](const std::string& address) { return pci_card(address) == pci_card(adapter.pci); };
  return std::ranges::any_of(machine.hung_reads, is_its_card, &HungRead::pci) ||
         std::ranges::any_of(machine.pci, [&](const PciFunction& function) {
           return function.manages_nvswitches && is_its_card(function.address);
         });
}

std::vector<OwnPort> ports_to_ask(View& host) {
  std::vector<OwnPort> ports;
  for (NodeReading& adapter : host.nodes) {
    for (const PortReading& port : adapter.ports) {
      if (scan::may_offer_registers(adapter, port) && !is_left_alone(adapter.identity, host.machine))
        ports.push_back({&adapter, &port});
    }
  }
  return ports;
}

// Children report what they read from a tree. In this one, each port's place in the list names a snapshot of it.
class PortTree final : public input::FileTree {
 public:
  PortTree(const OpenAdapters& open, const std::vector<OwnPort>& ports) : open_(open), ports_(ports) {}

  std::optional<std::string> read(const std::string& path) const override {
    const OwnPort& own = ports_.at(parse_number(path).value());
    std::ostringstream out;
    snapshot::write_snapshot({.now = scan::read_own_port(*open_(), *own.adapter, *own.port, kOwnPortTimeout)}, out);
    return out.str();
  }
  std::vector<std::string> list(const std::string& /*folder*/) const override { return {}; }
  std::optional<std::string> resolve(const std::string& /*path*/) const override { return std::nullopt; }
  std::optional<std::string> link_target(const std::string& /*path*/) const override { return std::nullopt; }

 private:
  const OpenAdapters& open_;
  const std::vector<OwnPort>& ports_;
};

Evidence evidence_in(std::string snapshot) {
  input::MemoryStream stream("", std::move(snapshot));
  Case read;
  snapshot::read_snapshots(stream, read);
  return std::move(read.now);
}

// The registers say more than ethtool's statistics, unless their rates could not be read.
void adopt_signal(const Evidence& read, const OwnPort& own) {
  if (read.views.empty() || read.views.front().nodes.front().signals.empty()) return;
  const SignalReading& signal = read.views.front().nodes.front().signals.front();
  if (signal.bits || own.adapter->find_signal(signal.port) == nullptr) own.adapter->signal_of(signal.port) = signal;
}

// One line for each reason, however many adapters share it.
void add_reasons(const std::map<GapKind, std::vector<GapItem>>& reasons, std::vector<Gap>& not_checked) {
  for (const auto& [kind, ports] : reasons) not_checked.push_back(make_gap(kind, {}, {GapValue(ports, 0)}));
}

}  // namespace

void read_own_registers(const OpenAdapters& open, host::Deadline deadline, View& host, std::vector<Gap>& not_checked) {
  const std::vector<OwnPort> ports = ports_to_ask(host);
  std::vector<host::Task> tasks;
  tasks.reserve(ports.size());
  for (std::size_t index = 0; index < ports.size(); ++index)
    tasks.emplace_back([index](const input::FileTree& tree) { tree.read(std::to_string(index)); });
  host::RememberedTree answers;
  host::run_in_children(PortTree(open, ports), tasks, deadline, answers);
  std::map<GapKind, std::vector<GapItem>> reasons;
  for (std::size_t index = 0; index < ports.size(); ++index) {
    const GapItem name{std::string(trim(host.host + " " + ports[index].adapter->identity.device)),
                       ports[index].port->number};
    const std::optional<std::string> snapshot = answers.read(std::to_string(index));
    const Evidence read = snapshot ? evidence_in(*snapshot) : Evidence{};
    if (!snapshot) reasons[GapKind::RegistersUnanswered].push_back(name);
    for (const Gap& reason : read.not_checked) reasons[reason.kind].push_back(name);
    adopt_signal(read, ports[index]);
  }
  add_reasons(reasons, not_checked);
}

}  // namespace ibwhy::app

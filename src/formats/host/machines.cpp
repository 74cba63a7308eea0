#include "formats/host/machines.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "formats/host/labels.hpp"
#include "model/gap_kinds.hpp"
#include "model/pci.hpp"

namespace ibwhy::formats {
namespace {

// "State: Down" by itself could be about anything.
bool is_only_a_state_line(const NodeReading& node) {
  const auto lacks_more = [](const PortReading& port) {
    return port.status.physical == PhysicalState::Unknown && !port.status.rate.is_known();
  };
  return node.identity.device.empty() && node.signals.empty() && std::ranges::all_of(node.ports, lacks_more);
}

void complete_adapter(NodeReading& node, const std::string& host) {
  node.identity.host = host;
  node.identity.is_virtual_function = is_virtual_device(node.identity.device_id);
  for (PortReading& port : node.ports) {
    if (port.status.layer == LinkLayer::Ethernet) port.status.guid = {};  // it is made up from the MAC address
  }
}

}  // namespace

void Machines::start_next(std::string host) {
  is_between_machines_ = true;
  host_ = std::move(host);
  adapters_.clear();
  adapters_before_command_ = 0;
}

// Some people paste the command without its prompt.
bool Machines::is_new_command(const text::Line& line) const {
  if (line.prompt.serial != prompt_serial_) return contains(line.prompt.command, command_);
  return find_invocation(line.text, command_).has_value();
}

std::string_view Machines::host_of_command(const text::Line& line) const {
  return line.prompt.serial != prompt_serial_ ? line.prompt.host : "";
}

void Machines::note(const text::Line& line) {
  host_in_prefix_ = line.host;
  if (is_new_command(line)) {
    if (!is_on_host_of(line)) start_next(std::string(host_of_command(line)));
    adapters_before_command_ = is_between_machines_ ? 0 : views_.back().nodes.size();
  }
  prompt_serial_ = line.prompt.serial;
}

void Machines::start_again(bool is_of_new_command) { start_next(is_of_new_command ? host_ : ""); }

void Machines::start_repeat_of(std::string_view device) {
  const auto known = adapters_.find(device);
  if (known != adapters_.end()) start_again(known->second < adapters_before_command_);
}

View& Machines::view() {
  if (is_between_machines_) views_.push_back({.tool = tool_, .coverage = coverage_, .host = host_});
  is_between_machines_ = false;
  return views_.back();
}

NodeReading* Machines::find_adapter(std::string_view device) {
  const auto found = adapters_.find(device);
  return found == adapters_.end() ? nullptr : &views_.back().nodes[found->second];
}

NodeReading& Machines::add_adapter(std::string_view device, std::uint64_t line) {
  std::vector<NodeReading>& nodes = view().nodes;
  if (!device.empty()) adapters_[std::string(device)] = nodes.size();
  return nodes.emplace_back(NodeReading{.identity = {.type = NodeType::Adapter, .device = std::string(device)},
                                        .line = static_cast<std::uint32_t>(line)});
}

bool Machines::has_room() { return ++parts_ <= limits::kNodes; }

void Machines::finish(const std::string& source, Evidence& evidence) {
  if (parts_ > limits::kNodes) {
    evidence.gaps.push_back(make_gap<GapKind::OutputTooManyPorts>({source}, tool_, limits::kNodes));
  }
  for (View& view : views_) {
    if (!host_in_prefix_.empty()) view.host = host_in_prefix_;
    view.source = source;
    add_pci_observations(view, evidence);
    std::erase_if(view.nodes, is_only_a_state_line);
    for (NodeReading& node : view.nodes) complete_adapter(node, view.host);
    if (!view.nodes.empty() || !view.machine.pci.empty()) evidence.views.push_back(std::move(view));
  }
}

}  // namespace ibwhy::formats

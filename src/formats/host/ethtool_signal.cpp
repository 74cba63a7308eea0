// The bit errors in `ethtool -S` of an mlx5 interface, as a reading of the port beneath it.
#include <algorithm>
#include <map>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/host/ethtool_command.hpp"
#include "formats/host/interface_names.hpp"
#include "model/gap_kinds.hpp"
#include "model/phy_statistics.hpp"

namespace ibwhy::formats {
namespace {

struct CountedInterface {
  std::string host;
  std::string name;
  std::uint32_t line = 0;
  PhyStatistics statistics;
};

// A VLAN or a partition is "eth2.100" or "ib0.8001", and udev ends the name of a virtual function as in "ens1f0v3".
bool is_named_like_a_child(std::string_view name) {
  const std::size_t last_letter = name.find_last_not_of("0123456789");
  const bool is_virtual = last_letter != std::string_view::npos && last_letter > 0 && last_letter + 1 < name.size() &&
                          name[last_letter] == 'v' && parse_number(name.substr(last_letter - 1, 1));
  return contains(name, ".") || is_virtual;
}

class EthtoolSignalReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    if (commands_.is_after_other_command(line) || line.text.starts_with("NIC statistics")) is_in_output_ = false;
    commands_.note(line);
    if (is_full()) return false;
    const std::string host(line.host.empty() ? line.prompt.host : line.host);
    if (contains(line.text, "==>")) note_device(host, line.text);
    const auto field = split_label(line.text);
    if (field && field->label == "bus-info") note_bus(host, field->value);
    const auto count = field && PhyStatistics::is_row(field->label) ? parse_number(field->value) : std::nullopt;
    if (!count) return false;
    if (!is_in_output_ || counted_.back().statistics.has(field->label)) {
      counted_.push_back(
          {host, interface_in_command(commands_, kEthtoolStatistics), static_cast<std::uint32_t>(line.number)});
    }
    is_in_output_ = true;
    counted_.back().statistics.set(field->label, *count);
    // Any other interface may carry no RDMA, and its other counters are not judged unless some input shows that it
    // does.
    return is_named_like_ipoib(counted_.back().name);
  }

  bool is_full() const override { return counted_.size() > limits::kNodes || adapters_.size() > limits::kNodes; }

  void finish(const std::string& source, Evidence& evidence) override {
    if (is_full()) evidence.gaps.push_back(make_gap<GapKind::OutputTooManyPorts>({source}, "ethtool", limits::kNodes));
    std::map<std::string, View> by_host;
    for (CountedInterface& interface : counted_) {
      if (interface.name.empty()) interface.name = interface_in_path(source, kEthtoolStatistics.file_stem);
      if (!is_named_like_a_child(interface.name)) by_host[interface.host].nodes.push_back(node_beneath(interface));
    }
    for (auto& [host, view] : by_host) {
      view.tool = "ethtool";
      view.coverage = Coverage::Fragment;
      view.host = host;
      evidence.views.push_back(std::move(view));
    }
  }

 private:
  // A row of ibdev2netdev: "mlx5_0 port 1 ==> ib0 (Up)"
  void note_device(const std::string& host, std::string_view row) {
    const std::size_t arrow = row.find("==>");
    const std::size_t device = row.find("mlx5_");
    if (device < arrow)
      adapters_[{host, std::string(first_word(row.substr(arrow + 3)))}].device = first_word(row.substr(device));
  }

  void note_bus(const std::string& host, std::string_view value) {
    const std::string name = interface_in_command(commands_, kEthtoolDriver);
    if (const auto address = parse_pci_address(value); address && !name.empty()) adapters_[{host, name}].pci = *address;
  }

  NodeReading node_beneath(const CountedInterface& interface) const {
    NodeReading node{.line = interface.line, .signals = {interface.statistics.reading()}};
    if (const auto known = adapters_.find({interface.host, interface.name});
        known != adapters_.end() && !interface.name.empty()) {
      node.identity = known->second;
      node.identity.type = NodeType::Adapter;
    } else {
      node.identity.description = interface.name;
    }
    node.identity.host = interface.host;
    PortReading& port = node.port(PhyStatistics::kPort);
    port.line = interface.line;
    if (is_named_like_ipoib(interface.name)) port.status.layer = LinkLayer::InfiniBand;
    return node;
  }

  Machines commands_{"ethtool", "ethtool", Coverage::Fragment};
  std::vector<CountedInterface> counted_;
  std::map<std::pair<std::string, std::string>, NodeIdentity> adapters_;  // by host and interface
  bool is_in_output_ = false;
};

}  // namespace

Format ethtool_signal_format() {
  return {.name = "ethtool's bit errors",
          .anchors = {"ethtool ", " ==> "},
          .make_reader = make_reader<EthtoolSignalReader>,
          .first_words = {"NIC statistics:", "bus-info:", "rx_bits_phy", "rx_pcs_symbol_err_phy",
                          "rx_corrected_bits_phy", "rx_err_lane_"}};
}

}  // namespace ibwhy::formats

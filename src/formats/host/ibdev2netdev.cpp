// ibdev2netdev. "Up" means that the interface has a carrier. That is an Ethernet port's state, and says nothing about
// an InfiniBand port's, which only the long form shows:
//   mlx5_0 port 1 ==> ib0 (Up)
//   0000:81:00.0 mlx5_0 (MT4123 - MCX653105A-HDAT) ConnectX-6 VPI fw 20.31.1014 port 1 (ACTIVE) ==> ib0 (Up)
#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/host/interface_names.hpp"
#include "formats/host/labels.hpp"
#include "formats/host/machines.hpp"
#include "model/gap_kinds.hpp"
#include "model/sysfs_values.hpp"

namespace ibwhy::formats {
namespace {

// A program that logs single rows puts the tool's name before each. That, or what a wrap leaves of it, is no host.
bool is_label_of_a_quotation(std::string_view label) {
  return label.size() > std::string_view("dev").size() && std::string_view("ibdev2netdev").ends_with(label);
}

class Ibdev2netdevReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    is_after_command_ |= machines_.is_new_command(line);
    machines_.note(line);
    const std::size_t arrow = line.text.find("==>");
    if (arrow == std::string_view::npos || is_label_of_a_quotation(line.host)) return false;
    const std::vector<std::string_view> words = split_words(line.text.substr(0, arrow));
    const auto port_word = std::find(words.rbegin(), words.rend(), "port");
    if (port_word == words.rend() || port_word == words.rbegin() || words.front() == "port") return false;
    const auto number = parse_number(*port_word.base());
    const auto pci = parse_pci_address(words.front());
    if (!number || *number > limits::kPorts || (!pci && words.size() != 3)) return false;
    const std::string_view after = line.text.substr(arrow + 3);
    const std::string_view interface = first_word(after);
    const bool is_ipoib = is_named_like_ipoib(interface);
    has_short_ipoib_row_ |= !pci && is_ipoib;
    if ((!pci && !is_interface_name(interface)) || !machines_.has_room()) return true;
    NodeReading& node = adapter_with(words[pci ? 1 : 0], static_cast<int>(*number), interface, line.number);
    PortReading& port = node.port(static_cast<int>(*number));
    port.line = static_cast<std::uint32_t>(line.number);
    port.status.layer = is_ipoib ? LinkLayer::InfiniBand : LinkLayer::Ethernet;
    if (pci) describe_adapter(words, *pci, node.identity);
    if (port_word.base() + 1 != words.end()) port.status.state = parse_port_state(*(port_word.base() + 1));
    if (!is_ipoib && is_interface_name(interface))
      add_interface(node.roce_of(port.number), interface, enclosed(after, '(', ')'), line.number);
    return true;
  }

  void finish(const std::string& source, Evidence& evidence) override {
    if (has_short_ipoib_row_) evidence.not_checked.push_back(make_gap<GapKind::PortStatesNotShown>());
    machines_.drop_those_without_roce();
    machines_.finish(source, evidence);
  }

 private:
  NodeReading& adapter_with(std::string_view device, int number, std::string_view interface, std::uint64_t line) {
    NodeReading* node = machines_.find_adapter(device);
    // A port with several interfaces, such as partitions, has one line for each.
    const bool is_same_port = !std::exchange(is_after_command_, false) && node != nullptr &&
                              node == &machines_.view().nodes.back() && !node->ports.empty() &&
                              node->ports.back().number == number && machines_.find_interface(interface) == nullptr;
    if (node != nullptr && node->find_port(number) != nullptr && !is_same_port) {
      machines_.start_repeat_of(device);
      node = nullptr;
    }
    return node != nullptr ? *node : machines_.add_adapter(device, line);
  }

  static void describe_adapter(const std::vector<std::string_view>& words, const std::string& pci,
                               NodeIdentity& identity) {
    identity.pci = pci;
    if (words[2].starts_with("(MT")) set_from_sysfs(identity, "hca_type", words[2].substr(1));
    const auto firmware = std::find(words.begin(), words.end() - 1, "fw");
    if (firmware != words.end() - 1) identity.firmware = *(firmware + 1);
  }

  void add_interface(RoceReading& roce, std::string_view name, std::string_view state, std::uint64_t line) {
    if (roce.interface.empty()) roce = {roce.port, static_cast<std::uint32_t>(line), std::string(name)};
    if ((state != "Up" && state != "Down") || machines_.find_interface(name) != nullptr) return;
    if (InterfaceReading* interface = machines_.add_interface(name, line)) interface->has_carrier = state == "Up";
  }

  Machines machines_{"ibdev2netdev", "ibdev2netdev", Coverage::Host};
  bool is_after_command_ = false;
  bool has_short_ipoib_row_ = false;
};

}  // namespace

Format ibdev2netdev_format() {
  return {.name = "ibdev2netdev", .anchors = {"==>"}, .make_reader = make_reader<Ibdev2netdevReader>};
}

}  // namespace ibwhy::formats

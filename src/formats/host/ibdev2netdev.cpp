// ibdev2netdev. The short form shows only whether each network interface is up, which says nothing about its port:
//   mlx5_0 port 1 ==> ib0 (Up)
//   0000:81:00.0 mlx5_0 (MT4123 - MCX653105A-HDAT) ConnectX-6 VPI fw 20.31.1014 port 1 (ACTIVE) ==> ib0 (Up)
#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/host/labels.hpp"
#include "formats/host/machines.hpp"
#include "model/gap_kinds.hpp"
#include "model/sysfs_values.hpp"

namespace ibwhy::formats {
namespace {

class Ibdev2netdevReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    is_after_command_ |= machines_.is_new_command(line);
    machines_.note(line);
    const std::size_t arrow = line.text.find("==>");
    if (arrow == std::string_view::npos) return false;
    const std::vector<std::string_view> words = split_words(line.text.substr(0, arrow));
    const auto port_word = std::find(words.rbegin(), words.rend(), "port");
    if (port_word == words.rend() || port_word == words.rbegin() || words.front() == "port") return false;
    const auto number = parse_number(*port_word.base());
    const auto pci = parse_pci_address(words.front());
    if (!number || *number > limits::kPorts || (!pci && words.size() != 3)) return false;
    if (!pci) {
      has_short_form_ = true;
    } else if (machines_.has_room()) {
      PortReading& port = add_port(words, *pci, static_cast<int>(*number), line.number);
      if (port_word.base() + 1 != words.end()) port.status.state = parse_port_state(*(port_word.base() + 1));
      // Interfaces can be renamed, so one that is not plainly IPoIB is given the benefit of the doubt.
      port.status.layer =
          trim(line.text.substr(arrow + 3)).starts_with("ib") ? LinkLayer::InfiniBand : LinkLayer::Ethernet;
    }
    return true;
  }

  void finish(const std::string& source, Evidence& evidence) override {
    if (has_short_form_) evidence.not_checked.push_back(make_gap<GapKind::PortStatesNotShown>());
    machines_.finish(source, evidence);
  }

 private:
  PortReading& add_port(const std::vector<std::string_view>& words, const std::string& pci, int number,
                        std::uint64_t line) {
    NodeReading* node = machines_.find_adapter(words[1]);
    // A port with several interfaces, such as partitions, has one line for each.
    const bool is_same_port = !std::exchange(is_after_command_, false) && node != nullptr &&
                              node == &machines_.view().nodes.back() && !node->ports.empty() &&
                              node->ports.back().number == number;
    if (node != nullptr && node->find_port(number) != nullptr && !is_same_port) {
      machines_.start_repeat_of(words[1]);
      node = nullptr;
    }
    if (node == nullptr) node = &machines_.add_adapter(words[1], line);
    node->identity.pci = pci;
    if (words[2].starts_with("(MT")) set_from_sysfs(node->identity, "hca_type", words[2].substr(1));
    const auto firmware = std::find(words.begin(), words.end() - 1, "fw");
    if (firmware != words.end() - 1) node->identity.firmware = *(firmware + 1);
    PortReading& port = node->port(number);
    port.line = static_cast<std::uint32_t>(line);
    return port;
  }

  Machines machines_{"ibdev2netdev", "ibdev2netdev", Coverage::Host};
  bool is_after_command_ = false;
  bool has_short_form_ = false;
};

}  // namespace

Format ibdev2netdev_format() {
  return {.name = "ibdev2netdev", .anchors = {"==>"}, .make_reader = make_reader<Ibdev2netdevReader>};
}

}  // namespace ibwhy::formats

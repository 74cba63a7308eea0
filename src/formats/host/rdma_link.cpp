// iproute2's `rdma link`. Only an InfiniBand port has a LID, and older versions start with "1/1: mlx5_0/1:".
//   link mlx5_0/1 subnet_prefix fe80:0000:0000:0000 lid 5 sm_lid 1 lmc 0 state ACTIVE physical_state LINK_UP

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/host/interface_names.hpp"
#include "formats/host/machines.hpp"
#include "model/gap_kinds.hpp"
#include "model/sysfs_values.hpp"

namespace ibwhy::formats {
namespace {

class RdmaLinkReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    machines_.note(line);
    const std::vector<std::string_view> words = split_words(line.text);
    const bool is_heading = words.size() > 2 && (words[0] == "link" || words[0].ends_with(':')) &&
                            (words[2] == "subnet_prefix" || words[2] == "state") && begin_port(words[1], line.number);
    const bool ends_wrapped_row = may_have_interface_ && !words.empty() && (words[0] == "netdev" || key_ == "netdev");
    may_have_interface_ = is_open_ || ends_wrapped_row;
    if (!may_have_interface_) return false;
    for (std::size_t at = is_heading ? 2 : 0; at < words.size(); ++at) take_word(words[at], line.number);
    return true;
  }

  void finish(const std::string& source, Evidence& evidence) override {
    if (is_open_ || is_cut_) evidence.gaps.push_back(make_gap<GapKind::OutputCutShort>({source}, "rdma link"));
    machines_.finish(source, evidence);
  }

 private:
  bool begin_port(std::string_view name, std::uint64_t line) {
    if (name.ends_with(':')) name.remove_suffix(1);
    const std::vector<std::string_view> parts = split(name, '/');
    const auto number = parts.size() == 2 && !parts[0].empty() ? parse_number(parts[1]) : std::nullopt;
    if (!number || *number > limits::kPorts || !machines_.has_room()) return false;
    is_cut_ |= is_open_;
    is_open_ = true;
    NodeReading* node = machines_.find_adapter(parts[0]);
    if (node != nullptr && node->find_port(static_cast<int>(*number)) != nullptr) {
      machines_.start_repeat_of(parts[0]);
      node = nullptr;
    }
    if (node == nullptr) node = &machines_.add_adapter(parts[0], line);
    node_ = node;
    port_ = &node->port(static_cast<int>(*number));
    port_->line = static_cast<std::uint32_t>(line);
    port_->status.layer = LinkLayer::Ethernet;
    return true;
  }

  // Word by word, since mail may wrap the line between a key and its value.
  void take_word(std::string_view word, std::uint64_t line) {
    if (key_ == "netdev" && is_interface_name(word)) {
      RoceReading& roce = node_->roce_of(port_->number);
      roce.interface = word;
      roce.line = static_cast<std::uint32_t>(line);
    }
    if (is_open_) take_status(word);
    key_ = word;
  }

  void take_status(std::string_view word) {
    if (key_ == "subnet_prefix") port_->status.layer = LinkLayer::InfiniBand;
    if (key_ == "lid" || key_ == "sm_lid") set_from_sysfs(*port_, key_, word);
    if (key_ == "lmc") set_from_sysfs(*port_, "lid_mask_count", word);
    if (key_ == "state") port_->status.state = parse_port_state(word);
    if (key_ == "physical_state") {
      port_->status.physical = parse_physical_state(word);
      is_open_ = false;
    }
  }

  Machines machines_{"rdma link", "rdma", Coverage::Host};
  NodeReading* node_ = nullptr;  // the newest, so nothing has moved it
  PortReading* port_ = nullptr;  // likewise
  std::string key_;
  bool is_open_ = false;
  bool may_have_interface_ = false;  // which comes last, if at all
  bool is_cut_ = false;
};

}  // namespace

Format rdma_link_format() {
  return {
      .name = "rdma link", .anchors = {"subnet_prefix", "physical_state"}, .make_reader = make_reader<RdmaLinkReader>};
}

}  // namespace ibwhy::formats

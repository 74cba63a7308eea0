// ibdiagnet2.net_dump, a table of ports for each switch, and net_dump_ext, one table with bit error rates.
#include <algorithm>
#include <map>
#include <ranges>

#include "base/strings.hpp"
#include "formats/correction.hpp"
#include "formats/error_rate.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"
#include "formats/fabric/ibdiagnet_frame.hpp"
#include "formats/fabric/ibdiagnet_values.hpp"

namespace ibwhy::formats {
namespace {

constexpr std::size_t kMostColumns = 40;  // about twice as many as ibdiagnet prints

// A cable whose far end is known by the label on its panel, which that node's own table may come to explain.
struct LabelledCable {
  PortRef near;
  Guid far_guid;
  std::string far_label;
  Lid far_lid;
  std::string far_description;
};

class NetDumpReader final : public FabricReader {
 public:
  NetDumpReader() : FabricReader("ibdiagnet net_dump") {}

 private:
  bool read_line(const text::Line& line) override {
    const Cursor text(line.text);
    if (IbdiagnetFrame::is_part(text)) {
      if (IbdiagnetFrame::is_opening(text)) end_run();
      frame_.read(text);
      return false;
    }
    if (text.at("\"")) return read_switch(text);
    if (contains(line.text, "PhysSta")) return read_columns(line.text);
    if (columns_.empty() || line.text.starts_with('#')) return false;
    const bool is_row = text.at("SW :") || text.at("CA :") || text.at("N/A :") || Cursor(text).at_digit();
    if (!is_row || !contains(line.text, ":")) return false;
    if (split_row(line.text) && (columns_.contains("Ty") ? read_signal() : read_port())) return true;
    if (!contains(line.text, " :")) return false;  // a time of day, in some other text
    report_damaged(line.number);
    has_lost_line_ = true;
    return true;
  }

  // `"leaf1", Mellanox, 0x0002c90300a1b2c0, LID 24`
  bool read_switch(Cursor text) {
    const std::string description = text.quoted();
    text.expect(",").until(",");
    const Guid guid = text.expect("0x").guid();
    const Lid lid = text.expect(", LID").lid();
    if (!text.ok()) return false;
    if (views_.find(to_string(guid))) end_run();
    switch_ = views_.node(guid);
    views_[*switch_].identity.type = NodeType::Switch;
    views_.describe(*switch_, description);
    views_.set_lid({*switch_, 0}, lid);
    return true;
  }

  bool read_columns(std::string_view line) {
    const auto names = split(line, ':');
    if (names.size() > kMostColumns) return false;
    columns_.clear();
    for (std::size_t index = 0; index < names.size(); ++index) {
      std::string name(names[index]);
      std::erase_if(name, [](char letter) { return letter == ' ' || letter == '\t'; });
      columns_.emplace(name, index);
    }
    column_count_ = names.size();
    return true;
  }

  // The last column is a description, which may hold colons itself.
  bool split_row(std::string_view line) {
    cells_.clear();
    while (cells_.size() + 1 < column_count_) {
      const std::size_t colon = line.find(':');
      if (colon == std::string_view::npos) return false;
      cells_.push_back(trim(line.substr(0, colon)));
      line.remove_prefix(colon + 1);
    }
    cells_.push_back(trim(line));
    return true;
  }

  std::string_view cell(std::string_view name) const {
    const auto found = columns_.find(name);
    return found == columns_.end() ? std::string_view() : cells_[found->second];
  }

  std::optional<int> port_number() const {
    return parse_panel_port(columns_.contains("IB#")   ? cell("IB#")
                            : columns_.contains("#IB") ? cell("#IB")
                                                       : cell("#"));
  }

  void read_status(PortStatus& status) const {
    status.state = parse_port_state(cell("Sta"));
    status.physical = parse_physical_state(cell("PhysSta"));
    if (status.state == PortState::Down) return;
    status.rate = parse_rate(std::string(cell("LWA")).append(cell("LSA"))).value_or(Rate{});
    status.mtu = mtu_from_code(parse_number(cell("MTU")).value_or(0));
  }

  // Retransmission is in the FEC mode's name from HDR on, and before that in a column of its own.
  Correction correction() const {
    const Correction resending = parse_correction(columns_.contains("RTR") ? cell("RTR") : cell("Retran"));
    return resending == Correction::Retransmission ? resending : parse_correction(cell("FECmode"));
  }

  bool read_port() {
    const std::optional<int> number = port_number();
    const Guid far = parse_guid(cell("NeighborGuid")).value_or(Guid{});
    Cursor name(cells_.back());
    const std::string description = far ? name.quoted() : "";
    if (!number || !name.ok()) return false;
    if (!switch_) return true;
    const PortRef near{*switch_, *number};
    read_status(views_.port(near).status);
    if (views_.port(near).status.state != PortState::Down && correction() != Correction::Unknown)
      views_[*switch_].signal_of(*number).correction = correction();
    numbers_[{*switch_, std::string(cell("#"))}] = *number;
    if (far) cables_.push_back({near, far, std::string(cell("N#")), Cursor(cell("NLID")).lid(), description});
    return true;
  }

  bool read_signal() {
    const std::optional<int> number = port_number();
    const std::optional<Guid> guid = parse_guid(cell("GUID"));
    if (!number || !guid) return false;
    const PortRef where{views_.node(to_string(*guid)), *number};
    NodeReading& node = views_[where.node];
    const bool is_new = node.find_port(*number) == nullptr;
    node.identity.type = cell("Ty") == "SW" ? NodeType::Switch : NodeType::Adapter;
    views_.describe(where.node, Cursor(cells_.back()).quoted());
    views_.set_port_guid(where, *guid);
    if (const Lid lid = Cursor(cell("LID")).lid(); lid.is_assigned()) views_.set_lid(where, lid);
    read_status(views_.port(where).status);
    if (!is_new || views_.port(where).status.state == PortState::Down) return true;
    node.signals.push_back({.port = *number,
                            .raw_ber = parse_error_rate(cell("RawBER")),
                            .effective_ber = parse_error_rate(cell("EffectiveBER")),
                            .symbol_ber = parse_error_rate(cell("SymbolBER")),
                            .effective_errors = parse_number(cell("EffectiveErr")),
                            .symbol_errors = parse_number(cell("SymbolErr")),
                            .correction = correction()});
    return true;
  }

  // An adapter's label ends in its port number, after its PCI address: "B184D0F0/0/0/1".
  std::optional<PortRef> place_far_end(const LabelledCable& cable) {
    const auto known = views_.find(to_string(cable.far_guid));
    if (const auto found = known ? numbers_.find({*known, cable.far_label}) : numbers_.end(); found != numbers_.end()) {
      return PortRef{*known, found->second};
    }
    std::optional<int> port = parse_panel_port(cable.far_label);
    if (!port) port = parse_panel_port(cable.far_label.substr(cable.far_label.rfind('/') + 1));
    if (!port) return std::nullopt;
    const PortRef where{known ? *known : views_.node(adapter_key(cable.far_guid, *port, cable.far_description)), *port};
    views_.add_key(to_string(cable.far_guid), where.node);
    views_.describe(where.node, cable.far_description);
    views_.set_port_guid(where, cable.far_guid);
    views_.set_lid(where, cable.far_lid);
    return where;
  }

  void end_run() {
    const std::size_t listed = views_.view().nodes.size();
    bool is_whole = frame_.is_whole() && !cables_.empty() && !has_lost_line_ && !has_marked_omission();
    for (const LabelledCable& cable : cables_) {
      views_.set_line(views_.port(cable.near).line);
      const std::optional<PortRef> far = place_far_end(cable);
      if (far) views_.link(cable.near, *far, views_.port(cable.near).status.rate);
      is_whole = is_whole && far;
    }
    views_.infer_switches();
    auto& nodes = views_.view().nodes;
    const auto others = std::ranges::subrange(nodes.begin() + static_cast<std::ptrdiff_t>(listed), nodes.end());
    if (std::ranges::any_of(others, [](const NodeReading& node) { return node.identity.type == NodeType::Switch; })) {
      frame_.has_begun() ? report_cut_short() : report_excerpt();
    } else if (is_whole) {
      views_.view().coverage = Coverage::Subnet;
      for (NodeReading& node : others) node.identity.type = NodeType::Adapter;
    }
    views_.end_view();
    cables_.clear();
    numbers_.clear();
    switch_.reset();
    has_lost_line_ = false;
  }

  void end_input() override { end_run(); }

  IbdiagnetFrame frame_;
  std::map<std::string, std::size_t, std::less<>> columns_;  // by name, without spaces
  std::size_t column_count_ = 0;
  std::vector<std::string_view> cells_;
  std::optional<ViewBuilder::Index> switch_;
  std::map<std::pair<ViewBuilder::Index, std::string>, int> numbers_;  // by label
  std::vector<LabelledCable> cables_;
  bool has_lost_line_ = false;
};

}  // namespace

Format ibdiagnet_net_dump_format() {
  return {.name = "ibdiagnet net_dump",
          .anchors = {"IBDIAG", "PhysSta", ", LID ", "File closed at"},
          .make_reader = make_reader<NetDumpReader>};
}

}  // namespace ibwhy::formats

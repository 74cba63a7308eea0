// `ibnetdiscover -p`: a line for each port, after the progress lines of `-s` if that was given.
#include <set>

#include "base/strings.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"

namespace ibwhy::formats {
namespace {

struct ListedPort {
  NodeType type = NodeType::Unknown;
  Lid lid;
  int number = 0;
  Guid guid;
  std::string description;
};

// "SW    19  6 0x00066a00ec002dea"
ListedPort read_port(Cursor& text) {
  ListedPort port;
  if (text.skip("SW")) {
    port.type = NodeType::Switch;
  } else if (text.skip("CA")) {
    port.type = NodeType::Adapter;
  } else {
    port.type = NodeType::Router;
    text.expect("RT");
  }
  port.lid = text.lid();
  port.number = text.port();
  port.guid = text.expect("0x").guid();
  return port;
}

class PortListReader final : public RecordReader {
 public:
  PortListReader() : RecordReader("ibnetdiscover -p") {}

 private:
  bool starts_record(Cursor line) const override {
    if (line.at("DR path")) return contains(line.rest(), "portnum");
    read_port(line);
    return line.ok() && !line.at("(") && !line.at_line_end();  // else it is the far end, on a wrapped line
  }

  bool read_record(Cursor record) override {
    if (record.at("DR path")) return read_progress(record);
    ListedPort near = read_port(record);
    std::string rate(record.word());
    rate += record.word();
    std::optional<ListedPort> far;
    if (record.skip("-")) {
      far = read_port(record);
      near.description = record.expect("( '").until("' - '");
      far->description = record.until("' )");
    } else {
      near.description = record.expect("'").until("'");
    }
    if (!record.ok()) return false;

    if (listed_.contains({near.guid, near.number})) end_run();
    listed_.insert({near.guid, near.number});
    const PortRef from = add(near);
    // The rate of a port with no cable is a leftover.
    if (far) views_.link(from, add(*far), parse_rate(rate).value_or(Rate{}));
    return true;
  }

  // "DR path slid 0; dlid 0; 0 -> new Channel Adapter {0011750000790cd4} portnum 1" names the local port.
  bool read_progress(Cursor record) {
    if (!record.skip("DR path slid 0; dlid 0; 0 -> new")) return true;
    end_run();
    record.until("{");
    origin_node_ = record.guid();
    origin_port_ = record.expect("} portnum").port();
    return record.ok();
  }

  PortRef add(const ListedPort& port) {
    const bool is_switch = port.type == NodeType::Switch;
    const auto index =
        is_switch ? views_.node(port.guid) : views_.node(adapter_key(port.guid, port.number, port.description));
    const PortRef where{index, port.number};
    views_[index].identity.type = port.type;
    views_.describe(index, port.description);
    views_.port(where);
    views_.set_port_guid(where, port.guid);
    views_.set_lid(where, port.lid);
    // An adapter's port has the node's GUID, or that plus its number.
    const std::uint64_t offset = port.guid.value - origin_node_.value;
    if (origin_node_ && is_switch && offset == 0) views_.view().origin = PortRef{index, 0};
    if (origin_node_ && !is_switch && port.number == origin_port_ &&
        (offset == 0 || (!views_.view().origin && offset == static_cast<std::uint64_t>(port.number)))) {
      views_.view().origin = where;
    }
    return where;
  }

  void end_run() {
    constexpr std::size_t kLongestExcerpt = 100;  // nobody picks out more lines by hand
    if (views_.is_closed() && views_.has_whole_switches()) {
      views_.view().coverage = Coverage::Subnet;
    } else if (origin_node_ || (listed_.size() > kLongestExcerpt && has_both_types())) {
      report_cut_short();
    } else if (!listed_.empty()) {
      report_excerpt();
    }
    views_.end_view();
    listed_.clear();
    origin_node_ = {};
  }

  // A long list of only switches or only adapters was filtered on purpose.
  bool has_both_types() {
    std::set<NodeType> types;
    for (const NodeReading& node : views_.view().nodes) {
      for (const PortReading& port : node.ports) {
        if (port.peer) types.insert(node.identity.type);
      }
    }
    return types.size() > 1;
  }

  void end_records() override { end_run(); }

  std::set<std::pair<Guid, int>> listed_;
  Guid origin_node_;
  int origin_port_ = 0;
};

}  // namespace

Format ibnetdiscover_ports_format() {
  return {.name = "ibnetdiscover -p",
          .anchors = {"portnum"},
          .make_reader = make_reader<PortListReader>,
          .first_words = {"SW ", "CA ", "RT "}};
}

}  // namespace ibwhy::formats

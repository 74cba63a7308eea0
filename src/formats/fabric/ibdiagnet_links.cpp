// The .lst file of ibdiagnet and OpenSM: a line for each cable, with numbers in hex.
#include <set>

#include "base/limits.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"
#include "formats/fabric/ibdiagnet_frame.hpp"

namespace ibwhy::formats {
namespace {

struct End {
  NodeIdentity identity;
  Guid port_guid;
  Lid lid;
  int port = 0;
};

// "{ SW Ports:24 SystemGUID:.. NodeGUID:.. PortGUID:.. VenID:.. DevID:.. Rev:.. {leaf1} LID:0004 PN:21 }"
End read_listed_end(Cursor& text) {
  End end;
  const std::string_view type = text.expect("{").word();  // "SW-SM" holds the manager
  end.identity.type = type.starts_with("SW")   ? NodeType::Switch
                      : type.starts_with("CA") ? NodeType::Adapter
                                               : NodeType::Router;
  end.identity.port_count = static_cast<int>(text.at_most(text.expect("Ports:").hex(), limits::kPorts));
  end.identity.system_guid = text.expect("SystemGUID:").guid();
  end.identity.guid = text.expect("NodeGUID:").guid();
  end.port_guid = text.expect("PortGUID:").guid();
  end.identity.vendor_id = static_cast<std::uint32_t>(text.expect("VenID:").hex());
  const auto device = static_cast<std::uint32_t>(text.expect("DevID:").hex());
  end.identity.device_id = device > UINT16_MAX ? device >> 16U : device;  // OpenSM pads the far end's on the right
  text.expect("Rev:").hex();
  end.identity.description = text.expect("{").until("} LID:");
  end.lid = Lid{static_cast<std::uint16_t>(text.at_most(text.hex(), UINT16_MAX))};
  end.port = static_cast<int>(text.at_most(text.expect("PN:").hex(), limits::kPorts));
  text.expect("}");
  return end;
}

class LinkListReader final : public RecordReader {
 public:
  LinkListReader() : RecordReader("ibdiagnet lst") {}

 private:
  bool starts_record(Cursor line) const override {
    if (IbdiagnetFrame::is_part(line)) return true;
    line.expect("{").word();
    return line.at("Ports:");
  }

  bool read_record(Cursor record) override {
    if (IbdiagnetFrame::is_part(record)) {
      if (IbdiagnetFrame::is_opening(record)) end_run();
      frame_.read(record);
      return true;
    }
    const End near = read_listed_end(record);
    const End far = read_listed_end(record);
    std::string rate(record.expect("PHY=").word());
    const PortState state = parse_port_state(record.expect("LOG=").word());
    if (record.skip("SPD=")) rate += record.word();
    has_lost_line_ = has_lost_line_ || !record.ok();
    if (!record.ok()) return false;

    if (listed_.contains({near.identity.guid, near.port})) end_run();
    listed_.insert({near.identity.guid, near.port});
    const PortRef from = add(near, state);
    views_.link(from, add(far, state), parse_rate(rate).value_or(Rate{}));
    return true;
  }

  PortRef add(const End& end, PortState state) {
    const PortRef where{views_.node(end.identity.guid), end.port};
    views_[where.node].identity = end.identity;
    views_.set_port_guid(where, end.port_guid);
    views_.set_lid(where, end.lid);
    views_.port(where).status.state = state;
    return where;
  }

  // OpenSM lists each cable from both ends. ibdiagnet lists it once, so only its frame shows that all are there.
  void end_run() {
    constexpr std::size_t kLinesOfOneCable = 2;
    const bool is_whole = frame_.is_whole() || (views_.is_closed() && listed_.size() > kLinesOfOneCable);
    if (is_whole && !has_lost_line_ && !has_marked_omission()) views_.view().coverage = Coverage::Subnet;
    views_.end_view();
    listed_.clear();
    has_lost_line_ = false;
  }

  void end_records() override { end_run(); }

  IbdiagnetFrame frame_;
  std::set<std::pair<Guid, int>> listed_;
  bool has_lost_line_ = false;
};

}  // namespace

Format ibdiagnet_links_format() {
  return {.name = "ibdiagnet lst", .anchors = {"IBDIAG", "SystemGUID:"}, .make_reader = make_reader<LinkListReader>};
}

}  // namespace ibwhy::formats

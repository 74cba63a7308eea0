// ibhosts, ibswitches, ibrouters, ibnodes and `ibnetdiscover -l`: a line for each node, and no links.
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"

namespace ibwhy::formats {
namespace {

// `Ca : 0x0002c90300a1b2c0 ports`
NodeIdentity read_start(Cursor& text) {
  NodeIdentity identity;
  if (text.skip("Switch")) {
    identity.type = NodeType::Switch;
  } else if (text.skip("Rt") || text.skip("Router")) {
    identity.type = NodeType::Router;
  } else {
    identity.type = NodeType::Adapter;
    text.expect("Ca");
  }
  identity.guid = text.expect(": 0x").guid();
  text.expect("ports");
  return identity;
}

class NodeListReader final : public RecordReader {
 public:
  NodeListReader() : RecordReader("ibnodes") {}

 private:
  bool starts_record(Cursor line) const override {
    const bool is_adapter = line.at("Ca : 0x");  // enough to know that a line which is cut short was ours
    read_start(line);
    return is_adapter || line.ok();
  }

  bool read_record(Cursor record) override {
    NodeIdentity identity = read_start(record);
    identity.port_count = record.port();
    if (record.skip("devid")) identity.device_id = static_cast<std::uint32_t>(record.hex());
    if (record.skip("vendid")) identity.vendor_id = static_cast<std::uint32_t>(record.hex());
    identity.description = record.quoted();
    PortStatus own;
    if (record.skip("enhanced port 0") || record.skip("base port 0")) {
      own.lid = record.expect("lid").lid();
      own.lmc = static_cast<std::uint8_t>(record.at_most(record.expect("lmc").number(), 7));
    }
    if (!record.ok()) return false;
    views_.view().lists_all_adapters |= identity.type == NodeType::Adapter;
    const ViewBuilder::Index index = views_.node(identity.guid);
    views_[index].identity = std::move(identity);
    if (own.lid) views_.port({index, 0}).status = own;
    return true;
  }
};

}  // namespace

Format ibnodes_format() {
  return {.name = "ibnodes",
          .anchors = {},
          .make_reader = make_reader<NodeListReader>,
          .first_words = {"Ca ", "Switch", "Rt ", "Router"}};
}

}  // namespace ibwhy::formats

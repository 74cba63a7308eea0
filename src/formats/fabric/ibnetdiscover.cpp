// ibnetdiscover's topology file, which ibdiagnet also writes and ibsim loads.
#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"

namespace ibwhy::formats {
namespace {

constexpr std::array<std::string_view, 7> kSettings{
    "vendid =", "devid =", "sysimgguid =", "switchguid =", "caguid =", "hcaguid =", "rtguid ="};

NodeType skip_node_type(Cursor& text) {
  if (text.skip("Switch")) return NodeType::Switch;
  if (text.skip("Ca") || text.skip("Hca")) return NodeType::Adapter;
  return text.skip("Rt") ? NodeType::Router : NodeType::Unknown;
}

// "S-0002c90300a1b2c0" is a switch and its GUID. In ibsim's files an id can be any name.
NodeIdentity identity_of(std::string_view id) {
  constexpr std::size_t kLength = 18;
  const auto guid = id.size() == kLength && id[1] == '-' ? parse_hex(id.substr(2)) : std::nullopt;
  if (!guid) return {};
  const NodeType type = id[0] == 'S' ? NodeType::Switch : id[0] == 'R' ? NodeType::Router : NodeType::Adapter;
  return {.type = type, .guid = Guid{*guid}};
}

// "Tue Jun 15 19:06:08 2021"
std::optional<Moment> parse_time(Cursor text) {
  constexpr std::string_view kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
  text.word();
  const std::size_t month = kMonths.find(text.word());
  const auto day = static_cast<int>(text.at_most(text.number(), 31));
  const auto hour = static_cast<int>(text.at_most(text.number(), 23));
  const auto minute = static_cast<int>(text.at_most(text.expect(":").number(), 59));
  const auto second = static_cast<double>(text.at_most(text.expect(":").number(), 60));
  const auto year = static_cast<int>(text.at_most(text.number(), 9999));
  if (!text.ok() || month == std::string_view::npos) return std::nullopt;
  return Moment{Clock::Local, civil_seconds(year, static_cast<int>(month / 3) + 1, day, hour, minute, second)};
}

// One end of a cable: `[7]`, then the number on a chassis and the port's GUID where they apply.
struct CableEnd {
  int port = 0;
  Guid guid;
  std::optional<Lid> lid;
};

CableEnd read_end(Cursor& text) {
  CableEnd end{.port = text.expect("[").port()};
  text.expect("]");
  if (text.skip("[ ext")) text.until("]");
  if (text.skip("(")) {
    end.guid = text.guid();
    text.expect(")");
  }
  return end;
}

struct Cable {
  CableEnd near;
  CableEnd far;
  std::uint8_t lmc = 0;
  std::string far_id;
  std::string far_description;
  std::optional<Rate> rate;  // none: no rate was printed
};

void read_cable_comment(Cursor& text, Cable& cable) {
  if (text.skip("lid")) {
    cable.near.lid = text.lid();
    cable.lmc = static_cast<std::uint8_t>(text.at_most(text.expect("lmc").number(), 7));
  }
  if (text.at("\"")) cable.far_description = text.quoted();
  if (text.skip("lid")) cable.far.lid = text.lid();
  const std::string_view word = Cursor(text).word();
  cable.rate = contains(word, "?") ? Rate{} : parse_rate(word);
}

class TopologyReader final : public RecordReader {
 public:
  TopologyReader() : RecordReader("ibnetdiscover") {}

 private:
  bool starts_record(Cursor line) const override {
    if (line.at("[")) {
      read_end(line);
      return line.at("\"");
    }
    if (skip_node_type(line) != NodeType::Unknown) return line.port() > 0 && line.at("\"");
    line.skip("#");
    return line.at("Topology file :") || line.at("Initiated from node") ||
           std::ranges::any_of(kSettings, [&](std::string_view setting) { return line.at(setting); });
  }

  bool read_record(Cursor record) override {
    if (record.at("[")) return read_cable(record);
    if (const NodeType type = skip_node_type(record); type != NodeType::Unknown) return read_node(type, record);
    record.skip("#");
    if (record.skip("Topology file :")) {
      end_run();
      run_.has_title = true;
      views_.view().time = parse_time(record.expect("generated on"));
      return true;
    }
    if (!record.skip("Initiated from node")) return read_setting(record);
    if (!views_.view().nodes.empty()) end_run();
    run_.origin_node = record.guid();
    run_.origin_port = record.expect("port").guid();
    return record.ok();
  }

  bool read_setting(Cursor record) {
    const std::string name = record.until("=");
    const std::uint64_t value = record.hex();
    if (!record.ok()) return false;
    if (name == "vendid") {
      next_.vendor_id = static_cast<std::uint32_t>(value);
    } else if (name == "devid") {
      next_.device_id = static_cast<std::uint32_t>(value);
    } else {
      (name == "sysimgguid" ? next_.system_guid : next_.guid) = Guid{value};
    }
    run_.current.reset();
    return true;
  }

  bool read_node(NodeType type, Cursor record) {
    NodeIdentity identity = next_;
    identity.type = type;
    identity.port_count = record.port();
    const std::string id = record.quoted();
    if (record.skip("#")) identity.description = record.at("\"") ? record.quoted() : record.rest_of_line();
    PortStatus own;
    if (record.skip("enhanced port 0") || record.skip("base port 0")) {
      own.lid = record.expect("lid").lid();
      if (record.skip("lmc")) own.lmc = static_cast<std::uint8_t>(record.at_most(record.number(), 7));
    }
    if (!record.ok()) return false;

    if (const auto known = views_.find(id); known && views_[*known].identity.port_count > 0) end_run();
    const ViewBuilder::Index index = named(id);
    NodeReading& node = views_[index];
    if (node.identity.guid) identity.guid = node.identity.guid;
    if (identity.description.empty()) identity.description = node.identity.guid ? node.identity.description : id;
    node.identity = std::move(identity);
    node.line = views_.line();
    if (own.lid) views_.port({index, 0}).status = own;
    run_.current = index;
    next_ = {};
    return true;
  }

  bool read_cable(Cursor record) {
    Cable cable{.near = read_end(record)};
    cable.far_id = record.quoted();
    cable.far = read_end(record);
    if (record.skip("#")) read_cable_comment(record, cable);
    if (!record.ok() || (run_.has_title && run_.has_rates && !cable.rate)) return false;
    run_.has_rates = run_.has_rates || cable.rate;

    const PortRef far{named(cable.far_id), cable.far.port};
    views_.describe(far.node, std::move(cable.far_description));
    set_addresses(far, cable.far);
    // An excerpt may leave out the line that names the node, and then its cables must not go to the one before.
    if (run_.current && is_listed({*run_.current, cable.near.port})) run_.current.reset();
    if (!run_.current) {
      views_.port(far).status.rate = cable.rate.value_or(Rate{});
      return true;
    }
    const PortRef near{*run_.current, cable.near.port};
    set_addresses(near, cable.near);
    views_.port(near).status.lmc = cable.lmc;
    views_.link(near, far, cable.rate.value_or(Rate{}));
    return true;
  }

  bool is_listed(PortRef where) {
    const PortReading* port = views_[where.node].find_port(where.port);
    return port != nullptr && port->peer;
  }

  ViewBuilder::Index named(const std::string& id) {
    if (const auto known = views_.find(id)) return *known;
    const ViewBuilder::Index index = views_.node(id);
    views_[index].identity = identity_of(id);
    return index;
  }

  void set_addresses(PortRef where, const CableEnd& end) {
    views_.set_port_guid(where, end.guid);
    if (end.lid) views_.set_lid(where, *end.lid);
  }

  void set_origin() {
    View& view = views_.view();
    for (ViewBuilder::Index index = 0; run_.origin_node && index < view.nodes.size(); ++index) {
      const NodeReading& node = view.nodes[index];
      if (node.identity.guid != run_.origin_node) continue;
      if (node.identity.type == NodeType::Switch) view.origin = PortRef{index, 0};
      for (const PortReading& port : node.ports) {
        if (port.status.guid == run_.origin_port && !view.origin) view.origin = PortRef{index, port.number};
      }
    }
  }

  void end_run() {
    set_origin();
    if (views_.is_closed() && !has_marked_omission()) {
      views_.view().coverage = Coverage::Subnet;
    } else if (run_.has_title || run_.origin_node) {
      report_cut_short();
    } else if (!views_.view().nodes.empty()) {
      report_excerpt();
    }
    views_.end_view();
    run_ = {};
  }

  void end_records() override {
    if (next_ != NodeIdentity{} && !views_.view().nodes.empty()) report_cut_short();
    end_run();
  }

  struct Run {
    bool has_title = false;
    bool has_rates = false;
    Guid origin_node;
    Guid origin_port;
    std::optional<ViewBuilder::Index> current;
  };

  Run run_;
  NodeIdentity next_;  // from the settings above a node's line
};

}  // namespace

Format ibnetdiscover_format() {
  return {.name = "ibnetdiscover",
          .anchors = {"Topology file", "Initiated from",
                      "vendid=", "devid=", "sysimgguid=", "switchguid=", "caguid=", "\"S-", "\"H-"},
          .make_reader = make_reader<TopologyReader>,
          .first_words = {"Switch", "Hca"}};
}

}  // namespace ibwhy::formats

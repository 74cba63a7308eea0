// smpquery's portinfo, nodeinfo, nodedesc and pkeys; ibportstate; saquery's node and port records.
#include <array>
#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "formats/fabric/dotted_field.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"
#include "formats/fabric/port_info.hpp"

namespace ibwhy::formats {
namespace {

constexpr std::size_t kMostFields = 100;    // more than PortInfo has, which is the largest answer
constexpr std::size_t kMostKeys = 0x10000;  // every P_Key that there is

// saquery's names for the fields of NodeInfo.
std::string_view smpquery_name(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kNames{{{"lid", "Lid"},
                                                                                 {"node_type", "NodeType"},
                                                                                 {"num_ports", "NumPorts"},
                                                                                 {"sys_guid", "SystemGuid"},
                                                                                 {"node_guid", "Guid"},
                                                                                 {"port_guid", "PortGuid"},
                                                                                 {"device_id", "DevId"},
                                                                                 {"port_num", "LocalPort"},
                                                                                 {"vendor_id", "VendorId"}}};
  for (const auto& [theirs, ours] : kNames) {
    if (name == theirs) return ours;
  }
  return name;
}

// One answer, and whom it came from if its title says so.
struct Answer {
  std::uint64_t line = 0;
  std::optional<Lid> lid;
  std::optional<DirectedRoute> route;
  std::optional<int> port;
  NamedFields fields;

  std::optional<std::uint64_t> number(std::string_view name, std::uint64_t most = UINT64_MAX) const {
    const auto found = fields.find(name);
    const auto value = found == fields.end() ? std::nullopt : parse_number(found->second);
    return value && *value <= most ? value : std::nullopt;
  }
  std::optional<Lid> lid_field(std::string_view name) const {
    const auto value = number(name, UINT16_MAX);
    return value ? std::optional(Lid{static_cast<std::uint16_t>(*value)}) : std::nullopt;
  }
  int port_field(std::string_view name, int otherwise) const {
    const auto value = number(name, limits::kPorts);
    return value ? static_cast<int>(*value) : otherwise;
  }
};

class QueryReader final : public FabricReader {
 public:
  QueryReader() : FabricReader("smpquery") {}

 private:
  bool read_line(const text::Line& line) override {
    Cursor text(line.text);
    text.skip("#");
    if (text.skip("Port info:") || text.skip("Node info:") || text.skip("Switch info:") ||
        text.skip("NodeRecord dump:") || text.skip("PortInfoRecord dump:")) {
      read_title(text);
      return true;
    }
    if (const auto field = parse_dotted_field(line.text)) return read_field(*field);
    read_command(line.text);
    return read_keys(text);
  }

  // "Lid 2 port 1", or "DR path slid 65535; dlid 65535; 0,1 port 3"
  void read_title(Cursor text) {
    end_answer();
    answer_.line = views_.line();
    if (text.skip("Lid")) answer_.lid = text.lid();
    if (text.skip("DR path slid")) {
      text.until("dlid");
      text.until(";");
      answer_.route = parse_directed_route(text.word());
    }
    text.until("port");
    if (const int port = text.port(); text.ok()) answer_.port = port;
  }

  bool read_field(const DottedField& field) {
    if (field.name == "Node Description") {
      if (asked_) views_.describe(place_asked().node, std::string(field.value));
      asked_.reset();
      return true;
    }
    const std::string_view name = smpquery_name(field.name);
    if (answer_.fields.contains(name) || answer_.fields.size() == kMostFields) end_answer();
    if (answer_.line == 0) answer_.line = views_.line();
    answer_.fields.emplace(name, field.value);
    return is_port_info() || answer_.fields.contains("NodeType") || answer_.fields.contains("GidPrefix");
  }

  bool is_port_info() const {
    const NamedFields& fields = answer_.fields;
    return fields.contains("LinkState") || fields.contains("PhysLinkState") || fields.contains("LinkWidthActive") ||
           fields.contains("LinkSpeedActive") || fields.contains("LinkSpeedExtActive");
  }

  // The answers to nodedesc and pkeys have no title, so only the command line above them says who was asked.
  void read_command(std::string_view line) {
    const std::size_t start = line.find("smpquery");
    if (start == std::string_view::npos) return;
    Cursor text(line.substr(start));
    text.word();
    const std::string query = to_lower(text.word());
    const Lid lid = text.lid();
    const int port = text.at_digit() ? text.port() : 1;
    asked_.reset();
    keys_.clear();
    if (text.ok() && text.at_line_end() && (query == "nodedesc" || query == "nd" || query.starts_with("pkey"))) {
      asked_ = {lid, port};
    }
  }

  // "8: 0xffff 0x8001 0x0000 ...", and at the end "64 pkeys capacity for this port".
  bool read_keys(Cursor text) {
    text.number();
    if (text.skip("pkeys capacity")) {
      if (asked_) {
        const PortRef where = place_asked();
        views_[where.node].partitions = {{.port = where.port, .keys = keys_}};
      }
      asked_.reset();
      return true;
    }
    if (!asked_ || !text.skip(":")) return false;
    while (text.at("0x") && keys_.size() < kMostKeys) {
      const auto key = static_cast<std::uint16_t>(text.at_most(text.hex(), UINT16_MAX));
      if ((key & 0x7fffU) != 0) keys_.push_back(key);
    }
    return true;
  }

  PortRef place_asked() {
    const PortRef where{views_.node(asked_->first), asked_->second};
    if (views_[where.node].ports.empty()) views_.set_lid(where, asked_->first);
    return where;
  }

  void end_answer() {
    const std::uint32_t line = views_.line();
    views_.set_line(answer_.line);
    if (answer_.fields.contains("NodeType")) {
      add_node_info();
    } else if (is_port_info()) {
      add_port_info();
    }
    views_.set_line(line);
    answer_ = {};
  }

  ViewBuilder::Index find_node() {
    if (!answer_.lid) answer_.lid = answer_.lid_field("EndPortLid");
    if (answer_.route) return views_.node(to_string(*answer_.route));
    if (!answer_.lid) answer_.lid = answer_.lid_field("Lid");
    return answer_.lid && answer_.lid->is_assigned() ? views_.node(*answer_.lid) : views_.add_node();
  }

  void add_node_info() {
    const Guid guid{answer_.number("Guid").value_or(0)};
    const auto known = guid ? views_.find(to_string(guid)) : std::nullopt;
    ViewBuilder::Index index = find_node();
    if (known && *known != index) {  // one node under two addresses must not look like twins
      views_.end_view();
      index = find_node();
    }
    views_.add_key(to_string(guid), index);
    views_[index].route = answer_.route;
    NodeIdentity& identity = views_[index].identity;
    const std::string& type = answer_.fields["NodeType"];
    identity.type = type == "Switch" ? NodeType::Switch : type == "Router" ? NodeType::Router : NodeType::Adapter;
    identity.guid = guid;
    identity.system_guid = Guid{answer_.number("SystemGuid").value_or(0)};
    identity.port_count = answer_.port_field("NumPorts", 0);
    identity.device_id = static_cast<std::uint32_t>(answer_.number("DevId", UINT32_MAX).value_or(0));
    identity.vendor_id = static_cast<std::uint32_t>(answer_.number("VendorId", UINT32_MAX).value_or(0));
    views_.describe(index, answer_.fields["NodeDescription"]);
    const PortRef where{index, answer_.port_field("LocalPort", 1)};
    views_.set_port_guid(where, Guid{answer_.number("PortGuid").value_or(0)});
    if (answer_.lid) views_.set_lid(where, *answer_.lid);
  }

  // Asked for port 0, an adapter answers for the port that the query came through.
  PortRef find_port() {
    const ViewBuilder::Index index = find_node();
    const int asked = answer_.port.value_or(answer_.port_field("PortNum", 0));
    const bool is_outer_port = answer_.number("CapMask") == 0;
    const bool is_management_port = asked == 0 && answer_.number("GuidCap") == 1;
    NodeType& type = views_[index].identity.type;
    if (type == NodeType::Unknown && asked > 0 && is_outer_port) type = NodeType::Switch;
    if (type == NodeType::Unknown && is_management_port) type = NodeType::Switch;
    return {index, asked > 0 || type == NodeType::Switch ? asked : answer_.port_field("LocalPort", 1)};
  }

  void add_port_info() {
    PortRef where = find_port();
    if (views_.port(where).status.state != PortState::Unknown) {  // another reading
      views_.end_view();
      where = find_port();
    }
    views_[where.node].route = answer_.route;
    PortStatus& status = views_.port(where).status;
    const Guid guid = status.guid;
    status = status_from_text(answer_.fields);
    status.guid = guid;
    // Only port 0 of a switch holds addresses.
    if (answer_.number("CapMask").value_or(0) != 0) {
      status.lid = answer_.lid_field("Lid");
      status.sm_lid = answer_.lid_field("SMLid");
      status.lmc = static_cast<std::uint8_t>(answer_.number("LMC", 7).value_or(0));
    }
    if (!status.lid && answer_.lid && answer_.lid->is_assigned()) views_.set_lid(where, *answer_.lid);
  }

  void end_input() override {
    // Where the first fields are there, nobody has picked lines out, and the last should be there too.
    const NamedFields& fields = answer_.fields;
    const bool is_port_cut = fields.contains("GidPrefix") && !fields.contains("RespTimeVal");
    const bool is_node_cut = fields.contains("BaseVers") && !fields.contains("VendorId");
    if (is_port_cut || is_node_cut) report_cut_short();
    end_answer();
  }

  Answer answer_;
  std::optional<std::pair<Lid, int>> asked_;
  std::vector<std::uint16_t> keys_;
};

}  // namespace

Format smpquery_format() {
  return {.name = "smpquery",
          .anchors = {"Port info:", "Node info:", "Switch info:", "NodeRecord", "PortInfoRecord", ":..", ":…",
                      "LinkWidthActive:", "smpquery", "pkeys capacity"},
          .make_reader = make_reader<QueryReader>,
          .first_words = {"lid..", "node_type.."}};
}

}  // namespace ibwhy::formats

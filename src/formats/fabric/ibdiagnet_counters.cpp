// The .pm file of ibdiagnet 1 and 2: each port's counters in hex.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/strings.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"
#include "formats/fabric/ibdiagnet_values.hpp"

namespace ibwhy::formats {
namespace {

// ibdiagnet names a port "host/mlx5_0/P1", "switch/U1/P7", or "S<system GUID>/N<node GUID>/P7" for want of a name.
void read_name(std::string_view name, NodeIdentity& identity) {
  constexpr std::size_t kGuidNameLength = 17;  // a letter and sixteen digits
  const auto parts = split(name, '/');
  if (parts.size() < 2) return;
  if (parts[1].size() == kGuidNameLength && parts[1][0] == 'N') {
    identity.guid = parse_guid(parts[1].substr(1)).value_or(Guid{});
  } else if (parts[1].starts_with("mlx")) {
    identity.type = NodeType::Adapter;
    identity.host = parts[0];
    identity.device = parts[1];
  } else if (parts[0].size() != kGuidNameLength || !parse_hex(parts[0].substr(1))) {
    identity.description = parts[0];
  }
}

class CounterFileReader final : public FabricReader {
 public:
  CounterFileReader() : FabricReader("ibdiagnet pm") {}

 private:
  bool read_line(const text::Line& line) override {
    if (line.text.starts_with("Port=")) return read_title(line.text);
    const std::size_t equals = line.text.find('=');
    if (!port_ || equals == std::string_view::npos) return false;
    const std::string_view name = trim(line.text.substr(0, equals));
    if (contains(name, " ") || !contains(name, "_")) return false;
    ++rows_;
    if (const auto counter = counter_called(name)) {
      add_ibdiagnet_count(views_.port(*port_).counters, *counter, trim(line.text.substr(equals + 1)));
    }
    return true;
  }

  // Every port lists the same fifty names.
  std::optional<Counter> counter_called(std::string_view name) {
    constexpr std::size_t kMostNames = 1000;  // bounds the memory if the input is something else
    if (const auto known = names_.find(name); known != names_.end()) return known->second;
    if (names_.size() == kMostNames) names_.clear();
    return names_.emplace(name, parse_ibdiagnet_counter(name)).first->second;
  }

  // "Port=1 Lid=0x00b4 GUID=0x0002c90300a1b2c0 Device=54002 Port Name=leaf1/U1/P1", in version 1 in lower case
  bool read_title(std::string_view title) {
    const std::string lower = to_lower(title);
    Cursor text(lower);
    const int number = text.expect("port=").port();
    const Lid lid = text.expect("lid=").lid();
    const Guid guid = text.expect("guid=").guid();
    if (port_ && !text.ok()) report_damaged(views_.line());
    if (port_) usual_rows_ = std::min(usual_rows_, rows_);
    port_.reset();
    rows_ = 0;
    if (!text.ok()) return false;

    if (!listed_.insert({guid, number}).second) {
      views_.end_view();
      listed_ = {{guid, number}};
    }
    port_ = PortRef{views_.node(to_string(guid)), number};
    NodeIdentity& identity = views_[port_->node].identity;
    if (text.skip("device=") || text.skip("dev=")) identity.device_id = static_cast<std::uint32_t>(text.number());
    text.skip("port name=");
    read_name(title.substr(title.size() - text.rest().size()), identity);
    views_.set_port_guid(*port_, guid);
    views_.set_lid(*port_, lid);
    return true;
  }

  void end_input() override {
    if (port_ && usual_rows_ != SIZE_MAX && rows_ < usual_rows_ &&
        !views_.port(*port_).counters.get(Counter::RcvData)) {
      report_cut_short();
    }
  }

  std::map<std::string, std::optional<Counter>, std::less<>> names_;
  std::optional<PortRef> port_;
  std::set<std::pair<Guid, int>> listed_;
  std::size_t rows_ = 0;
  std::size_t usual_rows_ = SIZE_MAX;  // the fewest of any earlier port
};

}  // namespace

Format ibdiagnet_counters_format() {
  return {.name = "ibdiagnet pm", .anchors = {"Lid=0x", " lid=0x"}, .make_reader = make_reader<CounterFileReader>};
}

}  // namespace ibwhy::formats

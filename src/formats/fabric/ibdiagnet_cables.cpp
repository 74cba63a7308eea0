// ibdiagnet2.cables: the cable or module of each port, as labelled lines below the port's title.
#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"
#include "formats/fabric/ibdiagnet_frame.hpp"
#include "formats/fabric/ibdiagnet_module.hpp"
#include "formats/fabric/ibdiagnet_port_title.hpp"

namespace ibwhy::formats {
namespace {

// How many of the printed lanes are the port's own, by the end of its name: "P7", "P7/half", "P1/cage/port" or
// "P1/cage/port/half" on a switch, and "P1" or "B9D0F0/0/0/1" on an adapter.
std::size_t own_lanes(const PortTitle& title, const ModuleFields& fields) {
  constexpr std::size_t kAll = ModuleFields::kPrintedLanes;
  const std::vector<std::string_view> parts = split(title.name, '/');
  const auto label = std::find_if(parts.begin() + 1, parts.end(), [](std::string_view part) {
    return part.starts_with('P') && parse_number(part.substr(1));
  });
  switch (parts.end() - label) {
    case 0: return title.number == 1 && parts.back() == "1" ? kAll : 0;
    case 1: return fields.may_serve_two_ports() && title.number % 2 == 0 ? 0 : kAll;
    case 2: return label[1] == "1" && !fields.may_serve_two_ports() ? kAll / 2 : 0;
    case 3: return label[2] == "1" ? kAll : 0;
    default: return label[2] == "1" && label[3] == "1" ? kAll / 2 : 0;
  }
}

class CableFileReader final : public FabricReader {
 public:
  CableFileReader() : FabricReader("ibdiagnet cables") {}

 private:
  static constexpr std::uint64_t kMostRecordLines = 200;  // about three times as many as there are

  bool read_line(const text::Line& line) override {
    if (const Cursor text(line.text); IbdiagnetFrame::is_part(text)) {
      end_record();
      frame_.read(text);
      return false;
    }
    if (line.text.starts_with("Port=")) {
      end_record();
      title_ = parse_port_title(line.text, views_.line());
      return false;
    }
    const std::size_t colon = line.text.find(':');
    if (!title_ || colon == std::string_view::npos || line.number - title_->line > kMostRecordLines) return false;
    return fields_.set(line.text.substr(0, colon), line.text.substr(colon + 1)) && fields_.names_a_module();
  }

  void end_record() {
    if (title_ && fields_.names_a_module()) add_module(*title_);
    title_.reset();
    fields_ = {};
  }

  void add_module(const PortTitle& title) {
    if (ports_.has(title)) first_users_.clear();
    const PortRef port = ports_.add(title, views_);
    SignalReading& signal = views_[port.node].signal_of(port.port);
    fields_.describe_module(signal);
    std::ranges::move(fields_.lane_measures(own_lanes(title, fields_)), std::back_inserter(signal.module));
    if (signal.serial.empty()) return;
    const std::string system = title.name.substr(0, title.name.find('/'));
    const auto [first, is_new] = first_users_.try_emplace({system, signal.serial}, port);
    if (!is_new) share_module(first->second, port);
  }

  // On a switch the lower port has the first lanes. Of two adapters behind one cage, nothing tells which has them.
  void share_module(PortRef one, PortRef other) {
    if (one.node != other.node || one.port > other.port) forget_lanes(one);
    if (one.node != other.node || other.port > one.port) forget_lanes(other);
  }

  void forget_lanes(PortRef port) {
    std::erase_if(views_[port.node].signal_of(port.port).module,
                  [](const ModuleMeasure& measure) { return quantity_of(measure.gauge).meaning == Meaning::Light; });
  }

  // The cut may be in the middle of a serial number or a limit. The reader of ibdiagnet's log makes a gap of it.
  void end_input() override {
    if (!frame_.awaits_closing() || has_marked_omission()) end_record();
  }

  IbdiagnetFrame frame_;
  TitledPorts ports_;
  std::optional<PortTitle> title_;
  ModuleFields fields_;
  std::map<std::pair<std::string, std::string>, PortRef> first_users_;  // by the system's name and the module's serial
};

}  // namespace

Format ibdiagnet_cables_format() {
  return {.name = "ibdiagnet cables",
          .anchors = {"IBDIAG", "Lid=0x", "File closed at"},
          .make_reader = make_reader<CableFileReader>};
}

}  // namespace ibwhy::formats

// ibdiagnet's log, and those files of its folder that add nothing to the others. Its warnings and errors are messages,
// which signatures read.
#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"
#include "formats/fabric/ibdiagnet_frame.hpp"

namespace ibwhy::formats {
namespace {

constexpr std::array<std::string_view, 12> kMarks{"Loading IBDIAGNET from",     "Running version: \"IBDIAGNET",
                                                  "-I- Discovering ...",        "-I- Fabric Discover",
                                                  "-I- Stages Status Report",   "-I- Stage Warnings Errors",
                                                  "-I- PM Counters Info",       "-I- IPoIB Subnets Check",
                                                  "ibdiagnet fabric SM report", "GROUP PKey:0x",
                                                  "LID : Out Port(s)",          "Node Name="};

class RunLogReader final : public FabricReader {
 public:
  RunLogReader() : FabricReader("ibdiagnet") {}

 private:
  bool read_line(const text::Line& line) override {
    Cursor text(line.text);
    if (IbdiagnetFrame::is_part(text)) {
      if (IbdiagnetFrame::is_opening(text) && frame_.awaits_closing()) report_cut_short();
      frame_.read(text);
      return true;
    }
    if (text.skip("Master SM")) return read_master(text);
    if (text.at("-I- Stage") || text.at("-I- Done.")) awaits_summary_ = false;
    if (text.at("Running version: \"IBDIAGNET")) awaits_summary_ = true;
    return frame_.awaits_closing() || awaits_summary_ || contains(line.text, "ibis_gsi_mad_ctrl") ||
           std::ranges::any_of(kMarks, [&](std::string_view mark) { return text.at(mark); });
  }

  // "Master SM: Port=0 LID=180 GUID=0x0002c90300a1b2c0 devid=54002 Priority:12 Node_Type=SW"
  bool read_master(Cursor text) {
    ManagerReading manager{.state = ManagerState::Master};
    text.expect(": Port=").port();
    manager.lid = text.expect("LID=").lid();
    manager.port_guid = text.expect("GUID=").guid();
    text.until("Priority:");
    manager.priority = static_cast<int>(text.at_most(text.number(), 15));
    if (!text.ok()) return false;
    views_.view().managers.push_back(manager);
    views_.end_view();
    return true;
  }

  void end_input() override {
    if (frame_.awaits_closing() || awaits_summary_) report_cut_short();
  }

  IbdiagnetFrame frame_;
  bool awaits_summary_ = false;
};

}  // namespace

Format ibdiagnet_log_format() {
  return {.name = "ibdiagnet",
          .anchors = {"IBDIAG", "ibdiagnet", "Master SM", "PKey:0x", "Out Port(s)", "Node Name=", "ibis_gsi"},
          .make_reader = make_reader<RunLogReader>,
          .first_words = {"-I- "}};
}

}  // namespace ibwhy::formats

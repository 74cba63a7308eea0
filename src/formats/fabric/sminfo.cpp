// sminfo: "sm lid 1 sm guid 0x2c90300a1b2c1, activity count 306 priority 0 state 3 SMINFO_MASTER".
#include <algorithm>

#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"

namespace ibwhy::formats {
namespace {

class ManagerReader final : public RecordReader {
 public:
  ManagerReader() : RecordReader("sminfo") {}

 private:
  bool starts_record(Cursor line) const override {
    line.skip("sminfo:");
    line.expect("sm lid").lid();
    return line.at("sm guid");
  }

  bool read_record(Cursor record) override {
    record.skip("sminfo:");
    ManagerReading manager;
    manager.lid = record.expect("sm lid").lid();
    manager.port_guid = record.expect("sm guid").guid();
    record.expect(", activity count").number();
    manager.priority = static_cast<int>(record.at_most(record.expect("priority").number(), 15));
    manager.state = static_cast<ManagerState>(record.at_most(record.expect("state").number(), 3));
    if (!record.ok()) return false;
    // Each line is a run of its own: two masters here may be one after the other.
    if (std::ranges::count(views_.view().managers, manager) == 0) {
      views_.end_view();
      views_.view().managers.push_back(manager);
    }
    return true;
  }
};

}  // namespace

Format sminfo_format() {
  return {.name = "sminfo", .anchors = {"sminfo:", "sm guid"}, .make_reader = make_reader<ManagerReader>};
}

}  // namespace ibwhy::formats

#include "scan/cards.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/scratch_folder.hpp"

namespace ibwhy::scan {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class Cards : public testing::Test {
 protected:
  LocalPort& add(const std::string& address, const std::string& board = "MT_0000000838", bool is_marked = false) {
    const std::string device = fmt::format("mlx5_{}", ports.size());
    sysfs.write(fmt::format("class/{}/board_id", device), board + "\n");
    sysfs.write(fmt::format("pci/{}/vpd", address), "\x82\0\0VA"s + (is_marked ? "MN=MLNX:SMDL=SW_MNG" : "MN=MLNX"));
    std::filesystem::create_symlink("../../pci/" + address, sysfs / fmt::format("class/{}/device", device));
    return ports.emplace_back(LocalPort{.device = device, .number = 1});
  }

  std::vector<std::string> devices_that(bool LocalPort::* property) {
    look_up_cards(sysfs / "class", ports);
    std::vector<std::string> devices;
    for (const LocalPort& port : ports) {
      if (port.*property) devices.push_back(port.device);
    }
    return devices;
  }

  test::ScratchFolder sysfs;
  std::vector<LocalPort> ports;
};

TEST_F(Cards, ThatManageNvswitchesAreToldByTheirBoard) {
  add("0000:05:00.0", "MT_0000001121");
  add("0000:18:00.0");
  EXPECT_THAT(devices_that(&LocalPort::manages_nvswitches), ElementsAre("mlx5_0"));
}

TEST_F(Cards, ThatManageNvswitchesAreToldByAMarkOnAnyFunction) {
  add("0000:05:00.0");
  add("0000:05:00.1", "OEM0000000001", true);
  add("0000:06:00.0");
  add("0000:06:00.1");
  EXPECT_THAT(devices_that(&LocalPort::manages_nvswitches), ElementsAre("mlx5_0", "mlx5_1"));
}

TEST_F(Cards, HaveTheirProductDataReadOnlyWithSeveralPhysicalFunctionsAndInfinibandLink) {
  add("0000:05:00.0", "OEM0000000001", true);
  add("0000:05:00.0");  // its SMI device
  add("0000:05:00.1");
  std::filesystem::create_symlink("../0000:05:00.0", sysfs / "pci/0000:05:00.1/physfn");
  add("0000:06:00.0", "OEM0000000001", true).layer = LinkLayer::Ethernet;
  add("0000:06:00.1").physical = PhysicalState::Polling;
  EXPECT_THAT(devices_that(&LocalPort::manages_nvswitches), IsEmpty());
  EXPECT_THAT(devices_that(&LocalPort::has_physical_function), ElementsAre("mlx5_2"));
}

TEST_F(Cards, OfWhichNothingCanBeReadAreOrdinary) {
  ports.push_back({.device = "mlx5_0", .number = 1});
  EXPECT_THAT(devices_that(&LocalPort::manages_nvswitches), IsEmpty());
  EXPECT_THAT(devices_that(&LocalPort::has_physical_function), IsEmpty());
}

}  // namespace
}  // namespace ibwhy::scan

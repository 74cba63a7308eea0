// The bit errors that an interface's statistics give without root.
#include "host/statistics.hpp"

#include <gmock/gmock.h>

#include "host/live.hpp"
#include "support/fake_sysfs.hpp"

namespace ibwhy::host {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Statistics : public testing::Test {
 protected:
  static constexpr const char* kCounts = "rx_pcs_symbol_err_phy: 12\nrx_corrected_bits_phy: 1001";

  Statistics() { sysfs_.put("proc/uptime", "8123.4 99.1"); }

  static std::string answer_of(const std::string& interface) { return std::string(kStatisticsFolder) + interface; }
  void add_interface(const std::string& name, const std::string& rows) const {
    sysfs_.put(card_.function + "/net/" + name + "/mtu", "2044");
    sysfs_.put(answer_of(name), rows);
  }
  View read(double seconds = 60) const {
    Evidence evidence;
    read_live_machine({.root = sysfs_.path(), .seconds = seconds}, evidence);
    return evidence.views.at(0);
  }
  std::vector<SignalReading> signals() const { return read().nodes.at(0).signals; }

  test::FakeSysfs sysfs_;
  test::FakeCard card_ = sysfs_.add_card(1);
};

TEST_F(Statistics, CountsAreSinceBootUnlessTheBitsAreCounted) {
  add_interface("ib0", std::string("bus-info: 0000:11:00.0\n") + kCounts);
  EXPECT_THAT(signals(),
              ElementsAre(SignalReading{.port = 1, .seconds = 8123, .raw_errors = 1001, .symbol_errors = 12}));
  add_interface("ib0", std::string("rx_bits_phy: 5000\n") + kCounts);
  EXPECT_THAT(signals(), ElementsAre(SignalReading{.port = 1, .bits = 5000, .raw_errors = 1001, .symbol_errors = 12}));
}

TEST_F(Statistics, OnlyThePortsOwnInterfaceCounts) {
  add_interface("ib0.8001", "rx_pcs_symbol_err_phy: 99");
  add_interface("rep0", "rx_packets: 5");
  EXPECT_THAT(signals(), IsEmpty());
  add_interface("ibp17s0", kCounts);
  EXPECT_THAT(signals(), ElementsAre(testing::Field(&SignalReading::symbol_errors, 12U)));
}

TEST_F(Statistics, AnotherCardsInterfaceOfTheSameNameDoesNotCount) {
  add_interface("eth0", std::string("bus-info: 0000:99:00.0\n") + kCounts);
  EXPECT_THAT(signals(), IsEmpty());
}

TEST_F(Statistics, AVirtualFunctionIsNotAsked) {
  add_interface("ib0", kCounts);
  sysfs_.put(card_.function + "/device", "0x101e");
  EXPECT_THAT(signals(), IsEmpty());
}

TEST_F(Statistics, APortThatIsDownIsNotAsked) {
  add_interface("ib0", kCounts);
  sysfs_.put(card_.port + "/state", "1: DOWN");
  sysfs_.put(card_.port + "/phys_state", "2: Polling");
  EXPECT_THAT(signals(), IsEmpty());
}

TEST_F(Statistics, WaitingForTheNetworkLockLosesNothingElseAndIsNotTheCardsFault) {
  add_interface("ib0", kCounts);
  sysfs_.make_hang(answer_of("ib0"));
  const View view = read(1);
  EXPECT_EQ(view.nodes.at(0).ports.at(0).counters.get(Counter::SymbolErrors), 7U);
  EXPECT_TRUE(view.machine.hung_reads.at(0).is_of_ethernet_port);
}

TEST(StatisticsOfTheKernel, AnInterfaceWithoutAnyGivesNothing) {
  const auto any_row = [](std::string_view) { return true; };
  EXPECT_EQ(ask_for_statistics("lo", any_row), std::nullopt);
  EXPECT_EQ(ask_for_statistics("no-such-one", any_row), std::nullopt);
}

}  // namespace
}  // namespace ibwhy::host

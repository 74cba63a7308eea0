#include <gmock/gmock.h>

#include <random>
#include <sstream>

#include "scan/wire/recording.hpp"
#include "scan/wire/register_layouts.hpp"
#include "support/fake_scan.hpp"

namespace ibwhy::fake {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Numbering = Registers::Numbering;

class RegistersTest : public testing::Test {
 protected:
  // Each port gets an age of its own, by which a reading shows whose it is.
  RegistersTest() {
    for (Node& node : fabric.nodes) {
      for (int port = 1; port < std::ssize(node.ports); ++port) phy_of(node, port).run_for(port);
    }
  }

  Scan& scan() {
    if (!scan_) scan_.emplace(fabric);
    return *scan_;
  }

  Scan& read_rates() {
    scan::read_error_rates(scan().run().survey);
    return scan();
  }

  void look_at(const std::string& name, int port) {
    const auto index = static_cast<std::uint32_t>(&scan().node(name) - scan().view.nodes.data());
    scan::look_closer(scan().survey, {{index, port}});
  }

  void read_all_cooling() {
    std::set<std::uint32_t> nodes;
    for (std::uint32_t node = 0; node < scan().survey.node_count(); ++node) nodes.insert(node);
    scan::read_cooling(scan().survey, nodes);
  }

  // Fails on one that is another port's.
  std::size_t ports_with_rates() {
    std::size_t ports = 0;
    for (const NodeReading& node : scan().view.nodes) {
      for (const SignalReading& signal : node.signals) EXPECT_EQ(signal.seconds, kDay + signal.port);
      ports += node.signals.size();
    }
    return ports;
  }

  void set_switches(const std::function<void(Registers&)>& change) {
    for (Node& node : fabric.nodes) {
      if (node.is_switch()) change(node.registers);
    }
  }

  const SignalReading& signal(const std::string& name, int port = 1) { return *scan().node(name).find_signal(port); }
  std::vector<std::string> unchecked() { return worded(scan().report().not_checked); }
  std::size_t register_requests() { return scan().wire.traffic.of(0x0a, 0x51); }

  static constexpr std::size_t kLinkedPorts = 2UL * ((8 * 12) + (8 * 2));
  static constexpr std::size_t kSwitches = 10;
  static constexpr std::size_t kAdapterPorts = 8UL * 12;
  Fabric fabric = with_registers(fat_tree(8, 2, 12));

 private:
  std::optional<Scan> scan_;
};

TEST_F(RegistersTest, ASoundFabricCostsOneRequestForEachLinkedPortAndEachSwitch) {
  read_rates();
  EXPECT_EQ(ports_with_rates(), kLinkedPorts);
  EXPECT_EQ(register_requests(), kLinkedPorts + kSwitches);
  EXPECT_THAT(unchecked(), IsEmpty());
  EXPECT_THAT(scan().gaps(), IsEmpty());
}

TEST_F(RegistersTest, NothingIsClearedAndEachNodeGetsOneRequestAtATime) {
  set_switches([](Registers& registers) { registers.fan_rpm = {6000, 6100}; });
  scan::read_modules(read_rates().survey);
  for (int port = 1; port <= 14; ++port) look_at("leaf2", port);
  read_all_cooling();
  EXPECT_GT(register_requests(), 3 * kLinkedPorts);
  EXPECT_EQ(scan().wire.traffic.writes, 0);
  EXPECT_EQ(scan().wire.traffic.most_registers_at_one_lid, 1);
  EXPECT_GT(scan().wire.traffic.most_others_in_flight, 16);
}

TEST(RegisterRequests, NoQueryCanSetABitThatClears) {
  std::mt19937 random(17);
  for (const std::uint32_t id : {0x5008, 0x900a, 0x5031}) {
    for (int round = 0; round < 50; ++round) {
      scan::Query query{scan::kRegister, id, std::vector<std::uint8_t>(scan::kRegister.bytes, 0xff)};
      if (round > 0) std::ranges::generate(query.data, [&] { return static_cast<std::uint8_t>(random()); });
      const scan::Mad mad = scan::encode_get(query, {}, 0);
      EXPECT_EQ(mad[40] & 0x80U, 0);
      EXPECT_LT(mad[43], 9);
      EXPECT_TRUE(std::all_of(mad.begin() + 44, mad.end(), [](std::uint8_t byte) { return byte == 0; }));
    }
  }
}

TEST(RegisterRequests, TheRequestForErrorRatesIsLaidOutAsMstflintDoes) {
  const auto request =
      scan::RegisterRequest::counters({.number = 7, .is_local = false}, scan::CounterGroup::ErrorRates);
  const scan::Mad mad = scan::encode_get(request.query(), {}, 0x1234);
  EXPECT_EQ(get(&mad[1], 3), 0x0a0101);
  EXPECT_EQ(get(&mad[16], 8), 0x0051'0000'0000'5008);
  EXPECT_EQ(get(&mad[24], 8), 0) << "the M_Key is no vendor key";
  EXPECT_EQ(get(&mad[32], 8), 0x0007'4016);
}

TEST_F(RegistersTest, OnlyNodesThatOfferRegistersAreAsked) {
  fabric.node("leaf3").registers.are_offered = fabric.node("cn9").registers.are_offered = false;
  read_rates();
  EXPECT_EQ(register_requests(), kLinkedPorts - 14 - 1 + kSwitches - 1);
  EXPECT_THAT(unchecked(),
              ElementsAre(testing::AllOf(HasSubstr("leaf3"), HasSubstr("cn9"), HasSubstr("does not give"))));
  EXPECT_THAT(scan().gaps(), IsEmpty());
}

TEST_F(RegistersTest, ASwitchThatRefusesInfinibandNumbersIsReadByItsMap) {
  set_switches([](Registers& registers) { registers.numbering = Numbering::OnlyLocal; });
  read_rates();
  EXPECT_EQ(ports_with_rates(), kLinkedPorts);
  EXPECT_THAT(unchecked(), IsEmpty());
}

TEST_F(RegistersTest, OrByItsLabelsIfItHasNoMap) {
  set_switches([](Registers& registers) {
    registers.numbering = Numbering::OnlyLocal;
    registers.has_port_map = false;
  });
  read_rates();
  EXPECT_EQ(ports_with_rates(), kLinkedPorts);
}

// Its local port 1 has link here, so its first answer looks right and is about port 64.
TEST_F(RegistersTest, ASwitchThatIgnoresTheKindOfNumberIsFoundOut) {
  fabric.connect(fabric.at("leaf1", 64), fabric.at("leaf2", 64));
  set_switches([](Registers& registers) { registers.numbering = Numbering::TakesAllForLocal; });
  read_rates();
  EXPECT_EQ(ports_with_rates(), kLinkedPorts + 2);
}

TEST_F(RegistersTest, EvenIfEveryNumberNamesAPortThatHasLink) {
  fabric.node("leaf2").registers.numbering = Numbering::TakesAllForLocal;
  fabric.node("leaf2").registers.dense_ports = 14;
  read_rates();
  EXPECT_EQ(ports_with_rates(), kLinkedPorts);
}

TEST_F(RegistersTest, ARefusalOfAnyKindLeadsToTheMap) {
  scan().wire.tamper = [](const scan::Mad& request, std::vector<Delivery>& replies) {
    if (is_for_register(request) && (request[38] & 0x40U) != 0) put(&replies.front().arrival.mad[4], 2, 0x14);
  };
  read_rates();
  EXPECT_EQ(ports_with_rates(), kLinkedPorts);
}

TEST_F(RegistersTest, WithNoWayToNameItsPortsASwitchIsNotChecked) {
  fabric.connect(fabric.at("leaf1", 64), fabric.at("leaf2", 64));
  set_switches([](Registers& registers) {
    registers.numbering = Numbering::TakesAllForLocal;
    registers.has_port_map = registers.has_labels = false;
  });
  read_rates();
  look_at("leaf1", 1);
  EXPECT_EQ(ports_with_rates(), kAdapterPorts);
  EXPECT_THAT(unchecked(), ElementsAre(HasSubstr("and 6 more")));
  EXPECT_THAT(scan().gaps(), IsEmpty());
}

TEST_F(RegistersTest, ABusyPortIsAskedAgainButNotForEver) {
  phy_of(fabric.node("leaf1"), 2).busy_answers = 12;
  phy_of(fabric.node("leaf1"), 5).busy_answers = 1000;
  read_rates();
  EXPECT_EQ(ports_with_rates(), kLinkedPorts - 1);
  EXPECT_THAT(unchecked(),
              ElementsAre(HasSubstr("leaf1 port 5, whose firmware, or that of many like them, was silent or busy")));
  EXPECT_LT(register_requests(), kLinkedPorts + kSwitches + 40);
}

TEST_F(RegistersTest, AKeyOnRegistersEndsTheAskingSoon) {
  for (Node& node : fabric.nodes) node.registers.need_key = true;
  read_rates();
  EXPECT_LE(register_requests(), 48);
  EXPECT_THAT(unchecked(), ElementsAre(HasSubstr("VS_Key")));
  EXPECT_THAT(scan().gaps(), IsEmpty());
}

TEST_F(RegistersTest, AKeyOnAdaptersAloneLeavesTheSwitchesRead) {
  for (Node& node : fabric.nodes) node.registers.need_key = !node.is_switch();
  read_rates();
  EXPECT_EQ(ports_with_rates(), kLinkedPorts - kAdapterPorts);
  EXPECT_LE(register_requests(), kLinkedPorts - kAdapterPorts + kSwitches + 48);
}

TEST_F(RegistersTest, AKeyOnEverythingEndsTheAskingSoonWhicheverNodesLackIt) {
  for (std::size_t open = 0; open < fabric.nodes.size(); open += 7) {
    for (std::size_t index = 0; index < fabric.nodes.size(); ++index)
      fabric.nodes[index].firmware_minor = index == open ? 40 : 0;
    Scan keyed(fabric);
    scan::read_error_rates(keyed.run().survey);
    EXPECT_LE(keyed.wire.traffic.of(0x0a, 0x17), 48) << open;
  }
}

TEST_F(RegistersTest, OneSilentRackDoesNotEndIt) {
  for (int host = 13; host <= 24; ++host) fabric.node(fmt::format("cn{}", host)).firmware_minor = 0;
  read_rates();
  EXPECT_EQ(ports_with_rates(), kLinkedPorts - 12);
}

TEST_F(RegistersTest, TheEndsOfALossyCableAreRead) {
  scan().run();
  fabric.set_loss(fabric.at("cn20"), 0.15);
  scan::read_error_rates(scan().survey);
  EXPECT_EQ(ports_with_rates(), kLinkedPorts);
}

TEST_F(RegistersTest, AReplyThatMakesNoSenseIsNotChecked) {
  const std::vector<std::function<void(std::uint8_t*)>> changes{
      [](std::uint8_t* read) { std::fill_n(read + 8, 200, 0xff); },
      [](std::uint8_t* read) { std::fill_n(read + 8, 200, 0); },
      [](std::uint8_t* read) { put(read + 8 + 0x68, 4, 0x0605); },      // a bad rate, and no errors
      [](std::uint8_t* read) { put(read + 8 + 0x10, 8, 1ULL << 30); },  // errors, and a clean rate
      [](std::uint8_t* read) { put(read + 8 + 0x60, 4, 0x0105); },      // every other bit
      [](std::uint8_t* read) { put(read + 8, 8, 1); },                  // a day's bits in a millisecond
      [](std::uint8_t* read) { read[1] = 2; },                          // another port
      [](std::uint8_t* read) { read[3] = 0x12; }};                      // another group
  for (const auto& change : changes) {
    Scan spoilt(fabric);
    phy_of(fabric.node("cn5"), 1).seconds = 7 * kDay;
    set_rates(phy_of(fabric.node("cn5"), 1), 5e-9);
    spoilt.wire.tamper = [&](const scan::Mad& request, std::vector<Delivery>& replies) {
      std::uint8_t* read = &replies.front().arrival.mad[36];
      if (is_for_register(request) && get(read + 8, 8) == 7 * 86'400'000ULL) change(read);
    };
    scan::read_error_rates(spoilt.run().survey);
    EXPECT_THAT(spoilt.node("cn5").signals, IsEmpty()) << &change - changes.data();
    EXPECT_THAT(worded(spoilt.report().not_checked),
                ElementsAre(HasSubstr("cn5, where the firmware's reply made no sense")));
  }
}

TEST_F(RegistersTest, ACountOfBitsThatHasWrappedIsNoNonsense) {
  phy_of(fabric.node("cn5"), 1).run_for(1500 * kDay);
  read_rates();
  EXPECT_DOUBLE_EQ(signal("cn5").raw_ber.value(), 5e-9);
}

TEST_F(RegistersTest, ACloserLookReadsEveryPage) {
  Phy& phy = phy_of(fabric.node("leaf2"), 3);
  set_rates(phy, 4e-5, 3e-9, 2e-10);
  phy.down_reason = 37;
  read_rates();
  look_at("leaf2", 3);
  const SignalReading& read = signal("leaf2", 3);
  EXPECT_THAT((std::vector{*read.raw_ber, *read.effective_ber, *read.symbol_ber}),
              ElementsAre(testing::DoubleEq(4e-5), testing::DoubleEq(3e-9), testing::DoubleEq(2e-10)));
  EXPECT_EQ(read.symbol_errors, static_cast<std::uint64_t>(phy.symbol_errors));
  EXPECT_EQ(std::tuple(read.correction, read.medium, read.status_opcode, read.down_reason),
            std::tuple(Correction::Retransmission, Medium::Transceiver, 0, 37));
  EXPECT_EQ(std::tuple(read.vendor, read.part, read.serial), std::tuple("Lumen", "LX-400-SR4", "leaf2-2"));
  EXPECT_EQ(*read.measure(Gauge::Temperature), (ModuleMeasure{Gauge::Temperature, {55}, -5, 80}));
  EXPECT_EQ(*read.measure(Gauge::Voltage), (ModuleMeasure{Gauge::Voltage, {3290}, 2970, 3630}));
  EXPECT_EQ(*read.measure(Gauge::BiasCurrent), (ModuleMeasure{Gauge::BiasCurrent, {7.4, 7.4, 7.4, 7.4}, 3, 13}));
  ASSERT_EQ(read.histogram.size(), 8);
  EXPECT_GT(read.histogram.back().blocks, 0);
}

TEST_F(RegistersTest, EachPortOfACageGetsItsOwnLanesInEitherUnit) {
  for (const bool gives_microwatts : {true, false}) {
    Node& leaf = fabric.node("leaf2");
    leaf.registers.gives_microwatts = gives_microwatts;
    phy_of(leaf, 3).received_dbm = {-3, -2, 0, 2};
    phy_of(leaf, 4).received_dbm = {1, -10, 3, -1};
    Scan both(fabric);
    scan::read_error_rates(both.run().survey);
    scan::read_modules(both.survey);
    for (const int port : {3, 4}) {
      const ModuleMeasure& light = *both.node("leaf2").find_signal(port)->measure(Gauge::RxPower);
      EXPECT_THAT(light.values, testing::Pointwise(testing::DoubleNear(0.02), phy_of(leaf, port).received_dbm));
      EXPECT_NEAR(*light.low, -6, 0.02);
    }
  }
}

TEST_F(RegistersTest, AnAdapterThatSharesAModuleGetsItsOwnLanesOrNone) {
  bool tells_lanes = true;
  fabric.node("cn2").registers.first_lane = fabric.node("cn3").registers.first_lane = 4;
  scan().wire.tamper = [&](const scan::Mad& request, std::vector<Delivery>& replies) {
    if (is_for_register(request) && get(&request[20], 4) == 0x5002 && !tells_lanes)
      put(&replies.front().arrival.mad[4], 2, 0x14);
  };
  read_rates();
  look_at("cn2", 1);
  EXPECT_THAT(signal("cn2").measure(Gauge::RxPower)->values, ElementsAre(-1, 0, 1, 0));
  tells_lanes = false;
  look_at("cn3", 1);
  EXPECT_EQ(signal("cn3").measure(Gauge::RxPower), nullptr);
  EXPECT_NE(signal("cn3").measure(Gauge::Temperature), nullptr);
}

TEST_F(RegistersTest, CopperAndEmptyCagesMeasureNothing) {
  fabric.node("leaf1").registers.modules = {{1, {.type = 3}}, {30, {.type = 4}}};
  scan::read_modules(read_rates().survey);
  EXPECT_EQ(std::tuple(signal("leaf1", 2).medium, signal("leaf1", 2).serial),
            std::tuple(Medium::PassiveCopper, "leaf1-1"));
  EXPECT_THAT(signal("leaf1", 2).module, IsEmpty());
  EXPECT_EQ(signal("leaf1", 60), (SignalReading{.port = 60, .medium = Medium::Empty}));
}

TEST_F(RegistersTest, AModuleThatMakesNoSenseIsNotChecked) {
  fabric.node("cn4").registers.modules[1].celsius = 127.9;
  fabric.node("cn5").registers.modules[1].serial = "\x1b[2J";
  scan::read_modules(read_rates().survey);
  EXPECT_EQ(std::tuple(signal("cn4").medium, signal("cn5").medium), std::tuple(Medium::Unknown, Medium::Unknown));
  EXPECT_THAT(unchecked(),
              ElementsAre(testing::AllOf(HasSubstr("cn4 port 1"), HasSubstr("cn5 port 1"), HasSubstr("makes sense"))));
}

TEST(RegisterLayouts, ATemperatureBesideAnImpossibleLimitIsNonsense) {
  std::array<std::uint8_t, scan::kRegisterBytes> read{};
  CoolingReading cooling;
  put(&read[6], 2, 125UL * 8);
  put(&read[0xe], 2, 0xb1e0);
  EXPECT_FALSE(scan::decode_chip_temperature(read.data(), cooling));
  put(&read[0xe], 2, 0);
  EXPECT_TRUE(scan::decode_chip_temperature(read.data(), cooling));
}

TEST_F(RegistersTest, ASwitchTellsItsTemperatureAndFans) {
  fabric.node("leaf1").registers.fan_rpm = {6000, 0, 6100};
  fabric.node("leaf2").registers.celsius = 4000;
  read_rates();
  read_all_cooling();
  EXPECT_EQ(scan().node("leaf1").cooling,
            (CoolingReading{60, 105, {{0, 6000, false}, {1, 0, true}, {2, 6100, false}}}));
  EXPECT_EQ(scan().node("leaf2").cooling, CoolingReading{});
  EXPECT_THAT(unchecked(), ElementsAre(HasSubstr("the temperature of leaf2")));
}

TEST_F(RegistersTest, ARecordingKeepsTheReplies) {
  const auto read_through = [](scan::Adapters& adapters) {
    const scan::LocalPort local = adapters.list_ports().front();
    const std::unique_ptr<scan::Transport> wire = adapters.open({local, local});
    View view;
    scan::Survey survey(*wire, {}, {}, view);
    scan::read_subnet(survey, {0xffff});
    scan::read_error_rates(survey);
    scan::read_modules(survey);
    return view.nodes;
  };
  Adapters adapters;
  adapters.plug("mlx5_0", fabric, fabric.at("cn1"));
  std::stringstream recording;
  const std::vector<NodeReading> live = read_through(*scan::record_adapters(adapters, recording));
  ASSERT_EQ(live.front().signals.front().serial, "cn1-1");
  EXPECT_TRUE(read_through(*scan::replay_adapters(recording)) == live);
}

}  // namespace
}  // namespace ibwhy::fake

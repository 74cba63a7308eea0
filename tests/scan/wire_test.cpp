// Replies that are wrong or ill-timed, the choice of local ports, and recordings.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cerrno>
#include <sstream>

#include "base/error.hpp"
#include "report/gaps.hpp"
#include "scan/wire/recording.hpp"
#include "support/fake_scan.hpp"

namespace ibwhy::fake {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Deliveries = std::vector<Delivery>;

// Spoils a quarter of the replies, and expects the same view as without.
void expect_no_harm_from(const std::function<void(Deliveries&)>& spoil) {
  Fabric fabric = fat_tree(3, 2, 2);
  fabric.port("cn4").counters[Counter::SymbolErrors] = 31;
  Scan scan(fabric);
  std::mt19937 random(5);
  scan.wire.tamper = [&](const scan::Mad&, Deliveries& deliveries) {
    if (random() % 4 == 0) spoil(deliveries);
  };
  EXPECT_EQ(scan.run().cables(), cables_of(fabric));
  EXPECT_EQ(scan.view.nodes.size(), fabric.nodes.size());
  EXPECT_EQ(scan.port("cn4").counters.get(Counter::SymbolErrors), 31U);
  EXPECT_THAT(scan.gaps(), IsEmpty());
  EXPECT_LE(scan.wire.traffic.most_smps_in_flight, 8);
  EXPECT_LE(scan.wire.traffic.most_smps_at_one_node, 2);
}

TEST(Replies, MayNeverCome) {
  expect_no_harm_from([](Deliveries& deliveries) { deliveries.clear(); });
}

TEST(Replies, MayComeLate) {
  expect_no_harm_from([](Deliveries& deliveries) { deliveries[0].after += 3s; });
}

TEST(Replies, MayComeTwice) {
  expect_no_harm_from([](Deliveries& deliveries) { deliveries.push_back({1ms, deliveries[0].arrival}); });
}

TEST(Replies, MayBeTruncated) {
  for (const std::size_t size : {0, 10, 24, 60}) {
    expect_no_harm_from([&](Deliveries& deliveries) {
      deliveries[0].arrival.size = size;
      std::fill(deliveries[0].arrival.mad.begin() + static_cast<int>(size), deliveries[0].arrival.mad.end(), 0);
    });
  }
}

TEST(Replies, MaySayBusy) {
  expect_no_harm_from([](Deliveries& deliveries) {
    deliveries[0].arrival.mad[5] = 0x01;
    std::fill_n(&deliveries[0].arrival.mad[64], 64, 0xee);
  });
}

TEST(Replies, MayBeAboutSomethingElse) {
  expect_no_harm_from([](Deliveries& deliveries) {
    deliveries[0].arrival.mad[17] ^= 0x04U;
    std::fill_n(&deliveries[0].arrival.mad[64], 64, 0xee);
  });
}

TEST(Replies, FromANodeThatStaysBusyAreNotSilence) {
  Fabric fabric = fat_tree(2, 1, 2);
  Scan scan(fabric);
  scan.wire.tamper = [&](const scan::Mad& request, Deliveries& deliveries) {
    if (request[7] == 2 && request[130] == 2) deliveries[0].arrival.mad[5] = 0x01;
  };
  EXPECT_THAT(scan.run().gaps(), ElementsAre(HasSubstr("leaf1 port 2")));
  EXPECT_THAT(scan.silent_ports(), IsEmpty());
}

void garble(std::mt19937& random, Deliveries& deliveries) {
  scan::Arrival& arrival = deliveries[0].arrival;
  switch (random() % 6) {
    case 0: deliveries.clear(); break;
    case 1: arrival.size = random() % (scan::kMadBytes + 1); break;
    case 2: arrival.mad[random() % 24] = random(); break;
    case 3: std::generate(&arrival.mad[56], &arrival.mad[160], std::ref(random)); break;
    case 4: deliveries.push_back({scan::Duration(random() % 2'000'000), arrival}); break;
    default: arrival.mad[64 + random() % 40] = random();
  }
}

RC_GTEST_PROP(Replies, HoweverWrongNeverCauseASetOrAnEndlessScan, (unsigned seed, std::uint8_t rarity)) {
  Fabric fabric = fat_tree(2, 2, 2);
  Scan scan(fabric);
  std::mt19937 random(seed);
  scan.wire.tamper = [&](const scan::Mad&, Deliveries& deliveries) {
    RC_ASSERT(scan.wire.traffic.sent < 1'000'000U);
    if (random() % (rarity % 16 + 1) == 0) garble(random, deliveries);
  };
  scan::read_routes(scan.run().survey, {{{1}, {4}}});
  scan::read_partitions(scan.survey, {{{1}, {4}}});
  scan::read_all_tables(scan.survey);
  scan::probe_links(scan.survey, 2);
  RC_ASSERT(scan.wire.traffic.writes == 0U);
  RC_ASSERT(scan.wire.traffic.most_smps_in_flight <= 8U);
}

std::string choose(const std::vector<scan::LocalPort>& ports, const std::string& device = "", int number = 0) {
  try {
    std::string chosen;
    for (const scan::Outlet& outlet : scan::choose_outlets(ports, device, number)) {
      chosen += fmt::format("{}/{}+{} ", outlet.smps.device, outlet.smps.number, outlet.data.device);
    }
    return chosen;
  } catch (const scan::CannotScan& refusal) {
    return report::describe(refusal.gap);
  }
}

TEST(LocalPorts, AreThoseWithLinkOrElseTheReasonIsGiven) {
  const scan::LocalPort up{.device = "mlx5_0", .number = 1};
  const scan::LocalPort ethernet{.device = "mlx5_1", .number = 1, .layer = LinkLayer::Ethernet};
  const scan::LocalPort down{.device = "mlx5_2", .number = 1, .physical = PhysicalState::Polling};
  const scan::LocalPort function{.device = "mlx5_3", .number = 1, .sends_smps = false};
  const scan::LocalPort dead{.device = "mlx5_4", .layer = LinkLayer::Unknown};
  EXPECT_EQ(choose({ethernet, down, up, function, dead}), "mlx5_0/1+mlx5_0 ");
  EXPECT_THAT(choose({}), HasSubstr("no InfiniBand adapter"));
  EXPECT_THAT(choose({ethernet}), HasSubstr("only Ethernet ports were found (mlx5_1 port 1)"));
  EXPECT_THAT(choose({ethernet, down}), HasSubstr("down (mlx5_2 port 1)"));
  EXPECT_THAT(choose({up, down}, "mlx5_2"), HasSubstr("down (mlx5_2 port 1)"));
  EXPECT_THAT(choose({function}), HasSubstr("virtual function"));
  EXPECT_THAT(choose({dead}), HasSubstr("mlx5_4 cannot be read"));
  EXPECT_THAT(choose({up}, "mlx4_0"), HasSubstr("which has mlx5_0 port 1"));
  EXPECT_THAT(choose({up}, "", 2), HasSubstr("-P"));
}

TEST(LocalPorts, LeaveOutOmniPathAndTheCardsOwnVirtualFunctions) {
  const scan::LocalPort card{.device = "mlx5_0", .number = 1};
  const scan::LocalPort function{.device = "mlx5_1", .number = 1, .has_physical_function = true};
  const scan::LocalPort omni_path{.device = "hfi1_0", .number = 1};
  EXPECT_EQ(choose({omni_path, card, function}), "mlx5_0/1+mlx5_0 ");
  EXPECT_EQ(choose({card, function}, "mlx5_1"), "mlx5_1/1+mlx5_1 ");
  EXPECT_THAT(choose({omni_path}), HasSubstr("only Omni-Path"));
}

TEST(LocalPorts, ThatManageNvswitchesDoNotStandInForARailThatIsDown) {
  const scan::LocalPort bridge{.device = "mlx5_0", .number = 1, .manages_nvswitches = true};
  const scan::LocalPort rail{.device = "mlx5_4", .number = 1, .physical = PhysicalState::Polling};
  EXPECT_THAT(choose({bridge, rail}), HasSubstr("down (mlx5_4 port 1)"));
  EXPECT_THAT(choose({bridge}, "", 1), HasSubstr("NVSwitches (mlx5_0 port 1)"));
}

TEST(LocalPorts, ThatDoNotOpenSayHowToMendIt) {
  const scan::LocalPort port{.device = "mlx5_0", .number = 1};
  EXPECT_THAT(report::describe(scan::why_not_opened(port, -EIO, EACCES)),
              testing::StartsWith("cannot scan: no permission to open mlx5_0 port 1"));
  EXPECT_THAT(report::describe(scan::why_not_opened(port, -EIO, EPERM)), HasSubstr("container or job"));
  EXPECT_THAT(report::describe(scan::why_not_opened(port, -EIO, ENOENT)), HasSubstr("pass that folder in"));
  EXPECT_THAT(report::describe(scan::why_not_opened(port, -EOPNOTSUPP, ENOENT)), HasSubstr("modprobe ib_umad"));
  EXPECT_THAT(report::describe(scan::why_not_opened(port, -EINVAL, ENOENT)), HasSubstr("ib_umad is loaded"));
  EXPECT_THAT(report::describe(scan::why_not_opened(port, -EIO, ENXIO)), HasSubstr("`ibwhy host`"));
}

TEST(LocalPorts, OfAMultiPlaneAdapterArePaired) {
  const std::vector<scan::LocalPort> ports{{.device = "mlx5_0", .number = 1, .guid = {9}, .sends_smps = false},
                                           {.device = "smi0", .number = 1, .guid = {9}},
                                           {.device = "smi0", .number = 2, .guid = {9}}};
  EXPECT_EQ(choose(ports), "smi0/1+mlx5_0 smi0/2+mlx5_0 ");
  EXPECT_EQ(choose(ports, "mlx5_0"), "smi0/1+mlx5_0 smi0/2+mlx5_0 ");
  EXPECT_EQ(choose(ports, "smi0", 2), "smi0/2+mlx5_0 ");
  EXPECT_THAT(choose({ports.front()}), HasSubstr("rdma dev add"));
}

View scan_through(scan::Adapters& adapters, std::uint64_t m_key) {
  const scan::Outlet outlet = scan::choose_outlets(adapters.list_ports(), "", 0).at(0);
  const std::unique_ptr<scan::Transport> transport = adapters.open(outlet);
  View view;
  scan::Survey survey(*transport, {.m_key = m_key}, {}, view);
  scan::read_subnet(survey, outlet.data.partitions);
  scan::read_all_tables(survey);
  return view;
}

TEST(Recording, ReplaysToTheSameViewAndHoldsNoKey) {
  constexpr std::uint64_t kKey = 0x5ec2e75ec2e75ec2;
  Fabric fabric = fat_tree(3, 2, 2);
  for (Node& node : fabric.nodes) node.m_key = kKey;
  fabric.node("cn3").is_silent = true;
  fabric.port("leaf3", 3).counters[Counter::SymbolErrors] = 4000;
  Adapters adapters;
  adapters.plug("mlx5_0", fabric, fabric.at("cn1"));
  std::stringstream recording;
  const View live = scan_through(*scan::record_adapters(adapters, recording), kKey);
  EXPECT_THAT(recording.str(), testing::Not(HasSubstr("5ec2")));
  EXPECT_EQ(live.nodes.size(), fabric.nodes.size() - 1);
  EXPECT_TRUE(scan_through(*scan::replay_adapters(recording), 0) == live);
}

TEST(Recording, ThatIsDamagedIsRefused) {
  for (const char* text : {"", "ibwhy recording 1\n1:0:01 0 00", "ibwhy recording 1\nport a 1\n1:0:01 101 00"}) {
    std::istringstream in(text);
    EXPECT_THROW(scan::replay_adapters(in), UserError);
  }
}

}  // namespace
}  // namespace ibwhy::fake

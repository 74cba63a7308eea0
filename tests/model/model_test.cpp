#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/moment.hpp"
#include "base/strings.hpp"
#include "model/counters.hpp"
#include "model/description.hpp"
#include "model/port.hpp"

namespace ibwhy {
namespace {

using Names = std::vector<std::string>;

TEST(Hostlist, ExpandsAndFolds) {
  EXPECT_EQ(expand_hostlist("r[1-2]n[09-10], login"), (Names{"r1n09", "r1n10", "r2n09", "r2n10", "login"}));
  EXPECT_EQ(fold_hostlist({"cn010", "cn009", "cn009", "cn012", "head", "n9", "n10"}), "cn[009-010,012],head,n[9-10]");
}

TEST(Hostlist, RefusesWhatIsMalformedOrHuge) {
  for (const char* list : {"cn[1-", "cn1]", "cn[3-1]", "cn[a]", "cn[0-99999999999]", "a[1-9999]b[1-9999]"}) {
    EXPECT_THROW(expand_hostlist(list), UserError) << list;
  }
}

TEST(Hostlist, FoldingLosesNothing) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<std::uint8_t, bool>>& numbers) {
    std::set<std::string> hosts;
    for (const auto& [number, is_padded] : numbers) hosts.insert((is_padded ? "n0" : "n") + std::to_string(number));
    const Names again = expand_hostlist(fold_hostlist({hosts.begin(), hosts.end()}));
    RC_ASSERT(std::set(again.begin(), again.end()) == hosts);
  }));
}

TEST(Addresses, AreReadInEverySpelling) {
  EXPECT_EQ(to_string(*parse_guid("0002:c903:00a1:b2c0")), "0x0002c90300a1b2c0");
  EXPECT_EQ(parse_guid("0x2C90300A1B2C0"), Guid{0x0002c90300a1b2c0});
  EXPECT_EQ(parse_pci_address("5E:00.1"), "0000:5e:00.1");
  EXPECT_EQ(parse_directed_route("0,1,22"), (DirectedRoute{1, 22}));
  EXPECT_FALSE(parse_directed_route("0,1,300"));
  EXPECT_EQ(host_key("CN7.example.org"), "cn7");
  EXPECT_EQ(host_key("192.0.2.7"), "192.0.2.7");
}

TEST(Rates, AreReadByNameOrByLane) {
  EXPECT_EQ(parse_rate("4X edr"), (Rate{4, Speed::EDR}));
  EXPECT_EQ(parse_speed("53.125"), Speed::HDR);
  EXPECT_EQ(parse_speed("10.0"), Speed::QDR);
  EXPECT_FALSE(parse_rate("4xFAST"));
  EXPECT_EQ(parse_port_state("PORT_DOWN (1)"), PortState::Down);
}

TEST(PortCounters, KeepUnreadApartFromZero) {
  Counters counters;
  counters.set(*parse_counter("link_downed"), 0);
  counters.set(*parse_counter("RcvSwRelayErrors"), 7);
  EXPECT_EQ(counters.get(Counter::LinkDowned), 0);
  EXPECT_EQ(counters.get(Counter::RcvSwitchRelayErrors), 7);
  EXPECT_FALSE(counters.get(Counter::SymbolErrors));
}

TEST(Moments, CompareAcrossClocksAndNewYear) {
  const Moment eve{Clock::Yearless, civil_seconds(kYearOfYearless, 12, 31, 23, 59, 50)};
  EXPECT_EQ(seconds_between(eve, {Clock::Local, civil_seconds(2025, 1, 1, 0, 0, 5)}), 15);
  EXPECT_FALSE(seconds_between(eve, {Clock::Uptime, 12}));
  EXPECT_EQ(to_string(eve), "Dec 31 23:59:50");
}

TEST(Descriptions, NameAHostUnlessTheyAreTheFactorys) {
  EXPECT_EQ(host_in_description("cn7 HCA-1"), "cn7");
  EXPECT_EQ(device_in_description("cn7 HCA-1"), "");
  EXPECT_EQ(host_in_description("MT4129 ConnectX7 Mellanox Technologies"), "");
  EXPECT_EQ(host_in_description("localhost.localdomain mlx5_0"), "");
  EXPECT_EQ(switch_name_in_description("MF0;core1:MCS8500/L01/U1"), "core1/L01");
}

TEST(Wording, CountsListsAndQuotes) {
  EXPECT_EQ(counted(1200, "switch"), "1,200 switches");
  EXPECT_EQ(listed({"a", "b", "c", "d"}, 2), "a, b and 2 more");
  EXPECT_EQ(shell_quoted("it's"), R"('it'\''s')");
}

}  // namespace
}  // namespace ibwhy

// Files that name no host, from their text to the keys of the alarms.
#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "formats/host_samples.hpp"
#include "snapshot/snapshot.hpp"
#include "support/read_texts.hpp"
#include "support/told.hpp"

namespace ibwhy::test {
namespace {

using NamedFiles = std::map<std::string, std::string>;
using ::testing::ElementsAre;
using ::testing::SizeIs;

std::string of_card(const std::string& time, const std::string& text) {
  return fmt::format("[{}] mlx5_core 0000:0d:00.0: {}\n", time, text);
}
std::string card_died(const std::string& time) {
  return of_card(time, "print_health_info:447:(pid 0): synd 0x1: firmware internal error");
}
std::string card_recovered(const std::string& time) {
  return of_card(time, "mlx5_health_try_recover:347:(pid 9): health recovery succeeded");
}
constexpr const char* kPortIsDown =
    "link mlx5_0/1 subnet_prefix fe80:0000:0000:0000 lid 5 sm_lid 1 lmc 0 state DOWN physical_state POLLING\n";

Case case_of_files(const NamedFiles& files) { return read_named_texts({files.begin(), files.end()}); }

Told alarm_keys_in(const NamedFiles& files) {
  Told keys;
  for (const Finding& finding : report_on(case_of_files(files)).findings) {
    if (finding.is_alarm()) keys.insert(keys.end(), finding.keys.begin(), finding.keys.end());
  }
  return keys;
}

TEST(UnnamedHosts, AreOneForEachKernelLogAlsoInASnapshot) {
  const NamedFiles files{
      {"a", card_died("10.000001")}, {"b", card_died("20.000002")}, {"c", card_died("90000.000003")}};
  const auto three_cards =
      ElementsAre("adapter.fatal:a/0000:0d:00.0", "adapter.fatal:b/0000:0d:00.0", "adapter.fatal:c/0000:0d:00.0");
  EXPECT_THAT(alarm_keys_in(files), three_cards);
  std::ostringstream saved;
  snapshot::write_snapshot(case_of_files(files), saved);
  EXPECT_THAT(alarm_keys_in({{"saved.json", saved.str()}}), three_cards);
}

TEST(UnnamedHosts, NeedNoFileInTheKeyIfThereIsOnlyOne) {
  EXPECT_THAT(alarm_keys_in({{"cn01.dmesg", card_died("10.000001")}}), ElementsAre("adapter.fatal:0000:0d:00.0"));
}

TEST(UnnamedHosts, IncludeThoseThatCallThemselvesLocalhost) {
  const auto log = [](const char* time) {
    return fmt::format("Mar  4 {} localhost kernel: {}", time, card_died("1.000001"));
  };
  EXPECT_THAT(alarm_keys_in({{"a", log("02:17:03")}, {"b", log("03:17:03")}}), SizeIs(2));
}

TEST(UnnamedHosts, AreOneForALogAndItsRotatedPieces) {
  EXPECT_THAT(alarm_keys_in({{"dmesg", card_died("10.000001")}, {"dmesg.0", card_died("20.000002")}}), SizeIs(1));
  EXPECT_THAT(alarm_keys_in({{"dmesg.1", card_died("10.000001")}, {"dmesg.2", card_died("20.000002")}}), SizeIs(2));
}

TEST(UnnamedHosts, HaveEachDeviceOnceHoweverManyToolsShowIt) {
  const std::string ibstat =
      "CA 'mlx5_0'\n\tNode GUID: 0x0002c90300000a10\n\tPort 1:\n\t\tState: Down\n\t\tPhysical state: Polling\n";
  EXPECT_EQ(report_on(case_of_files({{"cn01.ibstat", ibstat}, {"cn01.rdma", kPortIsDown}})).fabric.adapters, 1U);
  EXPECT_EQ(report_on(case_of_files({{"cn01.ibstat", ibstat}, {"cn02.rdma", kPortIsDown}})).fabric.adapters, 2U);
}

TEST(CutLines, OfADriverAreAGapSinceAPagerMayHideAFailure) {
  const std::string start = "Mar 04 02:17:04 cn01 kernel: mlx5_core 0000:5e:00.0: ";
  const auto gaps = [](const std::string& log) { return report_on(case_of_files({{"a", log}})).gaps.size(); };
  EXPECT_EQ(gaps(start + "poll_health:812:(pid 0): d>\n" + start + "wait_func:11>\n"), 1U);
  EXPECT_EQ(gaps(start + "E-Switch: mode <legacy>\nMar 04 02:17:04 cn01 systemd[1]: Started Ses>\n"), 0U);
}

TEST(UnnamedHosts, DoNotExcuseEachOther) {
  const std::string died = card_died("10.000001");
  const std::string recovered = card_recovered("20.000002");
  const auto tells_of_recovery = [](const NamedFiles& files) {
    const std::vector<Fact> facts = report_on(case_of_files(files)).findings.at(0).evidence;
    return std::ranges::any_of(facts, [](const Fact& fact) { return fact.text.starts_with("recovered"); });
  };
  EXPECT_TRUE(tells_of_recovery({{"a", died + recovered}}));
  EXPECT_FALSE(tells_of_recovery({{"a", died}, {"b", recovered}}));
  EXPECT_TRUE(tells_of_recovery({{"a", died}, {"b", died + recovered}}));
}

TEST(UnnamedHosts, AreOneIfTheyLoggedTheSameInOneMicrosecondUnlessNamedApart) {
  const std::string log = card_died("10.000001");
  EXPECT_THAT(alarm_keys_in({{"dmesg1", log}, {"dmesg2", log + card_died("11.000000")}}), SizeIs(1));
  EXPECT_THAT(alarm_keys_in({{"gpu-01/dmesg", log}, {"gpu-02/dmesg", log}}), SizeIs(2));
}

TEST(UnnamedHosts, AreNotOneForASecondInCommon) {
  const std::string log = card_died("Wed Mar  4 02:17:03 2026");
  EXPECT_THAT(alarm_keys_in({{"a", log}, {"b", log + card_died("Wed Mar  4 04:19:00 2026")}}), SizeIs(2));
}

TEST(UnnamedHosts, KeepTheToolOutputThatWasSavedBesideTheirLog) {
  const std::string one = card_died("10.000001");
  const std::string other = of_card("20.000002", "Port module event: module 0, Cable plugged");
  EXPECT_THAT(alarm_keys_in({{"log", one}, {"ports", kPortIsDown}}), SizeIs(1));
  EXPECT_THAT(alarm_keys_in({{"x/log", one}, {"x/ports", kPortIsDown}, {"y/log", other}}), SizeIs(1));
  EXPECT_THAT(alarm_keys_in({{"oak.dmesg", one}, {"oak.rdma", kPortIsDown}, {"elm.dmesg", other}}), SizeIs(1));
  EXPECT_THAT(alarm_keys_in({{"oak.dmesg", one}, {"elm.rdma", kPortIsDown}, {"elm.dmesg", other}}), SizeIs(2));
  EXPECT_THAT(alarm_keys_in({{"cn01.dmesg", one}, {"cn02.rdma", kPortIsDown}}), SizeIs(2));
}

TEST(UnnamedHosts, AreOneIfTheyShowOneGuid) {
  const NamedFiles same{{"a", kIbstat + card_died("10.000001")}, {"b", kIbstat + card_died("20.000002")}};
  EXPECT_THAT(alarm_keys_in(same), ElementsAre("adapter.fatal:0000:0d:00.0"));
}

TEST(UnnamedHosts, TakeTheNameOfTheirFileOnlyIfAnotherInputKnowsThatHost) {
  const std::string named = "Mar  4 02:17:03 cn01 kernel: mlx5_core 0000:0d:00.0: firmware version: 28.39.1002\n";
  EXPECT_THAT(alarm_keys_in({{"dmesg-cn01.txt", card_died("10.000001")},
                             {"dmesg-cn02.txt", card_died("20.000002")},
                             {"messages", named}}),
              ElementsAre("adapter.fatal:cn01/0000:0d:00.0", "adapter.fatal:dmesg-cn02.txt/0000:0d:00.0"));
}

TEST(UnnamedHosts, AreNamedByThePromptAboveTheirLog) {
  const std::string log = card_died("10.000001");
  EXPECT_THAT(
      alarm_keys_in({{"paste", "[root@cn01 ~]# dmesg | grep mlx5\n" + log + "$ ssh cn02 'sudo dmesg'\n" + log}}),
      ElementsAre("adapter.fatal:cn01/0000:0d:00.0", "adapter.fatal:cn02/0000:0d:00.0"));
  for (const char* above : {"[root@login ~]# cat saved\n", "[root@cn01 ~]# dmesg\nAnd on the other node:\n"})
    EXPECT_THAT(alarm_keys_in({{"paste", above + log}}), ElementsAre("adapter.fatal:0000:0d:00.0")) << above;
}

TEST(UnnamedHosts, AreOneForEachFileThatGrepLabelled) {
  EXPECT_THAT(alarm_keys_in({{"found", "a.log:" + card_died("10.000001") + "b.log:" + card_died("20.000002")}}),
              SizeIs(2));
}

}  // namespace
}  // namespace ibwhy::test

// OpenSM's and UFM's logs, from their text to what the operator is told.
#include <gmock/gmock.h>

#include <sstream>

#include "anonymize/anonymize.hpp"
#include "report/render.hpp"
#include "snapshot/snapshot.hpp"
#include "support/read_texts.hpp"
#include "support/told.hpp"

namespace ibwhy::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr int kHour = 3600;

std::string clock_at(int second) {
  return fmt::format("{:02}:{:02}:{:02}", second / kHour, second / 60 % 60, second % 60);
}

// A port, as the managers name it.
struct End {
  std::string name;
  std::uint64_t guid = 0;
  int port = 1;

  bool is_switch() const { return name.find(' ') == std::string::npos; }
};

// With the GUIDs of `FatTree`.
End leaf(int number, int port) { return {fmt::format("leaf{}", number), 0x0002c90300000000U + (80UL * number), port}; }
End spine(int number, int port) {
  return {fmt::format("spine{}", number), 0x0002c90300000000U + (16UL * number), port};
}
End rail(int host, int number) {
  return {fmt::format("gpu{:02} mlx5_{}", host, number), 0x0002c90400000000U + (256UL * host) + number};
}

std::string opensm(int second, const std::string& text) {
  return fmt::format("Jan 14 {} 100200 [5F3A1700] 0x02 -> {}\n", clock_at(second), text);
}
std::string changed(int second, const End& end, const std::string& states) {
  return opensm(second, fmt::format("osm_pi_rcv_process: Switch {:#x} {} port {} changed state from {}", end.guid,
                                    end.name, end.port, states));
}
std::string down(int second, const End& end) { return changed(second, end, "ACTIVE to DOWN"); }
std::string bounce(int second, const End& end) { return down(second, end) + changed(second + 15, end, "DOWN to INIT"); }
std::string removed(int second, const End& end) {
  return opensm(second,
                fmt::format("drop_mgr_remove_port: Removed port with GUID:{:#018x} LID range [{}, {}] of node:{}",
                            end.guid, end.guid % 9973, end.guid % 9973, end.name));
}
std::string trap(int second, int lid) {
  return opensm(second, fmt::format("log_trap_info: Received Generic Notice type:1 num:128 (Link state change) "
                                    "Producer:2 (Switch) from LID:{} TID:0x0000000000000a10",
                                    lid));
}

std::string ufm(int second, const std::string& text) {
  return fmt::format("2027-01-14 {}.100 [{}] {}\n", clock_at(second), 7000 + second, text);
}
std::string both_ends(const End& one, const End& other) {
  const auto name = [](const End& end) {
    return fmt::format("({}){:016x}:{}",
                       end.is_switch() ? fmt::format("Switch:{}:{}", end.name, end.port) : "Computer:" + end.name,
                       end.guid, end.port);
  };
  return name(one) + " - " + name(other) + ", cable S/N: MT2401XS00417";
}
std::string ufm_down(int second, const End& one, const End& other) {
  return ufm(second, "[329] WARNING [Fabric_Topology] Link [Source a_1  TO Dest: b_1]: Link went down: " +
                         both_ends(one, other));
}
std::string ufm_bounce(int second, const End& one, const End& other) {
  return ufm_down(second, one, other) +
         ufm(second + 15,
             "[328] INFO [Fabric_Topology] Link [Source a_1  TO Dest: b_1]: Link is up: " + both_ends(one, other));
}
std::string ufm_port(int second, int event, const End& end, const std::string& text) {
  return ufm(second,
             fmt::format("[{}] WARNING [Hardware] IBPort [default(9) / Switch: {} / NA / {}] [dev_id: {:016x}]: {}",
                         event, end.name, end.port, end.guid, text));
}

// A ring that breaks at gpu05.
std::string ring_fails(int second, int device) {
  std::string lines;
  for (const int host : {4, 5}) {
    lines += fmt::format(
        "[2027-01-14 {}] gpu{:02}:41:43 [0] transport/net_ib.cc:2451 NCCL WARN NET/IB: Got completion from peer "
        "gpu{:02}<40123> with status=12 opcode=0 len=0 vendor err 129 (Send) hca mlx5_{}\n",
        clock_at(second), host, host + 1, device);
  }
  return lines;
}

std::string for_each(int first, int last, auto lines_for) {
  std::string lines;
  for (int number = first; number <= last; ++number) lines += lines_for(number);
  return lines;
}

Case read(const std::vector<std::string>& texts) {
  return read_texts(texts, *FatTree().view.time);  // 15 January 2027
}

Case with_scan(Case evidence) {
  evidence.now.views.push_back(FatTree().view);
  return evidence;
}

// "link.down info leaf1/3-gpu05/1" for each finding and "gap" for each gap.
Told all_in(const Case& evidence) {
  const Report report = report_on(evidence);
  Told told(report.gaps.size(), "gap");
  for (const Finding& finding : report.findings) {
    std::string text = finding.id + " " + std::string(to_string(finding.severity));
    for (const Suspect& part : finding.suspects) {
      text += " " + short_name(part);
      if (part.ends.size() == 2) text += "-" + short_name({.ends = {part.ends.back()}});
    }
    told.push_back(text);
  }
  return told;
}
Told all_in(const std::string& log) { return all_in(read({log})); }

std::string rendered(const Case& evidence) {
  std::ostringstream out;
  for (const report::Renderer& renderer : report::all_renderers())
    renderer.render(report_on(evidence), {.is_verbose = true}, out);
  return out.str();
}

TEST(ManagersRecord, OneOutageIsANoteThatHoldsItsTrapsAndTheRemovedPort) {
  const Case evidence = read({trap(100, 5) + down(100, leaf(1, 3)) + removed(100, rail(5, 2)) + trap(130, 5) +
                              changed(130, leaf(1, 3), "DOWN to INIT")});
  EXPECT_THAT(all_in(evidence), ElementsAre("link.down info leaf1/3-gpu05/0"));
  EXPECT_THAT(rendered(evidence), Not(HasSubstr("does not name")));
}

TEST(ManagersRecord, ATopologyOrABaselineGivesTheFarEnd) {
  EXPECT_THAT(all_in(with_scan(read({bounce(100, leaf(2, 3))}))), ElementsAre("link.down info leaf2/3-n23/1"));
  Case planned = read({down(100, leaf(2, 3))});
  planned.baseline.views = {FatTree().view};
  EXPECT_THAT(all_in(planned), ElementsAre("link.down warning leaf2/3-n23/1"));
}

TEST(ManagersRecord, ALinkThatStaysDownIsAnAlarmUntilAScanShowsItActive) {
  EXPECT_THAT(all_in(down(100, leaf(2, 3))), ElementsAre("link.down warning leaf2/3"));
  Case scanned = with_scan(read({down(100, leaf(2, 3))}));
  EXPECT_THAT(all_in(scanned), ElementsAre("link.down info leaf2/3-n23/1"));
  scanned.now.views.back().time->seconds -= 7 * 24 * kHour;
  EXPECT_THAT(all_in(scanned), ElementsAre("link.down warning leaf2/3-n23/1"));
}

TEST(ManagersRecord, NoRestartExcusesALinkBetweenSwitches) {
  const Case evidence = read({ufm_bounce(100, leaf(2, 11), spine(1, 2))});
  EXPECT_THAT(all_in(evidence), ElementsAre("link.down warning leaf2/11-spine1/2"));
  EXPECT_THAT(report_on(evidence).findings.at(0).causes, Not(Contains(Cause::AdapterHardware)));
}

TEST(ManagersRecord, AnOutageCountsOnceHoweverManyTellOfIt) {
  const auto told_of = [](int drops) {
    return all_in(
        read({for_each(1, drops, [](int n) { return bounce(n * 900, leaf(2, 11)) + bounce(n * 900, spine(1, 2)); }),
              for_each(1, drops, [](int n) {
                return ufm_bounce((n * 900) + 2, leaf(2, 11), spine(1, 2)) +
                       ufm_port((n * 900) + 30, 112, leaf(2, 11),
                                "Link-Downed counter delta threshold exceeded. Threshold is 0, calculated delta is 1.");
              })}));
  };
  EXPECT_THAT(told_of(3), ElementsAre("link.down warning leaf2/11-spine1/2"));
  EXPECT_THAT(told_of(4), ElementsAre("link.flapping warning leaf2/11-spine1/2"));
}

TEST(ManagersRecord, ARestartIsThreeDropsAndMoreAreFlapping) {
  const auto drop = [](int n) { return bounce(n * 40, leaf(1, 3)); };
  EXPECT_THAT(all_in(for_each(1, 3, drop)), ElementsAre("link.down info leaf1/3"));
  EXPECT_THAT(all_in(for_each(1, 4, drop)), ElementsAre("link.flapping warning leaf1/3"));
  EXPECT_THAT(all_in(for_each(1, 4, [](int n) { return changed(n, leaf(1, 3), "ACTIVE to INIT"); })),
              ElementsAre("link.flapping warning leaf1/3"));
}

TEST(ManagersRecord, FiveHostsThatEachLeaveOnceAreNotOneFlappingPort) {
  const auto leaves = [](int n, int host) {
    return trap(n * 300, 5) + removed(n * 300, rail(host, 0)) + trap((n * 300) + 90, 5);
  };
  EXPECT_THAT(told(read({for_each(1, 5, [&](int n) { return leaves(n, n); })})), IsEmpty());
  EXPECT_THAT(all_in(for_each(1, 5, [&](int n) { return leaves(n, 1); })),
              ElementsAre("link.flapping warning gpu01/0"));
}

TEST(ManagersRecord, TrapsThatNothingAccountsForCountBySwitch) {
  EXPECT_THAT(told(read({for_each(1, 8, [](int n) { return trap(n * 60, n); })})), IsEmpty());
  EXPECT_THAT(all_in(for_each(1, 8, [](int n) { return trap(n * 60, 5); })), ElementsAre("link.flapping warning"));
}

TEST(ManagersRecord, EightRailsThatFallTogetherAreTheirHost) {
  const auto restart = [](int n) { return ufm_bounce(100 + n, leaf(n + 1, 5), rail(5, n)); };
  EXPECT_THAT(all_in(for_each(0, 7, restart)), ElementsAre("link.down info gpu05"));
  EXPECT_THAT(all_in(for_each(0, 7, [](int n) { return down(100, leaf(n + 1, 5)) + removed(100, rail(5, n)); })),
              ElementsAre("link.down warning gpu05"));
  EXPECT_THAT(all_in(read({for_each(0, 7, restart), ring_fails(140, 3)})), ElementsAre("link.down critical gpu05"));
}

TEST(ManagersRecord, ARailThatStaysDownAfterARestartIsItsCable) {
  EXPECT_THAT(all_in(for_each(0, 6, [](int n) { return ufm_bounce(100, leaf(n + 1, 5), rail(5, n)); }) +
                     ufm_down(100, leaf(8, 5), rail(5, 7))),
              ElementsAre("link.down warning leaf8/5-gpu05/1", "link.down info gpu05"));
}

TEST(ManagersRecord, ManyLinksOfOneSwitchAreTheSwitch) {
  const std::string hosts = for_each(1, 6, [](int n) { return ufm_bounce(100, leaf(1, n), rail(n, 0)); });
  const std::string uplinks = for_each(1, 4, [](int n) { return ufm_bounce(100, spine(n, 1), leaf(1, 10 + n)); });
  EXPECT_THAT(told(read({hosts + uplinks})), ElementsAre("link.down likely leaf1"));
  EXPECT_THAT(all_in(hosts), ElementsAre("link.down info leaf1"));  // a rack of hosts was restarted
  EXPECT_THAT(all_in(read({hosts + uplinks, ring_fails(140, 0)})), ElementsAre("link.down critical leaf1"));
}

TEST(ManagersRecord, ADeadSwitchIsOneFindingThoughOnlyItsNeighboursTell) {
  EXPECT_THAT(all_in(for_each(1, 4, [](int n) { return down(100, spine(n, 1)) + removed(101, rail(n, 0)); }) +
                     removed(101, {"MF0;leaf1:MQM8700/U1", leaf(1, 0).guid})),
              ElementsAre("link.down critical leaf1"));
}

TEST(ManagersRecord, AnOutageExplainsAJobOnlyOnItsRailAndAtItsTime) {
  const std::string by_ufm =
      ufm_bounce(2 * kHour, leaf(3, 5), rail(5, 2)) + ufm_bounce(7 * kHour, leaf(3, 5), rail(5, 2));
  const std::string by_opensm =
      removed(2 * kHour, rail(5, 2)) + bounce(2 * kHour, leaf(3, 5)) + bounce(7 * kHour, leaf(3, 5));
  for (const std::string& log : {by_ufm, by_opensm}) {
    const auto told_with = [&](int second, int device) { return told(read({log, ring_fails(second, device)})); };
    EXPECT_THAT(told_with((2 * kHour) + 35, 2), ElementsAre("link.down likely leaf3/5"));
    EXPECT_THAT(told_with((7 * kHour) + 35, 2), ElementsAre("link.down likely leaf3/5"));
    EXPECT_THAT(told_with((2 * kHour) + 35, 3), ElementsAre(HasSubstr("transport.")));
    EXPECT_THAT(told_with(5 * kHour, 2), ElementsAre(HasSubstr("transport.")));
    EXPECT_THAT(told_with((2 * kHour) - 300, 2), ElementsAre(HasSubstr("transport.")));  // restarted afterwards
  }
}

TEST(ManagersRecord, AnOutageBetweenSwitchesExplainsOnlyPairsThatCanCrossIt) {
  const auto told_with = [](const std::string& sender) {
    Case evidence = with_scan(read({bounce(100, leaf(2, 11))}));
    evidence.now.observations.push_back(gave_up(sender, "n31"));
    return told(evidence);
  };
  EXPECT_THAT(told_with("n22"), ElementsAre("link.down likely leaf2/11"));
  EXPECT_THAT(told_with("n12"), ElementsAre(HasSubstr("transport.")));
}

TEST(ManagersRecord, TheHostsOwnWordOfTheOutageKeepsBothEnds) {
  const std::string own =
      "[2027-01-14 00:01:41] gpu05:41:43 [0] transport/net_ib.cc:90 NCCL WARN NET/IB : mlx5_2:1 Got async event : port "
      "error\n";
  const Case evidence = read({ufm_bounce(100, leaf(3, 5), rail(5, 2)), own + ring_fails(135, 2)});
  EXPECT_THAT(told(evidence), ElementsAre("link.down likely leaf3/5"));
}

TEST(ManagersRecord, TwoCablesOfOneHostStayTwoThoughTheirDevicesAreUnknown) {
  const auto card = [](int number) { return End{fmt::format("gpu05 HCA-{}", number), rail(5, number).guid}; };
  EXPECT_THAT(all_in(ufm_down(100, leaf(1, 5), card(1)) + ufm_down(900, leaf(2, 5), card(2))),
              ElementsAre("link.down warning leaf1/5-gpu05/1 leaf2/5-gpu05/1"));
}

TEST(ManagersRecord, ACardThatDiedExplainsItsOutage) {
  Case evidence = read({ufm_down(100, leaf(3, 5), rail(5, 2))});
  evidence.now.observations.push_back(logged("card_reads_all_ones", "gpu05"));
  EXPECT_THAT(all_in(evidence), ElementsAre("adapter.unreachable critical gpu05"));
}

Finding first_in(const Case& evidence) { return report_on(evidence).findings.at(0); }

std::string commands_of(const Finding& finding) {
  std::string commands;
  for (const Step& step : finding.next_steps) commands += step.command + "\n";
  return commands;
}

std::string with_new_serial(std::string line) { return line.replace(line.rfind("XS00417"), 7, "NEW0001"); }

TEST(ManagersRecord, ALeafThatLosesEveryUplinkIsCutOff) {
  const auto told_of = [](const std::string& log) {
    Case evidence = with_scan(read({log}));
    evidence.now.views.back().time->seconds -= 7 * 24 * kHour;
    return all_in(evidence);
  };
  const auto uplink = [](int n) { return down(kHour, spine(n, 1)); };
  EXPECT_THAT(told_of(for_each(1, 4, uplink)), ElementsAre("link.down critical leaf1"));
  EXPECT_THAT(told_of(for_each(1, 3, uplink)), ElementsAre(HasSubstr("link.down warning")));
  EXPECT_THAT(told_of(down(100, spine(4, 1)) + for_each(1, 3, uplink)), Contains("link.down critical leaf1"));
  EXPECT_THAT(told_of(bounce(100, spine(4, 1)) + for_each(1, 3, uplink)), Not(Contains(HasSubstr("critical"))));
}

TEST(ManagersRecord, LinksThatAlwaysFallTogetherAreOneFinding) {
  const auto drops = [](int lag) {
    return for_each(1, 4, [&](int time) {
      return for_each(1, 3, [&](int n) { return bounce((time * 900) + (n * lag), leaf(n, 7)); });
    });
  };
  EXPECT_THAT(told(read({drops(2)})), ElementsAre("link.flapping possible leaf1/7"));
  EXPECT_THAT(told(read({drops(200)})), testing::AllOf(testing::SizeIs(3), testing::Each(HasSubstr("likely"))));
  const std::string more = for_each(1, 6, [](int n) { return bounce(4000 + (n * 100), leaf(3, 7)); });
  EXPECT_THAT(told(read({drops(2) + more})),
              ElementsAre("link.flapping likely leaf3/7", "link.flapping possible leaf1/7"));
}

TEST(ManagersRecord, ACableThatWasReplacedIsANoteUntilTheNewOneDrops) {
  const auto drop = [](int n) { return ufm_bounce(n * 100, leaf(3, 5), rail(5, 2)); };
  const std::string replaced = for_each(1, 4, drop) + with_new_serial(drop(5));
  EXPECT_THAT(all_in(replaced), ElementsAre("link.flapping info leaf3/5-gpu05/1"));
  EXPECT_EQ(first_in(read({replaced})).suspects.at(0).ends.at(0).serial, "MT2401XS00417");
  EXPECT_THAT(commands_of(first_in(read({replaced, ring_fails(220, 2)}))), Not(HasSubstr("DRAIN")));
  EXPECT_THAT(all_in(replaced + with_new_serial(with_new_serial(drop(9)))),
              ElementsAre("link.flapping warning leaf3/5-gpu05/1"));
}

TEST(ManagersRecord, BitErrorsGoWithTheCableThatWasReplaced) {
  const std::string replaced = with_new_serial(ufm_bounce(500, leaf(2, 11), spine(1, 2)));
  const auto errors_at = [](int second) { return ufm_port(second, 918, leaf(2, 11), "Symbol BER warning"); };
  EXPECT_THAT(told(read({errors_at(100) + replaced})), IsEmpty());
  EXPECT_THAT(told(read({errors_at(100) + replaced + errors_at(900)})), ElementsAre(HasSubstr("link.signal")));
}

TEST(ManagersRecord, TheModuleAtTheOtherEndIsNoReplacement) {
  const auto drop = [](int n) { return ufm_bounce(n * 100, leaf(3, 11), spine(1, 3)); };
  const std::string from_far_end = with_new_serial(with_new_serial(ufm_bounce(500, spine(1, 3), leaf(3, 11))));
  EXPECT_THAT(all_in(for_each(1, 4, drop) + from_far_end), ElementsAre(HasSubstr("link.flapping warning")));
}

TEST(ManagersRecord, OnlyASwitchThatIsStillGoneCallsForADrain) {
  const auto commands_after = [](auto fall) {
    const std::string hosts = for_each(1, 6, [&](int n) { return fall(100, leaf(1, n), rail(n, 0)); });
    return commands_of(first_in(read({hosts + fall(100, spine(1, 1), leaf(1, 11)), ring_fails(140, 0)})));
  };
  EXPECT_THAT(commands_after(ufm_bounce), Not(HasSubstr("DRAIN")));
  EXPECT_THAT(commands_after(ufm_down), HasSubstr("DRAIN"));
}

TEST(ManagersRecord, AHostCameBackOnlyIfTheLogSaysSo) {
  EXPECT_THAT(first_in(read({for_each(0, 7, [](int n) { return ufm_bounce(100, leaf(n + 1, 5), rail(5, n)); })})).title,
              HasSubstr("and came back"));
  EXPECT_THAT(first_in(read({for_each(0, 7, [](int n) { return removed(100, rail(5, n)); })})).title,
              Not(HasSubstr("came back")));
}

TEST(ManagersRecord, ALogThatWasGivenIsNotAskedFor) {
  EXPECT_THAT(commands_of(first_in(read({ring_fails(9000, 2)}))), HasSubstr("opensm.log"));
  EXPECT_THAT(commands_of(first_in(read({ring_fails(9000, 2), bounce(100, leaf(1, 3))}))),
              Not(HasSubstr("opensm.log")));
}

TEST(ManagersRecord, AHostsCableHarmsJobsForAsLongAsItIsDown) {
  const auto told_with = [](const std::string& log) { return told(read({log, ring_fails(5 * kHour, 2)})); };
  const std::string fell = ufm_down(100, leaf(3, 5), rail(5, 2));
  const auto back_at = [](int second) {
    return ufm(second, "[328] INFO [Fabric_Topology] Link [Source a_1  TO Dest: b_1]: Link is up: " +
                           both_ends(leaf(3, 5), rail(5, 2)));
  };
  EXPECT_THAT(told_with(fell), ElementsAre("link.down likely leaf3/5"));
  EXPECT_THAT(told_with(fell + back_at(6 * kHour)), ElementsAre("link.down likely leaf3/5"));
  EXPECT_THAT(told_with(fell + back_at(3 * kHour)), ElementsAre(HasSubstr("transport.")));
  EXPECT_THAT(told_with(removed(100, rail(5, 2))), ElementsAre(HasSubstr("transport.")));
}

TEST(UfmEvents, ErrorsAccuseTheCableAndCongestionDoesNot) {
  const auto passed = [](int event, const std::string& counter, int value) {
    return all_in(ufm_port(100, event, leaf(2, 11),
                           fmt::format("{} counter rate threshold exceeded. Threshold is 1, received value is {}. Peer "
                                       "info: default / Switch: spine1 / 2.",
                                       counter, value)));
  };
  EXPECT_THAT(passed(110, "Symbol-Error", 4000), ElementsAre("link.errors warning leaf2/11-spine1/2"));
  EXPECT_THAT(passed(113, "PortRcvErrors", 6), ElementsAre("link.errors info leaf2/11-spine1/2"));
  EXPECT_THAT(passed(116, "PortXmitDiscards", 4000), ElementsAre("link.congested info"));
  EXPECT_THAT(passed(114, "PortRcvRemotePhysicalErrors", 4000), ElementsAre("link.congested info"));
}

TEST(UfmEvents, ABitErrorRateLeadsTheOutageOfItsCable) {
  EXPECT_THAT(all_in(ufm_port(100, 918, leaf(2, 11), "Symbol BER warning") + ufm_bounce(200, leaf(2, 11), spine(1, 2))),
              ElementsAre("link.signal warning leaf2/11-spine1/2"));
}

TEST(UfmEvents, ANodeThatIsDownIsItsCableIfItHasOnlyOne) {
  const std::string node =
      ufm(101, "[331] WARNING [Fabric_Topology] Computer [default(9) / Computer: gpu05]: Node is Down");
  EXPECT_THAT(all_in(node), ElementsAre("link.down warning gpu05"));
  EXPECT_THAT(all_in(ufm_down(100, leaf(1, 5), rail(5, 0)) + node), ElementsAre("link.down warning leaf1/5-gpu05/1"));
}

TEST(UfmEvents, RoutineIsHealthyAndAnUnknownWarningIsAGap) {
  const std::string routine = ufm(1, "[67] INFO [Fabric_Notification] Site [default(9)]: Mcast group is deleted: ff12");
  EXPECT_THAT(all_in(routine), IsEmpty());
  EXPECT_THAT(
      all_in(routine + ufm(2, "[394] CRITICAL [Module_Status] Module [default(9) / Switch: leaf1 / PS 1]: fatal")),
      ElementsAre("gap"));
}

TEST(UfmEvents, ExportsGiveWhatTheLogGives) {
  const std::string text = "Link went down: " + both_ends(leaf(2, 11), spine(1, 2));
  const std::string json = fmt::format(
      "[\n {{\n  \"id\": 2,\n  \"type\": \"Link\",\n  \"event_type\": \"329\",\n  \"severity\": \"Warning\",\n  "
      "\"timestamp\": \"2027-01-14 00:01:40\",\n  \"object_path\": \"Source a_1\",\n  \"description\": \"{}\"\n "
      "}}\n]\n",
      text);
  std::string compact = json;
  std::erase(compact, '\n');
  const std::string table =
      "Events\n\nSEVERITY;Date/Time;Event Name;Source;Source Type;Description\n"
      "Warning;2027-01-14 00:01:40;Link is Down;Source a_1;Link;\"" +
      text + "\"\n";
  for (const std::string& saved : {json, compact, table}) {
    EXPECT_THAT(all_in(saved), ElementsAre("link.down warning leaf2/11-spine1/2")) << saved;
    EXPECT_EQ(to_string(report_on(read({saved})).findings.at(0).when.value().first), "2027-01-14 00:01:40");
  }
  EXPECT_THAT(all_in(json.substr(0, json.find("\"description"))), ElementsAre("gap"));
  EXPECT_THAT(all_in(table + "Critical;2027-01-14 00:02:00;Fan;Switch: leaf1;Switch;stopped\n"), Contains("gap"));
}

TEST(UfmEvents, TheSerialNumberIsReportedAndAnonymised) {
  const Case evidence = read({ufm_bounce(100, leaf(3, 5), rail(5, 2)), ring_fails(135, 2)});
  EXPECT_EQ(report_on(evidence).findings.at(0).suspects.at(0).ends.at(0).serial, "MT2401XS00417");
  std::ostringstream saved;
  snapshot::write_snapshot(anonymize::anonymized(evidence), saved);
  const Case replayed = read({saved.str()});
  EXPECT_THAT(all_in(replayed), ElementsAre(HasSubstr("link.down critical")));
  for (const char* secret : {"XS00417", "gpu05", "c90400000502", "c903000000f0"}) {
    EXPECT_THAT(rendered(evidence), HasSubstr(secret));
    EXPECT_THAT(saved.str() + rendered(replayed), Not(HasSubstr(secret)));
  }
}

}  // namespace
}  // namespace ibwhy::test

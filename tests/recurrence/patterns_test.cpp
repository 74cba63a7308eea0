// Which incidents count, whom they count against, and how sure that is.
#include "recurrence/month.hpp"

namespace ibwhy::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::Truly;

class Patterns : public Month {
 protected:
  void short_drops_with_offender() {
    with_offender([&](double time, int number) { ethernet_drop(time, number); });
  }
  void driver_starts(double time, int number, int rail = 4) {
    driver(time, number, rail, ": firmware version: 28.39.1002");
  }
  void fatal_pcie_error(double time, int number) {
    driver(time, number, 4, ": PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer, (Receiver ID)");
  }
  void hosts_drop(double time, int hosts, double seconds = 9) {
    for (int number = 0; number < hosts; ++number) {
      driver(time, number, 0, " ens0: Link down");
      driver(time + seconds, number, 0, " ens0: Link up");
    }
  }
};

TEST_F(Patterns, NoRestartExcusesALongOutageBetweenSwitches) {
  repeat(9, [&](double time) {
    ufm_outage(time, switch_end("leaf", 3, 34) + " - " + switch_end("spine", 1, 4), 300);
    ufm_drop(time + kDay, kBad, 0, 300);
  });
  EXPECT_THAT(offenders(), ElementsAre("leaf3/34 9"));
}

TEST_F(Patterns, OneFaultOfAnotherKindKeepsItsOwnFinding) {
  short_drops_with_offender();
  pcie_error(26 * kDay, kBad);
  const Report told = report();
  EXPECT_THAT(alarms_in(told), ElementsAre("link.down likely gpu0007", "pcie.errors possible gpu0007"));
  EXPECT_EQ(told.findings[0].incidents, 10U);
  EXPECT_THAT(told.findings[0].next_steps[0].text, HasSubstr("Replace the cable"));
}

TEST_F(Patterns, APastFaultOfAnotherKindIsOnlyCountedUnlessItWasCritical) {
  short_drops_with_offender();
  pcie_error(11 * kDay, kBad);
  EXPECT_THAT(alarms_in(report()), ElementsAre("link.down likely gpu0007"));
  fatal_pcie_error(14 * kDay, kBad);
  EXPECT_THAT(alarms_in(report()), ElementsAre("link.down likely gpu0007", "pcie.errors possible gpu0007"));
  EXPECT_THAT(offenders(), ElementsAre("gpu0007 11"));
}

TEST_F(Patterns, OldFaultsOfCardsThatStartedAgainAreOver) {
  one_offs([&](double time, int number) {
    firmware_dies(time, number);
    driver_starts(time + 40, number);
  });
  driver_starts(29 * kDay, 1);
  const Report told = report();
  ASSERT_THAT(told.findings, SizeIs(1));
  EXPECT_THAT(told.findings[0].title, HasSubstr("14 separate incidents"));
  EXPECT_FALSE(drains(told.findings[0]));
}

TEST_F(Patterns, ASingleOldFaultIsOverOnlyIfItsOwnCardStartedAfterIt) {
  driver_starts(kDay - 40, kBad);
  firmware_dies(kDay, kBad);
  driver_starts(kDay + 40, kBad, 5);
  driver_starts(29 * kDay, 1);
  EXPECT_EQ(report().verdict(), Verdict::Critical);
  kernel(kDay + (20 * kMinute), kBad, "mlx4_core: Initializing " + pci(4));
  EXPECT_EQ(report().verdict(), Verdict::Warning);
  EXPECT_FALSE(drains(report().findings.at(0)));
}

TEST_F(Patterns, ACardThatFailsAgainAsItStartsIsNotBack) {
  firmware_dies(kDay, kBad);
  driver_starts(kDay + 40, kBad);
  firmware_dies(kDay + 60, kBad);
  driver_starts(29 * kDay, 1);
  EXPECT_EQ(report().verdict(), Verdict::Critical);
}

TEST_F(Patterns, EachDropThatStayedBackForAnHourIsAnIncident) {
  for (int index = 0; index < 40; ++index) {
    drop(5 * kHour * index, kBad);
    ufm_drop((5 * kHour * index) + 1, kBad);
    ufm_trunk_drop((2 * kHour * index) + (20 * kMinute), 3, 1);
    firmware_reset((3 * kHour * index) + (40 * kMinute), kBad + 1);
  }
  EXPECT_THAT(offenders(), ::testing::UnorderedElementsAre("gpu0007 40", "gpu0008 40", "leaf3/34 40"));
}

TEST_F(Patterns, ABurstIsOneIncidentAndSoAreTheDropsInOneDaysLog) {
  for (int index = 0; index < 5; ++index) drop(2 * kHour * index, kBad);
  EXPECT_EQ(offenders(), nobody);
  files.clear();
  repeat(4, [&](double time) {
    for (int index = 0; index < 5; ++index) drop(time + (3 * kMinute * index), kBad);
  });
  EXPECT_THAT(offenders(), ElementsAre("gpu0007 4"));
}

TEST_F(Patterns, DropsSpreadOverTheAdaptersOfAHostNameTheHost) {
  int rail = 0;
  with_offender([&](double time, int number) { ethernet_drop(time, number, rail++ % kRails); });
  const Report told = report();
  EXPECT_EQ(offenders_in(told), nine);
  EXPECT_THAT(told.findings[0].suspects, ElementsAre(::testing::Field(&Suspect::type, SuspectType::Host)));
  EXPECT_THAT(told.findings[0].causes, Not(::testing::Contains(Cause::Cable)));
}

TEST_F(Patterns, OneBadAdapterIsNotHiddenByDropsOfItsNeighbours) {
  short_drops_with_offender();
  for (int rail = 0; rail < 3; ++rail) ethernet_drop(kDay * (2 + (3 * rail)), kBad, rail);
  const Report told = report();
  EXPECT_EQ(offenders_in(told), nine);
  EXPECT_EQ(told.findings[0].suspects.front().pci, pci(4));
}

TEST_F(Patterns, AllLinksOfAHostDroppingBrieflyNameTheHostUnlessItsDriverStarted) {
  repeat(9, [&](double time) {
    for (int rail = 0; rail < kRails; ++rail) ethernet_drop(time, kBad, rail);
  });
  const Report told = report();
  EXPECT_THAT(alarms_in(told), ElementsAre("link.down likely gpu0007"));
  EXPECT_EQ(offenders_in(told), nine);
  EXPECT_EQ(told.findings[0].suspects.front().type, SuspectType::Host);
  repeat(9, [&](double time) { driver_starts(time + 5, kBad); });
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(Patterns, SoDoTheyInAManagersLog) {
  repeat(9, [&](double time) {
    for (int rail = 0; rail < kRails; ++rail) ufm_drop(time, kBad, rail);
  });
  EXPECT_EQ(offenders(), nine);
}

TEST_F(Patterns, APortThatKeepsGoingDownMustHaveComeUp) {
  with_offender([&](double time, int number) { driver(time, number, 0, " ens0: Link down"); });
  const Report told = report();
  ASSERT_THAT(told.findings, SizeIs(1));
  EXPECT_EQ(offenders_in(told), nine);
  EXPECT_EQ(told.findings[0].confidence, Confidence::Possible);
  EXPECT_FALSE(drains(told.findings[0]));
}

TEST_F(Patterns, HostsThatKeepDroppingTogetherPointAtTheirSwitch) {
  repeat(9, [&](double time) { hosts_drop(time, 16); });
  one_offs([&](double time, int number) { ethernet_drop(time, number); });
  const Report told = report();
  ASSERT_THAT(told.findings, SizeIs(1));
  EXPECT_THAT(told.findings[0].title, HasSubstr("16 hosts keep dropping together: 9 incidents"));
  EXPECT_EQ(told.findings[0].severity, Severity::Warning);
  EXPECT_EQ(told.findings[0].causes.front(), Cause::Switch);
  EXPECT_FALSE(drains(told.findings[0]));
}

TEST_F(Patterns, RestartsOfARackAndOutagesOfTheWholeClusterStayQuiet) {
  repeat(4, [&](double time) {
    hosts_drop(time, 16, 200);
    hosts_drop(time + kDay, 128);
  });
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(Patterns, ManyPartsThatAllFailOftenAreListedInOneWarning) {
  for (int index = 0; index < 16; ++index) ethernet_drop(10 * kHour * index, index % 8);
  EXPECT_THAT(report().findings, IsEmpty());
  for (int index = 16; index < 72; ++index) ethernet_drop(10 * kHour * index, index % 8);
  const Report told = report();
  ASSERT_THAT(told.findings, SizeIs(1));
  EXPECT_EQ(told.findings[0].severity, Severity::Warning);
  EXPECT_EQ(told.findings[0].confidence, Confidence::Possible);
  EXPECT_THAT(told.findings[0].suspects, SizeIs(8));
  EXPECT_FALSE(drains(told.findings[0]));
}

TEST_F(Patterns, RandomDropsOnASmallClusterDrainNothing) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    files.clear();
    for (int index = 0; index < 23; ++index) ethernet_drop(31 * kHour * index, static_cast<int>(random() % 16));
    EXPECT_THAT(report().findings, Each(Not(Truly(drains))));
  }
}

TEST_F(Patterns, AFewIncidentsAreSureOnlyAmongEnoughHosts) {
  repeat(4, [&](double time) { ethernet_drop(time, kBad); });
  repeat(3, [&](double time) { ethernet_drop(time + kDay, kBad + 1); });
  const Finding doubted = report().findings.at(0);
  EXPECT_EQ(doubted.incidents, 4U);
  EXPECT_EQ(doubted.confidence, Confidence::Possible);
  EXPECT_FALSE(drains(doubted));
  for (int number = 100; number < 200; ++number) driver_starts(0, number);
  EXPECT_THAT(alarms_in(report()), ElementsAre("link.down likely gpu0007", "link.down likely gpu0008"));
}

TEST_F(Patterns, TheUntimedJobWithTheHighestIdIsNeverCalledOver) {
  with_offender([&](double, int number) { job_loses(std::nullopt, number); });
  job_loses(std::nullopt, 99);
  const Report told = report();
  ASSERT_THAT(told.findings, SizeIs(3));
  EXPECT_THAT(told.findings[1].hosts, ElementsAre(host(99)));
  EXPECT_EQ(told.findings[1].severity, Severity::Critical);
  EXPECT_THAT(told.findings[2].jobs, SizeIs(14));
}

TEST_F(Patterns, TheAccountsDateUntimedJobsByAnyNumberInTheirLogsNames) {
  std::vector<JobRecord> records;
  const auto fails = [&](double time, int number) {
    const std::string id = job_loses(std::nullopt, number);
    auto log = files.extract("slurm-" + id + ".out");
    files["job-" + id + ".log"] = std::move(log.mapped());
    const std::string hosts = fmt::format("gpu[{}-{}],{}", last_sender - 3, last_sender, host(number));
    records.push_back({.id = id, .hosts = hosts, .outcome = JobOutcome::Failed, .end = moment(time)});
  };
  fails(29 * kDay, 99);  // the lowest id, which ran longest
  with_offender(fails);
  for (int number = 200; number < 2000; ++number)
    records.push_back({.id = std::to_string(number), .hosts = host(number), .outcome = JobOutcome::Completed});
  Case read = evidence();
  read.now.jobs = records;
  const Report told = report_on(read);
  ASSERT_THAT(told.findings, SizeIs(3));
  EXPECT_EQ(told.findings[0].severity, Severity::Warning);
  EXPECT_EQ(to_string(told.findings[0].when.value_or(TimeSpan{}).last), stamp(25 * kDay));
  EXPECT_THAT(told.findings[1].hosts, ElementsAre(host(99)));
  EXPECT_THAT(told.findings[2].jobs, SizeIs(14));
}

TEST_F(Patterns, ASenderThatLosesAnotherPeerInSomeOfTheJobsIsSuspected) {
  for (const bool is_timed : {true, false}) {
    SCOPED_TRACE(is_timed);
    files.clear();
    with_offender([&](double time, int number) {
      job_fails(is_timed ? std::optional(time) : std::nullopt, {{number, ++last_sender}});
    });
    const Report told = report();
    EXPECT_EQ(offenders_in(told), nine);
    EXPECT_FALSE(drains(told.findings.at(0)));
  }
}

TEST_F(Patterns, TheFirstRankOfSeparateJobsHasNotLostItsPeersAtOnce) {
  with_offender([&](double, int number) { job_fails(std::nullopt, {{0, number}}); });
  const Report told = report();
  EXPECT_EQ(told.findings.at(0).suspects.front().host, host(kBad));
  EXPECT_EQ(told.findings[0].incidents, 9U);
  EXPECT_THAT(told.findings, Each(Not(Truly(drains))));
  files.clear();
  job_fails(std::nullopt, {{0, 1}, {0, 2}, {0, 3}, {0, 4}});
  EXPECT_THAT(report().findings.at(0).title, HasSubstr("gpu0000 lost 4 peers at once"));
}

TEST_F(Patterns, ManyOpenFaultsOfOneKindAreOneFindingBesideTodays) {
  for (int index = 0; index < 20; ++index) firmware_dies(7 * kHour * index, index);
  EXPECT_THAT(report().findings, SizeIs(20));
  for (int index = 20; index < 80; ++index) firmware_dies(7 * kHour * index, index);
  firmware_dies(29 * kDay, 99);
  const Report told = report();
  ASSERT_THAT(told.findings, SizeIs(2));
  EXPECT_THAT(told.findings[0].hosts, ElementsAre(host(99)));
  EXPECT_TRUE(drains(told.findings[0]));
  EXPECT_THAT(told.findings[1].keys, SizeIs(80));
  EXPECT_EQ(told.findings[1].severity, Severity::Critical);
  EXPECT_FALSE(drains(told.findings[1]));
}

}  // namespace
}  // namespace ibwhy::test

// Many unrelated incidents stay apart, and chance names no offender.
#include "diagnose/jobs/job_logs.hpp"
#include "diagnose/recurrence/chance.hpp"
#include "recurrence/month.hpp"

namespace ibwhy::test {
namespace {

class BusyMonth : public Month {
 protected:
  // Of every kind, at random times and on random adapters.
  void scatter(int incidents, int hosts, double days) {
    for (int index = 0; index < incidents; ++index) {
      const double time = static_cast<double>(random() % 1'000'000) * days * kDay / 1e6;
      const int number = 100 + static_cast<int>(random() % hosts);
      const int rail = static_cast<int>(random() % kRails);
      switch (index % 5) {
        case 0: drop(time, number, rail); break;
        case 1: firmware_reset(time, number, rail); break;
        case 2: firmware_dies(time, number, rail); break;
        case 3: ufm_drop(time, number, rail); break;
        default: job_loses(time, number);
      }
    }
  }

  std::mt19937 random{1};
};

TEST_F(BusyMonth, DrainsNoCrowdAndLosesNoIncident) {
  scatter(1500, 100'000, 5);
  const Report told = report();
  std::size_t keys = 0;
  for (const Finding& finding : told.findings) {
    keys += finding.keys.size();
    EXPECT_LE(drains(finding) ? finding.hosts.size() : 0, 3U) << finding.title;
  }
  EXPECT_EQ(offenders_in(told), nobody);
  EXPECT_GE(keys, 1490U);  // a few hosts are drawn twice
}

TEST_F(BusyMonth, OnFewHostsNamesOnlyThePartThatIsFarAheadOfChance) {
  scatter(1000, 16, 30);
  EXPECT_EQ(offenders(), nobody);
  for (int index = 0; index < 40; ++index) drop(17 * kHour * index, kBad);
  EXPECT_THAT(offenders(), ::testing::ElementsAre(::testing::StartsWith("gpu0007")));
}

TEST_F(BusyMonth, StillPutsALateJobDownToItsCardAmongHundredsOfTheHostsFaults) {
  for (int index = 0; index < 80; ++index) {
    for (int rail = 0; rail < 4; ++rail) firmware_reset((8 * kHour * index) + (kHour * rail), kBad, rail);
  }
  firmware_reset(29 * kDay, kBad, 5);
  const std::string job = job_loses((29 * kDay) + 30, kBad);
  const Report told = report();
  const auto card = std::ranges::find(told.offenders, pci(5), [](const Offender& one) { return one.part.pci; });
  ASSERT_NE(card, told.offenders.end());
  EXPECT_THAT(card->jobs, ::testing::ElementsAre(job));
}

TEST_F(BusyMonth, HasACulpritForEachJobInOneLogOfAll) {
  for (int index = 0; index < 150; ++index) job_loses(4 * kMinute * index, 100 + index);
  std::multimap<double, std::string> all;
  for (auto& [name, lines] : files) all.merge(lines);
  files = {{"jobs.log", all}};
  EXPECT_THAT(alarms_in(report()),
              ::testing::AllOf(::testing::SizeIs(150), ::testing::Each(::testing::HasSubstr("likely"))));
}

TEST_F(BusyMonth, IsNotOneJobThatIsTriedAgainAndAgain) {
  for (int index = 0; index < 12; ++index) job_loses(20 * kMinute * index, kBad, index % 2 == 0 ? 4 : 1);
  EXPECT_THAT(alarms_in(report()), ::testing::ElementsAre("transport.retry_exceeded likely gpu0007"));
  files.clear();
  for (int index = 0; index < 12; ++index) job_loses(20 * kMinute * index, kBad, 1);
  EXPECT_THAT(alarms_in(report()), ::testing::ElementsAre("transport.retry_exceeded likely gpu0007"));
}

TEST_F(BusyMonth, IsNotAFewIncidentsWhichAreToldOneByOne) {
  for (int index = 0; index < 4; ++index) firmware_reset(3 * kDay * index, index);
  EXPECT_THAT(alarms_in(report()), ::testing::SizeIs(4));
  firmware_reset(20 * kDay, 9);
  EXPECT_THAT(alarms_in(report()), ::testing::SizeIs(1));
}

TEST_F(BusyMonth, DoesNotCallOverWhatWasNotSeenToEndOrIsNews) {
  one_offs([&](double time, int number) { job_loses(time, number); });
  firmware_dies(2 * kDay, 1);
  job_loses(29 * kDay, 2);
  EXPECT_THAT(alarms_in(report()),
              ::testing::ElementsAre("adapter.fatal possible gpu0001", "transport.retry_exceeded likely gpu0002",
                                     "transport.retry_exceeded likely gpu0100"));
  EXPECT_THAT(report().findings.back().jobs, ::testing::SizeIs(14));
}

TEST(Chance, SeldomSinglesOutOneOfEqualParts) {
  std::mt19937 random(1);
  int wrong = 0;
  for (int month = 0; month < 300; ++month) {
    std::map<std::size_t, std::size_t> drawn;
    const std::size_t parts = 10 + (random() % 3000);
    for (std::size_t incident = 500 + (random() % 3000); incident > 0; --incident) ++drawn[random() % parts];
    std::vector<std::size_t> counts;
    counts.reserve(drawn.size());
    for (const auto& [part, count] : drawn) counts.push_back(count);
    wrong += diagnose::bar_among(counts, {.repeated = 3}).doubtful <= std::ranges::max(counts) ? 1 : 0;
  }
  EXPECT_LE(wrong, 3);
}

TEST(JobLogs, AreNamedAsSchedulersDo) {
  EXPECT_EQ(diagnose::job_id_in("logs/slurm-8841.out"), "8841");
  EXPECT_EQ(diagnose::job_id_in("slurm-8841_3.out"), "8841_3");
  EXPECT_EQ(diagnose::job_id_in("saved.json, citing train.o8841"), "8841");
  EXPECT_EQ(diagnose::job_id_in("slurm-8841/rank3.log"), "");
  EXPECT_EQ(diagnose::job_id_in("slurm-node.out"), "");
  EXPECT_EQ(diagnose::job_id_in("messages.1"), "");
  EXPECT_EQ(diagnose::number_in("day12/gpt2-8841_3.log"), "8841");
  EXPECT_EQ(diagnose::number_in("run8841/errors"), "8841");
  EXPECT_EQ(diagnose::number_in("errors"), "");
}

}  // namespace
}  // namespace ibwhy::test

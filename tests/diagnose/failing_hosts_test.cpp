#include <gmock/gmock.h>

#include <functional>
#include <random>

#include "base/hostlist.hpp"
#include "diagnose/scheduler/ledger.hpp"
#include "support/told.hpp"

namespace ibwhy::test {
namespace {

// Weeks of jobs on 64 hosts. The first hosts are the busiest, and large jobs and some users' fail more often.
class Accounts {
 public:
  static constexpr int kHosts = 64;
  using Fault = std::function<JobOutcome(int first, int size)>;

  explicit Accounts(unsigned seed) : random_(seed) {}

  bool happens(double chance) { return static_cast<double>(random_() % 10'000) < chance * 10'000; }

  void add(int first, int size, const std::string& owner, JobOutcome outcome, double seconds_later = 1200) {
    seconds_ += seconds_later;
    jobs_.push_back({.id = std::to_string(jobs_.size() + 1),
                     .hosts = fmt::format("cn[{:02}-{:02}]", first, first + size - 1),
                     .owner = owner,
                     .outcome = outcome,
                     .start = Moment{Clock::Local, seconds_ - 600},
                     .end = Moment{Clock::Local, seconds_},
                     .source = {"sacct", jobs_.size() + 2}});
  }

  // Jobs start at a multiple of `grain`, and are at least so large.
  void run(int count, const Fault& fault = nullptr, int grain = 1) {
    for (; count > 0; --count) {
      const int size = std::max(grain, 1 << std::min({below(5), below(5)}));  // a list fixes the order of the draws
      const int first = std::min({below(kHosts - size + 1), below(kHosts * 2)}) / grain * grain;
      const int user = below(12);
      JobOutcome outcome = happens(0.02 + 0.008 * size + 0.01 * user) ? JobOutcome::Failed : JobOutcome::Completed;
      if (happens(0.001 * size)) outcome = JobOutcome::NodeFailed;
      if (fault) outcome = std::max(outcome, fault(first, size));
      add(first, size, fmt::format("u{}", user), outcome);
    }
  }

  Fault bad(int host, double chance, JobOutcome outcome = JobOutcome::Failed) {
    return [=, this](int first, int size) {
      return first <= host && host < first + size && happens(chance) ? outcome : JobOutcome::Completed;
    };
  }

  Case evidence() const { return {.now = {.jobs = jobs_}}; }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  std::mt19937 random_;
  std::vector<JobRecord> jobs_;
  double seconds_ = 1'700'000'000;
};

TEST(FailingHosts, SoundClustersAccuseNobodyAndAreNotCalledHealthy) {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    Accounts accounts(seed);
    accounts.run(1500);
    const Report report = report_on(accounts.evidence());
    EXPECT_EQ(alarms_in(report), Told{}) << seed;
    EXPECT_EQ(report.verdict(), Verdict::Unknown);
  }
}

TEST(FailingHosts, TheBadHostIsNamedAndItsNeighboursAreNot) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    Accounts accounts(seed);
    accounts.run(1500, accounts.bad(21, 0.7));
    const Report report = report_on(accounts.evidence());
    const Told alarms = alarms_in(report);
    EXPECT_EQ(alarms.at(0), "job.fails_on_host likely cn21") << seed;
    // Up to one cluster in a hundred has some other host that looks bad by chance.
    const auto is_far_and_unsure = testing::MatchesRegex(".* possible cn[4-6].");
    EXPECT_THAT(Told(alarms.begin() + 1, alarms.end()), testing::Each(is_far_and_unsure)) << seed;
    EXPECT_NE(report.findings.at(0).causes.front(), Cause::Cable);
  }
}

TEST(FailingHosts, TwoBadHostsAreTwoFindings) {
  Accounts accounts(1);
  const Accounts::Fault one = accounts.bad(9, 0.8);
  const Accounts::Fault other = accounts.bad(40, 0.8);
  accounts.run(1500, [&](int first, int size) { return std::max(one(first, size), other(first, size)); });
  EXPECT_THAT(told(accounts.evidence()),
              testing::UnorderedElementsAre("job.fails_on_host likely cn09", "job.fails_on_host likely cn40"));
}

TEST(FailingHosts, AFewNodeFailuresStandOutAmongFailedPrograms) {
  Accounts accounts(2);
  for (int crash = 0; crash < 8; ++crash) {
    accounts.run(150);
    accounts.add(30, 1, "u1", JobOutcome::NodeFailed);
  }
  EXPECT_THAT(told(accounts.evidence()), testing::ElementsAre(testing::EndsWith("cn30")));
}

TEST(FailingHosts, OneCrashIsOneFailureHoweverManyJobsItEnds) {
  Accounts accounts(2);
  accounts.run(1200);
  for (int job = 0; job < 40; ++job) accounts.add(30, 1, fmt::format("u{}", job % 12), JobOutcome::NodeFailed, 1);
  EXPECT_EQ(told(accounts.evidence()), Told{});
}

TEST(FailingHosts, ABrokenArrayAccusesNoHost) {
  Accounts accounts(3);
  accounts.run(1200);
  for (int task = 0; task < 300; ++task) accounts.add(7, 1, "u3", JobOutcome::Failed, 10);
  EXPECT_EQ(told(accounts.evidence()), Told{});
}

TEST(FailingHosts, NorDoesAScriptThatFailsThereEveryNightWhileOthersSucceed) {
  Accounts accounts(4);
  for (int night = 0; night < 30; ++night) {
    accounts.run(40);
    for (int job = 0; job < 20; ++job) accounts.add(10 + job * 2, 1, "u3", JobOutcome::Completed, 60);
    accounts.add(61, 1, "u3", JobOutcome::Failed);
  }
  EXPECT_EQ(told(accounts.evidence()), Told{});
}

TEST(FailingHosts, HostsThatRunOnlyTheLargeJobsAreNotAccusedOfThoseJobsRate) {
  Accounts accounts(5);
  accounts.run(1000);
  for (int job = 0; job < 200; ++job)
    accounts.add(100, 64, fmt::format("u{}", job % 12),
                 accounts.happens(0.5) ? JobOutcome::Failed : JobOutcome::Completed);
  EXPECT_EQ(told(accounts.evidence()), Told{});
}

TEST(FailingHosts, HostsThatAlwaysRunTogetherAreOneShortlist) {
  Accounts accounts(6);
  accounts.run(1500, accounts.bad(21, 0.7), 2);
  const Report report = report_on(accounts.evidence());
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].confidence, Confidence::Possible);
  EXPECT_EQ(fold_hostlist(report.findings[0].hosts), "cn[20-21]");
}

TEST(FailingHosts, AHostThatHasLongBeenSoundAgainIsANote) {
  Accounts accounts(7);
  accounts.run(1200, accounts.bad(21, 0.9, JobOutcome::NodeFailed));
  for (int job = 0; job < 40; ++job) accounts.add(21, 1, "u1", JobOutcome::Completed);
  const Report report = report_on(accounts.evidence());
  EXPECT_EQ(alarms_in(report), Told{});
  EXPECT_THAT(report.findings.at(0).title, testing::HasSubstr("cn21, and no longer do"));
}

TEST(JobLedger, CountsEachJobOnceAndExpectsTheRateOfItsSizeElsewhere) {
  Accounts accounts(1);
  for (int job = 0; job < 99; ++job) accounts.add(1, 1, "u", job < 9 ? JobOutcome::Failed : JobOutcome::Completed);
  for (int job = 0; job < 10; ++job) accounts.add(2, 1, "u", job < 4 ? JobOutcome::Failed : JobOutcome::Completed);
  for (int job = 0; job < 20; ++job) accounts.add(8, 8, "u", JobOutcome::Failed);
  Evidence twice = accounts.evidence().now;
  twice.append(accounts.evidence().now);
  const join::Cluster cluster(twice, {});
  const diagnose::JobLedger ledger(cluster);
  const Usage usage = ledger.usage_of("CN02.example.org").value();
  EXPECT_EQ(usage.jobs, 10U);
  EXPECT_EQ(usage.failed, 4U);
  EXPECT_NEAR(usage.expected, 0.9, 0.05);
  EXPECT_FALSE(ledger.usage_of("cn03").has_value());
}

}  // namespace
}  // namespace ibwhy::test

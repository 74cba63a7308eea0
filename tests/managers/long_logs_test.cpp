// Logs of a year, which hold more than a diagnosis can be given.
#include <fmt/chrono.h>
#include <gmock/gmock.h>

#include "base/limits.hpp"
#include "support/read_texts.hpp"
#include "support/told.hpp"
#include "support/worded.hpp"

namespace ibwhy::test {
namespace {

constexpr std::time_t kNewYear = 1735689600;  // of 2025
constexpr std::time_t kWholeDay = 86400;

// Lines in any order, which it sorts by time.
class LongLog {
 public:
  void change(std::time_t at, int leaf, int port, std::string_view states) {
    manager(at, fmt::format("osm_pi_rcv_process: Switch 0x2c9020000{:04x} leaf{} port {} changed state from {}", leaf,
                            leaf, port, states));
  }

  void trap(std::time_t at, int leaf) {
    manager(at, fmt::format("log_trap_info: Received Generic Notice type:1 num:128 Producer:2 from LID:{}", leaf + 1));
  }

  void outage(std::time_t at, int leaf, int port, std::time_t seconds) {
    change(at, leaf, port, "ACTIVE to DOWN");
    change(at + seconds, leaf, port, "DOWN to INIT");
  }

  void kernel(std::time_t at, int host, std::string_view text) {
    lines_.emplace(at, fmt::format("{:%FT%T}+00:00 cn{:03} kernel: {}\n", fmt::gmtime(kNewYear + at), host, text));
  }

  std::string text(std::time_t from = 0, std::time_t until = 400 * kWholeDay) const {
    std::string text;
    for (auto line = lines_.lower_bound(from); line != lines_.lower_bound(until); ++line) text += line->second;
    return text;
  }

 private:
  void manager(std::time_t at, const std::string& text) {
    lines_.emplace(at, fmt::format("{:%b %d %T} 000001 [7C1F9700] 0x02 -> {}\n", fmt::gmtime(kNewYear + at), text));
  }

  std::multimap<std::time_t, std::string> lines_;
};

// 200 hosts with eight links each restart in turn, for 360 days.
LongLog year_of_restarts() {
  constexpr int kRestarts = 1500;
  static_assert(std::size_t{kRestarts} * 16 > limits::kRoutineMessages);
  LongLog log;
  for (int restart = 0; restart < kRestarts; ++restart) {
    const std::time_t at = std::time_t{restart} * 360 * kWholeDay / kRestarts;
    const int host = restart % 200;
    for (int rail = 0; rail < 8; ++rail) log.outage(at, host / 20 * 8 + rail, host % 20 + 1, 200);
    for (int trap = 0; trap < 8; ++trap) log.trap(at, host / 20 * 8);
  }
  return log;
}

Case read_long(const std::vector<std::string>& texts) {
  return read_texts(texts, {Clock::Utc, static_cast<double>(std::time(nullptr))});
}

// "link.flapping leaf3/30" for each alarm.
Told alarms_in(const Report& report) {
  Told told;
  for (const Finding& finding : report.findings) {
    if (finding.severity != Severity::Info) told.push_back(finding.id + " " + short_name(finding.suspects.at(0)));
  }
  return told;
}

TEST(LongLogs, OfASoundFabricAreHealthyInAnyOrderOfTheirFilesAndSayWhatWasPassedOver) {
  const LongLog log = year_of_restarts();
  const std::time_t amid_a_restart = 6 * kWholeDay + 100;
  const Report report = report_on(read_long({log.text(amid_a_restart), log.text(0, amid_a_restart)}));
  EXPECT_THAT(alarms_in(report), testing::IsEmpty());
  EXPECT_THAT(worded(report.gaps), testing::IsEmpty());
  EXPECT_THAT(worded(report.not_checked),
              testing::Contains(testing::HasSubstr("of restarts and of links that came back")));
}

TEST(LongLogs, KeepAnOldFlappingLinkAndOneThatNeverCameBackAndTheLastNight) {
  LongLog log = year_of_restarts();
  for (int drop = 0; drop < 6; ++drop) log.outage(2 * kWholeDay + std::time_t{drop} * 900, 3, 30, 5);
  log.change(3 * kWholeDay, 4, 31, "ACTIVE to DOWN");
  // With no year, December would seem to come before this return in February.
  log.outage(40 * kWholeDay, 5, 32, 400);
  log.change(362 * kWholeDay, 5, 32, "ACTIVE to DOWN");
  const Case evidence = read_long({log.text()});
  EXPECT_LT(evidence.now.observations.size(), limits::kRoutineMessages + 100);
  const Report report = report_on(evidence);
  Told parts;
  for (const Finding& finding : report.findings) {
    for (const Suspect& part : finding.suspects) {
      if (finding.severity != Severity::Info) parts.push_back(finding.id + " " + short_name(part));
    }
  }
  EXPECT_THAT(parts,
              testing::UnorderedElementsAre("link.flapping leaf3/30", "link.down leaf4/31", "link.down leaf5/32"));
  EXPECT_THAT(worded(report.gaps), testing::IsEmpty());
}

TEST(LongLogs, OfBootsUseUpNoLimitAndStillShowWhenAFaultEnded) {
  LongLog log;
  for (int host = 0; host < 64; ++host) {
    for (std::time_t week = 0; week < 52; ++week) {
      for (int card = 1; card <= 8; ++card)
        log.kernel(week * 7 * kWholeDay, host,
                   fmt::format("mlx5_core 0000:{}0:00.0: firmware version: 28.41.1000", card));
    }
  }
  log.kernel(kWholeDay, 7, "mlx5_core 0000:30:00.0: device's health compromised - reached miss count");
  const Evidence evidence = read_long({log.text()}).now;
  EXPECT_THAT(worded(evidence.gaps), testing::IsEmpty());
  EXPECT_THAT(worded(evidence.not_checked), testing::IsEmpty());
  EXPECT_LT(evidence.observations.size(), limits::kRoutineMessages);
  Told second_week;
  for (const Observation& seen : evidence.observations) {
    if (seen.when.value_or(TimeSpan{}).first.seconds == kNewYear + 7 * kWholeDay)
      second_week.push_back(seen.fields.text("host") + " " + seen.fields.text("pci"));
  }
  EXPECT_THAT(second_week, testing::ElementsAre("cn007 0000:30:00.0"));
}

TEST(LongLogs, ShowASwitchWhoseTrapsNoRestartAccountsFor) {
  LongLog log = year_of_restarts();
  for (std::time_t trap = 0; trap < 300; ++trap) log.trap(60 * kWholeDay + 90 + trap * 600, 999);
  const Finding first = report_on(read_long({log.text()})).findings.at(0);
  EXPECT_TRUE(first.is_alarm());
  EXPECT_THAT(first.title, testing::HasSubstr("LID 1000"));
}

TEST(LongLogs, ShowHowALinkWasLeftAfterThousandsOfDrops) {
  LongLog log;
  for (std::time_t drop = 0; drop < 2000; ++drop) log.outage(drop * 60, 1, 1, 8);
  const auto summary = [&] { return report_on(read_long({log.text()})).findings.at(0).evidence.at(0).text; };
  EXPECT_THAT(summary(), testing::HasSubstr("2,000 times, last for 8 s"));
  log.change(120'000, 1, 1, "ACTIVE to DOWN");
  EXPECT_THAT(summary(), testing::HasSubstr("does not show it come back"));
}

TEST(LongLogs, ExcuseALinkThatItsHostTookDownToRestartIfItCameBack) {
  const auto alarms = [](bool restarts, bool comes_back) {
    LongLog log;
    log.kernel(restarts ? 1000 : 1, 1, "System is rebooting.");
    log.kernel(1010, 1, "mlx5_core 0000:18:00.0 mlx5_0: Port: 1 Link DOWN");
    if (comes_back) log.kernel(1230, 1, "mlx5_core 0000:18:00.0 mlx5_0: Port: 1 Link ACTIVE");
    return alarms_in(report_on(read_long({log.text()}))).size();
  };
  EXPECT_EQ(alarms(true, true), 0U);
  EXPECT_EQ(alarms(true, false), 1U);
  EXPECT_EQ(alarms(false, true), 1U);
}

TEST(LongLogs, GetYearsOnlyIfTheyCoverMoreThanSixMonths) {
  LongLog log;
  for (std::time_t month = 0; month < 12; ++month) log.outage(month * 31 * kWholeDay, 1, 1, 300);
  const auto span_of = [](const std::string& text) {
    const Evidence evidence = read_long({text}).now;
    return TimeSpan{evidence.observations.front().when.value_or(TimeSpan{}).first,
                    evidence.observations.back().when.value_or(TimeSpan{}).last};
  };
  EXPECT_EQ(span_of(log.text(0, 100 * kWholeDay)).last.clock, Clock::Yearless);
  const TimeSpan year = span_of(log.text());
  EXPECT_NEAR(seconds_between(year.first, year.last).value_or(0), 341 * kWholeDay, 2 * kWholeDay);
  EXPECT_LE(year.last.seconds, static_cast<double>(std::time(nullptr) + 3 * kWholeDay));
}

}  // namespace
}  // namespace ibwhy::test

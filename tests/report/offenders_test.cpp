// Incidents, lost jobs and offenders, in each format.
#include <gmock/gmock.h>

#include "support/sample_report.hpp"

namespace ibwhy::test {
namespace {

Report report_with_offender() {
  Finding finding = noisy_cable();
  const auto day = [](double number) { return Moment{Clock::Utc, kSampleTime + (number * 86'400)}; };
  finding.when = TimeSpan{day(0), day(4)};
  finding.since = day(4);
  finding.incidents = 3;
  finding.jobs = {"8841", "<b>.out"};
  Report report = report_of({finding});
  Offender offender{.part = finding.suspects[0], .jobs = finding.jobs, .stands_out = true, .usage = Usage{40, 9, 1.25}};
  for (const double number : {0, 1, 4})
    offender.incidents.push_back({TimeSpan{day(number), day(number)}, "link.errors", Severity::Warning});
  offender.incidents[1].jobs = finding.jobs;
  report.offenders = {offender, {.part = {.host = "=cn9"}, .host = "=cn9", .incidents = {{.finding = "link.down"}}}};
  return report;
}

std::string offenders_listed(report::InventoryFormat format) {
  std::ostringstream out;
  report::render_offenders(report_with_offender().offenders, format, out);
  return out.str();
}

TEST(Repeats, AreToldInEveryReportForPeople) {
  for (const char* format : {"text", "markdown", "html"}) {
    SCOPED_TRACE(format);
    const std::string text = rendered(format, report_with_offender());
    for (const char* phrase : {"open since 2024-03-08 02:17:03", "3, from 2024-03-04 02:17:03 to 2024-03-08",
                               "8841 and ", "40 jobs failed, where 1.2 would be usual"})
      EXPECT_THAT(text, ::testing::HasSubstr(phrase));
    EXPECT_THAT(rendered(format, report_of({noisy_cable()})), ::testing::Not(::testing::HasSubstr("Incidents")));
  }
}

TEST(Repeats, AreInJsonOnlyWhenSet) {
  const std::string with = rendered("json", report_with_offender());
  const std::string without = rendered("json", report_of({noisy_cable()}));
  for (const char* field : {R"("since": "2024-03-08T02:17:03Z")", R"("incidents": 3)", R"("jobs": ["8841", )",
                            R"("offenders")", R"("expected": 1.25)"}) {
    EXPECT_THAT(with, ::testing::HasSubstr(field));
    EXPECT_THAT(without, ::testing::Not(::testing::HasSubstr(std::string(field).substr(0, 7))));
  }
}

TEST(Repeats, AreDrawnOverTimeWithTheirTextEscaped) {
  const std::string page = rendered("html", report_with_offender());
  EXPECT_THAT(page, ::testing::HasSubstr(R"(<i class="critical" style="left:25.00%")"));
  EXPECT_THAT(page, ::testing::HasSubstr(R"(<i class="warning" style="left:100.00%")"));
  EXPECT_THAT(page, ::testing::Not(::testing::HasSubstr("<b>.out")));
  EXPECT_THAT(page, ::testing::Not(::testing::HasSubstr("cn9")));
}

TEST(Repeats, AreListedInTheirOrder) {
  EXPECT_EQ(offenders_listed(report::InventoryFormat::Csv),
            "incidents,repeats,host,part,first_seen,last_seen,findings,jobs_lost,jobs_run,jobs_failed,"
            "failures_expected,type,jobs\n"
            "3,yes,,the cable between leaf07 port 31 and spine02 port 7,2024-03-04T02:17:03Z,2024-03-08T02:17:03Z,"
            "link.errors,2,40,9,1.2,link,8841 <b>.out\n"
            "1,no,'=cn9,'=cn9,,,link.down,,,,,host,\n");
  EXPECT_THAT(offenders_listed(report::InventoryFormat::Json), ::testing::HasSubstr(R"("failures_expected": 1.2)"));
  EXPECT_THAT(offenders_listed(report::InventoryFormat::Table), ::testing::StartsWith("INCIDENTS  REPEATS"));
}

}  // namespace
}  // namespace ibwhy::test

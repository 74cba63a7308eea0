// What the user of a RoCE job is told to do.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "roce/roce_host.hpp"
#include "support/told.hpp"

namespace ibwhy::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Finding finding_on(std::vector<Observation> messages, std::vector<View> views = {}) {
  return report_on({.now = {.observations = std::move(messages), .views = std::move(views)}}).findings.at(0);
}

Observation with(Observation message, const char* field, const std::string& value) {
  message.fields.set(field, value);
  return message;
}

TEST(RoceAdvice, NoSymptomSendsARoceUserToAScanOrASubnetManager) {
  const knowledge::Catalog catalog = knowledge::Catalog::load();
  std::size_t findings = 0;
  for (const knowledge::Symptom* symptom : catalog.symptoms()) {
    const Report report = report_on(case_of({with(logged(symptom->id, "oak1"), "device", "bnxt_re0")}));
    for (const Finding& finding : report.findings) {
      ++findings;
      EXPECT_THAT(steps_in(finding), Not(testing::ContainsRegex("ibwhy scan|sminfo|opensm|[Ss]ubnet manager")))
          << symptom->id;
      EXPECT_THAT(finding.causes, Not(testing::Contains(Cause::SubnetManager))) << symptom->id;
      EXPECT_FALSE(finding.is_alarm() && finding.next_steps.empty()) << symptom->id;
    }
  }
  EXPECT_GT(findings, 300U);
}

TEST(RoceAdvice, TheLayerIsLearntFromTheMessageItsHostOrItsInput) {
  const Observation failure = gave_up("oak1", "oak2");
  const Observation devices{.fields = {{"host", "oak9"}, {"layer", "ethernet"}}, .source = failure.source};
  EXPECT_THAT(steps_in(finding_on({failure})), HasSubstr("ibwhy scan"));
  for (const Finding& finding :
       {finding_on({with(failure, "device", "rxe0")}), finding_on({with(failure, "gid", "::ffff:10.0.0.1")}),
        finding_on({failure, devices}), finding_on({failure}, {RoceHost()})}) {
    EXPECT_THAT(steps_in(finding), Not(HasSubstr("ibwhy scan")));
    EXPECT_THAT(steps_in(finding), HasSubstr("firewall"));
    EXPECT_THAT(steps_in(finding), HasSubstr("ibwhy host --nodes oak1,oak2"));
  }
}

TEST(RoceAdvice, OnAHostWithBothLayersTheAdapterDecides) {
  const Observation devices{
      .fields = {{"host", "oak1"}, {"layer", "ethernet"}, {"devices", "[0]mlx5_0:1/RoCE [1]mlx5_1:1/IB [RO]"}}};
  const auto steps_for = [&](const std::string& device) {
    return steps_in(finding_on({with(gave_up("oak1", "oak2"), "device", device), devices}));
  };
  EXPECT_THAT(steps_for("mlx5_0"), Not(HasSubstr("ibwhy scan")));
  EXPECT_THAT(steps_for("mlx5_1"), HasSubstr("ibwhy scan"));
  EXPECT_THAT(steps_for(""), HasSubstr("ibwhy scan"));
}

TEST(RoceAdvice, APeerIsKnownByTheAddressInItsGid) {
  RoceHost peer("oak2");
  peer.roce(3).gids.back().address = "10.3.0.99";
  peer.pull_cable(3);
  const Observation failure = with(gave_up("oak1", "10.3.0.99"), "device", "mlx5_3");
  const Report report = report_on({.now = {.observations = {failure}, .views = {RoceHost(), peer}}});
  EXPECT_EQ(host_alarms_in(report), Alarms{"critical link.down oak2/0000:31:00.0"});
}

TEST(RoceAdvice, ARailWithoutAnAddressExplainsTheJobThatFailedOnIt) {
  RoceHost host;
  host.drop_address(3);
  const Report report =
      report_on({.now = {.observations = {with(gave_up("oak1", "oak2"), "device", "mlx5_3")}, .views = {host}}});
  EXPECT_EQ(host_alarms_in(report), Alarms{"critical roce.gid oak1/0000:31:00.0"});
}

}  // namespace
}  // namespace ibwhy::test

// What a message in the kernel log may do to the node that logged it.
#include <gtest/gtest.h>

#include "support/host_verdicts.hpp"
#include "support/test_host.hpp"
#include "support/told.hpp"

namespace ibwhy::test {
namespace {

class HealthCheck : public testing::Test {
 protected:
  static constexpr double kDay = 86'400;
  static constexpr const char* kRail = "0000:11:00.0";
  static constexpr const char* kRailsBridge = "0000:10:02.0";

  HealthCheck() { host_.machine.uptime_seconds = 40 * kDay; }

  Observation& log(const std::string& symptom, double age, const std::string& pci = kRail) {
    const Moment time{Clock::Uptime, 40 * kDay - age};
    Observation& message = messages_.emplace_back(logged(symptom, "oak1", pci));
    message.when = TimeSpan{time, time};
    message.is_in_health_check = true;
    return message;
  }
  Report report() const { return report_on({.now = {.observations = messages_, .views = {host_}}}, settings_); }
  Verdict verdict() const { return report().verdict(); }

  TestHost host_;
  std::vector<Observation> messages_;
  Settings settings_;
};

TEST_F(HealthCheck, EveryLoggedFaultAgesOutAndOnlyOneDrainsAWorkingCard) {
  const knowledge::Catalog catalog = knowledge::Catalog::load();
  std::vector<std::string> draining;
  for (const knowledge::Symptom* symptom : catalog.symptoms()) {
    for (const char* pci : {kRail, "0000:ee:00.0", ""}) {
      messages_.clear();
      log(symptom->id, 39 * kDay, pci).fields.set("peer", "10.0.0.5");
      EXPECT_EQ(verdict(), Verdict::Healthy) << symptom->id;
    }
    messages_.clear();
    log(symptom->id, 60);
    if (verdict() == Verdict::Critical) draining.push_back(symptom->id);
  }
  EXPECT_EQ(draining, std::vector<std::string>{"pcie_recovery_failed"});
}

TEST_F(HealthCheck, TheSiteSetsTheAgeAndAnOldNoteSaysHowOldItIs) {
  log("storage_peer_timeout", 7200, "").fields.set("peer", "10.0.0.5");
  EXPECT_EQ(verdict(), Verdict::Warning);
  settings_.thresholds.logged_fault_seconds = 3600;
  EXPECT_EQ(verdict(), Verdict::Healthy);
  EXPECT_TRUE(report().findings.at(0).title.ends_with(" ago"));
}

TEST_F(HealthCheck, AClientThatLostEveryServerIsNotDrained) {
  for (const char* server : {"10.0.0.5", "10.0.0.6", "10.0.0.7", "10.0.0.8"})
    log("storage_peer_timeout", 60, "").fields.set("peer", server);
  const Report found = report();
  EXPECT_EQ(found.verdict(), Verdict::Warning);
  for (const Step& step : found.findings.at(0).next_steps) EXPECT_EQ(step.command.find("DRAIN"), std::string::npos);
  for (Observation& message : messages_) message.is_in_health_check = false;  // as `explain` reads them
  EXPECT_EQ(verdict(), Verdict::Critical);
}

TEST_F(HealthCheck, AMessageDrainsForACardThatHasSinceLeftTheBus) {
  log("card_reads_all_ones", 60);
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.remove_card(1);
  EXPECT_EQ(verdict(), Verdict::Critical);
  host_.machine.excluded = {"mlx5_1", kRail};
  EXPECT_EQ(verdict(), Verdict::Healthy);
}

TEST_F(HealthCheck, AMessageAboutAnUnusedPortDoesNotDrain) {
  host_.never_cable(1);
  log("module_power_budget", 60);
  EXPECT_EQ(verdict(), Verdict::Warning);
  settings_.expected_ports = {.count = 4};
  EXPECT_EQ(verdict(), Verdict::Critical);
}

TEST_F(HealthCheck, AMessageDrainsForARoceRailThatIsStillDown) {
  for (int index = 0; index < 4; ++index) host_.use_ethernet(index, {4, Speed::HDR});
  log("own_port_down", 60);
  EXPECT_EQ(verdict(), Verdict::Healthy);
  host_.take_down(1);
  EXPECT_EQ(verdict(), Verdict::Critical);
}

TEST_F(HealthCheck, AVirtualFunctionThatWasRemovedIsNoLostCard) {
  log("firmware_command_timeout", 60, "0000:11:01.3");
  EXPECT_EQ(verdict(), Verdict::Warning);
}

TEST_F(HealthCheck, AMessageStampedAfterTheReadingDoesNotOutrankAnActivePort) {
  log("own_port_down", -90);  // the log's clock drifts
  EXPECT_EQ(verdict(), Verdict::Warning);
}

TEST_F(HealthCheck, AnOldLineStillExplainsACardThatIsDead) {
  log("card_start_failed", 39 * kDay);
  host_.nodes.erase(host_.nodes.begin() + 1);
  host_.card(1).driver = "";
  EXPECT_EQ(host_alarms_in(report()), Alarms{"critical adapter.init_failed oak1/0000:11:00.0"});
}

TEST_F(HealthCheck, AnOldLineDoesNotExplainALinkThatWentDown) {
  log("firmware_fatal_error", 39 * kDay);
  host_.take_down(1);
  EXPECT_EQ(host_alarms_in(report()), Alarms{"critical link.down oak1/0000:11:00.0"});
}

TEST_F(HealthCheck, AFailedRecoveryDrainsUnlessTheErrorWasNotFatal) {
  Fields& fields = log("pcie_recovery_failed", 60, kRailsBridge).fields;
  fields.set("needs_adapter", "yes");
  fields.set("driver", "pcieport");
  log("pcie_non_fatal_error", 60);
  EXPECT_EQ(verdict(), Verdict::Healthy);
  log("pcie_fatal_error", 60);
  EXPECT_EQ(host_alarms_in(report()), Alarms{"critical pcie.errors oak1/0000:11:00.0"});
  messages_.erase(messages_.begin());
  EXPECT_EQ(verdict(), Verdict::Healthy);
}

TEST_F(HealthCheck, TheBootLineAboutASlotMattersOnlyIfThePortIsFaster) {
  Observation& notice = log("pcie_link_limited", 600);
  notice.kind = "pcie.degraded";
  notice.fields.set("gigabits", "252");
  EXPECT_EQ(verdict(), Verdict::Healthy);
  notice.fields.set("gigabits", "126");
  EXPECT_EQ(verdict(), Verdict::Warning);
}

TEST_F(HealthCheck, ASiteRaisesAndLowersAlarmsButNotWhatIsOver) {
  settings_.severities = {{"link.degraded", Severity::Warning}, {"storage.timeout", Severity::Critical}};
  host_.port(1).rate = {2, Speed::HDR};
  log("storage_peer_timeout", 39 * kDay, "");
  EXPECT_EQ(verdict(), Verdict::Warning);
  log("storage_peer_timeout", 60, "");
  EXPECT_EQ(verdict(), Verdict::Critical);
}

TEST_F(HealthCheck, ASiteRaisesANoteOnlyOfAnIdThatIsNeverAnAlarm) {
  settings_.severities = {{"pcie.degraded", Severity::Critical}, {"adapter.firmware_old", Severity::Warning}};
  host_.card(0).best_link = {32, 16};
  log("firmware_old", 60);
  EXPECT_EQ(host_alarms_in(report()), Alarms{"warning adapter.firmware_old oak1/0000:11:00.0"});
}

TEST_F(HealthCheck, LoweringACauseDoesNotHideWhatWasMeasured) {
  log("pcie_fatal_error", 60);
  host_.card(1).reads_all_ones = true;
  for (const Severity severity : {Severity::Info, Severity::Warning}) {
    settings_.severities = {{"pcie.errors", severity}};
    EXPECT_EQ(verdict(), Verdict::Critical);
  }
}

}  // namespace
}  // namespace ibwhy::test

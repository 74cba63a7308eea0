// A printed command must reach the part that it is meant for, and no other.
#include <gmock/gmock.h>

#include "base/strings.hpp"
#include "model/panel.hpp"
#include "support/test_host.hpp"
#include "support/told.hpp"

namespace ibwhy::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> commands_in(const Case& evidence, const Settings& settings = {}) {
  std::vector<std::string> commands;
  for (const Finding& finding : report_on(evidence, settings).findings) {
    for (const Step& step : finding.next_steps) commands.push_back(step.command);
  }
  return commands;
}

TEST(PanelLabel, FollowsTheChipAndItsSplitMode) {
  const auto label = [](std::uint32_t chip, int port_count, int port, const char* description = "") {
    const NodeIdentity node{.type = NodeType::Switch, .device_id = chip, .description = description};
    return panel_label(node, port_count, port).value_or("none");
  };
  EXPECT_EQ(label(0xcf08, 37, 5), "1/5");
  EXPECT_EQ(label(0xd2f0, 41, 5), "1/5");
  EXPECT_EQ(label(0xd2f0, 81, 5), "1/3");
  EXPECT_EQ(label(0xd2f0, 81, 6), "1/3/2");
  EXPECT_EQ(label(0xd2f2, 65, 9), "1/5/1");
  EXPECT_EQ(label(0xd2f2, 65, 64), "1/32/2");
  EXPECT_EQ(label(0xd2f2, 129, 7), "1/2/2");
  EXPECT_EQ(label(0xd2f2, 129, 8), "1/2/2/2");
  EXPECT_EQ(label(0, 65, 9, "MF0;leaf1:MQM9700/U1"), "1/5/1");
  EXPECT_EQ(label(0xd2f2, 65, 65), "none");  // the aggregation node's
  EXPECT_EQ(label(0xd2f2, 0, 9), "none");    // split or not?
  EXPECT_EQ(label(0xd2f4, 145, 9), "none");
  EXPECT_EQ(label(0xd2f0, 41, 5, "MF0;core1:MCS8500/L01/U1"), "none");
}

class ScannedFabric : public testing::Test {
 protected:
  ScannedFabric() {
    fabric_.view.host = settings_.workplace.host = "n11";
    fabric_.node("n11").identity.device = "mlx5_3";
  }
  void make_quantum_2(const std::string& name) {
    fabric_.node(name).identity.device_id = 0xd2f2;
    fabric_.node(name).identity.port_count = 65;
  }
  std::vector<std::string> commands() const { return commands_in(case_of(fabric_), settings_); }

  FatTree fabric_;
  Settings settings_;
};

TEST_F(ScannedFabric, MlxlinkGetsTheLocalPortAndThePanelLabel) {
  fabric_.port("leaf2", 13).counters.set(Counter::SymbolErrors, 9000);
  const std::string start = fmt::format("sudo mlxlink -d lid-{},mlx5_3,1 -p ", fabric_.lid("leaf2").value);
  EXPECT_THAT(commands(), Contains(HasSubstr(start + "PANEL_LABEL "))) << "the chip is not known";
  make_quantum_2("leaf2");
  EXPECT_THAT(commands(), Contains(HasSubstr(start + "7/1 ")));
  EXPECT_THAT(report_on(case_of(fabric_)).findings.at(0).title, HasSubstr("leaf2 port 13 (panel 1/7/1)"));
  fabric_.node("leaf2").identity.device_id = 0xc738;  // older than mlxlink
  EXPECT_THAT(commands(), Each(Not(HasSubstr("mlxlink"))));
}

TEST_F(ScannedFabric, AnAdapterTakesNoLabelAndMstflintHasItsOwnNames) {
  fabric_.port("n21", 1).counters.set(Counter::SymbolErrors, 9000);
  const std::string target = fmt::format(" -d lid-{},mlx5_3,1 --show", fabric_.lid("n21").value);
  settings_.workplace.vendor_tools = VendorTools::Both;
  EXPECT_THAT(commands(), Contains(HasSubstr("sudo mlxlink" + target)));
  settings_.workplace.vendor_tools = VendorTools::Mstflint;
  EXPECT_THAT(commands(), Contains(HasSubstr("sudo mstlink" + target)));
}

TEST_F(ScannedFabric, AReplayedScansCommandsGoBackToTheHostThatScanned) {
  fabric_.port("leaf2", 13).status.mtu = 2048;
  fabric_.node("leaf2").route = DirectedRoute{1, 11, 2};
  fabric_.node("spine3").route = DirectedRoute{1, 13};
  const std::string reset = fmt::format("sudo ibportstate -C mlx5_3 -P 1 {} 2 reset", fabric_.lid("spine3").value);
  EXPECT_THAT(commands(), Contains(reset)) << "at the nearer switch";
  settings_.workplace.host = "laptop";
  EXPECT_THAT(commands(), Contains("ssh n11 -t " + reset));
}

TEST_F(ScannedFabric, NoCommandTakesDownTheScansOwnLink) {
  fabric_.port("n11", 1).status.mtu = 2048;
  EXPECT_EQ(told(fabric_).size(), 1U);
  EXPECT_THAT(commands(), Each(Not(HasSubstr("ibportstate"))));
}

TEST_F(ScannedFabric, AnUnknownLocalPortIsLeftToBeFilledIn) {
  fabric_.view.origin.reset();
  fabric_.view.has_sought_managers = false;
  fabric_.port("leaf2", 13).counters.set(Counter::LinkDowned, 255);
  EXPECT_THAT(commands(), Contains(HasSubstr("perfquery -C LOCAL_DEVICE -P LOCAL_PORT -R ")));
}

TEST(Commands, RunThroughSshOnlyOnAnotherHost) {
  const Case evidence = case_of({logged("card_reads_all_ones", "cn7.example")});
  EXPECT_THAT(commands_in(evidence, {.workplace = {"CN7"}}), Contains("sudo ipmitool sel elist"));
  const std::vector<std::string> remote = commands_in(evidence, {.workplace = {"login1"}});
  EXPECT_THAT(remote, Contains("ssh cn7.example -t sudo ipmitool sel elist"));
  EXPECT_THAT(
      remote,
      Contains(R"(ssh cn7.example -t "sudo lspci -vvv -s 0000:5e:00.0; sudo dmesg | grep -iE 'AER|DPC|pciehp'")"));
  EXPECT_THAT(commands_in(case_of({logged("card_cleanup_failed", "cn7")})),
              Contains("ssh cn7 journalctl -k | ibwhy explain"));
}

std::vector<std::string> commands_for_peer(const std::string& peer) {
  std::vector<Observation> messages;
  for (const char* sender : {"s1", "s2", "s3", "s4", "s5"}) messages.push_back(gave_up(sender, peer));
  return commands_in(case_of(std::move(messages)));
}

TEST(Commands, NoDrainOrSshForANameThatIsNotOneMachines) {
  for (const char* name : {"cn7", "rack2-cn245", "worker-3", "compute-0-12", "allen"})
    EXPECT_THAT(commands_for_peer(name), Contains(HasSubstr(fmt::format("NodeName={} ", name))));
  for (const char* name : {"ALL", "all.example", "10.0.0.5"})
    EXPECT_THAT(commands_for_peer(name), Each(Not(HasSubstr("DRAIN")))) << name;
  for (const char* name :
       {"cn[001-512]", "cn1,cn2", "-oProxyCommand=x", "llama-worker-3", "train-7d9f8b6c5d-x2x4z", "3f9c2a71b0de"})
    EXPECT_THAT(commands_for_peer(name), Each(Not(testing::AnyOf(HasSubstr("DRAIN"), HasSubstr(name))))) << name;
}

TEST(Commands, AKernelsOrAChecksWordOnAPodOutranksItsName) {
  EXPECT_THAT(commands_in(case_of({logged("card_reads_all_ones", "k8s-worker-3")})), Contains(HasSubstr("DRAIN")));
  TestHost pod("trainer");
  pod.take_down(1);
  EXPECT_THAT(commands_in({.now = {.views = {pod}}}), Contains(HasSubstr("DRAIN")));
  pod.machine.is_container = true;
  EXPECT_THAT(commands_in({.now = {.views = {pod}}}), Each(Not(HasSubstr("DRAIN"))));
}

TEST(Commands, NoDrainForAHostWhoseFaultIsOver) {
  const Case evidence = case_of({at(0, logged("own_port_down", "cn1")), at(0, logged("own_port_down", "cn2")),
                                 at(9, logged("own_port_up", "cn1"))});
  EXPECT_THAT(commands_in(evidence), Contains(HasSubstr("NodeName=cn2 ")));
}

TEST(Commands, NoDrainForAPcieErrorThatItsBridgeRecoveredFrom) {
  const auto after_recovery_at = [](double time) {
    Observation recovered = logged("pcie_recovered", "cn1", "0000:5d:00.0");
    recovered.fields.set("needs_adapter", "yes");
    return commands_in(case_of({at(0, logged("pcie_fatal_error", "cn1")), at(time, recovered)}));
  };
  EXPECT_THAT(after_recovery_at(2), Each(Not(HasSubstr("DRAIN"))));
  EXPECT_THAT(after_recovery_at(3000), Contains(HasSubstr("DRAIN"))) << "that was another device's";
}

TEST(Commands, NoDrainForAWarningFromAHostCheck) {
  TestHost host;
  host.card(1).errors.fatal = {{"DLP", 1}, {"TOTAL", 1}};
  EXPECT_EQ(report_on({.now = {.views = {host}}}).verdict(), Verdict::Warning);
  EXPECT_THAT(commands_in({.now = {.views = {host}}}), Each(Not(HasSubstr("DRAIN"))));
}

TEST(Commands, NoDrainForAWarningThatSharesAFindingWithAnotherHostsCriticalFault) {
  TestHost halved("oak1");
  TestHost lesser("oak2");
  halved.card(1).link = lesser.card(1).link = {8, 16};
  const auto commands = [&] { return commands_in({.now = {.views = {halved, lesser}}}); };
  EXPECT_THAT(commands(), Contains(HasSubstr("NodeName='oak[1-2]' State=DRAIN")));
  lesser.use_ethernet(1, {4, Speed::EDR});  // which half the link still outruns
  EXPECT_EQ(report_on({.now = {.views = {lesser}}}).verdict(), Verdict::Warning);
  EXPECT_THAT(commands(), Contains(HasSubstr("NodeName=oak1 State=DRAIN")));
}

// These hold every entry of the catalog to the rules, also one that no other test reaches.
std::vector<knowledge::NextStep> steps_that_run(std::initializer_list<std::string_view> programs) {
  static const knowledge::Catalog catalog = knowledge::Catalog::load();
  std::vector<knowledge::NextStep> steps;
  for (const knowledge::Symptom* symptom : catalog.symptoms()) {
    std::ranges::copy_if(symptom->next_steps, std::back_inserter(steps), [&](const knowledge::NextStep& step) {
      const std::vector<std::string_view> words = split_words(step.command);
      return std::ranges::find_first_of(words, programs) != words.end();
    });
  }
  EXPECT_FALSE(steps.empty());
  return steps;
}

TEST(CatalogCommands, ThatAddressAPortNameTheLocalOne) {
  for (const auto& step : steps_that_run({"ibportstate", "perfquery", "smpquery", "ibroute", "ibtracert"}))
    EXPECT_THAT(step.command, testing::ContainsRegex("^sudo [a-z]+ -C [^ ]+ -P [^ ]+ "));
  for (const auto& step : steps_that_run({"mlxlink"}))
    EXPECT_THAT(step.command, HasSubstr("sudo mlxlink {mlxlink_target} "));
}

TEST(CatalogCommands, ThatReadOrChangeAHostSayWhich) {
  for (const auto& step : steps_that_run({"dmesg", "lspci", "modprobe", "ibstat", "ibv_devinfo", "ipmitool", "mlxlink",
                                          "journalctl", "ibportstate", "pkill"}))
    EXPECT_NE(step.on, "") << step.command;
  EXPECT_THAT(steps_that_run({"ssh", "scontrol"}), Each(testing::Field(&knowledge::NextStep::on, "")));
}

TEST(CatalogCommands, NeverLeaveAnAlarmWithoutAStep) {
  const knowledge::Catalog catalog = knowledge::Catalog::load();
  for (const knowledge::Symptom* symptom : catalog.symptoms()) {
    if (symptom->finding.empty() || symptom->severity == Severity::Info) continue;
    EXPECT_THAT(symptom->next_steps, Contains(testing::Field(&knowledge::NextStep::needs, ""))) << symptom->id;
  }
}

}  // namespace
}  // namespace ibwhy::test

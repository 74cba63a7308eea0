#include <gmock/gmock.h>

#include "support/rail_test.hpp"

namespace ibwhy::test {
namespace {

class HostsOff : public RailTest {
 protected:
  void SetUp() override { more.before.views = {fabric.scan()}; }

  void schedule(const std::string& hosts, NodeState state) {
    more.now.scheduled_nodes = {{.hosts = hosts, .state = state, .reason = "repair", .source = {"sinfo", 2}}};
  }

  std::vector<std::string> adapters_of(const std::string& host) const {
    std::vector<std::string> names;
    for (const NodeReading& node : more.before.views.front().nodes) {
      if (node.identity.description.starts_with(host + " ")) names.push_back(node.identity.description);
    }
    return names;
  }

  void switch_off(const std::string& host) {
    for (const std::string& adapter : adapters_of(host)) fabric.unplug({adapter});
  }
};

TEST_F(HostsOff, AllRailsOfAHostThatIsDownAreANoteAndThoseOfAnotherAnAlarm) {
  switch_off("gpu003");
  more.baseline.views = {more.before.views.front()};
  schedule("gpu003", NodeState::Down);
  EXPECT_EQ(alarms(), Told{});
  EXPECT_THAT(first().evidence,
              testing::Contains(Fact{"the scheduler has gpu003 as down, for the reason \"repair\"", "sinfo:2"}));
  switch_off("gpu004");
  EXPECT_TRUE(first().is_alarm());
  EXPECT_THAT(first().hosts, testing::ElementsAre("gpu004"));
}

TEST_F(HostsOff, OneDeadRailIsAnAlarmUnlessItsHostIsRebooting) {
  fabric.unplug({adapters_of("gpu003").front()});
  schedule("gpu003", NodeState::Drained);
  EXPECT_EQ(alarms().size(), 1U);
  schedule("gpu003", NodeState::Rebooting);
  EXPECT_EQ(alarms(), Told{});
}

TEST_F(HostsOff, ADeadLeafStaysAnAlarmThoughItsHostsAreDrained) {
  fabric.power_off("leaf02");
  const Told without_scheduler = alarms();
  ASSERT_FALSE(without_scheduler.empty());
  for (const NodeState state : {NodeState::Drained, NodeState::Rebooting}) {
    schedule("gpu[001-999]", state);
    EXPECT_EQ(alarms(), without_scheduler);
  }
}

TEST_F(HostsOff, OneThatAJobFailedTowardsStaysAnAlarm) {
  switch_off("gpu003");
  schedule("gpu003", NodeState::Down);
  more.now.observations = {gave_up("gpu001", "gpu003")};
  EXPECT_EQ(first().severity, Severity::Critical);
  EXPECT_THAT(first().hosts, testing::ElementsAre("gpu003"));
}

}  // namespace
}  // namespace ibwhy::test

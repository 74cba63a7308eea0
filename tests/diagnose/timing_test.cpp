// Which of the outages in a manager's log ended a job.
#include <gmock/gmock.h>

#include "support/broken_ring.hpp"

namespace ibwhy::test {
namespace {

constexpr double kHour = 3600;
constexpr double kDay = 24 * kHour;

// The job fails at the time zero.
class LoggedRing : public BrokenRing {
 protected:
  void log_outage(PortRef adapter_end, double from, double seconds = 15) {
    const PortRef end = fabric.far_end(adapter_end);
    const NodeIdentity& leaf = fabric.view.nodes[end.node].identity;
    job.push_back(at(from, manager_saw(false, leaf, end.port, {"opensm.log", job.size()})));
    job.push_back(at(from + seconds, manager_saw(true, leaf, end.port, {"opensm.log", job.size()})));
  }
  void log_restart(std::size_t host, double from) {
    for (std::size_t rail = 0; rail < 8; ++rail) log_outage(adapter(host, rail), from, 60);
  }
  // That of rail 4. Returns its name.
  std::string log_leaf_outage(double from) {
    const NodeReading& leaf = fabric.view.nodes[fabric.far_end(adapter(3, 4)).node];
    for (const PortReading& port : leaf.ports) {
      if (port.peer) log_outage(*port.peer, from, 60);
    }
    return leaf.identity.description;
  }
  void date_the_errors() {
    for (const std::size_t index : {0, 1}) job[index] = at(0, job[index]);
  }
  bool names_the_cable() {
    const Report told = report();
    const auto is_its_end = [](const LinkEnd& end) { return end.name == "gpu003 mlx5_4"; };
    return alarms_in(told).size() == 1 && told.findings[0].id == "link.down" &&
           std::ranges::any_of(told.findings[0].suspects.front().ends, is_its_end);
  }

  const Told unexplained{"transport.retry_exceeded possible gpu003"};
};

TEST_F(LoggedRing, WithNoTimesIsNotAnOldOutageNextDoor) {
  log_restart(2, -7 * kDay);
  log_outage(adapter(4, 4), -14 * kDay);
  EXPECT_EQ(alarms_in(report()), unexplained);
  bounce(adapter(3, 4));
  EXPECT_TRUE(names_the_cable());
}

TEST_F(LoggedRing, WithNoTimesIsItsOwnCableAmongAMonthOfRestarts) {
  for (std::size_t host = 1; host <= fabric.hosts.size(); ++host)
    log_restart(host, (-21 * kDay) + (kHour * static_cast<double>(host)));
  EXPECT_EQ(alarms_in(report()), unexplained);
  log_outage(adapter(3, 4), -20);
  EXPECT_TRUE(names_the_cable());
  EXPECT_THAT(report().findings[0].evidence.back().text, ::testing::HasSubstr("have no time"));
}

TEST_F(LoggedRing, TakesItsTimeFromTheLineThatEndsTheJob) {
  job.push_back(at(10, {.symptom = "library_network_error", .source = {"job.out", 9}}));
  log_outage(adapter(3, 4), -7 * kDay);
  EXPECT_EQ(alarms_in(report()), unexplained);
  log_outage(adapter(3, 4), -20);
  EXPECT_TRUE(names_the_cable());
}

TEST_F(LoggedRing, IsItsCableOneWatchdogEarlierAndNotTheRestartAfterTheJob) {
  job.push_back(at(600, {.symptom = "job_cancelled", .source = {"job.out", 9}}));
  for (std::size_t host = 1; host <= fabric.hosts.size(); ++host) log_restart(host, 620);
  EXPECT_EQ(alarms_in(report()), unexplained);
  log_outage(adapter(3, 4), -20);
  EXPECT_TRUE(names_the_cable());
}

TEST_F(LoggedRing, IsNotAnOutageFromBeforeTheJobStarted) {
  log_outage(adapter(3, 4), -kDay);
  job.push_back(
      at(-2 * kDay, {.fields = {{"host", "gpu001"}, {"devices", "[0]mlx5_0:1/IB"}}, .source = {"job.out", 0}}));
  EXPECT_TRUE(names_the_cable());
  job.back() = at(-kHour, job.back());
  EXPECT_EQ(alarms_in(report()), unexplained);
}

TEST_F(LoggedRing, WithNoTimesIsTheOutageOfItsLeaf) {
  const std::string leaf = log_leaf_outage(-20);
  EXPECT_EQ(alarms_in(report()), Told{"link.down likely " + leaf});
}

TEST_F(LoggedRing, IsALeafThatWasDownThoughAllItsHostsFailedTowardsOnePeer) {
  job.clear();
  const std::string server = fabric.hosts.back().name;
  for (std::size_t host = 0; host < 4; ++host) job.push_back(at(0, gave_up_on(fabric.hosts[host].name, server, 4)));
  log_leaf_outage(-kDay);
  EXPECT_THAT(alarms_in(report()), ::testing::Contains("transport.retry_exceeded likely " + server));
  job.resize(4);
  const std::string leaf = log_leaf_outage(-20);
  EXPECT_EQ(alarms_in(report()), Told{"link.down likely " + leaf});
}

TEST_F(LoggedRing, AndHundredsMoreInOneLogAreEachTheirOwnCable) {
  job.clear();
  for (std::size_t incident = 0; incident < 200; ++incident) {
    const std::size_t host = 2 + (incident % (fabric.hosts.size() - 2));
    const std::size_t rail = incident / 25;
    const double time = 3 * kHour * static_cast<double>(incident);
    for (const std::size_t from : {host - 2, host - 1})
      job.push_back(at(time, gave_up_on(fabric.hosts[from].name, fabric.hosts[from + 1].name, rail)));
    log_outage(adapter(host, rail), time - 20);
  }
  EXPECT_THAT(alarms_in(report()), ::testing::Each(::testing::StartsWith("link.down likely")));
  EXPECT_EQ(report().verdict(), Verdict::Critical);
}

TEST_F(LoggedRing, IsNotARestartShortlyAfterOrBefore) {
  date_the_errors();
  log_restart(4, -540);
  EXPECT_EQ(alarms_in(report()), unexplained);
  for (std::size_t host = 1; host <= fabric.hosts.size(); ++host) log_restart(host, 95);
  EXPECT_EQ(alarms_in(report()), unexplained);
  log_outage(adapter(3, 4), -20);
  EXPECT_TRUE(names_the_cable());
}

TEST_F(LoggedRing, IsARestartAtThatMoment) {
  date_the_errors();
  job.pop_back();
  log_restart(3, -20);
  EXPECT_EQ(alarms_in(report()), Told{"link.down likely gpu003"});
}

TEST_F(LoggedRing, IsNotAnOutageBetweenTwoAttempts) {
  date_the_errors();
  for (Observation& failure : job) {
    failure.count = 2;
    failure.when->last.seconds += 4 * kHour;
  }
  log_restart(2, 2 * kHour);
  EXPECT_EQ(alarms_in(report()), unexplained);
}

}  // namespace
}  // namespace ibwhy::test

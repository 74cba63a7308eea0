// One root cause is one finding, and only what can have happened together is folded.
#include <gmock/gmock.h>

#include "support/told.hpp"

namespace ibwhy::test {
namespace {

constexpr double kWeek = 7 * 24 * 3600;

std::vector<Observation> senders_towards(const std::string& peer, double time = 0) {
  std::vector<Observation> messages;
  for (int sender = 1; sender <= 8; ++sender) messages.push_back(at(time, gave_up(fmt::format("s{}", sender), peer)));
  messages.push_back(at(time, gave_up("s9", "s1", 5)));
  return messages;
}

Told told_with(std::vector<Observation> messages, Observation more) {
  messages.push_back(std::move(more));
  return told(case_of(std::move(messages)));
}

TEST(Folding, ManySendersAccuseTheirPeerAndFlushesAreVictims) {
  EXPECT_EQ(told(case_of(senders_towards("n7"))), Told{"transport.retry_exceeded likely n7"});
}

TEST(Folding, ACardThatLeftTheBusExplainsItsSenders) {
  std::vector<Observation> messages = senders_towards("n7", 40);
  messages.push_back(at(0, logged("card_reads_all_ones", "N7.local")));
  const Report report = report_on(case_of(messages));
  EXPECT_EQ(alarms_in(report), Told{"adapter.unreachable certain N7.local"});
  EXPECT_THAT(report.findings[0].explains, ::testing::Contains("8 retry-exceeded errors"));
  ASSERT_GE(report.findings[0].timeline.size(), 2);
  EXPECT_EQ(report.findings[0].timeline[0].host, "N7.local");
}

TEST(Folding, NotOnAnotherHostNorAWeekApartNorAfterwards) {
  EXPECT_EQ(told_with(senders_towards("n7"), at(0, logged("card_reads_all_ones", "n8"))).size(), 2);
  EXPECT_EQ(told_with(senders_towards("n7", kWeek), at(0, logged("card_reads_all_ones", "n7"))).size(), 2);
  EXPECT_EQ(told_with(senders_towards("n7"), at(3600, logged("card_reads_all_ones", "n7"))).size(), 2);
}

TEST(Folding, ADeadProcessIsANoteAloneAndExplainsThoseWhoFailedTowardsIt) {
  const Observation killed = at(0, logged("process_died", "n7", ""));
  EXPECT_EQ(told(case_of({killed})), Told{});
  const Told alarms = told_with(senders_towards("n7", 30), killed);
  ASSERT_EQ(alarms.size(), 1);
  EXPECT_THAT(alarms[0], ::testing::Not(::testing::HasSubstr("retry")));
  EXPECT_EQ(told_with({at(30, gave_up("n7", "n8"))}, killed), Told{"transport.retry_exceeded possible n8"});
}

TEST(Grouping, OneFaultOnManyHostsIsOneFindingAndTwoIncidentsAreTwo) {
  std::vector<Observation> messages;
  for (const char* host : {"n1", "n2", "n3"}) messages.push_back(at(5, logged("card_reads_all_ones", host)));
  messages.push_back(at(6, logged("card_reads_all_ones", "n3", "0000:5e:00.1")));
  const Report report = report_on(case_of(messages));
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].keys.size(), 3);
  EXPECT_EQ(report.findings[0].next_steps.back().command,
            "sudo scontrol update NodeName='n[1-3]' State=DRAIN Reason=ibwhy:adapter.unreachable");
  EXPECT_EQ(told_with(messages, at(kWeek, logged("card_reads_all_ones", "n1"))).size(), 2);
}

TEST(Recovery, ALiveActivePortMakesALoggedFaultHistory) {
  Case evidence = case_of({at(0, logged("card_reads_all_ones", "n1"))});
  View host{.source = "n1",
            .tool = "host",
            .coverage = Coverage::Host,
            .host = "n1",
            .is_live = true,
            .time = Moment{Clock::Utc, 1'700'000'900}};
  host.nodes.push_back({.identity = {.type = NodeType::Adapter, .device = "mlx5_0", .pci = "0000:5e:00.0"}});
  host.nodes[0].port(1).status = {.lid = Lid{4}, .state = PortState::Active, .layer = LinkLayer::InfiniBand};
  evidence.now.views = {host};
  EXPECT_EQ(told(evidence), Told{});
  evidence.now.views[0].nodes[0].identity.pci = "0000:af:00.0";
  EXPECT_EQ(told(evidence), Told{"adapter.unreachable certain n1"});
}

TEST(Catalog, ASymptomThatItLacksIsAGap) {
  EXPECT_EQ(report_on(case_of({logged("from_another_site", "n1")})).verdict(), Verdict::Unknown);
}

}  // namespace
}  // namespace ibwhy::test

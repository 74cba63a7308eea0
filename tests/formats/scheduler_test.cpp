#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/limits.hpp"
#include "formats/scheduler/node_records.hpp"
#include "formats/scheduler_samples.hpp"
#include "model/gap_kinds.hpp"
#include "support/read_tool_output.hpp"

namespace ibwhy::test {
namespace {

using Rows = std::vector<std::string>;

// "cn03 down: Not responding"
Rows nodes_in(const std::string& text) {
  constexpr std::array kStates{"in service", "silent", "draining", "drained", "down", "asleep", "rebooting", "listed"};
  const Read read = read_output(text);
  EXPECT_THAT(read.gaps, testing::IsEmpty()) << text;
  Rows rows;
  for (const ScheduledNodes& nodes : read.scheduled_nodes) {
    rows.push_back(fmt::format("{} {}{}{}", nodes.hosts, kStates.at(static_cast<std::size_t>(nodes.state)),
                               nodes.reason.empty() ? "" : ": ", nodes.reason));
  }
  return rows;
}

Rows jobs_in(const std::string& text) {
  constexpr std::array kOutcomes{"other", "completed", "failed", "lost a node"};
  const Read read = read_output(text);
  EXPECT_THAT(read.gaps, testing::IsEmpty()) << text;
  Rows rows;
  for (const JobRecord& job : read.jobs)
    rows.push_back(fmt::format("{} {} {}", job.id, job.hosts, kOutcomes.at(static_cast<std::size_t>(job.outcome))));
  return rows;
}

std::vector<GapKind> gap_kinds_in(const std::string& text) {
  std::vector<GapKind> kinds;
  for (const Gap& gap : read_output(text).gaps) kinds.push_back(gap.kind);
  return kinds;
}

TEST(NodeStates, ShortLongAndCompoundNamesAgree) {
  const std::vector<std::pair<NodeState, std::string_view>> spellings{
      {NodeState::InService, "idle ALLOCATED+ mix- comp plnd resv maint alloc$ mixed@ idle! MIXED+REBOOT_REQUESTED"},
      {NodeState::Silent, "idle* alloc* unk ALLOCATED+NOT_RESPONDING"},
      {NodeState::Draining, "drng draining* failg MIXED+DRAIN IDLE+COMPLETING+DRAIN draini"},
      {NodeState::Drained, "drain drained* drain$ fail inval IDLE+DRAIN IDLE*+DRAIN drained~"},
      {NodeState::Down, "down down* down~ DOWN+DRAIN+NOT_RESPONDING futr maint*"},
      {NodeState::Asleep, "idle~ IDLE+CLOUD+POWERED_DOWN IDLE+POWER powered_dow"},
      {NodeState::Rebooting, "boot^ reboot idle# alloc# idle% DOWN+REBOOT_ISSUED IDLE+POWERING_UP powering_do"}};
  for (const auto& [state, words] : spellings) {
    for (const std::string_view word : split_words(words))
      EXPECT_EQ(formats::scheduler::parse_node_state(word), state) << word;
  }
  for (const std::string_view word : {"", "up", "dow", "IDLE+FROB", "RUNNING", "+"})
    EXPECT_EQ(formats::scheduler::parse_node_state(word), std::nullopt) << word;
}

TEST(Sinfo, IsReadAsPrintedQuotedOrUnderAPrompt) {
  const Rows expected{"cn[02,05],gpu1 drained", "cn03 down", "cn[01,04] in service"};
  EXPECT_EQ(nodes_in(kSinfo), expected);
  EXPECT_EQ(nodes_in("[root@head ~]# sinfo\n" + replaced(kSinfo, "\n", "\r\n\r\n") + "[root@head ~]# \n"), expected);
  EXPECT_EQ(nodes_in("> " + replaced(kSinfo, "\n", "\n> ") + "\nThe link is down again.\n"), expected);
  EXPECT_EQ(nodes_in(to_lower(kSinfo)), expected);
}

TEST(Sinfo, AReasonOfSeveralWordsMayStandAnywhere) {
  EXPECT_EQ(nodes_in(R"(Tue Mar 04 02:20:00 2025
NODELIST   NODES PARTITION       STATE CPUS    S:C:T MEMORY TMP_DISK WEIGHT AVAIL_FE REASON
cn01           1    batch*        idle 64     2:32:1 512000        0      1   ib,hdr none
cn02           1    batch*    drained* 64     2:32:1 512000        0      1   (null) link down 2 times
)"),
            (Rows{"cn01 in service", "cn02 drained: link down 2 times"}));
  const std::string reasons = R"(REASON               USER      TIMESTAMP           NODELIST
Not responding       slurm     2025-03-04T02:17:09 cn03
bad DIMM 4 of 8      root      Unknown             cn[02,05]
)";
  EXPECT_EQ(nodes_in(reasons), (Rows{"cn03 listed: Not responding", "cn[02,05] listed: bad DIMM 4 of 8"}));
  const ScheduledNodes first = read_output(reasons).scheduled_nodes.at(0);
  EXPECT_EQ(first.reason_kind, ReasonKind::NotResponding);
  EXPECT_EQ(to_string(first.since.value()), "2025-03-04 02:17:09");
}

TEST(Sinfo, AnySeparatorMayAlsoStandInACell) {
  const std::string table = "NODELIST¦STATE¦TIMESTAMP¦REASON\ncn[02,05-07],gpu1¦drained¦2025-03-04T02:17:09¦a¦b\n";
  for (const std::string separator : {"|", ",", ";", ":", "\t", " ", " | ", "::", "/"}) {
    EXPECT_EQ(nodes_in(replaced(table, "¦", separator)), Rows{"cn[02,05-07],gpu1 drained: a" + separator + "b"})
        << separator;
  }
  EXPECT_EQ(nodes_in("\"NODELIST\",\"STATE\",\"REASON\"\n\"cn1,cn3\",\"down\",\"a, b\"\n,,\n"),
            Rows{"cn1,cn3 down: a, b"});
  EXPECT_EQ(nodes_in("NODELIST STATE|REASON\ncn1 down|no power\n"), Rows{"cn1 down: no power"});
}

TEST(Sinfo, ANodeGoesByItsHostsName) {
  const Read read = read_output("NODELIST|HOSTNAMES|STATE|REASON\nn13|cn13|drained|ibwhy: A rail is down\n");
  EXPECT_EQ(read.scheduled_nodes.at(0).hosts, "cn13");
  EXPECT_EQ(read.scheduled_nodes.at(0).node, "n13");
  EXPECT_EQ(read.scheduled_nodes.at(0).reason_kind, ReasonKind::IbwhyHook);
}

TEST(Sinfo, WhatCannotBeReadIsAGap) {
  using Kinds = std::vector<GapKind>;
  EXPECT_EQ(gap_kinds_in("NODELIST            STATE\ncn[001-003,005,007-0drained\n"),
            Kinds{GapKind::NodeRowsUnreadable});
  EXPECT_EQ(gap_kinds_in("NODELIST STATE\ncn[1-2] frobbed\n"), Kinds{GapKind::NodeRowsUnreadable});
  EXPECT_EQ(gap_kinds_in("NODELIST STATE\ncn[1-999999999999] down\n"), Kinds{GapKind::NodeRowsUnreadable});
  EXPECT_EQ(gap_kinds_in("PARTITION AVAIL  TIMELIMIT   NODES(A/I/O/T) NODELIST\nbatch* up infinite 1/2/1/4 cn[1-4]\n"),
            Kinds{GapKind::NodeStatesNotShown});
  EXPECT_EQ(gap_kinds_in("NODELIST STATE\na[1-200000] down\nb[1-200000] down\nc[1-200000] down\n"),
            Kinds{GapKind::TooManyPlacements});
}

TEST(Sinfo, TheQueueOfJobsIsNotTakenForIt) {
  for (const std::string text : {"JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n7 batch a b R 0:01 1 cn1\n",
                                 "JOBID STATE NODELIST\n7 COMPLETING cn1\n", "the nodelist and state of it\n"}) {
    const Read read = read_output(text);
    EXPECT_THAT(read.scheduled_nodes, testing::IsEmpty()) << text;
    EXPECT_THAT(read.gaps, testing::IsEmpty()) << text;
  }
}

TEST(Scontrol, OneLineForEachNodeGivesTheSameAsSeveral) {
  const Rows expected{"cn13 drained: cable [A7] on order, State=IDLE by Friday", "cn14 asleep"};
  EXPECT_EQ(nodes_in(kScontrol), expected);
  EXPECT_EQ(nodes_in(replaced(kScontrol, "\n   ", " ")), expected);
  const ScheduledNodes first = read_output(kScontrol).scheduled_nodes.at(0);
  EXPECT_EQ(first.node, "n13");
  EXPECT_EQ(to_string(first.since.value()), "2025-03-04 02:17:09");
}

TEST(Scontrol, ARecordThatIsCutShortIsAGapAndTheConfigurationIsNoRecord) {
  EXPECT_THAT(gap_kinds_in(kScontrol.substr(0, kScontrol.find("   State="))),
              testing::ElementsAre(GapKind::NodeRowsUnreadable));
  EXPECT_EQ(nodes_in("NodeName=cn[01-16] CPUs=64 State=DOWN Reason=spare\n"), Rows{});
}

TEST(Sacct, KeepsEachJobThatEndedOnceAndNoStep) {
  const Rows expected{"8841 cn[01-04] lost a node", "8842_7 cn05 completed", "8845 cn06,gpu[1-2] failed"};
  EXPECT_EQ(jobs_in(kSacctColumns), expected);
  EXPECT_EQ(jobs_in("$ sacct\n> " + replaced(kSacctColumns, "\n", "\n> ")), expected);
  const JobRecord first = read_output(kSacctColumns).jobs.at(0);
  EXPECT_EQ(first.owner, "my train");
  EXPECT_EQ(first.queue, "batch");
  EXPECT_EQ(to_string(first.end.value()), "2025-03-04 02:17:09");
}

TEST(Sacct, AnyDelimiterGivesTheSameJobs) {
  const std::string table = R"(JobID|JobName|User|State|End|NodeList
7|a|b|u1|FAILED|2025-03-04T02:17:09|cn[1,3],gpu1
7.0|a||FAILED|2025-03-04T02:17:09|cn1
8|c|u2|CANCELLED by 1207|2025-03-04 02:18|cn2
9_[1-9%2]|c|u2|PENDING|Unknown|None assigned
10|c|u2|COMPLETED|2025/03/04 02:19:00|cn2
)";
  for (const std::string delimiter : {"|", ",", ";", "\t", "@@", " | "}) {
    for (const std::string& ending : {std::string("\n"), delimiter + "\n"}) {
      const std::string text = replaced(replaced(table, "|", delimiter), "\n", ending);
      EXPECT_EQ(jobs_in(text), (Rows{"7 cn[1,3],gpu1 failed", "10 cn2 completed"})) << text;
      EXPECT_EQ(read_output(text).jobs.at(0).owner, "u1") << text;
      EXPECT_THAT(read_output(text).not_checked, testing::IsEmpty()) << text;
    }
  }
}

TEST(Sacct, ASpreadsheetsHeadingsAndDatesAreRead) {
  const Read read = read_output("Jobs in March\n\nJob ID;state;End;Node List\n;;;\n7;failed;4 Mar 2025 02:17;cn1\n");
  EXPECT_EQ(to_string(read.jobs.at(0).end.value()), "2025-03-04 02:17:00");
  EXPECT_EQ(read.jobs.at(0).hosts, "cn1");
}

TEST(Sacct, WhatItLacksIsNamed) {
  using Kinds = std::vector<GapKind>;
  const std::string plain = "JobID JobName Partition Account AllocCPUS State ExitCode\n7 a batch b 4 FAILED 1:0\n";
  EXPECT_EQ(gap_kinds_in(plain), Kinds{GapKind::JobColumnsMissing});
  EXPECT_EQ(gap_kinds_in(replaced(kSacctColumns, "      cn[01-04]", "cn[01-04,07,09+")),
            Kinds{GapKind::JobRowsUnreadable});
  EXPECT_EQ(gap_kinds_in("JobID|State|NodeList\n7|COMPLETED|cn1\n8|FAI"), Kinds{GapKind::JobRowsUnreadable});
  EXPECT_EQ(gap_kinds_in("JobID|State|NodeList\n7|RUNNING|cn1\n"), Kinds{GapKind::NoJobsListed});
  const Read ambiguous = read_output("JobID|State|End|NodeList\n7|FAILED|03/04/2025 02:17|cn1\n");
  EXPECT_EQ(ambiguous.jobs.at(0).end, std::nullopt);
  EXPECT_EQ(ambiguous.not_checked.at(0).kind, GapKind::JobTimesUnread);
  // A job's log often ends with its own account.
  EXPECT_EQ(gap_kinds_in(replaced(std::string(20, '\n'), "\n", "step done\n") + plain), Kinds{});
}

TEST(Sacct, HostlistsPastTheLimitAreRefusedUnexpanded) {
  std::string text = "JobID|State|NodeList\n";
  for (std::size_t job = 0; job <= limits::kPlacements / 200'000; ++job)
    text += fmt::format("{}|FAILED|cn[1-200000]\n", job);
  EXPECT_THAT(gap_kinds_in(text), testing::ElementsAre(GapKind::TooManyPlacements));
}

}  // namespace
}  // namespace ibwhy::test

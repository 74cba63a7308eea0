#include <gtest/gtest.h>

#include <sstream>

#include "app/fleet.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"
#include "host/kernel_log.hpp"
#include "os/helper_program.hpp"
#include "snapshot/snapshot.hpp"
#include "support/fake_sysfs.hpp"
#include "support/test_host.hpp"
#include "support/worded.hpp"

namespace ibwhy::app {
namespace {

TEST(KernelLog, RecordsBecomeDmesgLines) {
  EXPECT_EQ(host::as_dmesg(
                "3,812,5140900,-,caller=T1;mlx5_core: one;\\x09two\n SUBSYSTEM=pci\n14,813,5200000,-;from a program\n"),
            "[    5.140900] mlx5_core: one;\ttwo\n");
}

TEST(KernelLog, IsReadAsThisHostsAndNeverWaitedFor) {
  const test::FakeSysfs files;
  files.put("kmsg", "3,9,81000000,-;mlx4_core 0000:02:00.0: Internal error detected:");
  files.make_hang("quiet");
  const knowledge::Catalog catalog = knowledge::Catalog::load();
  logs::LogReader reader(catalog, {});
  Evidence evidence;
  for (const char* name : {"kmsg", "quiet", "absent"}) host::read_kernel_log(files / name, "oak1", reader, evidence);

  EXPECT_EQ(evidence.observations.at(0).fields.text("host"), "oak1");
  EXPECT_EQ(evidence.not_checked.size(), 1U);
  EXPECT_TRUE(evidence.gaps.empty());
}

TEST(HelperProgram, IsEndedAtItsDeadline) {
  std::string heard;
  const os::LineHandler hear = [&](std::string_view line) { heard += line; };
  EXPECT_FALSE(os::run_helper({"sh", "-c", "echo begun; exec sleep 600"}, 1, hear, hear));
  EXPECT_EQ(heard, "begun");
  EXPECT_THROW(os::run_helper({"ibwhy-has-no-such-helper"}, 1, hear, hear), UserError);
}

// The real clush, whose exec worker runs each node's command on this machine and puts the node's name for %h.
class FleetOfFolders : public testing::Test {
 protected:
  FleetOfFolders() {
    options_.root = files_ / "%h";
    options_.clush_arguments = {"--worker=exec"};
    options_.remote_program = files_.write("the program", R"(#!/bin/sh
root=$7
[ -e "$root/hangs" ] && exec sleep 600
[ -e "$root" ] || { echo "no route to host" >&2; exit 255; }
printf '%s\n' "$@" > "$root/arguments"
echo "Welcome!"
cat "$root/snapshot"
)");
    std::filesystem::permissions(options_.remote_program, std::filesystem::perms::owner_all);
  }

  void add_node(const std::string& name, const std::string& own_name) {
    Case answer;
    answer.now.views = {test::TestHost(own_name)};
    std::ostringstream snapshot;
    snapshot::write_snapshot(answer, snapshot);
    files_.write(name + "/snapshot", snapshot.str());
  }

  Evidence check(const std::string& nodes) {
    options_.nodes = nodes;
    Evidence evidence;
    check_fleet(options_, evidence);
    return evidence;
  }

  test::ScratchFolder files_;
  HostOptions options_;
};

TEST_F(FleetOfFolders, MergesAnswersAndNamesTheSilent) {
  add_node("oak01", "oak01");
  add_node("oak02", "oak02");
  files_.write("oak04/hangs", "");
  options_.clush_arguments.emplace_back("--command_timeout=3");

  const Evidence evidence = check("oak[01-04]");
  EXPECT_EQ(evidence.views.size(), 2U);
  EXPECT_EQ(worded(evidence.gaps),
            std::vector<std::string>{"2 of 4 nodes did not answer: oak[03-04] (oak03: no route to host)"});
}

TEST_F(FleetOfFolders, ANodeGoesByTheNameThatItWasAskedUnder) {
  add_node("rack1-7", "oak07");

  const Evidence evidence = check("rack1-7");
  EXPECT_EQ(evidence.views.at(0).nodes.at(0).identity.host, "rack1-7");
  EXPECT_EQ(evidence.aliases, (std::vector<HostAlias>{{"oak07", "rack1-7"}}));
}

// A node with an older release would refuse the option.
TEST_F(FleetOfFolders, NodesHearOfRegistersOnlyWhenNoneAreWanted) {
  add_node("oak01", "oak01");
  check("oak01");
  EXPECT_FALSE(contains(files_.read("oak01/arguments"), "--no-registers"));
  options_.reads_registers = false;
  check("oak01");
  EXPECT_TRUE(contains(files_.read("oak01/arguments"), "--no-registers\n"));
}

TEST_F(FleetOfFolders, OptionsStayText) {
  add_node("oak01", "oak01");
  options_.excluded = {"it's; $(echo run)"};
  check("oak01");
  EXPECT_TRUE(contains(files_.read("oak01/arguments"), "--exclude\nit's; $(echo run)\n"));
  for (const char* nodes : {"-v", "oak01;true", "oak$(true)"}) EXPECT_THROW(check(nodes), UserError) << nodes;
}

}  // namespace
}  // namespace ibwhy::app

#include <gtest/gtest.h>

#include "base/strings.hpp"
#include "formats/host_samples.hpp"
#include "support/read_tool_output.hpp"

namespace ibwhy::test {
namespace {

Evidence read(const std::string& text) { return read_output(text); }

std::string each_line(const std::string& text, const std::string& before, const std::string& after) {
  std::string changed;
  for (const std::string_view line : split(text, '\n')) changed += before + std::string(line) + after + "\n";
  return changed;
}

std::string up_to(const std::string& text, const std::string& end) {
  return text.substr(0, text.find(end) + end.size());
}

const PortStatus& first_port(const Evidence& evidence) { return evidence.views.at(0).nodes.at(0).ports.at(0).status; }

std::vector<std::string> hosts_in(const std::string& text) {
  std::vector<std::string> hosts;
  for (const View& view : read(text).views)
    hosts.push_back(view.nodes.empty() ? view.host : view.nodes[0].identity.host);
  return hosts;
}

TEST(Prompts, NameTheHostForEveryTool) {
  const std::vector<std::pair<std::string, std::string>> tools{
      {"ibstat", kIbstat},
      {"ibstatus", kIbstatus},
      {"ibv_devinfo -d mlx5_2", kDevinfo},
      {"grep -r . /sys/class/infiniband/*/", kGrep},
      {"lspci -vvv", kLspci},
      {"mlxlink -d mlx5_2", kMlxlink},
      {"mlxlink -d mlx5_2 --json", kMlxlinkJson},
      {"ibdev2netdev -v", "0000:81:00.0 mlx5_0 (MT4123 - X) ConnectX-6 fw 20.31.1014 port 1 (DOWN  ) ==> ib0 (Down)"},
      {"rdma link show", "link mlx5_0/1 state DOWN physical_state DISABLED"}};
  for (const auto& [command, output] : tools) {
    std::string session;
    for (const char* prompt :
         {"[root@elm1 ~]# ", "(env) me@elm2:/tmp$ sudo ", "elm3:~ # hostname; ", "elm3:~ # ",
          "me@login:~$ ssh -o BatchMode=yes root@elm4 ", "me@login:~$ srun -w elm5 ", "me@corp.example@elm6:~$ ",
          "elm7% LC_ALL=C timeout 5 ", "+ ssh elm8 ", "PS C:\\me> ssh elm9 ", "me@login:~$ srun -w elm[1-2] "}) {
      session += prompt + command + "\n" + output + "\n";
    }
    EXPECT_EQ(hosts_in(session), (std::vector<std::string>{"elm1", "elm2", "elm3", "elm3", "elm4", "elm5", "elm6",
                                                           "elm7", "elm8", "elm9", ""}))
        << command;
  }
}

TEST(Prompts, DoNotNameTheHostOfAFileOrOfOtherOutputFurtherDown) {
  const std::string link = "link mlx5_0/1 state DOWN physical_state DISABLED\n";
  EXPECT_EQ(hosts_in("[root@elm1 ~]# cat rdma.txt\n" + link), std::vector<std::string>{""});
  EXPECT_EQ(hosts_in("[root@elm1 ~]# lspci -vvv -F saved\n" + std::string(kLspci)), std::vector<std::string>{""});
  EXPECT_EQ(hosts_in("[root@elm1 ~]# ibstat\nAnd elsewhere:\n" + link), std::vector<std::string>{""});
  EXPECT_EQ(hosts_in("[root@elm1 ~]# rdma link\n" + link + link), (std::vector<std::string>{"elm1", ""}));
}

class Listing : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(HostTools, Listing, testing::Values(kIbstat, kIbstatus, kDevinfo, kGrep));

TEST_P(Listing, GivesTheSamePortInEveryForm) {
  const std::string text = GetParam();
  for (const std::string& form :
       {text, each_line(text, "> ", "\r"), each_line(text, "", "\n"), each_line(text, "elm4: ", ""),
        "Hello,\nthis is what I get:\n" + text + "Any idea?\n"}) {
    const Evidence evidence = read(form);
    ASSERT_EQ(evidence.views.size(), 1U) << form;
    EXPECT_EQ(evidence.views[0].coverage, Coverage::Host);
    EXPECT_EQ(evidence.views[0].nodes.at(0).identity.device, "mlx5_2");
    const PortStatus& port = first_port(evidence);
    EXPECT_EQ(std::tuple(port.state, port.physical, port.layer),
              std::tuple(PortState::Active, PhysicalState::LinkUp, LinkLayer::InfiniBand));
    EXPECT_EQ(std::tuple(port.rate, *port.lid, *port.sm_lid), std::tuple(Rate{4, Speed::HDR}, Lid{41}, Lid{3}));
    EXPECT_TRUE(evidence.gaps.empty()) << form;
  }
}

TEST_P(Listing, TellsHostsApartWithOrWithoutLabels) {
  const std::string text = GetParam();
  EXPECT_EQ(read(text + text + text).views.size(), 3U);
  const Evidence labelled = read(each_line(text, "elm4: ", "") + each_line(text, "elm5: ", ""));
  EXPECT_EQ(labelled.views.at(1).nodes.at(0).identity.host, "elm5");
}

TEST(Ibstat, TakesTheHostFromTheCommandLine) {
  EXPECT_EQ(read("[root@elm4 ~]# ibstat\n" + std::string(kIbstat)).views.at(0).host, "elm4");
  EXPECT_EQ(read("[root@login ~]# ssh elm5 ibstat\n" + std::string(kIbstat)).views.at(0).host, "elm5");
  EXPECT_EQ(read("[root@login ~]# srun -N1 ibstat\n" + std::string(kIbstat)).views.at(0).host, "");
}

TEST(Ibstat, ACutIsAGapAndItsLastValueIsNotBelieved) {
  for (const char* end : {"Firmware version: 20.3", "Port 1:\n", "Physical st", "Rate: 20", "SM lid: 3\n"}) {
    EXPECT_EQ(read(up_to(kIbstat, end)).gaps.size(), 1U) << end;
  }
  EXPECT_FALSE(first_port(read(up_to(kIbstat, "Rate: 20"))).rate.is_known());
  EXPECT_EQ(read(up_to(kIbstatus, "4: ACTIVE")).gaps.size(), 1U);
}

TEST(Ibstat, ATrimmedPasteIsNoGap) {
  for (const std::string& text : {std::string("CA 'mlx4_0'\nPort 2:\nState: Down\nPhysical state: Polling\n"),
                                  std::string("State: Down\nPhysical state: Polling\n")}) {
    const Evidence evidence = read(text);
    EXPECT_EQ(first_port(evidence).physical, PhysicalState::Polling);
    EXPECT_TRUE(evidence.gaps.empty());
  }
  EXPECT_TRUE(read(up_to(kIbstat, "Rate: 200\n") + "and so on.\n").gaps.empty());
}

TEST(IbvDevinfo, PortsSurviveTheLossOfTheirHeadings) {
  const Evidence evidence = read("hca_id: mlx4_0\nstate: PORT_ACTIVE (4)\nstate: PORT_DOWN (1)\n");
  EXPECT_EQ(evidence.views.at(0).nodes.at(0).ports.at(1).status.state, PortState::Down);
  EXPECT_TRUE(evidence.gaps.empty());
}

TEST(Ibstat, AStateLineOfSomethingElseIsNoPort) { EXPECT_TRUE(read("Name: pool0\nState: Down\n").views.empty()); }

TEST(Ibdev2netdev, OnlyTheLongFormTellsPortStates) {
  const Evidence verbose =
      read("0000:3b:00.0 mlx5_0 (MT4123 - MCX6) VPI card fw 20.35.1012 port 1 (DOWN  ) ==> ib0 (Down)\n");
  EXPECT_EQ(verbose.views.at(0).nodes.at(0).identity.firmware, "20.35.1012");
  EXPECT_EQ(first_port(verbose).state, PortState::Down);
  const Evidence brief = read("mlx5_0 port 1 ==> ib0 (Down)\n");
  EXPECT_TRUE(brief.views.empty());
  EXPECT_EQ(brief.not_checked.size(), 1U);
}

TEST(RdmaLink, TellsInfiniBandFromEthernetInEachForm) {
  for (const char* start : {"link mlx5_0/1", "1/1: mlx5_0/1:"}) {
    const Evidence evidence =
        read(std::string(start) +
             " subnet_prefix fe80:0000:0000:0000 lid 12 sm_lid 1 lmc 0 state\n"
             "DOWN physical_state POLLING\nlink mlx5_1/1 state DOWN physical_state DISABLED netdev eth2\n");
    EXPECT_TRUE(evidence.gaps.empty());
    EXPECT_EQ(first_port(evidence).layer, LinkLayer::InfiniBand);
    EXPECT_EQ(first_port(evidence).state, PortState::Down);
    EXPECT_EQ(first_port(evidence).physical, PhysicalState::Polling);
    EXPECT_EQ(first_port(evidence).lid, Lid{12});
    EXPECT_EQ(evidence.views.at(0).nodes.at(1).ports.at(0).status.layer, LinkLayer::Ethernet);
  }
  EXPECT_EQ(read("link mlx5_0/1 subnet_prefix fe80:0000:0000:0000 lid 12 sm_\n").gaps.size(), 1U);
  EXPECT_TRUE(read("subnet_prefix 0xfe80000000000000\n").views.empty());
}

TEST(Lspci, KeepsAdaptersAndTheirBridgesOnly) {
  const Evidence evidence = read(kLspci);
  const std::vector<PciFunction>& functions = evidence.views.at(0).machine.pci;
  ASSERT_EQ(functions.size(), 2U);
  EXPECT_EQ(functions[0].address, "0000:41:00.0");
  EXPECT_EQ(functions[0].device_id, 0x101bU);
  EXPECT_EQ(functions[0].link, (PciLink{16, 4}));
  EXPECT_EQ(functions[0].parent, "0000:40:01.1");
  EXPECT_TRUE(functions[0].errors.fatal.contains("DLP"));
  EXPECT_EQ(functions[0].errors.non_fatal, (std::map<std::string, std::uint64_t>{{"CmpltTO", 1}, {"TOTAL", 1}}));
  EXPECT_TRUE(functions[1].errors.correctable.contains("RxErr"));
  EXPECT_EQ(evidence.observations.at(0).kind, "pcie.degraded");
  EXPECT_TRUE(evidence.gaps.empty());
  EXPECT_EQ(read(std::string(kLspci) + kLspci).views.size(), 2U);
}

TEST(Lspci, SaysWhatItCouldNotSee) {
  EXPECT_EQ(read(up_to(kLspci, "ASPM not supported")).gaps.size(), 1U);
  const std::string heading = "41:00.0 InfiniBand: Mellanox Technologies MT26428\n";
  EXPECT_EQ(read(heading + "\tCapabilities: <access denied>\n").gaps.size(), 1U);
  EXPECT_EQ(read(heading).not_checked.size(), 1U);
}

TEST(Lspci, SeesACardThatLeftTheBusOrHasNoDriver) {
  const auto card = [](const std::string& rest) {
    return read("41:00.0 Network controller: Mellanox Technologies MT27500" + rest).views.at(0).machine.pci.at(0);
  };
  EXPECT_TRUE(card(" (rev ff) (prog-if ff)\n").reads_all_ones);
  EXPECT_TRUE(card("\n\t!!! Unknown header type 7f\n").reads_all_ones);
  EXPECT_EQ(card("\n\tKernel modules: mlx4_core\n").driver, "");
  EXPECT_EQ(card("\n").driver, std::nullopt);
}

TEST(Lspci, TakesBareLinkLinesOnlyIfTheyAreUnambiguous) {
  const std::string link = "LnkCap: Port #0, Speed 8GT/s, Width x8\nLnkSta: Speed 2.5GT/s, Width x8\n";
  EXPECT_EQ(read("# lspci -s 82:00.0 -vv | grep Width\n" + link).views.at(0).machine.pci.at(0).address, "0000:82:00.0");
  EXPECT_EQ(read(link).views.at(0).machine.pci.at(0).link, (PciLink{2.5, 8}));
  EXPECT_TRUE(read(link + link).views.empty());
  EXPECT_EQ(read(link + link).gaps.size(), 1U);
}

TEST(Mlxlink, TextAndJsonAgree) {
  const SignalReading wanted{.port = 1,
                             .raw_ber = 4e-6,
                             .effective_ber = 2e-9,
                             .symbol_ber = 0,
                             .status_opcode = 15,
                             .recommendation = "Bad signal integrity",
                             .module = {{Gauge::RxPower, {-1.5, -12.25}, -9.5, 4}}};
  for (const std::string text : {kMlxlink, kMlxlinkJson}) {
    const Evidence evidence = read("Here it is:\n" + text + text + "Thanks\n");
    ASSERT_EQ(evidence.views.size(), 1U);
    ASSERT_EQ(evidence.views[0].nodes.size(), 2U);
    EXPECT_EQ(evidence.views[0].nodes[1].signals.at(0), wanted);
    EXPECT_EQ(first_port(evidence).rate, (Rate{2, Speed::HDR}));
    EXPECT_TRUE(evidence.gaps.empty());
  }
}

TEST(Mlxlink, TheCommandLineNamesThePort) {
  const NodeReading node =
      read("root@elm4:~# mlxlink -d 3b:00.0 -p 2 -c\n" + std::string(kMlxlink)).views.at(0).nodes.at(0);
  EXPECT_EQ(std::tuple(node.identity.host, node.identity.pci, node.signals.at(0).port),
            std::tuple("elm4", "0000:3b:00.0", 2));
}

TEST(Mlxlink, ACutIsAGapAndAFewLinesAreNot) {
  EXPECT_EQ(read(up_to(kMlxlink, "15E-255\n")).gaps.size(), 1U);
  EXPECT_EQ(read(up_to(kMlxlinkJson, "2E-9")).gaps.size(), 1U);
  const Evidence lines = read("Status Opcode : 1030\nRecommendation : Module temperature is too high\n");
  EXPECT_EQ(lines.observations.at(0).kind, "module.error");
  EXPECT_TRUE(lines.gaps.empty());
}

TEST(Mlxlink, OtherJsonIsNotItsOwn) { EXPECT_EQ(read(R"({"result": {"passed": true}, "x": ["result"]})"), Evidence{}); }

}  // namespace
}  // namespace ibwhy::test

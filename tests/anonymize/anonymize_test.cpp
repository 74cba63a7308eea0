#include "anonymize/anonymize.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "base/strings.hpp"
#include "model/gap_kinds.hpp"
#include "snapshot/snapshot.hpp"
#include "support/worded.hpp"

namespace ibwhy::anonymize {
namespace {

using ::testing::ElementsAre;
using Texts = std::vector<std::string>;

Case with_nodes(const Texts& descriptions, NodeType type = NodeType::Adapter) {
  Case a_case{.now = {.views = {{}}}};
  for (const std::string& text : descriptions) {
    a_case.now.views[0].nodes.push_back({.identity = {.type = type, .description = text}});
  }
  return a_case;
}

Texts descriptions_of(const Case& a_case) {
  Texts texts;
  for (const NodeReading& node : a_case.now.views.at(0).nodes) texts.push_back(node.identity.description);
  return texts;
}

Fields anonymized_fields(Fields fields, Case a_case = {}) {
  a_case.now.observations.push_back({.fields = std::move(fields)});
  return anonymized(a_case).now.observations.at(0).fields;
}

TEST(Anonymize, KeepsFamiliesAndTheSpellingsOfOneHost) {
  const Case a_case =
      with_nodes({"cn012 mlx5_0", "CN012.quarry.example HCA-1", "cn012-ib0", "gpu7 mlx5_1", "n3", "ib01", "17"});

  EXPECT_THAT(descriptions_of(anonymized(a_case)),
              ElementsAre("hosta012 mlx5_0", "Hosta012.xa.xb HCA-1", "hosta012-ib0", "hostb7 mlx5_1", "hostd3",
                          "hostc01", "host17"));
}

TEST(Anonymize, KeepsTheInterfaceInAHostsName) {
  EXPECT_THAT(descriptions_of(anonymized(with_nodes({"cn012", "cn012-mgmt", "mgmt-cn012", "data-01"}))),
              ElementsAre("hosta012", "hosta012-mgmt", "mgmt-hosta012", "hostb-01"));
}

TEST(Anonymize, KeepsWhatTheMakerWrote) {
  const Texts factory{"MT4123 ConnectX6 Mellanox Technologies",
                      "Mellanox Technologies Aggregation Node",
                      "localhost.localdomain HCA-1",
                      "(none) mlx4_0",
                      "@ HCA-1",
                      ""};

  EXPECT_EQ(descriptions_of(anonymized(with_nodes(factory))), factory);
}

TEST(Anonymize, RenamesAManagedSwitchAsAPlanWould) {
  const Texts names = descriptions_of(anonymized(with_nodes(
      {"MF0;birch7:MQM8700/U1", "birch7", "MF0;elm1:MCS8500/L01/U1", "elm2 hall B MT2012X04567"}, NodeType::Switch)));

  EXPECT_THAT(names,
              ElementsAre("MF0;switcha7:MQM8700/U1", "switcha7", "MF0;switchb1:MCS8500/L01/U1", "switchb2 xa B id1"));
}

TEST(Anonymize, FollowsAGuidIntoGidsAndNames) {
  Case a_case = with_nodes({"H-0a5e030000c0ffe0"});
  NodeReading& node = a_case.now.views[0].nodes[0];
  node.identity.guid = {0x0a5e030000c0ffe0};
  node.port(1).status.guid = {0x0a5e030000c0ffe1};

  EXPECT_THAT(descriptions_of(anonymized(a_case)), ElementsAre("H-02a0000000000010"));
  EXPECT_EQ(anonymized(a_case).now.views[0].nodes[0].ports[0].status.guid, Guid{0x02a0000000000011});
  EXPECT_EQ(
      anonymized_fields({{"guid", "0x0a5e030000c0ffe1"},
                         {"gid", "fe80:0000:0000:0000:0a5e:0300:00c0:ffe1"},
                         {"peer", "fe80::85e:300:c0:ffe1%ib0"},
                         {"peer_gid", "2001:470:1:2:a5e:300:c0:ffe1"},
                         {"reason", "port 0xa5e030000c0ffe1 (0a5e:0300:00c0:ffe1) left ff12:401b:ffff::ffff:ffff."}},
                        a_case),
      (Fields{{"guid", "0x02a0000000000011"},
              {"gid", "fe80::2a0:0:0:11"},
              {"peer", "fe80::a0:0:0:11%ib0"},
              {"peer_gid", "2001:db8:0:1:2a0::11"},
              {"reason", "port 0x02a0000000000011 (02a0:0000:0000:0011) left ff12:401b:ffff::ffff:ffff."}}));
}

TEST(Anonymize, GivesAnAddressOneStandInHoweverItIsSpelt) {
  EXPECT_EQ(anonymized_fields({{"address", "192.0.2.9"},
                               {"host", "ip-192-0-2-9"},
                               {"peer", "::ffff:192.0.2.9"},
                               {"reason", "192.0.2.9@o2ib, 192.0.2.8:4420 and 127.0.0.1"}}),
            (Fields{{"address", "240.0.0.2"},
                    {"host", "hosta-240-0-0-2"},
                    {"peer", "::ffff:240.0.0.2"},
                    {"reason", "240.0.0.2@o2ib, 240.0.0.1:4420 and 127.0.0.1"}}));
}

TEST(Anonymize, LeavesTheWordsThatDiagnosisReads) {
  const Fields fields{{"reason", "DDR data error"},
                      {"words", "ffffffff a0012 0xffffffff"},
                      {"command", "INIT2RTR_QP"},
                      {"firmware", "20.39.1002"},
                      {"pci", "0000:af:00.0"},
                      {"device", "rocep59s0f1"},
                      {"path", "0,1,2"},
                      {"module", "mlx5_core"},
                      {"status", std::uint64_t{12}}};

  EXPECT_EQ(anonymized_fields(fields), fields);
}

TEST(Anonymize, HidesAMacOrGuidHoweverItIsSpeltAndWhereverItStands) {
  for (const std::string address :
       {"0c42a1b7c3d9", "0C42A1B7C3D9", "0c:42:a1:b7:c3:d9", "0c-42-a1-b7-c3-d9", "0c_42_a1_b7_c3_d9", "0c42.a1b7.c3d9",
        "0c42a1-b7c3d9", "0c42a10300b7c3d9", "0c42:a103:00b7:c3d9", "0c42-a103-00b7-c3d9", "0c-42-a1-03-00-b7-c3-d9",
        "00001087fe800000000000000c42a10300b7c3d9"}) {
    for (const std::string& name : {address, "enx" + address, "node" + address, "node-" + address,
                                    "cafe01-" + address + "-ib0.site.org", "x_" + address + "eth0"}) {
      Case a_case = with_nodes({name + " mlx5_0", "cn1 " + name, "MF0;" + name + ":MQM8700/U1"});
      a_case.now.gaps = {make_gap<GapKind::LauncherLostNodes>({"sysfs of " + name}, Texts{name}),
                         make_gap<GapKind::SysfsTooSlow>({name}, "/sys/class/net/" + name + "/mtu"),
                         make_gap<GapKind::PortsUnread>({"scan from " + name + " port 1"}, Texts{name}),
                         make_gap<GapKind::DeviceExcluded>({}, name)};
      a_case.now.views[0].machine.obstacles = {{.device = name}};
      for (const char* field : {"host", "peer", "interface", "nodes", "name", "reason"}) {
        a_case.now.observations.push_back({.fields = {{field, name}}, .source = {name}, .excerpt = "error " + name});
      }
      Case stranger{.now = {.observations = {{.fields = {{"reason", "lost " + name + "."}}}}, .gaps = a_case.now.gaps}};

      for (const Case* original : {&a_case, &stranger}) {
        std::ostringstream saved;
        snapshot::write_snapshot(anonymized(*original), saved);
        EXPECT_THAT(to_lower(saved.str()), testing::Not(testing::ContainsRegex("0c.?42|42.?a1|b7|c3|d9"))) << name;
      }
    }
  }
}

TEST(Anonymize, GivesAMacOneStandInAndKeepsOtherNumbers) {
  EXPECT_EQ(anonymized_fields({{"host", "node-0c42a1b7c3d9"},
                               {"interface", "enx0c42a1b7c3d9"},
                               {"name", "MF0;switch-b7c3d9:MQM8700/U1"},
                               {"peer", "node00000017"},
                               {"reason", "0C:42:A1:B7:C3:D9 sent 137438953472 to ff:ff:ff:ff:ff:ff"}}),
            (Fields{{"host", "hosta-020000000001"},
                    {"interface", "enx020000000001"},
                    {"name", "MF0;switcha-020002:MQM8700/U1"},
                    {"peer", "hosta00000017"},
                    {"reason", "02:00:00:00:00:01 sent 137438953472 to ff:ff:ff:ff:ff:ff"}}));
}

TEST(Anonymize, KeepsTheCodesThatAVendorNeeds) {
  const Fields fields{{"command", "CREATE_MKEY(0x200)"},
                      {"error", "0x15000001"},
                      {"opcode", "a0012f"},
                      {"reason", "status 0x123456, syndrome 12345678 on MT_0000000223 MCX653106A-HDAT"},
                      {"state_word", "0x0000000000000004"}};
  EXPECT_EQ(anonymized_fields(fields), fields);

  const std::string message =
      "oak1: QUERY_FOO(0x8ab) op_mod(0x0) failed, status bad state(0x9), syndrome (0x5a3f21), err(-22) at 0xdead for "
      "pat, error 192.0.2.9";
  const std::string codes = "QUERY_FOO(0x8ab), op_mod 0x0, status 0x9, syndrome 0x5a3f21, err -22";
  const Case result = anonymized({.now = {.observations = {{.kind = "command.failed", .excerpt = message}},
                                          .gaps = {make_gap<GapKind::UnknownFailure>({"a.log", 7}, "mlx5", message)}}});
  EXPECT_EQ(result.now.observations.at(0).excerpt, "command.failed (" + codes + ")");
  EXPECT_THAT(worded(result.now.gaps),
              ElementsAre("input-1:7: this mlx5 message reads like a failure, and is not in the catalog: " + codes));
}

TEST(Anonymize, KeepsACablesModelAndHidesItsSerialNumber) {
  for (const auto& [cable, shown] :
       std::map<std::string, std::string>{{"Mellanox MCP1650-H002E26 MT2012VS04567", "Mellanox MCP1650-H002E26 id1"},
                                          {"FINISAR CORP. FCBN425QB1C10 WX 1234", "FINISAR CORP. FCBN425QB1C10 id1"},
                                          {"Mellanox MCP1650-H002E26", "Mellanox MCP1650-H002E26"},
                                          {"Mellanox MT2012VS04567", "Mellanox id1"},
                                          {"MT2012VS04567", "id1"}}) {
    Case a_case = with_nodes({""});
    a_case.now.views[0].nodes[0].signals = {{.part = cable}};
    EXPECT_EQ(anonymized(a_case).now.views[0].nodes[0].signals[0].part, shown);
  }
}

TEST(Anonymize, KeepsWhichEndsHaveOneSerialNumber) {
  Case a_case = with_nodes({""});
  a_case.now.views[0].nodes[0].signals = {
      {.port = 1, .serial = "MT2012VS04567"}, {.port = 2, .serial = "G24"}, {.port = 3, .serial = "MT2012VS04567"}};
  const std::vector<SignalReading> shown = anonymized(a_case).now.views[0].nodes[0].signals;
  EXPECT_THAT((std::vector{shown[0].serial, shown[1].serial, shown[2].serial}), ElementsAre("id1", "id2", "id1"));
}

TEST(Anonymize, KeepsWhatStopsAProgramFromStarting) {
  const MachineReading machine{.vendor_tools = VendorTools::Mstflint,
                               .obstacles = {{Obstacle::Kind::RootOnly, "/dev/infiniband/uverbs0", "mlx5_0"},
                                             {Obstacle::Kind::NoLibrary, "libmlx5-rdmav*.so", "ibp59s0"}}};
  EXPECT_EQ(anonymized({.now = {.views = {{.machine = machine}}}}).now.views[0].machine, machine);
}

TEST(Anonymize, RenamesEachFileOfACitation) {
  const Case result = anonymized({.now = {.views = {{.source = "pat.out:4, citing oak.log"}, {.source = "oak.log"}}}});
  EXPECT_EQ(result.now.views[0].source, "input-2:4, citing input-1");
  EXPECT_EQ(result.now.views[1].source, "input-1");
}

TEST(Anonymize, RenamesEveryFamilyOfAHostlist) {
  EXPECT_EQ(anonymized_fields({{"nodes", "gpu[01-04,07],n3"}}).text("nodes"), "hosta[01-04,07],hostb3");
}

TEST(Anonymize, RenamesTheNamesInAGapAndKeepsItsSentenceWhole) {
  Case a_case = with_nodes({"oak1 mlx5_0"});
  a_case.now.observations = {{.source = {"pat's job.out", 3}, .excerpt = "raw text"}};
  a_case.now.gaps = {
      make_gap<GapKind::NodesDidNotAnswer>({}, 3, 9, Texts{"oak2", "oak3", "zeus"}, "zeus: no route to olympus"),
      make_gap<GapKind::FileUnreadable>({"/home/pat/secret"}, "Permission denied"),
      make_gap<GapKind::ArchiveDamaged>({"pat's job.out"}, "olympus/notes is truncated"),
      make_gap<GapKind::SysfsTooSlow>({"sysfs of oak1"},
                                      "/sys/class/infiniband/storage/ports/1/hw_counters/out_of_buffer"),
      make_gap<GapKind::CountersUnread>({"scan from mlx5_0 port 1"},
                                        GapValue({GapItem{"oak1 mlx5_0", 1}, GapItem{"192.0.2.9"}}, 5)),
      make_gap<GapKind::LauncherLostNodes>({"standard input"}, Texts{"192.0.2.9", "oak[5-6]"}),
      make_gap<GapKind::UnknownFailure>({"pat's job.out", 7}, "olympus_fs", "the port is dead")};

  const Case result = anonymized(a_case);

  EXPECT_THAT(
      worded(result.now.gaps),
      ElementsAre(
          "3 of 9 nodes did not answer: hosta[2-3],hostb", "input-1 cannot be read: Permission denied",
          "input-2 is damaged or cut short",
          "sysfs of hosta1: reading did not finish in time at "
          "/sys/class/infiniband/xa/ports/1/hw_counters/out_of_buffer; allow more with --deadline",
          "scan from mlx5_0 port 1: no error counters could be read from: hosta1 mlx5_0 port 1, 240.0.0.1 and 5 more",
          "standard input: the launcher says that these nodes failed to answer: 240.0.0.1,hosta[5-6]",
          "input-2:7: this message reads like a failure, and is not in the catalog"));
  EXPECT_EQ(result.now.observations[0], (Observation{.source = {"input-2", 3}}));
}

TEST(Anonymize, HidesAddressesAndHostsWhereAGapExpectsOtherNames) {
  const Case result =
      anonymized({.now = {.gaps = {make_gap<GapKind::LauncherLostNodes>({"job output"}, Texts{"oak[1,4],192.0.2.9"}),
                                   make_gap<GapKind::DeviceExcluded>({}, "192.0.2.9"),
                                   make_gap<GapKind::DeviceExcluded>({}, "n17"),
                                   make_gap<GapKind::DeviceExcluded>({}, "0000:af:00.0"),
                                   make_gap<GapKind::DeviceExcluded>({}, "mlx5_2")}}});

  EXPECT_THAT(worded(result.now.gaps),
              ElementsAre(testing::EndsWith(": hosta[1,4],240.0.0.1"), "240.0.0.1 (--exclude)", "xa17 (--exclude)",
                          "0000:af:00.0 (--exclude)", "mlx5_2 (--exclude)"));
}

TEST(Anonymize, LeavesNoNameInAGapOfAnyKind) {
  for (std::size_t index = 0; index < kGapKinds.size(); ++index) {
    Gap gap{.kind = static_cast<GapKind>(index),
            .source = {"olympus, citing olympus notes"},
            .arguments = {{"olympus", 0, {{"olympus"}}}},
            .sender = "olympus",
            .carrier = {"olympus.out", 4}};
    for (const GapParameter& parameter : kGapKinds.at(index).parameters()) {
      if (parameter.holds != GapHolds::Words) gap.arguments.push_back({std::string(parameter.name), 1, {{"olympus"}}});
    }
    std::ostringstream saved;
    snapshot::write_snapshot(anonymized({.now = {.gaps = {gap}, .not_checked = {gap}}}), saved);
    EXPECT_THAT(saved.str(), testing::Not(testing::HasSubstr("olympus")));
  }
}

TEST(Anonymize, WithholdsTheSentencesOfVersionOneAndKeepsThemApart) {
  const Case result =
      anonymized({.now = {.gaps = {sentence_gap("zeus did not answer"), sentence_gap("hera is empty")}}});

  EXPECT_THAT(worded(result.now.gaps),
              ElementsAre("something that an earlier ibwhy noted in free text, which is withheld (id1)",
                          "something that an earlier ibwhy noted in free text, which is withheld (id2)"));
  EXPECT_EQ(anonymized(result).now.gaps, result.now.gaps);
}

TEST(Anonymize, RewritesSettingsToMeanTheSameParts) {
  Case a_case = with_nodes({"oak1 mlx5_0"});
  a_case.now.views[0].nodes[0].identity.guid = {0x0a5e030000c0ffe0};
  Settings settings{
      .expected_rates = {{"oak*"}},
      .racks = {{"oak[0-9]", "Hall West"}},
      .acknowledgements = {{"link.errors:0x0a5e030000c0ffe0/1", "ask Pat"}, {"pcie.degraded:oak1/0000:af:00"}},
      .node_names = {{{0x0a5e030000c0ffe0}, "oak1"}},
      .expected_hosts = {"oak2"}};
  Texts ends{"oak1:mlx5_0", "12"};

  anonymize(a_case, settings, ends);

  EXPECT_EQ(settings.expected_rates[0].nodes, "hosta*");
  EXPECT_EQ(settings.racks[0].nodes + " " + settings.racks[0].label, "hosta[0-9] rack id1");
  EXPECT_EQ(settings.acknowledgements[0].key, "link.errors:0x02a0000000000010/1");
  EXPECT_EQ(settings.acknowledgements[0].reason, "reason withheld");
  EXPECT_EQ(settings.acknowledgements[1].key, "pcie.degraded:hosta1/0000:af:00");
  EXPECT_EQ(settings.node_names.at({0x02a0000000000010}), "hosta1");
  EXPECT_THAT(settings.expected_hosts, ElementsAre("hosta2"));
  EXPECT_THAT(ends, ElementsAre("hosta1:mlx5_0", "12"));
}

}  // namespace
}  // namespace ibwhy::anonymize

// JSON, Prometheus and the inventories.
#include <gmock/gmock.h>

#include "base/strings.hpp"
#include "report/escape.hpp"
#include "support/sample_report.hpp"

namespace ibwhy::test {
namespace {

using report::Inventory;
using report::InventoryFormat;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Json, AlwaysHasTheListsOfTheContract) {
  EXPECT_EQ(rendered("json", {}), R"({
  "schema_version": 1,
  "verdict": "healthy",
  "findings": [],
  "observations": [],
  "fabric": {"switches": 0, "adapters": 0, "links": 0},
  "checked": {},
  "gaps": [],
  "not_checked": []
}
)");
}

TEST(Json, NamesSuspectsByWhatIsKnown) {
  Finding finding = noisy_cable();
  finding.suspects.push_back({.type = SuspectType::Link, .ends = {{.port = 2, .path = "0,1"}}});
  finding.suspects.push_back({.type = SuspectType::Adapter, .host = "cn2", .pci = "0000:3b:00.0"});
  finding.hosts = {"cn2", "cn1"};
  finding.when = {{Clock::Utc, kSampleTime}, {Clock::Uptime, 81.5}};

  const std::string json = rendered("json", report_of({finding}));

  EXPECT_THAT(json, HasSubstr(R"({"guid": "0x00000000000b0002", "port": 7, "name": "spine02", "lid": 9}]})"));
  EXPECT_THAT(json, HasSubstr(R"({"type": "link", "ends": [{"path": "0,1", "port": 2}]})"));
  EXPECT_THAT(json, HasSubstr(R"({"type": "adapter", "host": "cn2", "pci": "0000:3b:00.0"})"));
  EXPECT_THAT(json, HasSubstr(R"("Reseat both ends. To verify: ibwhy scan --interval 60")"));
  EXPECT_THAT(json, HasSubstr(R"("hosts": "cn[1-2]")"));
  EXPECT_THAT(json, HasSubstr("\"first_seen\": \"2024-03-04T02:17:03Z\",\n      \"last_seen\": \"+81.500\""));
}

TEST(Json, ListsOnlyObservationsOfAKindAndReplacesStrayBytes) {
  const Report report{.observations = {{.kind = "completion.error",
                                        .fields = {{"host", "cn\xff"}, {"status", std::uint64_t{12}}, {"count", "x"}},
                                        .count = 3},
                                       {.symptom = "unlisted"}}};

  EXPECT_THAT(rendered("json", report), HasSubstr(R"("observations": [
    {"kind": "completion.error", "host": "cn\ufffd", "status": 12, "count": 3}
  ],)"));
}

Finding noisy_part() {
  Finding finding = noisy_cable();
  finding.parts = {{finding.keys.front(), describe(finding.suspects.front()), finding.severity}};
  return finding;
}

TEST(Prometheus, HasASeriesForEachAlarmAndNoneForANote) {
  Finding note = noisy_part();
  note.id = "link.old";
  note.severity = Severity::Info;

  const std::string metrics = rendered("prometheus", report_of({noisy_part(), note}));

  EXPECT_THAT(metrics, HasSubstr("\nibwhy_verdict 2\n"));
  EXPECT_THAT(metrics,
              HasSubstr(R"(ibwhy_alarm{id="link.errors",severity="critical",key="link.errors:0x00000000000a0007/31",)"
                        R"(part="the cable between leaf07 port 31 and spine02 port 7"} 1)"));
  EXPECT_THAT(metrics, Not(HasSubstr("link.old")));
  EXPECT_THAT(metrics, HasSubstr("ibwhy_findings{severity=\"warning\"} 0\n"));
  EXPECT_THAT(metrics, HasSubstr("\nibwhy_last_run_timestamp_seconds 1709518623\n"));
}

TEST(Prometheus, BoundsItsLabelsAndNeverRepeatsASeries) {
  std::vector findings(5000, noisy_part());
  for (std::size_t index = 2; index < findings.size(); ++index)
    findings[index].parts[0].key = std::to_string(index) + std::string(9000, 'k');

  const std::string metrics = rendered("prometheus", report_of(findings));

  EXPECT_THAT(metrics, HasSubstr("port 7\"} 2\n"));
  EXPECT_THAT(metrics, HasSubstr("ibwhy_alarm{id=\"link.errors\",severity=\"critical\"} 4899\n"));
  EXPECT_LT(metrics.size(), 40'000U);
}

TEST(Inventory, ListsHostsInTheOrderInWhichPeopleCount) {
  const std::string table = inventory(FatTree(1, 1, 0, 10).topology, Inventory::Hosts, InventoryFormat::Table);

  const auto lines = split(table, '\n');
  ASSERT_EQ(lines.size(), 12U);
  EXPECT_EQ(lines[0], "HOST  PORT  GUID                LID  RATE   SWITCH  SWITCH_PORT  DESCRIPTION");
  EXPECT_EQ(lines[10], "cn10  1     0x00000000000010a0  11   4xHDR  leaf1   10           cn10");
}

TEST(Inventory, ListsAnUncabledAdapterButNoAggregationNode) {
  FatTree tree(1, 1, 0, 2);
  tree.node("cn1").is_aggregation_node = true;
  tree.topology.links.pop_back();

  EXPECT_EQ(inventory(tree.topology, Inventory::Hosts, InventoryFormat::Json),
            "[\n  {\"host\": \"cn2\", \"guid\": \"0x0000000000001020\", \"lid\": 3, \"description\": \"cn2\"}\n]\n");
}

TEST(Inventory, CsvHasEveryColumnAndNoFormula) {
  FatTree tree(1, 1, 0, 1);
  tree.node("cn1").name = "=SUM(1,\"2\")";

  EXPECT_EQ(inventory(tree.topology, Inventory::Links, InventoryFormat::Csv),
            "from,from_port,to,to_port,rate,state,from_guid,to_guid,from_label,to_label\n"
            "\"'=SUM(1,\"\"2\"\")\",1,leaf1,1,4xHDR,,0x0000000000001010,0x0000000000001000,,\n");
  for (const char* formula : {"+1", "-1", "@A1", "\t=1", "a;=1"}) {
    EXPECT_THAT(report::csv_field(formula), ::testing::AnyOf(::testing::StartsWith("'"), "\"a;=1\"")) << formula;
  }
}

TEST(Inventory, IbnetdiscoverListsEachCableAtBothEndsAndKeepsTwinsApart) {
  FatTree tree(1, 1, 0, 2);
  tree.node("cn2").identity.guid = tree.node("cn1").identity.guid;
  tree.node("cn2").identity.description = "say \"hi\"\n";

  const std::string text = inventory(tree.topology, Inventory::Links, InventoryFormat::Ibnetdiscover);

  EXPECT_THAT(text, HasSubstr("Switch\t2 \"S-0000000000001000\"\t\t# \"leaf1\" base port 0 lid 1 lmc 0\n"
                              "[1]\t\"H-0000000000001010\"[1]\t\t# \"cn1\" lid 0 4xHDR\n"
                              "[2]\t\"H-0000000000001010-2\"[1]\t\t# \"say 'hi' \" lid 0 4xHDR\n"));
  EXPECT_THAT(text, HasSubstr("[1]\t\"S-0000000000001000\"[2]\t\t# lid 0 lmc 0 \"leaf1\" lid 1 4xHDR\n"));
}

}  // namespace
}  // namespace ibwhy::test

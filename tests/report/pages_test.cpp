// Markdown, HTML and its map, and hostile text in every format.
#include <gmock/gmock.h>

#include "base/strings.hpp"
#include "report/escape.hpp"
#include "report/fabric_map.hpp"
#include "support/sample_report.hpp"
#include "support/worded.hpp"

namespace ibwhy::test {
namespace {

using report::FabricMap;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Markdown, IsATicketWithBothEndsAndAChecklist) {
  const std::string ticket = rendered("markdown", report_of({noisy_cable()}));

  EXPECT_THAT(ticket, HasSubstr(R"(| Part | Name | GUID | LID | Firmware |
|---|---|---|---|---|
| cable from | leaf07 port 31 | 0x00000000000a0007 |  | 27.2010.6102 |
| cable to | spine02 port 7 | 0x00000000000b0002 | 9 |  |
)"));
  EXPECT_THAT(ticket, HasSubstr("- leaf07 port 31: 21,000 symbol errors (scan)\n"));
  EXPECT_THAT(ticket, HasSubstr("- [ ] Reseat both ends. To verify:\n  ```sh\n  ibwhy scan --interval 60\n  ```\n"));
}

TEST(Markdown, EscapesMarkupAndNothingElse) {
  EXPECT_EQ(report::markdown("mlx5_0 at 0000:02:00.0, 1.5 s"), "mlx5_0 at 0000:02:00.0, 1.5 s");
  EXPECT_EQ(report::markdown("![a](http://b) _c_ @all|"), R"(!\[a\](http\://b) \_c\_ \@all\|)");
  EXPECT_EQ(report::markdown("    1. item"), R"(1\. item)");
  EXPECT_EQ(report::markdown("---"), R"(\---)");
}

const FabricMap::Box& box_labelled(const FabricMap& map, const std::string& label) {
  const auto found = std::ranges::find(map.boxes, label, &FabricMap::Box::label);
  if (found == map.boxes.end()) throw std::runtime_error("no box is labelled " + label);
  return *found;
}

void expect_everything_drawn_once_and_apart(const FabricMap& map, const Topology& topology) {
  std::size_t nodes = 0;
  std::size_t links = 0;
  for (const FabricMap::Bundle& bundle : map.bundles) links += bundle.links;
  for (const FabricMap::Box& box : map.boxes) {
    nodes += box.nodes.size();
    EXPECT_TRUE(box.x - box.width / 2 >= 0 && box.x + box.width / 2 <= map.width) << box.label;
    for (const FabricMap::Box& other : map.boxes) {
      if (&other != &box && other.row == box.row) {
        EXPECT_GE(std::abs(box.x - other.x), (box.width + other.width) / 2);
      }
    }
  }
  EXPECT_EQ(nodes, topology.nodes.size());
  EXPECT_EQ(links, topology.links.size());
}

TEST(Map, NamesEverySwitchOfASmallFabric) {
  const Report report{.topology = FatTree(1, 10, 6, 12).topology};

  const FabricMap map = report::map_fabric(report);

  EXPECT_EQ(map.boxes.size(), 6U + 10U + 10U);
  EXPECT_LT(box_labelled(map, "leaf2").x, box_labelled(map, "leaf10").x);
  expect_everything_drawn_once_and_apart(map, report.topology);
}

TEST(Map, SinglesOutTheSuspectsOfALargeFabric) {
  FatTree tree(36, 18, 18, 18);
  tree.link("leaf300", "spine290").findings = {1};
  tree.link("leaf1", "spine1").findings = {0};
  tree.link("cn5400", "leaf300").is_on_failed_route = true;
  const Report report{.findings = {{.id = "a.note"}, noisy_cable()}, .topology = tree.topology};

  const FabricMap map = report::map_fabric(report);

  EXPECT_LT(map.boxes.size(), 40U);
  const FabricMap::Bundle& suspect = map.bundles.back();
  EXPECT_EQ(suspect.alarm, 1U);
  EXPECT_EQ(map.boxes[suspect.lower].label + " " + map.boxes[suspect.upper].label, "leaf300 spine290");
  EXPECT_EQ(std::ranges::count(map.bundles, 1U, &FabricMap::Bundle::alarm), 1) << "a note marks nothing";
  EXPECT_EQ(box_labelled(map, "cn5400").row, 0);
  expect_everything_drawn_once_and_apart(map, report.topology);
}

TEST(Map, StaysSmallWhenEverythingIsSuspect) {
  Report report{.findings = {noisy_cable()}, .topology = FatTree(8, 8, 8, 8).topology};
  for (Topology::Link& link : report.topology.links) link.findings = {0};

  const FabricMap map = report::map_fabric(report);

  EXPECT_LT(map.boxes.size(), 60U);
  expect_everything_drawn_once_and_apart(map, report.topology);
}

TEST(Map, DrawsTwoHostsWithNoSwitch) {
  Report report{.topology = FatTree(1, 1, 0, 1).topology};
  report.topology.nodes[0].tier = 0;

  expect_everything_drawn_once_and_apart(report::map_fabric(report), report.topology);
}

TEST(Html, HasFindingsThenMapThenTimeline) {
  FatTree tree(1, 2, 2, 2);
  tree.link("leaf1", "spine2").findings = {0};
  tree.link("cn1", "leaf1").is_on_failed_route = true;
  Report report = report_of({noisy_cable()});
  report.topology = tree.topology;
  report.findings[0].timeline = {{{Clock::Local, kSampleTime}, "cn1", "down"},
                                 {{Clock::Local, kSampleTime + 60}, "cn1", "up"}};

  const std::string page = rendered("html", report);

  EXPECT_LT(page.find("id=\"finding-1\""), page.find("<svg"));
  EXPECT_LT(page.find("<svg"), page.find("id=\"timeline\""));
  EXPECT_THAT(page, HasSubstr("<path class=\"suspect critical\""));
  EXPECT_THAT(page, HasSubstr("<path class=\"route\""));
  EXPECT_THAT(page, HasSubstr("<i style=\"left:100.00%\" title=\"cn1: up\">"));
  EXPECT_THAT(rendered("html", report_of({})), Not(HasSubstr("<section")));
}

const std::string kHostile = std::string("x\"'><script>evil()</script>\n$(evil)|```[a](b)\\\033]0;t\a\r\xc2\x9b\xff") +
                             "\xe2\x80"
                             "\xae" +
                             std::string(1, '\0');

Report hostile_report() {
  const std::string& text = kHostile;
  const LinkEnd end{.port = 1,
                    .name = text,
                    .path = text,
                    .rack = text,
                    .firmware = text,
                    .label = text,
                    .serial = text,
                    .vendor = text,
                    .part = text};
  const Finding alarm{.id = text,
                      .keys = {text},
                      .severity = Severity::Warning,
                      .title = text,
                      .meaning = text,
                      .suspects = {{.type = SuspectType::Link, .ends = {end, end}}},
                      .evidence = {{text, text}},
                      .explains = {text},
                      .next_steps = {{text, "ssh " + shell_quoted(text)}},
                      .hosts = {text, text + "1"},
                      .timeline = {{{}, text, text}, {{Clock::Utc, 9}, "a" + text, text}}};
  Report report{.findings = {alarm, alarm},
                .gaps = {sentence_gap(text)},
                .not_checked = {sentence_gap(text)},
                .topology = FatTree(1, 1, 1, 2).topology};
  report.findings[1].severity = Severity::Info;
  report.findings[1].acknowledged = text;
  report.observations = {{.kind = text, .fields = {{text, text}}, .source = {text}, .excerpt = text}};
  report.traces = {{text, text, {{end, end, {}, text}}, text}};
  for (Topology::Node& node : report.topology.nodes) {
    node.name = node.rack = node.identity.host = node.identity.description = node.identity.firmware = text;
  }
  Topology::End& plugged = report.topology.links.front().lower;
  plugged.label = text;
  plugged.plug = {.vendor = text, .part = text, .serial = text};
  plugged.rates.of(Gauge::RawBer) = {.value = 1e-4, .limit = 1e-5};
  report.worst_rates = {{end, plugged.rates}};
  return report;
}

void expect_only_visible_characters(const std::string& output) {
  EXPECT_THAT(output, HasSubstr("evil"));
  for (const std::string_view line : split(output, '\n')) {
    std::string spaced(line);
    std::ranges::replace(spaced, '\t', ' ');
    EXPECT_EQ(report::plain(line), spaced);
    EXPECT_FALSE(line.starts_with("$(evil)")) << "a line end got through";
  }
}

TEST(HostileText, HasNoControlOrStrayByteInAnyFormat) {
  const Report report = hostile_report();
  for (const report::Renderer& renderer : report::all_renderers()) {
    SCOPED_TRACE(renderer.name);
    expect_only_visible_characters(rendered(renderer.name, report, {.is_verbose = true}));
  }
  using enum report::InventoryFormat;
  using enum report::Inventory;
  for (const auto what : {Hosts, Switches, Links, Cables, Ports}) {
    for (const auto format : {Table, Csv, Json, Ibnetdiscover}) {
      std::ostringstream out;
      report::render_inventory(report.topology, what, format, out);
      expect_only_visible_characters(out.str());
    }
  }
}

TEST(HostileText, OpensNoTagOrAttributeInHtml) {
  const std::string page = rendered("html", hostile_report());

  EXPECT_THAT(page, HasSubstr("x&quot;&apos;&gt;&lt;script&gt;"));
  for (const char* markup : {"<script", "</script", "x\"'"}) EXPECT_THAT(page, Not(HasSubstr(markup)));
}

TEST(HostileText, IsEscapedOrFencedInMarkdown) {
  const std::string ticket = rendered("markdown", hostile_report());

  EXPECT_THAT(ticket, HasSubstr("  ````sh\n  ssh 'x\"'\\''><script>"));
  for (const std::string_view line : split(ticket, '\n')) {
    const bool has_code = line.starts_with("  ssh ") || contains(line, "```` x");
    EXPECT_TRUE(has_code || !(contains(line, "<script>") || contains(line, "[a]"))) << line;
  }
}

TEST(HostileText, EndsNoPrometheusLabel) {
  EXPECT_THAT(rendered("prometheus", hostile_report()),
              HasSubstr(R"x(id="x\"'><script>evil()</script> $(evil)|```[a](b)\\\\x1b]0;t)x"));
}

}  // namespace
}  // namespace ibwhy::test

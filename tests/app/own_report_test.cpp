// Whatever a renderer writes must be known again as a report, or the next run reads it as a log.
#include "input/own_report.hpp"

#include <gtest/gtest.h>

#include <sstream>

#include "app/collect.hpp"
#include "diagnose/diagnose.hpp"
#include "model/gap_kinds.hpp"
#include "report/render.hpp"

namespace ibwhy::test {
namespace {

std::vector<Report> reports_of_every_shape() {
  const auto catalog = knowledge::Catalog::load();
  logs::LogReader log_reader(catalog, {});
  Case evidence;
  app::read_inputs({"data/snapshot-v1.json", "data/named-site.log"}, log_reader, evidence);
  const Report usual = diagnose::diagnose(evidence, {.wants_topology = true}, catalog);
  Report crowded = usual;
  while (crowded.findings.size() < 80)
    crowded.findings.insert(crowded.findings.end(), usual.findings.begin(), usual.findings.end());
  for (int count = 1; count <= 30; ++count) crowded.gaps.push_back(make_gap<GapKind::OtherPairings>({}, count));
  crowded.not_checked = crowded.gaps;
  crowded.traces = {{.from = "a", .to = "b", .hops = {{}, {.is_faulty = true}}, .problem = "it ends"}, {.hops = {{}}}};
  return {Report{}, Report{.gaps = {make_gap<GapKind::ScanWithoutAdapter>()}}, usual, crowded};
}

TEST(OwnReport, IsKnownInEveryFormatUnlessAJobWroteMore) {
  for (const Report& shape : reports_of_every_shape()) {
    for (const report::Renderer& renderer : report::all_renderers()) {
      for (const report::Style style : {report::Style{}, {.has_colour = true, .width = 80, .is_verbose = true}}) {
        std::ostringstream out;
        renderer.render(shape, style, out);
        EXPECT_TRUE(input::is_own_report(out.str())) << out.str();
        EXPECT_FALSE(input::is_own_report("Starting the job\n" + out.str())) << renderer.name;
        for (const char* more : {"mlx5_0: port 1 is down\n", "  3: Got completion with error 12\n"}) {
          EXPECT_FALSE(input::is_own_report(out.str() + more)) << renderer.name << more;
        }
      }
    }
  }
}

TEST(OwnReport, IsNotAnotherProgramsVerdict) {
  for (const char* text :
       {"CRITICAL  disk is full\n", "WARNING: 1 fault\n", "# InfiniBand: my notes\n", "{\"schema_version\": 1}\n",
        "# HELP node_load1 Load.\n", "<!DOCTYPE html><html><title>Help</title></html>"}) {
    EXPECT_FALSE(input::is_own_report(text)) << text;
  }
}

}  // namespace
}  // namespace ibwhy::test

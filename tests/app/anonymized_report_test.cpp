// An anonymised case gives the same diagnosis, and no format shows a name from the original.
#include <gmock/gmock.h>

#include <array>
#include <set>

#include "anonymize/anonymize.hpp"
#include "app/collect.hpp"
#include "base/strings.hpp"
#include "diagnose/diagnose.hpp"
#include "snapshot/snapshot.hpp"
#include "support/sample_report.hpp"

namespace ibwhy::test {
namespace {

// The parts of names, addresses, GUIDs, serial numbers, paths and messages that the two inputs hold.
constexpr std::array kSecrets{"oak",     "birch",     "larch",  "quarry",     "192.0.2", "a5e0",     "0a5e",
                              "7731094", "/home/pat", "job-88", "named-site", "evil",    "5f1c9e0a", "wombat"};

class AnonymizedReport : public ::testing::Test {
 protected:
  AnonymizedReport() {
    logs::LogReader log_reader(catalog_, {});
    app::read_inputs({"data/snapshot-v1.json", "data/named-site.log"}, log_reader, original_);
  }

  Report diagnosis(const Case& a_case) const { return diagnose::diagnose(a_case, {.wants_topology = true}, catalog_); }

  // Everything that ibwhy can write about a case.
  std::string all_output(const Case& a_case) const {
    const Report report = diagnosis(a_case);
    std::ostringstream out;
    snapshot::write_snapshot(a_case, out);
    for (const report::Renderer& renderer : report::all_renderers()) renderer.render(report, {.is_verbose = true}, out);
    report::render_inventory(report.topology, {}, report::InventoryFormat::Ibnetdiscover, out);
    return to_lower(out.str());
  }

  knowledge::Catalog catalog_ = knowledge::Catalog::load();
  Case original_;
};

std::multiset<std::string> outline(const Report& report) {
  std::multiset<std::string> lines{fmt::format("{} adapters, {} gaps", report.fabric.adapters, report.gaps.size())};
  for (const Finding& finding : report.findings) {
    lines.insert(fmt::format("{} {} {}: {} suspects, {} hosts, {} facts, {} victims", finding.id,
                             to_string(finding.severity), to_string(finding.confidence), finding.suspects.size(),
                             finding.hosts.size(), finding.evidence.size(), finding.explains.size()));
  }
  return lines;
}

TEST_F(AnonymizedReport, ShowsNoOriginalNameInAnyFormat) {
  const std::string before = all_output(original_);
  const std::string after = all_output(anonymize::anonymized(original_));

  for (const char* secret : kSecrets) {
    EXPECT_TRUE(contains(before, secret)) << secret << " is in no input";
    const std::size_t at = after.find(secret);
    EXPECT_EQ(at, std::string::npos) << after.substr(at - std::min<std::size_t>(at, 60), 120);
  }
}

TEST_F(AnonymizedReport, ReplaysToTheSameFindings) {
  std::ostringstream saved;
  snapshot::write_snapshot(anonymize::anonymized(original_), saved);
  input::MemoryStream stream("saved", saved.str());
  Case replayed;
  snapshot::read_snapshots(stream, replayed);

  EXPECT_GE(diagnosis(original_).findings.size(), 4U);
  EXPECT_EQ(outline(diagnosis(replayed)), outline(diagnosis(original_)));
}

}  // namespace
}  // namespace ibwhy::test

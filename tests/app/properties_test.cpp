// What must hold of any mix of inputs, from the files to the findings.
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cctype>
#include <random>

#include "app/collect.hpp"
#include "base/strings.hpp"
#include "diagnose/diagnose.hpp"
#include "formats/fabric_samples.hpp"
#include "knowledge/signature.hpp"
#include "snapshot/snapshot.hpp"
#include "support/scratch_folder.hpp"

namespace ibwhy::properties {
namespace {

using Texts = std::vector<std::string>;

const knowledge::Catalog& catalog() {
  // From disk, as the built-in catalog has no samples.
  static const knowledge::Catalog kCatalog = knowledge::Catalog::load_alone("../knowledge");
  return kCatalog;
}

// Logs of the catalog's sample messages, and some tools' views of one small fabric.
Texts draw_inputs(unsigned seed) {
  using namespace test;
  const Texts views{kTopology, kPortList, kLinkInfo, kLinkList, kNetDump, kDatabase, kErrorList, kRoutes};
  const std::vector<knowledge::Signature>& signatures = catalog().signatures().signatures;
  std::mt19937 random(seed);
  Texts inputs{"Mar  4 02:17:03 cn2 kernel: ib_mthca 0000:07:00.0: Catastrophic error detected: internal error\n"};
  for (int count = 0; count < 3; ++count) {
    std::string& log = inputs.emplace_back();
    for (int message = 0; message < 4; ++message) {
      log += signatures[random() % signatures.size()].samples.front().lines + '\n';
    }
    if (random() % 2 == 0) inputs.push_back(views[random() % views.size()]);
  }
  return inputs;
}

// The same inputs get the same paths, so that sources can be compared.
Texts as_files(const Texts& inputs) {
  static const test::ScratchFolder kFolder;
  Texts paths;
  for (const std::string& input : inputs) paths.push_back(kFolder.write(std::to_string(paths.size()), input));
  return paths;
}

Case case_from(const Texts& paths) {
  static logs::LogReader log_reader(catalog(), {});
  Case evidence;
  app::read_inputs(paths, log_reader, evidence);
  return evidence;
}

// One line for each finding, with all that it claims.
Texts findings_of(const Case& evidence) {
  Texts lines;
  for (const Finding& finding : diagnose::diagnose(evidence, {}, catalog()).findings) {
    Texts parts{finding.id, std::string(to_string(finding.severity)), std::string(to_string(finding.confidence)),
                finding.title};
    for (const Cause cause : finding.causes) parts.emplace_back(to_string(cause));
    for (const Suspect& suspect : finding.suspects) parts.push_back(describe(suspect));
    for (const Fact& fact : finding.evidence) parts.push_back(fact.text + " at " + std::string(origin_of(fact.source)));
    for (const Texts& more : {finding.keys, finding.explains}) parts.insert(parts.end(), more.begin(), more.end());
    lines.push_back(fmt::format("{}", fmt::join(parts, " | ")));
  }
  RC_ASSERT(!lines.empty());
  return lines;
}

// "cn12" and "cn[1-2]" become "cnqz12" and "cnqz[1-2]".
Texts renamed(Texts texts) {
  for (std::string& text : texts) {
    for (const std::string stem : {"cn", "wk"}) {
      for (std::size_t at = text.find(stem); at != std::string::npos; at = text.find(stem, at + 1)) {
        const bool starts_word = at == 0 || std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0;
        const std::size_t end = at + stem.size();
        if (starts_word && text.find_first_of("0123456789[", end) == end) text.insert(end, "qz");
      }
    }
  }
  return texts;
}

RC_GTEST_PROP(AnyInputs, GiveTheSameFindingsInAnyOrder, (unsigned seed)) {
  Texts paths = as_files(draw_inputs(seed));
  const Texts findings = findings_of(case_from(paths));
  std::ranges::shuffle(paths, std::mt19937(seed));
  RC_ASSERT(findings_of(case_from(paths)) == findings);
}

RC_GTEST_PROP(AnyInputs, GiveTheSameFindingsWhenOneIsGivenTwice, (unsigned seed)) {
  Texts paths = as_files(draw_inputs(seed));
  const Texts findings = findings_of(case_from(paths));
  paths.push_back("/." + paths[seed % paths.size()]);
  RC_ASSERT(findings_of(case_from(paths)) == findings);
}

TEST(ACopyOfALog, AddsNoEventsButAnotherLogDoes) {
  const auto downs_at = [](std::string_view hour) {
    return fmt::format(
        "Mar  4 {0}:17:03 cn2 kernel: mlx5_0: Port: 1 Link DOWN\n"
        "Mar  4 {0}:18:03 cn2 kernel: mlx5_0: Port: 1 Link DOWN\n",
        hour);
  };
  const auto findings = [](const Texts& inputs) {
    return diagnose::diagnose(case_from(as_files(inputs)), {}, catalog()).findings;
  };
  const auto is = [](const char* id) { return testing::ElementsAre(testing::Field(&Finding::id, id)); };
  EXPECT_THAT(findings({downs_at("02"), downs_at("02")}), is("link.down"));
  EXPECT_THAT(findings({downs_at("02"), downs_at("03")}), is("link.flapping"));
}

std::string snapshot_of(const Case& evidence) {
  std::ostringstream saved;
  snapshot::write_snapshot(evidence, saved);
  return saved.str();
}

RC_GTEST_PROP(AnyInputs, ReplayFromASnapshotToTheSameFindingsWhichCiteIt, (unsigned seed)) {
  const Case original = case_from(as_files(draw_inputs(seed)));
  const Texts paths = as_files({snapshot_of(original)});
  const Case replayed = case_from(paths);
  RC_ASSERT(findings_of(replayed) == findings_of(original));
  for (const Finding& finding : diagnose::diagnose(replayed, {}, catalog()).findings) {
    for (const Fact& fact : finding.evidence) RC_ASSERT(fact.source.empty() || file_of(fact.source) == paths.front());
  }
}

RC_GTEST_PROP(AnyInputs, CountOnceBesideTwoCopiesOfTheirSnapshot, (unsigned seed)) {
  Texts inputs = draw_inputs(seed);
  const Case original = case_from(as_files(inputs));
  inputs.insert(inputs.end(), 2, snapshot_of(original));
  const Texts paths = as_files(inputs);
  RC_ASSERT(findings_of(case_from(paths)) == findings_of(original));
  RC_ASSERT(findings_of(case_from({paths.end() - 2, paths.end()})) == findings_of(original));
}

RC_GTEST_PROP(AnyInputs, WithRenamedHostsOnlyRenameTheFindings, (unsigned seed)) {
  const Texts inputs = draw_inputs(seed);
  const Texts findings = findings_of(case_from(as_files(inputs)));
  RC_ASSERT(renamed(inputs) != inputs);
  RC_ASSERT(findings_of(case_from(as_files(renamed(inputs)))) == renamed(findings));
}

}  // namespace
}  // namespace ibwhy::properties

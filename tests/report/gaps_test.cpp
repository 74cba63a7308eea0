#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "base/strings.hpp"
#include "report/gap_wording.hpp"
#include "report/render.hpp"
#include "support/worded.hpp"

namespace ibwhy::report {
namespace {

// Each argument has a value of its own: 101 or "value101", then 102, and so on.
Gap with_every_argument(GapKind kind) {
  Gap gap{.kind = kind, .source = {"input"}};
  for (const GapParameter& parameter : info_of(kind).parameters()) {
    const std::uint64_t mark = 101 + gap.arguments.size();
    GapArgument& argument = gap.arguments.emplace_back(GapArgument{std::string(parameter.name)});
    if (is_number(parameter.holds)) {
      argument.number = mark;
    } else {
      argument.items = {{"value" + std::to_string(mark)}};
    }
  }
  return gap;
}

TEST(Gaps, EveryKindHasAWordingThatShowsEachArgumentAndLeavesNoPlaceholder) {
  std::set<std::string> sentences;
  for (std::size_t index = 0; index < kGapKinds.size(); ++index) {
    const Gap gap = with_every_argument(static_cast<GapKind>(index));
    const std::string sentence = describe(gap);
    SCOPED_TRACE(sentence);
    EXPECT_EQ(wording_of(gap.kind).kind, gap.kind) << info_of(gap.kind).name;
    EXPECT_EQ(sentence.find_first_of("{}[]"), std::string::npos);
    EXPECT_FALSE(contains(sentence, "..."));
    for (std::size_t place = 0; place < gap.arguments.size(); ++place)
      EXPECT_TRUE(contains(sentence, std::to_string(101 + place))) << gap.arguments[place].name;
    EXPECT_TRUE(sentences.insert(sentence).second) << "two kinds read alike";
  }
}

TEST(Gaps, EveryKindHasASnakeCaseNameOfItsOwn) {
  for (std::size_t index = 0; index < kGapKinds.size(); ++index) {
    const std::string name(kGapKinds.at(index).name);
    EXPECT_THAT(name, testing::MatchesRegex("[a-z]+(_[a-z]+)*"));
    EXPECT_EQ(parse_gap_kind(name), static_cast<GapKind>(index));
  }
}

TEST(Gaps, AnOptionalPartComesOnlyWithItsArgument) {
  EXPECT_EQ(describe(make_gap<GapKind::LineTooLong>({"log", 7}, 4, 0)),
            "log:7: a line longer than the limit of 4 MiB was not read");
  EXPECT_EQ(describe(make_gap<GapKind::LineTooLong>({"log", 7}, 4, 2)),
            "log:7: a line longer than the limit of 4 MiB was not read, nor 2 more");
}

TEST(Gaps, AnArgumentIsNeverTakenForAPlaceholder) {
  EXPECT_EQ(describe(make_gap<GapKind::ArchiveDamaged>({"{error}["}, "{source}]")),
            "{error}[ is damaged or cut short: {source}]");
}

TEST(Gaps, ASentenceOfVersionOneAndItsTypedTwinAreSaidOnce) {
  EXPECT_THAT(describe({sentence_gap("a.log is empty"), make_gap<GapKind::InputEmpty>({"a.log"}),
                        make_gap<GapKind::InputEmpty>({"b.log"})}),
              testing::ElementsAre("a.log is empty", "b.log is empty"));
}

TEST(Gaps, OnlyThisMachinesOwnRefusalHeadsTheReport) {
  Gap gap = make_gap<GapKind::UmadNeedsRoot>({}, GapItem{"mlx5_0", 1});
  EXPECT_EQ(describe_scan_refusal(gap), "cannot scan: no permission to open mlx5_0 port 1 (/dev/infiniband/umad*)");
  gap.carrier = {"job.out", 4};
  EXPECT_EQ(describe_scan_refusal(gap), "");
  EXPECT_EQ(describe_scan_refusal(make_gap<GapKind::InputEmpty>({"cannot scan: a.log"})), "");
}

TEST(Gaps, JsonHasTheDetailsBesideTheSentences) {
  const Report report{.gaps = {make_gap<GapKind::OutputDamaged>({"a.txt", 9}, "ibroute", 2),
                               make_gap<GapKind::PortsUnread>({"scan"}, GapValue({GapItem{"leaf1", 2}}, 6))}};
  std::ostringstream out;
  find_renderer("json")->render(report, {}, out);

  const auto json = nlohmann::json::parse(out.str());
  EXPECT_EQ(json["gaps"][0], "a.txt:9: the ibroute output is cut short or damaged; 2 lines could not be read");
  EXPECT_EQ(json["gap_details"], nlohmann::json::parse(R"([
    {"kind": "output_damaged", "source": "a.txt:9", "arguments": {"tool": "ibroute", "lines": 2}},
    {"kind": "ports_unread", "source": "scan", "arguments": {"parts": ["leaf1 port 2"], "parts_unnamed": 6}}])"));
}

}  // namespace
}  // namespace ibwhy::report

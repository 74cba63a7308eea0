#include <gmock/gmock.h>

#include "base/strings.hpp"
#include "model/gap_kinds.hpp"
#include "report/escape.hpp"
#include "support/sample_report.hpp"

namespace ibwhy::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

TEST(Text, GivesVerdictPartConfidenceActionAndEvidenceInThatOrder) {
  Report report = report_of({noisy_cable()});
  report.not_checked = {make_gap<GapKind::NoProbes>(), make_gap<GapKind::NoBaseline>()};

  EXPECT_EQ(rendered("text", report), R"(CRITICAL  1 fault in 16 switches, 120 adapters, 180 links

1. The cable between leaf07 port 31 and spine02 port 7 corrupts data    critical  likely  link.errors
   Cause     cable, connector or module
   Do        Reseat both ends. To verify:
               ibwhy scan --interval 60
   Evidence  leaf07 port 31: 21,000 symbol errors (scan)
   Explains  10 retry-exceeded errors

Not checked: packet loss (--probe), cabling (--baseline)
)");
}

TEST(Text, SaysOnTheFirstLineThatItSawOnlyAPart) {
  EXPECT_EQ(rendered("text", {}), "HEALTHY  no fault found\n");
  const std::string text = rendered("text", {.gaps = {make_gap<GapKind::InputEmpty>({"a|b.log"})}});
  EXPECT_THAT(text, StartsWith("UNKNOWN  no fault found, but 1 gap"));
  EXPECT_GT(text.find("a|b.log"), text.find('\n')) << "Nagios takes what follows a bar for performance data";
}

TEST(Text, SaysOnTheFirstLineWhyAScanCouldNotStart) {
  Report report{.gaps = {make_gap<GapKind::ScanLinkDown>({}, "mlx5_0")}};
  EXPECT_THAT(rendered("text", report), StartsWith("UNKNOWN  cannot scan: the local link is down (mlx5_0)\n"));
  report.fabric.switches = 2;
  EXPECT_THAT(rendered("text", report), StartsWith("UNKNOWN  no fault found in 2 switches, but 1 gap"));
}

TEST(Text, WrapsEverythingButCommands) {
  Finding finding = noisy_cable();
  finding.meaning = "Bits flip on this cable, so packets are dropped and sent again until the senders give up.";
  const std::string command = "mlxlink -d lid-12 -p 31 --show_module --show_counters --show_eye";
  finding.next_steps = {{"Look at the signal of each lane before you replace anything:", command}};

  const std::string text = rendered("text", {.findings = {finding}}, {.width = 50});

  EXPECT_THAT(text, HasSubstr(command + "\n"));
  for (const std::string_view line : split(text, '\n'))
    EXPECT_TRUE(line.size() <= 50 || contains(line, command)) << line;
}

TEST(Text, UsesColourOnlyWhenAsked) {
  EXPECT_THAT(rendered("text", report_of({noisy_cable()})), Not(HasSubstr("\033")));
  EXPECT_THAT(rendered("text", report_of({noisy_cable()}), {.has_colour = true}),
              StartsWith("\033[1;31mCRITICAL\033[0m"));
}

TEST(Text, CapsLongListsUnlessVerbose) {
  Finding finding = noisy_cable();
  for (int fact = 2; fact <= 30; ++fact) finding.evidence.push_back({fmt::format("fact {}.", fact)});
  const Report report = report_of(std::vector(100, finding));

  const std::string brief = rendered("text", report);
  EXPECT_THAT(brief, HasSubstr("and 22 more (--verbose shows all)"));
  EXPECT_THAT(brief, HasSubstr("and 60 more"));
  EXPECT_THAT(brief, Not(HasSubstr("fact 30.")));
  const std::string full = rendered("text", report, {.is_verbose = true});
  EXPECT_THAT(full, HasSubstr("\n100. The cable"));
  EXPECT_THAT(full, HasSubstr("fact 30."));
  EXPECT_THAT(full, Not(HasSubstr("--verbose")));
}

TEST(Text, ShowsAShortlistItsHostsAndItsTimeline) {
  Finding finding = noisy_cable();
  finding.confidence = Confidence::Possible;
  finding.suspects.push_back({.type = SuspectType::Adapter, .host = "cn2", .device = "mlx5_0"});
  finding.hosts = {"cn1", "cn2", "cn3"};
  finding.next_steps.push_back({"Swap the card."});
  finding.timeline = {{{Clock::Local, kSampleTime}, "cn1", "link down"},
                      {{Clock::Local, kSampleTime + 5}, "", "link up"}};

  const std::string text = rendered("text", report_of({finding}));

  EXPECT_THAT(
      text,
      HasSubstr("Suspects  the cable between leaf07 port 31 and spine02 port 7\n             adapter mlx5_0 in cn2\n"));
  EXPECT_THAT(text, HasSubstr("--interval 60\n             2) Swap the card.\n"));
  EXPECT_THAT(text, HasSubstr("Hosts     cn[1-3] (3 hosts)"));
  EXPECT_THAT(text,
              HasSubstr("Timeline  2024-03-04 02:17:03 cn1: link down\n             2024-03-04 02:17:08 link up"));
}

TEST(Text, KeepsNotesBrief) {
  Finding note = noisy_cable();
  note.severity = Severity::Info;
  note.acknowledged = "new cable ordered, until 2024-04-01";

  const std::string text = rendered("text", report_of({note}));

  EXPECT_THAT(text, StartsWith("HEALTHY  no new fault in 16 switches, 120 adapters, 180 links; 1 acknowledged\n"));
  EXPECT_THAT(text, HasSubstr("Acknowledged: new cable ordered"));
  EXPECT_THAT(text, Not(HasSubstr("Reseat")));
}

TEST(Text, ShowsATraceHopByHop) {
  const RouteTrace trace{
      .from = "cn1",
      .to = "cn2",
      .hops = {{{.port = 1, .name = "cn1"}, {.port = 12, .name = "leaf1"}, {4, Speed::EDR}, "clean"},
               {{.port = 3, .name = "leaf1"}, {.port = 1, .name = "top"}, {1, Speed::EDR}, "9 errors", true}},
      .problem = "top has no route to LID 7"};

  EXPECT_THAT(rendered("text", {.traces = {trace}}), HasSubstr(R"(From cn1 to cn2
   1  cn1 port 1    ->  leaf1 port 12  4xEDR  clean
!  2  leaf1 port 3  ->  top port 1     1xEDR  9 errors
!     top has no route to LID 7
)"));
}

TEST(Guide, ListsEachCauseWithHowToTellIt) {
  const FindingGuide guide{"link.down", "A link is down", "It was in use.", {{Cause::Power, "The switch is dark."}}};
  std::ostringstream page;
  std::ostringstream index;

  report::render_guide(guide, {}, page);
  report::render_guide_index({&guide}, {}, index);

  EXPECT_THAT(page.str(),
              HasSubstr("It was in use.\n\nCauses, and how to tell them apart\n - power\n   The switch is dark.\n"));
  EXPECT_EQ(index.str(), "link.down  A link is down\n");
}

TEST(Plain, SpellsOutWhatIsInvisibleAndKeepsLetters) {
  EXPECT_EQ(report::plain("a\033[2J\xc2\x9b\xe2\x80\x8f\tb"), R"(a\x1b[2J\x9b\u200f b)");
  EXPECT_EQ(report::plain(std::string("\0", 1) + "\xff\xed\xa0\x80z\xe2\x80"),
            "\\x00\ufffd\ufffd\ufffd\ufffdz\ufffd\ufffd");
  EXPECT_EQ(report::plain("n\u00f6d \u8282\u70b9"), "n\u00f6d \u8282\u70b9");
  EXPECT_EQ(report::columns("n\u00f6d \u8282\u70b9"), 8U);
  EXPECT_EQ(report::for_terminal("one\ntwo\a"), "one\ntwo\\x07");
}

}  // namespace
}  // namespace ibwhy::test

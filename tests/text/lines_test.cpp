#include "text/lines.hpp"

#include <gtest/gtest.h>

#include <random>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "support/worded.hpp"
#include "text/search/anchor_filter.hpp"

namespace ibwhy::text {
namespace {

using Texts = std::vector<std::string>;

// Keeps each line as "host|task|time|text".
class Recorder final : public LineConsumer {
 public:
  const Texts& anchors() const override { return words; }
  void consume(const Line& line) override {
    if (line.text.empty()) return;
    const std::string time =
        line.time
            ? to_string(Moment{line.time->clock == Clock::Utc ? Clock::Local : line.time->clock, line.time->seconds})
            : "";
    lines.push_back(std::string(line.host) + "|" + std::string(line.task) + "|" + time + "|" + std::string(line.text));
    if (contains(line.text, "needle")) needles.push_back(line.number);
    block_left = contains(line.text, "needle") ? block_size : std::max(block_left - 1, 0);
  }
  bool is_in_block() const override { return block_left > 0; }
  void finish() override {}
  bool has_recognised_input() const override { return true; }

  Texts read(std::string bytes) {
    input::MemoryStream stream("input", std::move(bytes));
    LineConsumer* const self = this;
    return worded(read_lines(stream, {&self, 1}));
  }

  Texts words{"needle"};
  Texts lines;
  std::vector<std::uint64_t> needles;
  int block_size = 0;
  int block_left = 0;
};

Texts lines_of(std::string bytes) {
  Recorder recorder;
  recorder.read(std::move(bytes));
  return recorder.lines;
}

void expect_lines(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [raw, wanted] : cases) EXPECT_EQ(lines_of(raw), Texts{wanted}) << raw;
}

TEST(Prefixes, OfSyslogAndTheJournalTellHostAndTime) {
  expect_lines({
      {"Mar  4 02:17:03 n17 kernel: ib0: up", "n17||Mar 4 02:17:03|ib0: up"},
      {"<4>Mar  4 02:17:03 n17 kern.warn kernel: [  81.012463] up", "n17||Mar 4 02:17:03|up"},
      {"Mar 04 02:17:03.250000 n17.example.org sshd[12]: up", "n17.example.org||Mar 4 02:17:03|up"},
      {"2024-03-04T02:17:03.25+01:00 n17 kernel: up", "n17||2024-03-04 01:17:03|up"},
      {"2024-03-04T02:17:03-0500 n17 kernel: up", "n17||2024-03-04 07:17:03|up"},
      {"Mon 2024-03-04 02:17:03 CET n17 kernel: up", "n17||2024-03-04 02:17:03|up"},
      {"1709518623.250000 n17 kernel: up", "n17||2024-03-04 02:17:03|up"},
      {"[   81.012463] n17 kernel: up", "n17||81.0 s after boot|up"},
      {R"(<6>1 2024-03-04T02:17:03Z n17 kernel - - [meta id="1"] up)", "n17||2024-03-04 02:17:03|up"},
      {R"({"MESSAGE":"up","_HOSTNAME":"n17","__REALTIME_TIMESTAMP":"1709518623000000"})",
       "n17||2024-03-04 02:17:03|up"},
      {R"({ "MESSAGE" : [ 117, 112 ] })", "|||up"},
      {"/var/log/messages:12:Mar  4 02:17:03 n17 kernel: up", "n17||Mar 4 02:17:03|up"},
      {"Mar  4 02:17:03 n17 ib_mad: up", "n17||Mar 4 02:17:03|ib_mad: up"},
  });
}

TEST(Prefixes, OfSlurmLeaveTheTimeToItsLastLine) {
  const std::string line = "slurmstepd: error: *** JOB 7 ON n17 CANCELLED AT 2024-03-04T02:17:03 ***";
  const std::string other = "job 7 was CANCELLED AT 2024-03-04T02:17:03";
  expect_lines({{line, "||2024-03-04 02:17:03|" + line}, {other, "|||" + other}});
}

TEST(Prefixes, OfTheKernelTellTheTime) {
  expect_lines({
      {"[   81.012463] up", "||81.0 s after boot|up"},
      {"<6>[   81.012463][  T12] up", "||81.0 s after boot|up"},
      {"kern  :err   : [Mon Mar  4 02:17:03 2024] up", "||2024-03-04 02:17:03|up"},
      {"2024-03-04T02:17:03,000000+00:00 eth0 up: yes", "||2024-03-04 02:17:03|eth0 up: yes"},
      {"3,1207,81012463,-;up", "||81.0 s after boot|up"},
      {"[Mo Mär  4 02:17:03 2024] up", "||2024-03-04 02:17:03|up"},
      {"[  +0.000012] up", "|||up"},
  });
}

TEST(Prefixes, OfLaunchersTellHostAndTask) {
  expect_lines({
      {"n17: State: Active", "n17|||State: Active"},
      {"login: [   81.012463] up", "login||81.0 s after boot|up"},
      {"10.1.0.7: up", "10.1.0.7|||up"},
      {" 12: up", "|12||up"},
      {"2024-03-04T02:17:03.25Z: [1,12]<stdout>:up", "|1,12|2024-03-04 02:17:03|up"},
      {"[rank3]: up", "|rank3||up"},
      {"[1,3]<stderr>:up", "|1,3||up"},
  });
  EXPECT_EQ(lines_of("head: CA 'mlx5_0'\nhead: \tPort 1:\nhead: \t\tRate: 100\n").back(), "head|||Rate: 100");
}

TEST(Prefixes, OfLibrariesStayInTheText) {
  for (const std::string line : {"n17:1204:1290 [3] NCCL WARN up", "[n17:6807 :0:6807] log.c:1 up", "[n17:07869] up",
                                 "[n17:mpi_rank_3][poll] up", "[18:n17] up", "n17:CMA:65dd:a1eb: up",
                                 "n17.1124ipath_userinit: up", "[proxy:0:1@n17] up"}) {
    EXPECT_EQ(lines_of(line), Texts{"n17|||" + line});
  }
  const std::string opensm = "Mar  4 02:17:03 117170 [66DAC170] 0x80 -> up";
  EXPECT_EQ(lines_of(opensm), Texts{"||Mar 4 02:17:03|" + opensm});
  EXPECT_EQ(lines_of("[2024-03-04T02:17:03.100] error: x"),
            Texts{"||2024-03-04 02:17:03|[2024-03-04T02:17:03.100] error: x"});
}

TEST(Prefixes, AreNotSeenInToolOutputOrDriverNames) {
  for (const std::string line :
       {"CA: n17 mlx5_0:", "State: Active", "Switch: 0x0002c90300a1b2c0 leaf:", "mlx5_core: up", "ib0: up",
        "mlx5: n17: up", "ko2iblnd: up", "LnkSta2: up", "ib0.8002: up", "state: 4: ACTIVE", "4: ib0: <UP> mtu 2044",
        "[1] -> switch port", "[12]\t\"S-0002c90300a1b2c0\"[3]", "train2.py: up", R"({"a":"\"x\" [ 1.000000] y"})"}) {
    EXPECT_EQ(lines_of(line), Texts{"|||" + line});
  }
}

TEST(Forms, LoseWhatMailTerminalsAndMarkdownAdded) {
  using namespace std::string_literals;
  for (const std::string& form :
       {"\xef\xbb\xbf[ 1.000000] a_b 10.1.0.7\r\n"s, "> >>  [ 1.000000] a_b 10.1.0.7"s,
        "\x1b[32m[ 1.000000] \x1b[0ma_b 10.1.0.7\x1b[m\x1b[K"s, R"(\[ 1.000000\] a\_b 10.1.0.7)"s,
        "[ 1.000000] a_b [10.1.0.7](http://10.1.0.7/)"s, "[\xc2\xa0"s + "1.000000] a_b\xc2\xa0" + "10.1.0.7",
        "\0\0[ 1.000000] a_\0b 10.1.0.7"s, "`[ 1.000000] **a_b** 10.1.0.7`"s}) {
    EXPECT_EQ(lines_of(form), Texts{"||1.0 s after boot|a_b 10.1.0.7"}) << form;
  }
}

TEST(Forms, SoftBreaksAreJoinedOnlyInEncodedText) {
  const std::string start = "failed to join " + std::string(58, 'x');
  EXPECT_EQ(lines_of("> " + start + "=\nyz,=C2=A0a=3D1 status=12\n"), Texts{"|||" + start + "yz, a=1 status=12"});
  EXPECT_EQ(lines_of("serial=\nnext\n"), (Texts{"|||serial=", "|||next"}));
  EXPECT_EQ(lines_of(start + " !=\nnull\n"), (Texts{"|||" + start + " !=", "|||null"}));
}

TEST(Forms, APrefixMayBeWrappedAnywhere) {
  const std::string line = "Mar 4 02:17:03 n17 kernel: up";
  for (std::size_t blank = line.find(' '); blank != std::string::npos; blank = line.find(' ', blank + 1)) {
    EXPECT_EQ(lines_of(std::string(line).replace(blank, 1, "\n")), Texts{"n17||Mar 4 02:17:03|up"}) << blank;
  }
  EXPECT_EQ(lines_of("[\n81.012463] up"), Texts{"||81.0 s after boot|up"});
}

TEST(Forms, AFlattenedThreadIsPartedAtEachPrefixButNotAtDates) {
  EXPECT_EQ(lines_of("See: Mar 4 02:17:03 n1 kernel: one Mar 4 02:17:04 n2 kernel: two at Mar 4 02:17:05 or so"),
            (Texts{"|||See:", "n1||Mar 4 02:17:03|one", "n2||Mar 4 02:17:04|two at Mar 4 02:17:05 or so"}));
}

TEST(Forms, AClushBlockStandsForEachOfItsHosts) {
  const Texts lines = lines_of("---------------\nn[1-2] (2)\n---------------\nup\n");
  EXPECT_EQ(Texts(lines.end() - 2, lines.end()), (Texts{"n1|||up", "n2|||up"}));
  EXPECT_EQ(lines_of("---------------\nSummary\n---------------\nup\n").back(), "|||up");
}

TEST(LargeInput, GivesEveryAnchoredLineInOrderWithItsNumber) {
  std::mt19937 random(1);
  std::string log;
  std::vector<std::uint64_t> wanted;
  for (std::uint64_t number = 1; log.size() < 3 * limits::kMebibyte; ++number) {
    const bool is_needle = random() % 50 == 0;
    log += std::string(random() % 300, 'x') + (is_needle ? "needle\n" : "\n");
    if (is_needle) wanted.push_back(number);
  }
  log += "needle";
  wanted.push_back(static_cast<std::uint64_t>(std::count(log.begin(), log.end(), '\n')) + 1);
  Recorder recorder;
  EXPECT_TRUE(recorder.read(log).empty());
  EXPECT_EQ(recorder.needles, wanted);
  EXPECT_LT(recorder.lines.size(), wanted.back() / 5);
}

TEST(LargeInput, GoesOnPastAnOverlongLineAndThroughABlock) {
  std::string log = std::string(limits::kLineBytes + 1, 'x') + "\n";
  for (int line = 0; line < 1000; ++line) log += "filler\n";
  Recorder recorder;
  recorder.block_size = 2;
  const Texts gaps = recorder.read(log + "needle\none\ntwo\nthree\nand\nthe\nend\n");
  EXPECT_EQ(gaps, Texts{"input:1: a line longer than the limit of 4 MiB was not read"});
  EXPECT_EQ(recorder.needles, std::vector<std::uint64_t>{1002});
  EXPECT_EQ(std::ranges::count(recorder.lines, "|||two"), 1);
  EXPECT_EQ(std::ranges::count(recorder.lines, "|||three"), 0);
}

TEST(LargeInput, GivesTheLineBeforeAnAnchorWhereverAChunkEnds) {
  constexpr std::ptrdiff_t kMessages = 3000;
  std::string log;
  // The needle's line is most of the text, so most chunks end inside it.
  for (std::ptrdiff_t message = 0; message < kMessages; ++message) {
    log += "a\nb\nc\nstart\nneedle " + std::string(400, 'x') + "\n";
  }
  Recorder recorder;
  recorder.read(log);
  EXPECT_EQ(std::ranges::count(recorder.lines, "|||start"), kMessages);
}

TEST(AnchorFilter, FindsWhatAPlainSearchFinds) {
  std::mt19937 random(2);
  const auto random_text = [&](std::size_t size, std::string_view letters) {
    std::string text(size, ' ');
    for (char& letter : text) letter = letters[random() % letters.size()];
    return text;
  };
  std::vector<Anchor> anchors;
  anchors.reserve(10);
  for (unsigned bit = 0; bit < 10; ++bit) anchors.push_back({random_text(2 + bit, "abA\xe9"), 1U << bit});
  std::string lines = random_text(40'000, "abAabAabA\xe9\xe9\n");
  for (const Anchor& anchor : anchors) lines = anchor.word + "\n" + lines + anchor.word + "\n";
  std::vector<std::pair<std::uint32_t, Audience>> wanted;
  std::uint32_t count = 0;
  for (const std::string_view line : split(lines, '\n')) {
    Audience audience = 0;
    for (const Anchor& anchor : anchors) audience |= contains(line, anchor.word) ? anchor.audience : 0;
    if (audience != 0) wanted.emplace_back(count, audience);
    ++count;
  }
  std::vector<Hit> hits;
  EXPECT_EQ(AnchorFilter(anchors, lines).search(lines, hits), count - 1);
  std::vector<std::pair<std::uint32_t, Audience>> found;
  found.reserve(hits.size());
  for (const Hit& hit : hits) found.emplace_back(hit.lines_before, hit.audience);
  EXPECT_EQ(found, wanted);
}

TEST(AnchorFilter, FindsAShortWordBesideAnyByte) {
  for (const std::string word : {"QP", "CQE", ":pid", "iser:", "order:"}) {
    std::string lines;
    for (int byte = 0; byte <= UINT8_MAX; ++byte) {
      const char beside = byte == '\n' ? ' ' : static_cast<char>(byte);
      const std::string line = beside + word + std::string(1 + word.size() % 2, beside) + "\n";
      lines += line + line;  // of odd length, so the word stands at an even place and at an odd one
    }
    for (const std::string_view sample : {std::string_view(), std::string_view(lines)}) {
      std::vector<Hit> hits;
      AnchorFilter({{word, 1}}, sample).search(lines, hits);
      EXPECT_EQ(hits.size(), 512U) << word;
    }
  }
}

TEST(Tables, OfRecordsKeepHostAndTimeHoweverASpreadsheetSavedThem) {
  for (const std::string time :
       {"2024-03-04 02:17:03", "4 Mar 2024 02:17:03", "04-Mar-2024 02:17:03", "04.03.2024 02:17:03"}) {
    for (const char* end : {"\n", "\r"}) {
      const std::string table = std::string("Time,host,message") + end + time + ",n17,ib0: link is up" + end;
      EXPECT_EQ(lines_of(table).back(), "n17||2024-03-04 02:17:03|ib0: link is up") << table;
    }
  }
}

TEST(AnchorFilter, FindsAFirstWordOnlyWhereATextCanStart) {
  const AnchorFilter filter({{.word = "Rt ", .audience = 1, .starts_text = true}}, "");
  for (const std::string shift : {"", "x"}) {
    std::vector<Hit> hits;
    filter.search(shift + "\nRt 1\n> Rt 2\nn17:Rt 3\n{\"log\":\"Rt 4\"}\nsmaRt 5\n", hits);
    EXPECT_EQ(hits.size(), 4U);
    EXPECT_EQ(hits.back().lines_before, 4U);
  }
}

}  // namespace
}  // namespace ibwhy::text

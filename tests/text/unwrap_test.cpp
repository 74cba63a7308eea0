#include "text/wraps/unwrap.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>

#include "base/limits.hpp"
#include "support/wrapped.hpp"

namespace ibwhy::text {
namespace {

using test::Copy;
using test::wrapped;

constexpr std::string_view kJournal =
    "Mar  4 02:17:03 n17 kernel: widget 0000:07:00.0: the first thing went wrong while the second was starting up\n"
    "Mar  4 02:17:04 n17 kernel: widget 0000:07:00.0: gave up\n"
    "Mar  4 02:17:05 n17 keeper[812]: restarting every widget that has been silent for longer than its patience\n"
    "Mar  4 02:17:06 n17 keeper[812]: nothing answered on /run/keeper/widgets.socket, so another attempt follows\n"
    "Mar  4 02:17:09 n17 kernel: widget 0000:07:00.0: starting again with whatever settings were stored before\n";

using NumberedLines = std::map<std::uint64_t, std::string>;

class NumberingReader final : public LineConsumer {
 public:
  const std::vector<std::string>& anchors() const override { return anchors_; }
  void consume(const Line& line) override {
    if (!line.text.empty()) lines[line.number] = line.text;
  }
  bool is_in_block() const override { return false; }
  void finish() override {}
  bool has_recognised_input() const override { return true; }
  Fit fit(std::string_view text) override { return {.parts = contains(text, "haystack needle") ? 1U : 0U}; }

  NumberedLines lines;

 private:
  std::vector<std::string> anchors_{"haystack needle"};
};

NumberedLines numbered_lines_of(std::string text) {
  NumberingReader reader;
  input::MemoryStream stream("input", std::move(text));
  LineConsumer* const consumer = &reader;
  read_lines(stream, {&consumer, 1});
  return reader.lines;
}

std::vector<std::string> texts_of(std::string_view text) {
  std::vector<std::string> texts;
  for (const auto& [number, line] : numbered_lines_of(std::string(text))) texts.push_back(line);
  return texts;
}

TEST(WrappedLines, AreRejoinedAtAnyWidthHoweverTheyWereCopied) {
  for (std::size_t width = 30; width < 105; ++width) {
    for (const Copy copy : test::kCopies) {
      const std::string paste = wrapped(kJournal, width, copy);
      // A break at a blank that was then trimmed is like a mail's, which the readers of lines mend.
      if (copy == Copy::Trimmed && contains(wrapped(kJournal, width), " \n")) continue;
      EXPECT_EQ(texts_of(paste), texts_of(kJournal)) << paste;
    }
  }
}

TEST(WrappedLines, GetBackABlankThatWasTrimmed) {
  ASSERT_TRUE(contains(wrapped(kJournal, 70), " \n"));
  EXPECT_EQ(texts_of(wrapped(kJournal, 70, Copy::Trimmed)), texts_of(kJournal));
}

TEST(WrappedLines, KeepTheNumbersOfTheirFirstRows) {
  std::vector<std::uint64_t> numbers;
  for (const auto& [number, line] : numbered_lines_of(wrapped(kJournal, 80))) numbers.push_back(number);
  EXPECT_EQ(numbers, (std::vector<std::uint64_t>{1, 3, 4, 6, 8}));
}

TEST(WrappedLines, MayBeOnlyPartsOfATextAndHaveSeveralWidths) {
  const std::string prose = "Here is what we saw" + std::string(150, '!') + "\n";
  const std::string journal(kJournal);
  EXPECT_EQ(texts_of(prose + wrapped(journal, 80) + prose + journal + wrapped(journal, 64)),
            texts_of(prose + journal + prose + journal + journal));
}

TEST(WrappedLines, AreMeasuredInColumnsToo) {
  const std::string text =
      "\x1b[1mein\x1b[0m\ta very long line that was bro\nken\n"
      "Gerät\tanother, which the screen spl\nit up\n"
      "故障\tand a third one; it got wrapp\ned as well\n"
      "plain text with no tab in it or anyth\ning else\n";
  EXPECT_EQ(texts_of(text).size(), 4U);
}

TEST(WrappedLines, NeedOnlyOneRowAsEvidenceIfItsMessageIsKnown) {
  EXPECT_EQ(texts_of("somewhere deep inside of the hays\ntack needle found\n").size(), 1U);
  EXPECT_EQ(texts_of("somewhere deep inside of the haystack\nneedle found\n").size(), 2U);
}

TEST(WrappedLines, AreNotSeenInTablesOrInWhatMailWrapped) {
  for (const std::string_view text : {
           "alpha,1,leaf-east,12,spare cable\nbravo,1,leaf-west,13,spare cable\ndelta,2,leaf-east,14,extra "
           "cable\nend\n",
           "From;From Port;To;To Port\ngpu01;mlx5_0;leaf01;001.I\nleaf01;33;spine001;1234.I\nx;y;z;1\n",
           "first_counter:...................0\nsecond_counter:..................0\nthird_counter:..................."
           "7\n",
           "00000000 00000000 00000000 00000000\n00000000 0000a2f1 00000000 00000000\nf4008813 08000002 00000000 "
           "000000d2\n",
           "we have been looking at this for a while\nnow and nobody here can tell us what is\ngoing on with these "
           "machines, although\nseveral people have tried their very own\nremedies on them since the weekend "
           "and\nfailed\n",
       }) {
    EXPECT_EQ(unwrapped(text, {}), std::nullopt) << text;
  }
}

TEST(WrappedLines, AreRejoinedThroughoutALargeInput) {
  const std::string needle = fmt::format("Mar  4 02:17:10 n17 keeper[812]: {:x<42} haystack needle\n", "");
  const std::string part = wrapped(std::string(kJournal) + needle, 80);
  std::string text;
  std::size_t parts = 0;
  for (; text.size() <= limits::kMebibyte; ++parts) text += part;
  std::size_t found = 0;
  for (const auto& [number, line] : numbered_lines_of(text)) {
    if (line.ends_with("haystack needle") && number % 11 == 10) ++found;
  }
  EXPECT_EQ(found, parts);
}

TEST(WrappedLines, AreRejoinedInALargeInputThatHasFewLongLines) {
  std::string filler;
  while (filler.size() <= limits::kMebibyte) filler += "step 12 loss 2.5\n";
  const std::string needle = fmt::format("{:x<74} haystack needle\n", "");
  const std::string text = fmt::format("{:y<77}_15:1/IB and more\n", "") + filler + needle + filler;
  EXPECT_TRUE(std::ranges::any_of(numbered_lines_of(wrapped(text, 80)),
                                  [](const auto& line) { return line.second.ends_with("haystack needle"); }));
}

TEST(WrappedLines, CostALargeLogNothingIfItHasNone) {
  std::string text;
  while (text.size() <= limits::kMebibyte) text += kJournal;
  input::MemoryStream stream("input", text);
  EXPECT_EQ(unwrapping_stream(stream, text, {}), nullptr);
}

}  // namespace
}  // namespace ibwhy::text

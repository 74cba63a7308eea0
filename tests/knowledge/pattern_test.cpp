#include "knowledge/pattern.hpp"

#include <gtest/gtest.h>

#include "knowledge/literals.hpp"

namespace ibwhy::knowledge {
namespace {

// "name=text" for each capture.
std::string captured(const Pattern& pattern, std::string_view text, std::size_t from = 0) {
  const auto match = pattern.search(text, from);
  if (!match) return "no match";
  std::string words;
  for (const auto& [name, value] : match->captures)
    words.append(words.empty() ? "" : " ").append(name).append("=").append(value);
  return words;
}

TEST(RequiredLiterals, RuleOutATextThatLacksOne) {
  const RequiredLiterals literals(R"(ports? (?P<state>went up|down) \[ok\]\d+abc{2,3}[)x]tail|lost (?:link)?)");
  for (const char* text : {"port down [ok]7abccxtail", "ports went up [ok]7abccc)tail", "lost "}) {
    EXPECT_TRUE(literals.are_in(text)) << text;
  }
  for (const char* text : {"port idle [ok]7abccxtail", "port down [no]7abccxtail", "port down [ok]7abccx", "link"}) {
    EXPECT_FALSE(literals.are_in(text)) << text;
  }
}

TEST(RequiredLiterals, AskForNothingThatAMatchMayLack) {
  for (const char* expression : {"first|.", "first|", "(?i)word", "(?i:word)", "((?i)word)", "word(?i)|other",
                                 R"(\x41BCD)", R"(\Qa(b\Eword)", "(?:word)?", "(word)*", "(word){0,2}", "(word|)"}) {
    EXPECT_TRUE(RequiredLiterals(expression).are_in("")) << expression;
  }
}

TEST(Pattern, CapturesEachValueOfAFlood) {
  const Pattern pattern(R"(qp (?P<number>\d+) (?:lid (?P<lid>\d+)|gone))");
  for (int number = 0; number < 1200; ++number) {
    const std::string text = "x qp " + std::to_string(number) + (number % 2 == 0 ? " lid 7" : " gone");
    const auto match = pattern.search(text);
    ASSERT_TRUE(match);
    ASSERT_EQ(match->captures.size(), number % 2 == 0 ? 2U : 1U);
    ASSERT_EQ(match->captures[0].text, std::to_string(number));
  }
}

TEST(Pattern, TellsApartMatchesThatDifferOnlyInTheirDigitsHoweverManyCameBefore) {
  const Pattern pattern(R"(on mlx5_0:(?:(?P<port>[1-9])|0) failed)");
  for (int round = 0; round < 1000; ++round) {
    ASSERT_EQ(captured(pattern, "on mlx5_0:0 failed"), "") << round;
    ASSERT_EQ(captured(pattern, "on mlx5_0:2 failed"), "port=2") << round;
  }
}

TEST(Pattern, CapturesFromTheTextInHandWhenItRepeatsTheLastOne) {
  const Pattern pattern(R"(lid (?P<lid>\d+))");
  const std::string first = "lid 7";
  const std::string repeat = "lid 7";
  EXPECT_EQ(pattern.search(first).value().captures.at(0).text.data(), &first[4]);
  EXPECT_EQ(pattern.search(repeat).value().captures.at(0).text.data(), &repeat[4]);
}

TEST(Pattern, OfAListTakesTheLeftmostMatchAndThenTheEarliestExpression) {
  const Pattern pattern = Pattern::any_of(
      {Pattern(R"(lid (?P<lid>\d+))"), Pattern(R"(port (?P<port>\d+))"), Pattern(R"(port (?P<name>\w+))")});
  EXPECT_EQ(captured(pattern, "port 1 lid 7"), "port=1");
  EXPECT_EQ(captured(pattern, "port 1 lid 7", 1), "lid=7");
  EXPECT_EQ(captured(pattern, "port one lid 7"), "name=one");
  EXPECT_EQ(captured(pattern, "guid 7"), "no match");
  EXPECT_TRUE(pattern.matches_whole("port 1a"));
  EXPECT_FALSE(pattern.matches_whole("lid 1a"));
}

}  // namespace
}  // namespace ibwhy::knowledge

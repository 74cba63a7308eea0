// What the catalog's patterns cost on long lines, counted and never timed, and whether both engines read them alike.
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <random>

#include "base/strings.hpp"
#include "knowledge/catalog.hpp"
#include "knowledge/engines.hpp"
#include "knowledge/signature.hpp"

namespace ibwhy::logs {
namespace {

struct Subject {
  std::string owner;
  std::string expression;
  std::vector<std::string> lines;  // of its samples and near misses
};

std::vector<std::string> lines_of(const knowledge::Signature& signature) {
  std::vector<std::string> lines = signature.near_misses;
  for (const knowledge::Sample& sample : signature.samples) {
    for (const std::string_view line : split(sample.lines, '\n')) lines.emplace_back(line);
  }
  return lines;
}

std::vector<Subject> every_expression() {
  const auto catalog = knowledge::Catalog::load_alone("../knowledge");
  std::vector<Subject> subjects;
  std::vector<std::string> all_lines;
  const auto add = [&](const std::string& owner, const knowledge::Pattern& pattern, const auto& lines) {
    for (const std::string& expression : pattern.expressions()) subjects.push_back({owner, expression, lines});
  };
  for (const knowledge::Signature& signature : catalog.signatures().signatures) {
    const std::vector<std::string> lines = lines_of(signature);
    add(signature.id, signature.first_line.pattern, lines);
    for (const knowledge::Extractor& follow : signature.follows) add(signature.id, follow.pattern, lines);
    all_lines.push_back(lines.back());
  }
  for (const knowledge::Producer& producer : catalog.signatures().producers) {
    std::vector<std::string> own = {all_lines.front()};
    std::ranges::copy_if(all_lines, std::back_inserter(own),
                         [&](const std::string& line) { return own.size() < 8 && producer.pattern.is_found_in(line); });
    add(producer.id, producer.pattern, own);
    if (producer.failure) add(producer.id, *producer.failure, own);
    if (producer.harmless) add(producer.id, *producer.harmless, own);
  }
  return subjects;
}

std::string adapters_of_a_host(std::mt19937& random) {
  std::string text;
  for (int adapter = 0; adapter < 8; ++adapter)
    text += "[" + std::to_string(adapter) + "]mlx5_" + std::to_string(random() % 16) + ":1/IB ";
  return text;
}

std::string start_of_any(const std::vector<std::string>& lines, std::mt19937& random) {
  const std::string& line = lines[random() % lines.size()];
  return line.substr(0, random() % (line.size() + 1)) + " ";
}

// As real logs have them: a message that runs on into lists.
std::string list_after(const std::vector<std::string>& lines, std::size_t size, std::mt19937& random) {
  std::string text = start_of_any(lines, random);
  while (text.size() < size) text += adapters_of_a_host(random);
  return text;
}

// The worst for a pattern: starts of its own lines, each of which leads it far in and leaves it there.
std::string tangle_of(const std::vector<std::string>& lines, std::size_t size, std::mt19937& random) {
  std::string text;
  while (text.size() < size) {
    text += start_of_any(lines, random);
    if (random() % 3 == 0) text += adapters_of_a_host(random);
  }
  return text;
}

constexpr int kLongLines = 16;
constexpr std::size_t kMostOverflowsOnTangles = kLongLines / 2;

// RE2 is quick while the states that it has built fit in its memory. Each time they do not, it starts again, and in
// the end it falls back on a search that is a hundred times as slow.
std::size_t overflows_on(decltype(tangle_of) make_line, const Subject& subject) {
  constexpr std::size_t kLongestPassage = 1600;
  static std::size_t overflows = 0;
  overflows = 0;
  re2::hooks::SetDFAStateCacheResetHook([](const auto& /*reset*/) { ++overflows; });
  re2::hooks::SetDFASearchFailureHook([](const auto& /*failure*/) { ++overflows; });
  const knowledge::LinearRegex regex(subject.expression);
  std::mt19937 random(1);
  knowledge::Groups whole(1);
  for (int line = 0; line < kLongLines; ++line)
    regex.search(make_line(subject.lines, kLongestPassage, random), 0, whole);
  return overflows;
}

TEST(PatternWork, EveryPatternOfTheCatalogStaysWithinItsBudgetOnLongLines) {
  for (const Subject& subject : every_expression()) {
    EXPECT_EQ(overflows_on(list_after, subject), 0U) << subject.owner << ": " << subject.expression;
    EXPECT_LE(overflows_on(tangle_of, subject), kMostOverflowsOnTangles) << subject.owner << ": " << subject.expression;
  }
}

TEST(PatternWork, TheBudgetStopsWildcardsThatMustCountFromManyPlaces) {
  const std::vector<std::string> lines{"mlx5_0: command failed on port 1 of mlx5_3, status 5"};
  const Subject counting{"", R"(mlx5_\d+.{200}\d .{200}timeout)", lines};
  EXPECT_GT(overflows_on(list_after, counting), 0U);
  EXPECT_GT(overflows_on(tangle_of, counting), kMostOverflowsOnTangles);
  EXPECT_EQ(overflows_on(tangle_of, {"", R"(mlx5_\d+: \w+ timeout)", lines}), 0U);
}

TEST(PatternWork, BothEnginesFindTheSameGroups) {
  std::mt19937 random(1);
  std::size_t matches = 0;
  for (const Subject& subject : every_expression()) {
    const knowledge::LinearRegex linear(subject.expression);
    const knowledge::QuickRegex quick(subject.expression);
    std::vector<std::string> texts = subject.lines;
    for (int round = 0; round < 6; ++round) texts.push_back(tangle_of(subject.lines, 150, random));
    for (const std::string& text : texts) {
      knowledge::Groups wanted(linear.group_names().size());
      knowledge::Groups got(wanted.size());
      const std::size_t from = random() % 4 == 0 ? random() % (text.size() + 1) : 0;
      const auto outcome = quick.search(text, from, got);
      if (outcome == knowledge::QuickRegex::Outcome::GaveUp) continue;
      const bool is_found = linear.search(text, from, wanted);
      ASSERT_EQ(outcome == knowledge::QuickRegex::Outcome::Found, is_found) << subject.expression << "\n" << text;
      if (!is_found) continue;
      ++matches;
      ASSERT_TRUE(got == wanted && got[0].data() == wanted[0].data()) << subject.expression << "\n" << text;
    }
  }
  EXPECT_GT(matches, 1000U) << "or nothing was compared";
}

TEST(PatternWork, APatternThatBacktracksWithoutEndStillGetsItsAnswer) {
  const std::string expression = R"((?:a+a+)+b|(?P<last>c))";
  const std::string text = std::string(60, 'a') + "c";
  knowledge::Groups groups(1);
  EXPECT_EQ(knowledge::QuickRegex(expression).search(text, 0, groups), knowledge::QuickRegex::Outcome::GaveUp);
  const knowledge::Pattern pattern(expression);
  for (int use = 0; use < 200; ++use) ASSERT_EQ(pattern.search(text).value_or(knowledge::Pattern::Match{}).begin, 60U);
}

}  // namespace
}  // namespace ibwhy::logs

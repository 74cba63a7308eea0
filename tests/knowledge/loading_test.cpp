#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "knowledge/catalog.hpp"
#include "knowledge/literals.hpp"
#include "knowledge/signature.hpp"
#include "support/scratch_folder.hpp"

namespace ibwhy::knowledge {
namespace {

std::string error_of(const std::string& toml) {
  try {
    Catalog::load({test::ScratchFolder().write("site.toml", toml)});
  } catch (const UserError& error) {
    return error.what();
  }
  return "";
}

TEST(Loading, NamesTheFileAndLineOfEachKindOfMistake) {
  const std::string signature = "[[signature]]\nid = 'site.a'\nanchors = ['word']\n";
  const std::string symptom = "[[symptom]]\nid = 'site_a'\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\n[[signature]\n", "site.toml:2: "},
      {signature + "pattern = 'a'\nkinds = 'x'", "site.toml:5: unknown key `kinds`"},
      {signature + "pattern = '(a'", "site.toml:4: bad pattern"},
      {signature + "pattern = 3.5", "site.toml:4: `pattern` must be text"},
      {signature + "pattern = '{{nothing}}'", "site.toml:4: there is no fragment `nothing`"},
      {signature + "pattern = 'a'\nsymptom = 'nothing'", "site.toml:5: there is no symptom `nothing`"},
      {signature + "pattern = 'a'\ndecode = { status = 'nothing' }", "site.toml:5: there is no [lookup.nothing]"},
      {signature + "pattern = 'a'\nset = { status = 'many' }", "site.toml:5: \"many\" is no value"},
      {signature, "site.toml:1: this signature has no `pattern`"},
      {"[[signature]]\nid = 'a'\nanchors = ['two words']", "site.toml:3: the anchor"},
      {symptom + symptom, "site.toml:4: the symptom site_a is already defined"},
      {symptom + "like = 'site_a'", "site.toml:3: `like` leads round in a circle"},
      {symptom + "severity = 'grave'", "site.toml:3: \"grave\" is not a value"},
      {symptom + "causes = ['cable', 'switch', 'power', 'pcie', 'driver']", "site.toml:3: a symptom has at most four"},
      {symptom + "finding = 'adapter.fatal'\nseverity = 'warning'\ntitle = 't'", "so it needs `family`"},
  };
  for (const auto& [toml, wanted] : cases)
    EXPECT_TRUE(contains(error_of(toml), wanted)) << toml << "\n" << error_of(toml);
  EXPECT_EQ(error_of(signature + "pattern = '{{pci}}'"), "");
  EXPECT_THROW(Catalog::load({"no-such-folder"}), UserError);
}

TEST(Loading, BuildsInAllThatIsOnDisk) {
  const Catalog built_in = Catalog::load();
  const Catalog on_disk = Catalog::load_alone("../knowledge");
  const auto patterns_of = [](const Catalog& catalog) {
    std::set<std::string> patterns;
    for (const Signature& signature : catalog.signatures().signatures) {
      patterns.insert(signature.id + signature.symptom + signature.first_line.pattern.expression());
      for (const Extractor& follow : signature.follows) patterns.insert(signature.id + follow.pattern.expression());
    }
    return patterns;
  };
  EXPECT_TRUE(patterns_of(built_in) == patterns_of(on_disk));
  EXPECT_EQ(built_in.symptoms().size(), on_disk.symptoms().size());
}

TEST(Symptoms, InheritAndFollowTheirFirstFittingVariant) {
  const Catalog catalog = Catalog::load_alone(test::ScratchFolder().write("site.toml", R"(
    [[symptom]]
    id = "child"
    like = "parent"
    noun = "own"
    [[symptom]]
    id = "parent"
    title = "inherited"
    noun = "replaced"
    variant = [{ when = { status = '1[23]', peer = '' }, use = "child" }]
  )"));
  EXPECT_EQ(catalog.find_symptom("child")->title, "inherited");
  EXPECT_EQ(catalog.find_symptom("child")->noun, "own");
  EXPECT_EQ(catalog.refine("parent", {{"status", 12U}})->id, "child");
  EXPECT_EQ(catalog.refine("parent", {{"status", 112U}})->id, "parent");
  EXPECT_EQ(catalog.refine("parent", {{"status", 12U}, {"peer", "n1"}})->id, "parent");
  EXPECT_EQ(catalog.refine("nothing", {}), nullptr);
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

}  // namespace
}  // namespace ibwhy::knowledge

#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "knowledge/catalog.hpp"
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
      {signature + "pattern = [\n'a',\n'(b']", "site.toml:6: bad pattern"},
      {signature + "pattern = []", "site.toml:4: `pattern` needs at least one pattern"},
      {"[fragments]\nsite_a = []", "site.toml:2: `site_a` needs at least one pattern"},
      {signature + "pattern = 3.5", "site.toml:4: `pattern` must be text"},
      {signature + "pattern = '{{nothing}}'", "site.toml:4: there is no fragment `nothing`"},
      {signature + "pattern = 'a'\nsymptom = 'nothing'", "site.toml:5: there is no symptom `nothing`"},
      {signature + "pattern = 'a'\ndecode = { status = 'nothing' }", "site.toml:5: there is no [lookup.nothing]"},
      {signature + "pattern = 'a'\nset = { status = 'many' }", "site.toml:5: \"many\" is no value"},
      {"[fields]\nours = { type = 'colour', meaning = 'm' }", "site.toml:2: \"colour\" is not a value"},
      {"[fields]\nours = { type = 'text' }", "site.toml:2: this ours has no `meaning`"},
      {"[fields]\nlid = { type = 'text', meaning = 'm' }", "site.toml:2: the field lid is already defined"},
      {"[kinds]\n'link.up' = 'm'", "site.toml:2: the kind link.up is already defined"},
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
    std::set<std::pair<std::string, std::vector<std::string>>> patterns;
    for (const Signature& signature : catalog.signatures().signatures) {
      patterns.emplace(signature.id + signature.symptom, signature.first_line.pattern.expressions());
      for (const Extractor& follow : signature.follows) patterns.emplace(signature.id, follow.pattern.expressions());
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

TEST(Loading, ASitesFragmentMayHaveTheNameOfABuiltInOne) {
  test::ScratchFolder folder;
  folder.write("site.toml", R"(
    fragments = { errno_words = 'our words' }
    signature = [{ id = "site.lamp", anchors = ["lamp"], pattern = 'lamp: {{errno_words}}' }]
  )");
  const Catalog catalog = Catalog::load({folder.path()});
  const std::vector<Signature>& signatures = catalog.signatures().signatures;
  const auto has_our_words = [](const Signature& signature) {
    return signature.first_line.pattern.expressions().front().find("our words") != std::string::npos;
  };
  EXPECT_EQ(std::ranges::count_if(signatures, has_our_words), 1);
  EXPECT_TRUE(signatures.back().first_line.pattern.is_found_in("lamp: our words"));
}

TEST(Loading, TakesAListWhereverItTakesAPattern) {
  const Catalog catalog = Catalog::load_alone(test::ScratchFolder().write("site.toml", R"(
    fragments = { colour = ['red', 'green'] }
    signature = [{ id = "lamp", anchors = ["lamp"], pattern = ['lamp is {{colour}} now', 'lamp broke'] }]
    producer = [{ id = "lamp", anchors = ["lamp"], pattern = ['lamp:', 'bulb:'], failure = ['dim', 'dark'] }]
    symptom = [{ id = "lit", variant = [{ when = { state = ['off', 'out'] }, use = "dark" }] }, { id = "dark" }]
  )"));
  ASSERT_EQ(catalog.mistakes(), std::vector<std::string>());
  const Pattern& pattern = catalog.signatures().signatures.at(0).first_line.pattern;
  EXPECT_TRUE(pattern.is_found_in("lamp is green now"));
  EXPECT_TRUE(pattern.is_found_in("lamp broke"));
  EXPECT_FALSE(pattern.is_found_in("green now"));
  EXPECT_TRUE(catalog.signatures().producers.at(0).failure->is_found_in("bulb: dark"));
  EXPECT_EQ(catalog.refine("lit", {{"state", "out"}})->id, "dark");
  EXPECT_EQ(catalog.refine("lit", {{"state", "outside"}})->id, "lit");
}

}  // namespace
}  // namespace ibwhy::knowledge

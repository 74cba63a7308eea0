#include "formats/plans/plan_columns.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <string_view>

#include "base/strings.hpp"

namespace ibwhy::formats {
namespace {

enum class Sense : std::uint8_t { Near, Far, End, Noun, Port, Adapter, Filler };

struct Word {
  std::string_view text;
  Sense sense;
};

// A word stands before any that it starts with.
constexpr auto kHeadingWords = std::to_array<Word>({
    {"source", Sense::Near},   {"src", Sense::Near},        {"from", Sense::Near},
    {"start", Sense::Near},    {"local", Sense::Near},      {"near", Sense::Near},
    {"origin", Sense::Near},   {"destination", Sense::Far}, {"dest", Sense::Far},
    {"dst", Sense::Far},       {"to", Sense::Far},          {"remote", Sense::Far},
    {"far", Sense::Far},       {"peer", Sense::Far},        {"target", Sense::Far},
    {"neighbour", Sense::Far}, {"neighbor", Sense::Far},    {"endpoint", Sense::Filler},
    {"end", Sense::End},       {"device", Sense::Noun},     {"dev", Sense::Noun},
    {"node", Sense::Noun},     {"switch", Sense::Noun},     {"sw", Sense::Noun},
    {"host", Sense::Noun},     {"server", Sense::Noun},     {"system", Sense::Noun},
    {"leaf", Sense::Noun},     {"spine", Sense::Noun},      {"core", Sense::Noun},
    {"port", Sense::Port},     {"interface", Sense::Port},  {"intf", Sense::Port},
    {"hca", Sense::Adapter},   {"adapter", Sense::Adapter}, {"card", Sense::Adapter},
    {"nic", Sense::Adapter},   {"name", Sense::Filler},     {"side", Sense::Filler},
    {"number", Sense::Filler}, {"num", Sense::Filler},      {"no", Sense::Filler},
    {"nr", Sense::Filler},     {"ib", Sense::Filler},       {"termination", Sense::Filler},
    {"a", Sense::Near},        {"b", Sense::Far},           {"z", Sense::Far},
    {"1", Sense::Near},        {"2", Sense::Far},
});

struct Heading {
  std::size_t column = 0;
  std::string_view owner;  // "near", "far", or failing those a noun such as "switch"
  Sense holds = Sense::Noun;

  bool has_side() const { return owner == "near" || owner == "far"; }
};

// "Source Port", "src_port", "#StartPort" and "PORT A" all come apart into the same words.
std::optional<Heading> read_heading(const std::string& cell, std::size_t column) {
  std::string letters = to_lower(cell);
  std::erase_if(letters, [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) == 0; });
  Heading heading{.column = column};
  for (std::string_view rest = letters; !rest.empty();) {
    const auto* const word =
        std::ranges::find_if(kHeadingWords, [&](const Word& known) { return rest.starts_with(known.text); });
    if (word == kHeadingWords.end()) return std::nullopt;
    rest.remove_prefix(word->text.size());
    if (word->sense == Sense::Near) heading.owner = "near";
    if (word->sense == Sense::Far || (word->sense == Sense::End && !heading.has_side())) heading.owner = "far";
    if (word->sense == Sense::Noun && heading.owner.empty()) heading.owner = word->text;
    if (word->sense == Sense::Port || (word->sense == Sense::Adapter && heading.holds != Sense::Port)) {
      heading.holds = word->sense;
    }
  }
  return heading.owner.empty() && heading.holds == Sense::Noun ? std::nullopt : std::optional(heading);
}

// The column that says it is this end's, or else one that says nothing and follows this end's name.
std::optional<std::size_t> find_detail(const std::vector<Heading>& headings, const Heading& name, const Heading& other,
                                       Sense wanted) {
  const auto follows = [&](const Heading& heading) {
    return heading.column > name.column && (other.column < name.column || heading.column < other.column);
  };
  std::optional<std::size_t> unowned;
  for (const Heading& heading : headings) {
    if (heading.holds != wanted) continue;
    if (heading.owner == name.owner && (name.owner != other.owner || follows(heading))) return heading.column;
    if (heading.owner != other.owner && follows(heading) && !unowned) unowned = heading.column;
  }
  return unowned;
}

EndColumns columns_of(const std::vector<Heading>& headings, const Heading& name, const Heading& other) {
  return {.name = name.column,
          .port = find_detail(headings, name, other, Sense::Port),
          .adapter = find_detail(headings, name, other, Sense::Adapter)};
}

}  // namespace

std::optional<std::array<EndColumns, 2>> find_plan_columns(const std::vector<std::string>& headings) {
  std::vector<Heading> known;
  std::vector<Heading> names;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    const std::optional<Heading> heading = read_heading(headings[column], column);
    if (heading) known.push_back(*heading);
    if (heading && heading->holds == Sense::Noun) names.push_back(*heading);
  }
  const auto near = std::ranges::find(names, "near", &Heading::owner);
  const auto far = std::ranges::find(names, "far", &Heading::owner);
  if (near != names.end() && far != names.end()) names = {*near, *far};
  if (names.size() != 2 || (names[0].has_side() && names[0].owner == names[1].owner)) return std::nullopt;
  return std::array{columns_of(known, names[0], names[1]), columns_of(known, names[1], names[0])};
}

}  // namespace ibwhy::formats

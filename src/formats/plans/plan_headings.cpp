#include "formats/plans/plan_headings.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "base/strings.hpp"

namespace ibwhy::formats {
namespace {

enum class Sense : std::uint8_t {
  Near,
  Far,
  End,
  Noun,
  Name,
  Termination,
  Adapter,
  Port,
  Id,
  Status,
  Type,
  Cable,
  Cage,
  Label,
  Fabric,
  Qualifier,
  Filler
};

struct Word {
  std::string_view text;
  Sense sense;
};

// A word stands before any that it starts with.
constexpr auto kHeadingWords = [] {
  using enum Sense;
  return std::to_array<Word>({
      {"source", Near},
      {"src", Near},
      {"from", Near},
      {"start", Near},
      {"local", Near},
      {"near", Near},
      {"origin", Near},
      {"destination", Far},
      {"dest", Far},
      {"dst", Far},
      {"to", Far},
      {"remote", Far},
      {"far", Far},
      {"peer", Far},
      {"target", Far},
      {"neighbour", Far},
      {"neighbor", Far},
      {"connected", Filler},
      {"connects", Filler},
      {"endpoint", Filler},
      {"end", End},
      {"device", Noun},
      {"dev", Noun},
      {"node", Noun},
      {"switch", Noun},
      {"sw", Noun},
      {"host", Noun},
      {"server", Noun},
      {"system", Noun},
      {"parent", Noun},
      {"leaf", Noun},
      {"spine", Noun},
      {"core", Noun},
      {"port", Port},
      {"interface", Port},
      {"intf", Port},
      {"hca", Adapter},
      {"adapter", Adapter},
      {"card", Adapter},
      {"nic", Adapter},
      {"name", Name},
      {"side", Filler},
      {"number", Filler},
      {"num", Filler},
      {"no", Filler},
      {"nr", Filler},
      {"ib", Filler},
      {"termination", Termination},
      {"id", Id},
      {"status", Status},
      {"state", Status},
      {"type", Type},
      {"media", Type},
      {"network", Type},
      {"compute", Qualifier},
      {"gpu", Qualifier},
      {"physical", Qualifier},
      {"qsfp", Qualifier},
      {"osfp", Qualifier},
      {"equipment", Noun},
      {"cage", Cage},
      {"label", Label},
      {"fabric", Fabric},
      {"protocol", Type},
      {"cable", Cable},
      {"link", Cable},
      {"a", Near},
      {"b", Far},
      {"z", Far},
      {"1", Near},
      {"2", Far},
  });
}();

// Of two words, the later in ColumnHolds decides: "Port Type" is a type.
ColumnHolds holds_of(Sense sense) {
  switch (sense) {
    case Sense::Termination: return ColumnHolds::Termination;
    case Sense::Cage: return ColumnHolds::Cage;
    case Sense::Adapter: return ColumnHolds::Adapter;
    case Sense::Port: return ColumnHolds::Port;
    case Sense::Status: return ColumnHolds::Status;
    case Sense::Type: return ColumnHolds::Type;
    default: return ColumnHolds::Name;
  }
}

void add_word(const Word& word, Heading& heading) {
  if (word.sense == Sense::Near) heading.owner = "near";
  if (word.sense == Sense::Far || (word.sense == Sense::End && !heading.has_side())) heading.owner = "far";
  if (word.sense == Sense::Noun && heading.owner.empty()) heading.owner = word.text;
  if (word.sense == Sense::Noun && !heading.has_noun()) heading.noun = word.text;
  heading.says_name |= word.sense == Sense::Name;
  heading.is_second_choice |= word.sense == Sense::Id || word.sense == Sense::Label || word.sense == Sense::Fabric ||
                              word.sense == Sense::Qualifier || word.sense == Sense::Cage || word.text == "equipment";
  heading.holds = std::max(heading.holds, holds_of(word.sense));
  if (word.sense == Sense::Id && heading.holds != ColumnHolds::Port) heading.holds = ColumnHolds::Id;
}

std::optional<Heading> read_words(std::string_view cell) {
  std::string letters = to_lower(cell);
  std::erase_if(letters, [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) == 0; });
  if (letters.empty() || std::isdigit(static_cast<unsigned char>(letters[0])) != 0) return std::nullopt;
  Heading heading;
  bool is_of_cable = false;
  bool is_label = false;
  bool is_of_fabric = false;
  for (std::string_view rest = letters; !rest.empty();) {
    const auto* const word =
        std::ranges::find_if(kHeadingWords, [&](const Word& known) { return rest.starts_with(known.text); });
    if (word == kHeadingWords.end()) return std::nullopt;
    rest.remove_prefix(word->text.size());
    add_word(*word, heading);
    is_of_cable |= word->sense == Sense::Cable;
    is_label |= word->sense == Sense::Label;
    is_of_fabric |= word->sense == Sense::Fabric;
  }
  if (is_label && heading.holds != ColumnHolds::Port) return std::nullopt;
  if (is_of_fabric && heading.holds == ColumnHolds::Name && heading.owner.empty()) heading.holds = ColumnHolds::Type;
  if (is_of_cable && heading.holds < ColumnHolds::Status) return std::nullopt;
  if (heading.holds == ColumnHolds::Termination && heading.has_noun()) heading.holds = ColumnHolds::Name;
  const bool says_nothing = heading.owner.empty() && heading.holds == ColumnHolds::Name && !heading.says_name;
  return says_nothing ? std::nullopt : std::optional(heading);
}

}  // namespace

std::optional<Heading> read_heading(std::string_view cell) {
  constexpr std::size_t kLongest = 100;
  if (cell.size() > kLongest) return std::nullopt;
  if (const std::optional<Heading> heading = read_words(cell)) return heading;
  // As in "Port (1-36)", but not "Source (rack)".
  const std::size_t remark = cell.find('(');
  const auto heading = remark == std::string_view::npos ? std::nullopt : read_words(cell.substr(0, remark));
  return heading && (heading->holds == ColumnHolds::Port || heading->has_noun()) ? heading : std::nullopt;
}

}  // namespace ibwhy::formats

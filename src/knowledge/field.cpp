#include "knowledge/field.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "model/address.hpp"

namespace ibwhy::knowledge {
namespace {

constexpr std::size_t kLongestField = 300;  // a wildcard may take a whole line, and fields are kept and put in titles

// In the order of FieldType.
constexpr std::array<std::string_view, 7> kTypeNames{"text", "name", "number", "real", "pci_address", "guid", "route"};

// A greedy pattern takes the full stop after a name with it.
std::string_view without_final_stop(std::string_view name) { return name.substr(0, name.find_last_not_of('.') + 1); }

std::optional<std::string> normalised_guid(std::string_view text) {
  constexpr std::size_t kUsualSize = 18;
  const auto guid = parse_guid(text);
  const bool is_normal = text.size() == kUsualSize && text.starts_with("0x") &&
                         std::ranges::none_of(text, [](char letter) { return letter >= 'A' && letter <= 'F'; });
  if (guid && *guid && is_normal) return std::string(text);
  return guid && *guid ? std::optional(to_string(*guid)) : std::nullopt;
}

std::optional<std::string> normalised_route(std::string_view text) {
  const auto route = parse_directed_route(text);
  return route ? std::optional(ibwhy::to_string(*route)) : std::nullopt;
}

}  // namespace

std::string_view to_string(FieldType type) { return kTypeNames.at(static_cast<std::size_t>(type)); }

std::optional<FieldType> parse_field_type(std::string_view name) {
  const auto* const found = std::ranges::find(kTypeNames, name);
  if (found == kTypeNames.end()) return std::nullopt;
  return static_cast<FieldType>(found - kTypeNames.begin());
}

FieldType type_of(std::string_view field, const FieldDeclarations& declarations) {
  const auto declared = declarations.find(field);
  return declared != declarations.end() ? declared->second.type : FieldType::Text;
}

std::optional<Fields::Value> field_value(FieldType type, std::string_view text, bool is_hex) {
  text = trim(text).substr(0, kLongestField);
  switch (type) {
    case FieldType::PciAddress: return parse_pci_address(text);
    case FieldType::Guid: return normalised_guid(text);
    case FieldType::Route: return normalised_route(text);
    case FieldType::Number: return is_hex ? parse_hex(text) : parse_number(text);
    case FieldType::Real: return parse_real(text);
    case FieldType::Name:
    case FieldType::Text: break;
  }
  if (is_hex) return parse_hex(text);  // which makes a number of a field that a site has not declared
  return std::string(type == FieldType::Name ? without_final_stop(text) : text);
}

}  // namespace ibwhy::knowledge

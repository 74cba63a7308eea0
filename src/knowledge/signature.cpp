#include "knowledge/signature.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "model/address.hpp"

namespace ibwhy::knowledge {
namespace {

constexpr std::size_t kLongestField = 300;
constexpr std::array<std::string_view, 9> kNumberFields{"port",     "lid",       "peer_lid", "status", "vendor_error",
                                                        "syndrome", "attribute", "trap",     "value"};

template <typename Names>
bool holds(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// A greedy pattern takes the full stop after a name with it.
std::string_view without_final_stop(std::string_view name) { return name.substr(0, name.find_last_not_of('.') + 1); }

const std::string* find_entry(const Lookup& lookup, std::string_view text, bool is_hex) {
  const auto number = is_hex ? parse_hex(text) : std::nullopt;
  auto found = number ? lookup.find(std::to_string(*number)) : lookup.end();
  if (found == lookup.end()) found = lookup.find(lookup_key(text));
  return found != lookup.end() ? &found->second : nullptr;
}

}  // namespace

std::string lookup_key(std::string_view text) {
  const auto number = parse_number(text);
  return number ? std::to_string(*number) : to_lower(text);
}

std::optional<Fields::Value> field_value(std::string_view field, std::string_view text, bool is_hex) {
  text = trim(text).substr(0, kLongestField);
  if (field == "pci") return parse_pci_address(text);
  if (field == "guid") {
    const auto guid = parse_guid(text);
    return guid && *guid ? std::optional(to_string(*guid)) : std::nullopt;
  }
  if (field == "path") {
    const auto route = parse_directed_route(text);
    return route ? std::optional(ibwhy::to_string(*route)) : std::nullopt;
  }
  if (is_hex) return parse_hex(text);
  if (holds(kNumberFields, field)) return parse_number(text);
  const bool is_name = field == "host" || field == "peer" || field == "device";
  return std::string(is_name ? without_final_stop(text) : text);
}

Fields Extractor::fields_of(const Pattern::Match& match) const {
  Fields fields;
  for (const auto& [field, captured] : match.captures) {
    if (fields.has(field)) continue;
    const bool is_hex = holds(hex, field);
    const auto lookup = decode.find(field);
    const std::string* entry = lookup != decode.end() ? find_entry(*lookup->second, trim(captured), is_hex) : nullptr;
    auto value = entry != nullptr ? field_value(field, *entry) : field_value(field, captured, is_hex);
    if (value) fields.set(field, std::move(*value));
  }
  for (const auto& [field, value] : set.all()) {
    if (!fields.has(field)) fields.set(field, value);
  }
  return fields;
}

}  // namespace ibwhy::knowledge

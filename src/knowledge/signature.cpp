#include "knowledge/signature.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace ibwhy::knowledge {
namespace {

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

Fields Extractor::fields_of(const Pattern::Match& match) const {
  Fields fields;
  fields.reserve(match.captures.size() + set.all().size());
  for (const auto& [field, captured] : match.captures) {
    if (fields.has(field)) continue;
    const bool is_hex = std::ranges::find(hex, field) != hex.end();
    const auto lookup = decode.find(field);
    const std::string* entry = lookup != decode.end() ? find_entry(*lookup->second, trim(captured), is_hex) : nullptr;
    const FieldType type = type_of(field, *declarations);
    auto value = entry != nullptr ? field_value(type, *entry) : field_value(type, captured, is_hex);
    if (value) fields.set(field, std::move(*value));
  }
  for (const auto& [field, value] : set.all()) {
    if (!fields.has(field)) fields.set(field, value);
  }
  return fields;
}

}  // namespace ibwhy::knowledge

#include "logs/topic_key.hpp"

#include <cstring>

namespace ibwhy::logs {
namespace {

enum class Stored : std::uint8_t { Whole, Text, Real };

template <typename Plain>
void put(std::string& key, Plain value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// Cleaned lines hold no zero byte.
void put_text(std::string& key, std::string_view text) { key.append(text.substr(0, text.find('\0'))).push_back('\0'); }

template <typename Plain>
Plain take(std::string_view& key) {
  Plain value{};
  std::memcpy(&value, key.data(), sizeof value);
  key.remove_prefix(sizeof value);
  return value;
}

std::string take_text(std::string_view& key) {
  std::string text(key.substr(0, key.find('\0')));
  key.remove_prefix(text.size() + 1);
  return text;
}

Fields::Value take_value(std::string_view& key) {
  const auto stored = take<Stored>(key);
  if (stored == Stored::Text) return take_text(key);
  if (stored == Stored::Whole) return take<std::uint64_t>(key);
  return take<double>(key);
}

}  // namespace

void write_key(std::uint32_t input, std::uint32_t signature, std::string_view host, const Fields& fields,
               std::string& key) {
  key.clear();
  put(key, input);
  put(key, signature);
  put_text(key, fields.has("host") ? "" : host);
  for (const auto& [name, value] : fields.all()) {
    put_text(key, name);
    if (const auto* text = std::get_if<std::string>(&value)) {
      put(key, Stored::Text);
      put_text(key, *text);
    } else if (const auto* whole = std::get_if<std::uint64_t>(&value)) {
      put(key, Stored::Whole);
      put(key, *whole);
    } else {
      put(key, Stored::Real);
      put(key, std::get<double>(value));
    }
  }
}

Fields fields_in_key(std::string_view key) {
  key.remove_prefix(2 * sizeof(std::uint32_t));
  Fields fields;
  fields.set("host", take_text(key));
  while (!key.empty()) {
    const std::string name = take_text(key);
    fields.set(name, take_value(key));
  }
  return fields;
}

}  // namespace ibwhy::logs

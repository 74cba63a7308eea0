#include "logs/topic_key.hpp"

#include <cstring>

namespace ibwhy::logs {
namespace {

enum class Stored : std::uint8_t { Whole, Text, Real };

template <typename Plain>
void put(std::string& key, Plain value) {
  if constexpr (sizeof value == 1) return key.push_back(static_cast<char>(value));
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// Cleaned lines hold no zero byte.
void put_text(std::string& key, const char* text) { key.append(text, std::strlen(text) + 1); }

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

void write_key(std::uint32_t input, std::uint32_t signature, const std::string& host, const Fields& fields,
               std::string& key) {
  key.clear();
  put(key, input);
  put(key, signature);
  put_text(key, host.empty() || fields.has("host") ? "" : host.c_str());
  for (const auto& [name, value] : fields.all()) {
    put_text(key, name.c_str());
    if (const auto* text = std::get_if<std::string>(&value)) {
      put(key, Stored::Text);
      put_text(key, text->c_str());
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

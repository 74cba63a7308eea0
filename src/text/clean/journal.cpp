#include "text/clean/journal.hpp"

#include <nlohmann/json.hpp>

#include "base/strings.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kLongestEntry = std::size_t{256} << 10U;

// The journal gives a field that holds a control byte as a list of numbers.
std::string text_of(const nlohmann::json& entry, const char* key) {
  const auto field = entry.find(key);
  if (field == entry.end()) return {};
  if (field->is_string()) return field->get<std::string>();
  if (field->is_number_unsigned()) return field->dump();
  std::string text;
  for (const nlohmann::json& byte : *field) {
    if (byte.is_number_unsigned()) text += static_cast<char>(byte.get<unsigned>());
  }
  return text;
}

}  // namespace

std::optional<JournalEntry> parse_journal_entry(std::string_view json) {
  if (json.size() > kLongestEntry || !contains(json, "\"MESSAGE\"")) return std::nullopt;
  const nlohmann::json object = nlohmann::json::parse(json, nullptr, false);
  if (!object.is_object() || !object.contains("MESSAGE")) return std::nullopt;
  JournalEntry entry{.message = text_of(object, "MESSAGE"),
                     .host = text_of(object, "_HOSTNAME"),
                     .program = text_of(object, "SYSLOG_IDENTIFIER")};
  if (const auto microseconds = parse_number(text_of(object, "__REALTIME_TIMESTAMP"))) {
    entry.time = Moment{Clock::Utc, static_cast<double>(*microseconds) / 1e6};
  }
  return entry;
}

}  // namespace ibwhy::text

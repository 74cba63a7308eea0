#include "text/clean/ufm_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "text/clean/cursor.hpp"
#include "text/csv_line.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kExportHeadBytes = 4096;
constexpr std::size_t kLargestEvent = 65536;

std::string column_named(std::string_view heading) {
  static const std::map<std::string, std::string> kRestNames{
      {"datetime", "timestamp"},     {"time", "timestamp"},         {"date", "timestamp"},  {"source", "object_path"},
      {"objectpath", "object_path"}, {"objectname", "object_name"}, {"sourcetype", "type"}, {"eventtype", "event_type"},
      {"eventname", "name"},         {"alarmname", "name"}};
  std::string name = to_lower(heading);
  std::erase_if(name, [](char letter) { return !is_letter(letter); });
  const auto known = kRestNames.find(name);
  return known != kRestNames.end() ? known->second : name;
}

std::string level_in_log(const std::string& severity) {
  std::string level = severity;
  for (char& letter : level) letter = is_lower(letter) ? static_cast<char>(letter - 'a' + 'A') : letter;
  return level;
}

std::string as_log_line(std::map<std::string, std::string> event) {
  // Early versions have the event's number as its type, and an alarm has the message as its reason.
  if (parse_number(event["type"])) event["event_type"] = std::exchange(event["type"], "");
  if (!event["reason"].empty()) event["description"] = event["reason"];
  const std::string& object = event["object_name"];
  const bool is_guid = parse_hex(object.substr(0, object.find('_'))).value_or(0) > UINT32_MAX;
  if (event["type"].empty()) event["type"] = is_guid && contains(object, "_") ? "IBPort" : "Object";
  std::string line = fmt::format("{} [{}] [{}] {} [Fabric_Event] {} [{}]{}: {}", event["timestamp"],
                                 parse_number(event["id"]).value_or(0), parse_number(event["event_type"]).value_or(0),
                                 level_in_log(event["severity"]), event["type"], event["object_path"],
                                 is_guid ? " [dev_id: " + object + "]" : "", event["description"]);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

}  // namespace

UfmExport::UfmExport(std::string_view start_of_input, Sink sink) : sink_(std::move(sink)) {
  const std::string_view head = trim(start_of_input.substr(0, kExportHeadBytes));
  is_json_ = contains(head, "\"object_path\"") && contains(head, "\"severity\"") && contains(head, "{");
  if (!is_json_) find_headings(head);
}

void UfmExport::find_headings(std::string_view start_of_input) {
  for (const std::string_view line : split(start_of_input, '\n')) {
    if (!contains(to_lower(line), "severity")) continue;
    for (const char separator : {',', ';', '\t'}) {
      std::vector<std::string> columns = split_csv_line(line, separator);
      for (std::string& column : columns) column = column_named(column);
      const auto has = [&](const char* name) { return std::ranges::count(columns, name) > 0; };
      if (!std::ranges::all_of(std::array{"severity", "timestamp", "name", "object_path", "type"}, has)) continue;
      columns_ = std::move(columns);
      separator_ = separator;
      return;
    }
  }
}

bool UfmExport::read(std::string_view line, std::uint64_t number) {
  if (!is_present()) return false;
  return is_json_ ? read_json(line, number) : read_row(line, number);
}

bool UfmExport::read_row(std::string_view line, std::uint64_t number) {
  const std::vector<std::string> cells = split_csv_line(line, separator_);
  Record event;
  for (std::size_t index = 0; index < std::min(cells.size(), columns_.size()); ++index)
    event[columns_[index]] = cells[index];
  const std::string level = level_in_log(event["severity"]);
  if (std::ranges::count(std::array{"INFO", "WARNING", "MINOR", "CRITICAL"}, level) == 0) return false;
  sink_(as_log_line(std::move(event)), number);
  return true;
}

// An event holds no other object, so the innermost ones are the events, whatever is wrapped around them.
bool UfmExport::read_json(std::string_view line, std::uint64_t number) {
  const std::size_t start = line.find_first_not_of("[], \t");
  if (object_.empty() && start != std::string_view::npos && line[start] != '{') return false;
  for (const char letter : line) {
    if (letter == '{' && !is_in_string_) {
      object_ = "{";
      object_line_ = number;
      continue;
    }
    if (object_.empty()) continue;
    if (object_.size() < kLargestEvent) object_ += letter;
    if (letter == '"' && !is_escaped_) is_in_string_ = !is_in_string_;
    is_escaped_ = is_in_string_ && letter == '\\' && !is_escaped_;
    if (letter == '}' && !is_in_string_) end_object();
  }
  return true;
}

void UfmExport::end_object() {
  const nlohmann::json object = nlohmann::json::parse(object_, nullptr, false);
  // What cannot be read may have been of any level, and so must not pass for routine.
  Record event{{"severity", "Warning"}, {"object_path", "cut short or damaged"}, {"description", object_}};
  if (object.is_object() && object.contains("severity")) {
    event.clear();
    for (const auto& [name, value] : object.items()) {
      if (value.is_string()) event[name] = value.get<std::string>();
      if (value.is_number()) event[name] = value.dump();
    }
  }
  object_.clear();
  is_in_string_ = is_escaped_ = false;
  sink_(as_log_line(std::move(event)), object_line_);
}

void UfmExport::finish() {
  if (!object_.empty()) end_object();
}

}  // namespace ibwhy::text

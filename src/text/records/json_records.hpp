// Records in JSON, on one line or many. The document and each element of an array may be one, with all that is
// nested in it. An element inherits the host of what is around it, as Loki's lines have the labels of their stream.
#pragma once

#include <string>
#include <vector>

#include "text/records/json_tokens.hpp"
#include "text/records/record_builder.hpp"

namespace ibwhy::text {

class JsonRecords final : public RecordForm {
 public:
  static bool may_start(std::string_view text);

  Step read(const SourceLine& line, const RecordSink& sink) override;
  void close(const RecordSink& sink) override;
  void drain(const RecordSink& sink) override;

 private:
  enum class Expected : std::uint8_t { Value, Key, Colon, Comma };

  struct Level {
    bool is_object = false;
    bool is_element = false;    // it has an entry in `elements_`
    std::size_t path_size = 0;  // of its own path
  };

  struct Element {
    RecordBuilder fields;
    std::size_t first_inner = 0;  // in `finished_`
    std::size_t path_start = 0;   // in `path_`
    std::string key;              // OpenTelemetry writes a field as {"key": NAME, "value": ...}
    bool is_from_dmesg = false;
    bool starts_with_time = false;  // an array, with the time as a value of its own
  };

  bool take(const JsonToken& token);
  bool open_level(bool is_object);
  void close_level();
  void close_element();
  void take_key(std::string_view key);
  void take_value(const JsonToken& token);
  void add_field(std::string_view value);
  void take_unnamed_value(const JsonToken& token);
  std::string_view path() const { return std::string_view(path_).substr(elements_.back().path_start); }
  void reset();

  std::vector<Level> levels_;
  std::vector<Element> elements_;        // the open ones
  std::vector<RecordBuilder> finished_;  // they wait for the fields around them
  std::string path_;
  std::string list_;  // a message that comes as an array of bytes, or of lines
  std::string buffer_;
  SourceLine place_;
  Expected expected_ = Expected::Value;
  std::uint64_t lines_ = 0;
  bool is_log_ = false;
  bool is_own_ = false;  // one of ibwhy's snapshots or reports
};

}  // namespace ibwhy::text

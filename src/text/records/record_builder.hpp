// Gathers the fields of one record, and believes the most telling of each kind.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "text/records/field_names.hpp"
#include "text/records/record.hpp"

namespace ibwhy::text {

class RecordBuilder {
 public:
  void add(std::string_view path, std::string_view value, const SourceLine& place);
  void add(FieldMeaning meaning, std::string_view value, const SourceLine& place);
  void set_time(Moment time);
  // Takes from the record around this one what it lacks itself.
  void inherit(const RecordBuilder& outer);
  // Takes over the remarks of a part of it that is no record.
  void absorb(RecordBuilder& part);

  bool has_message() const { return rank_of(FieldRole::Message) > 0; }
  bool has_remarks() const { return !record_.remarks.empty(); }
  bool has_time() const { return record_.time.has_value(); }
  // A message alone may be any program's answer. With a time, a host or a log's prefix, it is from a log.
  bool is_convincing() const;
  Record take();

 private:
  int rank_of(FieldRole role) const { return ranks_.at(static_cast<std::size_t>(role)); }
  bool outranks(FieldMeaning meaning);
  void add_message(int rank, std::string_view value, const SourceLine& place);
  void add_host(int rank, std::string_view value);
  void add_remark(std::string_view value, const SourceLine& place);

  Record record_;
  std::array<int, static_cast<std::size_t>(FieldRole::Command)> ranks_{};
};

// ISO text, a time in syslog's or Kibana's words, or a count since 1970 in any unit from seconds to nanoseconds.
std::optional<Moment> parse_record_time(std::string_view text);

// Whether it has several words, as no name, level or number has.
bool is_sentence(std::string_view text);

}  // namespace ibwhy::text

// The journal's records with a field on each line, as `journalctl -o export` and `-o verbose` write them.
#pragma once

#include <string>

#include "text/records/record_builder.hpp"

namespace ibwhy::text {

class JournalRecords final : public RecordForm {
 public:
  static bool may_start(std::string_view text);

  Step read(const SourceLine& line, const RecordSink& sink) override;
  void close(const RecordSink& sink) override;

 private:
  bool starts_next_record(std::string_view name) const;
  bool extend_field(const SourceLine& line);
  void end_field();

  RecordBuilder fields_;
  std::string first_name_;
  std::string name_;  // of the field that the next line may continue
  std::string value_;
  SourceLine place_;
  bool has_started_ = false;
  bool has_message_ = false;
  bool is_binary_ = false;
  bool awaits_size_ = false;
};

}  // namespace ibwhy::text

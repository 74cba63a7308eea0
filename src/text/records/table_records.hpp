// Records as the rows of a table with commas, semicolons or tabs, as Grafana, Kibana and Splunk export them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "text/records/record_builder.hpp"

namespace ibwhy::text {

struct RecordColumns {
  char separator = ',';
  std::vector<FieldMeaning> meanings;  // none: there are no headings, and each cell is told by its content
  bool needs_quotes = false;           // the headings are unknown ones, so only quotes show that a cell is a message
};

// Those of the first table that holds messages. Plans and the scheduler's tables have none.
std::optional<RecordColumns> find_record_columns(std::span<const SourceLine> lines);

class TableRecords final : public RecordForm {
 public:
  explicit TableRecords(std::optional<RecordColumns> columns) : columns_(std::move(columns)) {}

  bool is_present() const { return columns_.has_value(); }
  bool has_headings() const { return columns_ && !columns_->meanings.empty(); }
  Step read(const SourceLine& line, const RecordSink& sink) override;
  void close(const RecordSink& sink) override;

 private:
  std::optional<RecordColumns> columns_;
  std::string row_;
  SourceLine place_;
  bool is_in_quotes_ = false;
};

}  // namespace ibwhy::text

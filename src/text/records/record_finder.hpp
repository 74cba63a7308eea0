// Parts an input into records and plain lines. Lines that may be a record's are held back until that is known.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "text/records/journal_records.hpp"
#include "text/records/json_records.hpp"
#include "text/records/table_records.hpp"

namespace ibwhy::text {

using TextSink = std::function<void(const SourceLine&)>;

class RecordFinder {
 public:
  RecordFinder(std::optional<RecordColumns> columns, RecordSink on_record, TextSink on_text);

  void read(const SourceLine& line);
  void flush();
  bool is_inside_record() const { return open_ != nullptr; }
  bool has_table() const { return table_.is_present(); }

 private:
  struct HeldLine {
    std::string text;
    SourceLine place;
  };

  RecordForm* form_starting_at(std::string_view text);
  SourceLine without_colour(SourceLine line);
  bool offer(const SourceLine& line, const SourceLine& plain);
  void release_held();

  RecordSink on_record_;
  TextSink on_text_;
  JsonRecords json_;
  JournalRecords journal_;
  TableRecords table_;
  RecordForm* open_ = nullptr;
  std::vector<HeldLine> held_;
  std::size_t held_bytes_ = 0;
  bool has_found_ = false;  // the open form has given a record
  std::string buffer_;
};

// Cheap enough for every line.
bool may_start_inner_records(std::string_view text);
// The records of a text that is JSON or logfmt as a whole, such as a message, or a line after its prefix.
// Returns whether there were any.
bool read_inner_records(const SourceLine& text, const RecordSink& sink);

}  // namespace ibwhy::text

// Parts an input into records and plain lines. Lines that may be a record's are held back until that is known.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "text/clean/grep_labels.hpp"
#include "text/records/journal_records.hpp"
#include "text/records/json_records.hpp"
#include "text/records/table_records.hpp"

namespace ibwhy::text {

using TextSink = std::function<void(const SourceLine&)>;

// Leaves the line as it is in the file that grep searched, and returns that file's name.
std::string_view take_grep_label(const GrepLabels& grep, SourceLine& line);

class RecordFinder {
 public:
  RecordFinder(const GrepLabels& grep, std::optional<RecordColumns> columns, RecordSink on_record, TextSink on_text);

  void read(const SourceLine& line);
  void flush();
  bool is_inside_record() const { return open_ != nullptr; }
  bool has_headings() const { return table_.has_headings(); }

 private:
  struct HeldLine {
    std::string text;
    SourceLine place;
  };

  RecordForm* form_starting_at(std::string_view text);
  SourceLine without_colour(SourceLine line);
  bool offer(SourceLine line, const SourceLine& plain);
  void release_held();

  const GrepLabels& grep_;
  RecordSink on_record_;
  TextSink on_text_;
  JsonRecords json_;
  JournalRecords journal_;
  TableRecords table_;
  RecordForm* open_ = nullptr;
  std::vector<HeldLine> held_;
  std::size_t held_bytes_ = 0;
  bool has_found_ = false;      // the open form has given a record
  std::string file_;            // as grep labels the lines of the open form
  std::optional<Moment> time_;  // in the margin of its first line
  std::string buffer_;
};

// Cheap enough for every line.
bool may_start_inner_records(std::string_view text);
// The records of a text that is JSON or logfmt as a whole, such as a message, or a line after its prefix.
// Returns whether there were any.
bool read_inner_records(const SourceLine& text, const RecordSink& sink);

}  // namespace ibwhy::text

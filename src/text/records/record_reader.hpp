// Takes the records out of an input, in the order in which they were printed, and passes its other lines on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/records/record_finder.hpp"
#include "text/records/time_order.hpp"
#include "text/search/anchor_filter.hpp"

namespace ibwhy::text {

class RecordReader {
 public:
  RecordReader(std::string_view start_of_input, const GrepLabels& grep, RecordSink on_record, TextSink on_text);

  void read(const SourceLine& line) { finder_.read(line); }
  void flush();
  bool needs_next_line() const { return survey_.needs_every_line || finder_.is_inside_record() || !order_.is_empty(); }
  // A table's next line of headings may change its columns.
  bool is_at_rest() const { return !needs_next_line() && !finder_.has_headings(); }

  // Adds the other ways in which this input may write these words, for a search through its bytes.
  void add_spellings(std::vector<Anchor>& anchors) const;

 private:
  struct Survey {
    std::optional<RecordColumns> columns;
    bool has_records = false;
    bool is_newest_first = false;
    bool may_be_newest_first = false;
    bool needs_every_line = false;  // the lines that hold an anchor would make no sense alone
  };

  static Survey survey(std::string_view start_of_input, const GrepLabels& grep);

  Survey survey_;
  TimeOrder order_;
  RecordFinder finder_;
};

}  // namespace ibwhy::text

// Turns the lines of a file into the lines that were printed: mends those that mail broke, splits those that it ran
// together, and reads their prefixes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "text/clean/host_blocks.hpp"
#include "text/clean/margins.hpp"
#include "text/clean/ufm_export.hpp"
#include "text/clean/unwrapper.hpp"
#include "text/lines.hpp"
#include "text/records/record_reader.hpp"

namespace ibwhy::text {

struct RawLine {
  std::string_view bytes;  // without the line feed
  std::uint64_t number = 0;
  // Set in a large input. Such a line is from a log, so the slow search for prefixes inside it can be spared.
  bool next_starts_alike = false;
};

class LineCleaner {
 public:
  using Sink = std::function<void(Line&)>;

  LineCleaner(std::string_view start_of_input, Sink sink);

  // The words of lines that it must see, to know whose the others are.
  static std::vector<std::string> anchors();
  const RecordReader& records() const { return records_; }

  void feed(const RawLine& raw);
  // Hands over what it held back. Call it before skipping lines.
  void flush();
  void finish();
  bool needs_next_line() const {
    return !soft_broken_line_.empty() || !held_line_.empty() || blocks_.is_in_heading() || ufm_export_.is_present() ||
           records_.needs_next_line();
  }
  // Whether nothing that earlier lines left behind can affect how the next one is cleaned.
  bool is_at_rest() const { return !needs_next_line() && blocks_.is_at_rest() && records_.is_at_rest(); }
  Prompt prompt() const { return blocks_.prompt(); }
  bool has_dropped_copies() const { return has_dropped_copies_ || blocks_.is_past_limit(); }

 private:
  LineCleaner(std::string_view start_with_margins, const Margins& margins, Sink sink);
  LineCleaner(const Margins& margins, const std::string& start_of_input, Sink sink);

  void release_soft_broken();
  void split_at_carriage_returns(const RawLine& raw);
  void clean(const RawLine& raw);
  void clean_text(SourceLine line);
  void mend_prefix(const SourceLine& line);
  void release_held();
  void emit(Line& line);

  Sink sink_;
  Margins margins_;
  Unwrapper unwrapper_;
  RecordReader records_;
  HostBlocks blocks_;
  UfmExport ufm_export_;
  bool is_quoted_printable_;
  std::string soft_broken_line_;  // up to a soft line break
  std::uint64_t soft_broken_number_ = 0;
  std::string held_line_;  // a line that may end inside a prefix
  SourceLine held_place_;
  std::string scrubbed_;
  std::uint64_t copies_ = 0;  // of lines that a heading gave to several hosts
  bool has_dropped_copies_ = false;
};

}  // namespace ibwhy::text

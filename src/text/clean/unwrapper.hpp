// Takes off all that is around a message, be it prefixes, a record, or several of them inside each other.
#pragma once

#include <functional>
#include <string_view>

#include "text/clean/launcher_prefixes.hpp"
#include "text/clean/library_prefixes.hpp"
#include "text/lines.hpp"
#include "text/records/record.hpp"

namespace ibwhy::text {

// Keeps nothing from one line to the next.
class Unwrapper {
 public:
  using Sink = std::function<void(Line&)>;

  Unwrapper(std::string_view start_of_input, Sink sink) : sink_(std::move(sink)), launchers_(start_of_input) {}

  const GrepLabels& grep() const { return launchers_.grep(); }
  void read(const SourceLine& line) const;
  void read(const Record& record) const;

 private:
  // What the wrappers so far have told.
  struct Wrapping {
    Line line;
    std::string_view pod;
    std::uint32_t turn = 0;
    int records = 0;  // inside each other
    bool is_other_json = false;
    bool is_amid_log = false;  // the text is known to end where the line did
    bool has_margin = false;   // which gave `line` its time
  };

  struct Prefixes {
    LibraryPrefix library;  // it stays in the text
    bool is_of_log = false;
  };

  void read_text(std::string_view text, Wrapping around) const;
  Prefixes read_prefixes(std::string_view text, const Wrapping& around, Line& line) const;
  bool take_labels(Cursor& cursor, const Wrapping& around, Line& line) const;
  bool read_records_in(const Line& line, Wrapping around) const;
  void read_record(const Record& record, Wrapping around) const;
  void read_carried(std::string_view message, Wrapping around) const;
  static void inherit(const Wrapping& around, Line& line);

  Sink sink_;
  LauncherPrefixes launchers_;
};

}  // namespace ibwhy::text

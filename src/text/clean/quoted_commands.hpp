// Whoever searches for a message leaves its words in sudo's log, in a trace or in a paste, and nothing has failed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "text/lines.hpp"

namespace ibwhy::text {

// Is shown the lines of one input in order.
class QuotedCommands {
 public:
  // What is left of a line that quotes a command, until the next call. Nothing if it quotes none.
  std::optional<std::string_view> strip(const Line& line);
  // Whether the next line may be the rest of a command.
  bool may_go_on() const { return unfinished_.has_value(); }
  // Whether a line was the record of a program that logs commands.
  bool has_seen_record() const { return has_seen_record_; }

 private:
  // How the last command may go on.
  struct Unfinished {
    std::uint64_t line = 0;
    bool is_record = false;
    std::size_t least_indent = 0;  // of a line that continues a record
    bool lacks_file = false;       // a search that has not come to the name of a file yet
    char open_quote = '\0';
    int wraps = 0;
  };

  bool continues(const Line& line);
  void open_record(const Line& line);
  std::optional<std::string_view> strip_patterns(const Line& line, bool is_typed);

  std::optional<Unfinished> unfinished_;
  std::string rest_;
  bool has_seen_record_ = false;
};

}  // namespace ibwhy::text

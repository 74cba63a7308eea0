// One entry of a log that a collector has wrapped, whatever the wrapper was.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/moment.hpp"

namespace ibwhy::text {

struct Record {
  std::string message;               // may hold several lines
  std::vector<std::string> remarks;  // the sentences in its other fields, such as "error"
  std::string host;
  std::string pod;  // or container
  std::string program;
  std::string file;
  std::optional<Moment> time;
  std::uint64_t number = 0;  // of the line that holds the message
  std::size_t quote_depth = 0;
  bool shares_its_line = false;
  // Where the numbers of lines do not tell the order of records, this counts up.
  std::uint32_t turn = 0;
};

using RecordSink = std::function<void(Record&&)>;

// A line of the input, trimmed and without the quoting of mail.
struct SourceLine {
  std::string_view text;
  std::uint64_t number = 0;
  std::size_t indent = 0;
  std::size_t quote_depth = 0;
  bool next_starts_alike = false;   // so this one is neither wrapped, nor several lines run together
  bool is_other_json = false;       // part of a document that holds no records
  std::optional<Moment> time = {};  // from its margin
};

// A way of writing records, which may take several lines for one.
class RecordForm {
 public:
  enum class Step : std::uint8_t { NotMine, More, Last };

  RecordForm() = default;
  RecordForm(const RecordForm&) = delete;
  RecordForm& operator=(const RecordForm&) = delete;
  virtual ~RecordForm() = default;

  // After any step but `More`, `close` comes next. Lines that give no record by then are plain text after all.
  virtual Step read(const SourceLine& line, const RecordSink& sink) = 0;
  // Hands over what it has, and starts afresh.
  virtual void close(const RecordSink& sink) = 0;
  // Gives up what it can, to bound memory. More lines may follow.
  virtual void drain(const RecordSink& sink) { close(sink); }
};

}  // namespace ibwhy::text

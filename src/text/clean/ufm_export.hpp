// UFM's events and alarms as its REST API gives them, or as a table, put into the form of its event.log.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::text {

class UfmExport {
 public:
  using Sink = std::function<void(std::string_view event, std::uint64_t line)>;

  UfmExport(std::string_view start_of_input, Sink sink);

  bool is_present() const { return is_json_ || !columns_.empty(); }
  // Returns whether the line was part of the export.
  bool read(std::string_view line, std::uint64_t number);
  void finish();

 private:
  using Record = std::map<std::string, std::string>;  // by the REST API's names

  void find_headings(std::string_view start_of_input);
  bool read_row(std::string_view line, std::uint64_t number);
  bool read_json(std::string_view line, std::uint64_t number);
  void end_object();

  Sink sink_;
  bool is_json_ = false;
  char separator_ = ',';
  std::vector<std::string> columns_;
  std::string object_;  // from its opening brace on
  std::uint64_t object_line_ = 0;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
};

}  // namespace ibwhy::text

// What grep puts before a line: "FILE:", "12:" or both, and the same with dashes before a line of context.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "text/clean/cursor.hpp"
#include "text/lines.hpp"

namespace ibwhy::text {

// Messages name their source file, and the files of sysfs are evidence with their paths.
bool may_be_searched_file(std::string_view path);
// Whether the text is nothing but the path of a file that is named as logs are.
bool is_path_of_log(std::string_view text);

// Many messages start with a word and a colon. A label is told by the prefix behind it, by a log's usual name, or by
// the other lines that have it.
class GrepLabels {
 public:
  explicit GrepLabels(std::string_view start_of_input);

  bool are_present() const { return numbers_every_line_ || !files_.empty(); }
  bool take(Cursor& cursor, Line& line) const;
  // The label of a line of context passes for the start of a host's name, as in "job.out-12-n17".
  bool may_be_in(std::string_view host) const;

 private:
  void learn_files(const std::vector<std::string_view>& lines);
  void learn_numbers(const std::vector<std::string_view>& lines);
  bool take_line_number(Cursor& cursor, char mark) const;
  std::size_t size_of_file(std::string_view text) const;
  std::size_t size_of_matching_file(std::string_view text) const;
  std::size_t size_of_context_file(std::string_view text) const;

  std::set<std::string, std::less<>> files_;
  bool numbers_follow_files_ = false;
  bool numbers_every_line_ = false;
};

}  // namespace ibwhy::text

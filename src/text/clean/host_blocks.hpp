#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "text/lines.hpp"

namespace ibwhy::text {

// Follows the headings that say whose output comes next, as those of `clush -b` do, and the prompts of a pasted
// session.
class HostBlocks {
 public:
  static constexpr std::string_view kRule = "---------------";  // above and below clush's heading

  // The words of the lines that it must see.
  static std::vector<std::string> anchors();

  // Returns whether the line ends a heading.
  bool read(std::string_view line);
  bool is_in_heading() const { return stage_ != Stage::Outside || is_after_rule_of_more_; }
  bool is_past_limit() const;  // it no longer reads headings
  const std::vector<std::string>& hosts() const { return hosts_; }
  std::string_view file() const { return file_; }
  Prompt prompt() const { return {command_, prompt_host_, commands_, is_interrupted_}; }
  // It gives no line a host or a file.
  bool is_at_rest() const { return hosts_.empty() && prompt_host_.empty() && file_.empty(); }

 private:
  enum class Stage : std::uint8_t { Outside, AfterRule, AfterNames };

  void follow_files(std::string_view line);
  void follow_session(std::string_view line);

  Stage stage_ = Stage::Outside;
  std::size_t hosts_named_ = 0;
  std::string names_;
  std::vector<std::string> hosts_;
  std::string file_;
  bool is_after_rule_of_more_ = false;  // the one above a name
  bool is_after_name_ = false;
  // Of the last prompt.
  std::string command_;
  std::string prompt_host_;
  std::uint64_t commands_ = 0;
  bool has_output_ = false;
  bool is_after_blank_ = true;
  bool is_interrupted_ = false;
};

}  // namespace ibwhy::text

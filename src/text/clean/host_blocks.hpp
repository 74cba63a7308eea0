#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::text {

// Follows the headings with which `clush -b`, dshbak and Ansible say whose output comes next.
class HostBlocks {
 public:
  static constexpr std::string_view kRule = "---------------";  // above and below clush's heading

  // Returns whether the line ends a heading.
  bool read(std::string_view line);
  bool is_in_heading() const { return stage_ != Stage::Outside; }
  bool is_past_limit() const;  // it no longer reads headings
  const std::vector<std::string>& hosts() const { return hosts_; }

 private:
  enum class Stage : std::uint8_t { Outside, AfterRule, AfterNames };

  Stage stage_ = Stage::Outside;
  std::size_t hosts_named_ = 0;
  std::string names_;
  std::vector<std::string> hosts_;
};

}  // namespace ibwhy::text

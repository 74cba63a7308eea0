#include "text/clean/host_blocks.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"
#include "text/clean/cursor.hpp"
#include "text/clean/headings.hpp"
#include "text/clean/launcher_prefixes.hpp"
#include "text/clean/log_prefixes.hpp"
#include "text/clean/prompts.hpp"

namespace ibwhy::text {
namespace {

constexpr std::string_view kRuleOfMore = "::::::::::::::";  // above and below the name of a file

// dshbak's is one dash longer.
bool is_rule(std::string_view line) {
  return line.starts_with(HostBlocks::kRule) && line.size() <= HostBlocks::kRule.size() + 1 && line.back() == '-';
}

// "cn[01-03] (3)" gives the list. A title such as "Summary" gives nothing.
std::string_view hostlist_in(std::string_view line) {
  if (line.ends_with(')')) line = line.substr(0, line.rfind(" ("));
  const auto belongs = [](char letter) {
    return is_name_letter(letter) || letter == '[' || letter == ']' || letter == ',';
  };
  if (line.empty() || !std::all_of(line.begin(), line.end(), belongs)) return "";
  return is_lower(line.front()) || std::any_of(line.begin(), line.end(), is_digit) ? line : "";
}

// Such as "And on the other node:".
bool introduces_other_text(std::string_view line, bool is_after_blank) {
  if (starts_unmistakable_log_prefix(line) || starts_with_pci_device(line)) return false;
  return is_after_blank || (is_upper(line.front()) && line.find(':') == line.size() - 1);
}

}  // namespace

std::vector<std::string> HostBlocks::anchors() {
  return {std::string(kRule),
          "CHANGED",
          "SUCCESS",
          "FAILED",
          "dmesg",
          "]# ",
          "]$ ",
          "~# ",
          "~$ ",
          "[FAILURE]",
          "] => ",
          "== ",
          "==> ",
          "## ",
          std::string(kRuleOfMore)};
}

void HostBlocks::follow_session(std::string_view line) {
  const bool was_after_blank = std::exchange(is_after_blank_, line.empty());
  if (const std::optional<CommandLine> typed = read_command_line(line)) {
    hosts_.clear();
    file_.clear();
    command_ = typed->command;
    prompt_host_ = typed->host;
    ++commands_;
    has_output_ = is_interrupted_ = false;
  } else if (!line.empty() && !prompt_host_.empty() && !is_interrupted_) {
    is_interrupted_ = introduces_other_text(line, was_after_blank && has_output_);
    has_output_ = true;
  }
}

void HostBlocks::follow_files(std::string_view line) {
  const bool is_between_rules = std::exchange(is_after_rule_of_more_, line == kRuleOfMore && !is_after_name_);
  is_after_name_ = is_between_rules && !line.empty();
  const std::string_view file = is_after_name_ ? line : file_in_heading(line, is_after_blank_);
  if (!file.empty()) file_ = file;
}

bool HostBlocks::is_past_limit() const { return hosts_named_ > limits::kCopiedLines; }

bool HostBlocks::read(std::string_view line) {
  const Stage stage = std::exchange(stage_, Stage::Outside);
  if (is_rule(line)) {
    if (stage != Stage::AfterNames) {
      stage_ = Stage::AfterRule;
      return false;
    }
    try {
      hosts_ = is_past_limit() ? std::vector<std::string>() : expand_hostlist(names_);
      hosts_named_ += hosts_.size();
    } catch (const UserError&) {
      hosts_.clear();  // no list of hosts after all
      hosts_named_ += contains(names_, "[") ? limits::kHostlistNames : 0;
    }
    return true;
  }
  if (stage == Stage::AfterRule) {
    names_ = hostlist_in(line);
    if (!names_.empty()) stage_ = Stage::AfterNames;
  }
  if (const std::string_view host = host_in_heading(line); !host.empty()) {
    hosts_.assign(1, std::string(host));
    return line.ends_with(" >>");  // else the output may start in this line
  }
  follow_files(line);
  follow_session(line);
  return false;
}

}  // namespace ibwhy::text

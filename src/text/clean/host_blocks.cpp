#include "text/clean/host_blocks.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"
#include "text/clean/cursor.hpp"

namespace ibwhy::text {
namespace {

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

// "n17 | CHANGED | rc=0 >>".
std::string_view ansible_host_in(std::string_view line) {
  Cursor at(line);
  const std::string_view host = line.ends_with(" >>") ? at.take_name() : "";
  return at.take(" | ") && contains(at.rest(), "rc=") ? host : "";
}

bool is_shell_prompt(std::string_view line) {
  const std::string_view start = line.substr(0, 80);
  const std::size_t end = std::min(start.find("$ "), start.find("# "));
  return line.starts_with("$ ") || (end != std::string_view::npos && contains(Cursor(start).take_word(), "@"));
}

}  // namespace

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
  if (const std::string_view host = ansible_host_in(line); !host.empty()) {
    hosts_.assign(1, std::string(host));
    return true;
  }
  if (!hosts_.empty() && is_shell_prompt(line)) hosts_.clear();
  return false;
}

}  // namespace ibwhy::text

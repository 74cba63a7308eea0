#include "text/clean/headings.hpp"

#include "base/strings.hpp"
#include "text/clean/cursor.hpp"
#include "text/clean/grep_labels.hpp"
#include "text/clean/launcher_prefixes.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kLongestHeadingOfFile = 300;

// "n17 | CHANGED | rc=0 >>", or "n17 | SUCCESS => {".
std::string_view host_of_ansible_command(Cursor at) {
  const std::string_view host = at.take_name();
  if (!at.take(" | ")) return "";
  const bool has_state = at.take("CHANGED") || at.take("SUCCESS") || at.take("FAILED");
  return has_state && (at.take(" | rc=") || at.take(" => ") || at.take("! => ")) ? host : "";
}

// "ok: [n17] => {", or "fatal: [n17]: FAILED! => {".
std::string_view host_of_ansible_task(Cursor at) {
  if (!at.take("ok: [") && !at.take("changed: [") && !at.take("fatal: [") && !at.take("failed: [")) return "";
  const std::string_view host = at.take_name();
  return at.take(']') && contains(at.rest(), " => ") ? host : "";
}

// "[1] 02:17:03 [SUCCESS] n17".
std::string_view host_of_pssh(Cursor at) {
  if (!at.take('[') || !at.take_digits() || !at.take("] ") || at.take_word().empty()) return "";
  if (!at.take(" [SUCCESS] ") && !at.take(" [FAILURE] ")) return "";
  const std::string_view login = at.take_word();
  return Cursor(login.substr(login.find('@') + 1)).take_name();
}

constexpr bool is_ornament(char letter) { return letter == '=' || letter == '-' || letter == '#' || letter == '*'; }

// "=== n17 ===".
std::string_view name_between_marks(Cursor at) {
  if (at.take_while<is_ornament>().size() < 2 || !at.take(' ')) return "";
  const std::string_view name = at.take_name();
  at.take_blanks();
  at.take_while<is_ornament>();
  return at.is_at_end() && looks_like_host(name) ? name : "";
}

}  // namespace

std::string_view host_in_heading(std::string_view line) {
  const Cursor at(line);
  if (line.starts_with('[')) return host_of_pssh(at);
  const std::string_view host = host_of_ansible_task(at);
  return host.empty() ? host_of_ansible_command(at) : host;
}

std::string_view file_in_heading(std::string_view line, bool is_after_blank) {
  constexpr std::size_t kArrow = std::string_view("==> ").size();
  if (line.empty() || line.size() > kLongestHeadingOfFile) return "";
  if (line.size() > 2 * kArrow && line.starts_with("==> ") && line.ends_with(" <==")) {
    const std::string_view path = line.substr(kArrow, line.size() - 2 * kArrow);
    return may_be_searched_file(path) ? path : "";
  }
  if (is_ornament(line.front())) return name_between_marks(Cursor(line));
  return is_after_blank && is_path_of_log(line) ? line : "";
}

}  // namespace ibwhy::text

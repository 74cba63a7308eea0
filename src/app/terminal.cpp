#include "app/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "base/strings.hpp"

namespace ibwhy::app {
namespace {

using namespace std::chrono_literals;

constexpr const char* kEraseLine = "\r\x1b[K";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_capable_terminal(int descriptor) { return ::isatty(descriptor) != 0 && environment("TERM") != "dumb"; }

int width_of(int descriptor) {
  constexpr std::uint64_t kUsual = 80;
  constexpr std::uint64_t kNarrowest = 20;  // these two keep a wrong COLUMNS from ruining the layout
  constexpr std::uint64_t kWidest = 1000;
  winsize size{};
  const std::uint64_t measured = ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kUsual;
  return static_cast<int>(std::clamp(parse_number(environment("COLUMNS")).value_or(measured), kNarrowest, kWidest));
}

}  // namespace

void say(std::string_view message) { std::fputs(("ibwhy: " + report::for_terminal(message) + "\n").c_str(), stderr); }

report::Style style_for(int descriptor) {
  if (::isatty(descriptor) == 0) return {};
  return {.has_colour = is_capable_terminal(descriptor) && environment("NO_COLOR").empty(),
          .width = width_of(descriptor)};
}

Progress::Progress()
    : is_on_terminal_(is_capable_terminal(STDERR_FILENO)), next_draw_(std::chrono::steady_clock::now() + 500ms) {}

Progress::~Progress() {
  if (has_drawn_) std::fputs(kEraseLine, stderr);
}

void Progress::show(std::string_view stage, std::size_t done, std::size_t total) {
  if (!is_on_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + 100ms;
  std::string line(stage);
  if (done > 0) line += ": " + with_commas(done);
  if (done > 0 && total > 0) line += " of " + with_commas(total);
  // A line that wraps could not be erased.
  line = report::for_terminal(line).substr(0, static_cast<std::size_t>(width_of(STDERR_FILENO) - 1));
  std::fputs((kEraseLine + line).c_str(), stderr);
  has_drawn_ = true;
}

}  // namespace ibwhy::app

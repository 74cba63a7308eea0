#include "cli/cli.hpp"

#include <unistd.h>

#include <algorithm>
#include <exception>
#include <new>
#include <span>
#include <string>

#include "app/commands.hpp"
#include "app/terminal.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"
#include "cli/parser.hpp"
#include "model/report.hpp"
#include "os/output.hpp"

namespace ibwhy::cli {
namespace {

// Any user can read a process's arguments.
void hide_key(std::uint64_t key, std::span<char*> arguments) {
  for (char* argument : arguments) {
    const std::string_view word = argument;
    const std::string_view number = word.substr(std::min(word.size(), word.find_first_of("0123456789")));
    if (key != 0 && parse_number(number) == key)
      std::fill_n(argument + (word.size() - number.size()), number.size(), 'x');
  }
}

int parse_and_execute(std::span<char*> arguments) {
  auto parsed = parse({arguments.begin(), arguments.end()});
  if (const std::string* text = std::get_if<std::string>(&parsed)) {
    os::write_standard(STDOUT_FILENO, [&](std::ostream& out) { out << *text; });
    return 0;
  }
  auto& request = std::get<app::Request>(parsed);
  hide_key(request.scan.m_key, arguments);
  return app::execute(std::move(request));
}

}  // namespace

int run(int argc, char** argv) {
  try {
    return parse_and_execute({argv + std::min(argc, 1), argv + argc});
  } catch (const UserError& error) {
    app::say(error.what());
  } catch (const std::bad_alloc&) {
    app::say("out of memory");
  } catch (const std::exception& error) {
    app::say(std::string("internal error: ") + error.what());
  }
  return static_cast<int>(Verdict::Unknown);
}

}  // namespace ibwhy::cli

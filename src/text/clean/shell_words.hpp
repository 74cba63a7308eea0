// As much of the shell's syntax as it takes to tell a search's pattern from the text around it.
#pragma once

#include <cstddef>
#include <string_view>

namespace ibwhy::text {

struct ShellWord {
  std::string_view text;
  bool is_quoted = false;
  char open_quote = '\0';  // if the line ends inside it
};

// Empty at the end of the line.
ShellWord take_shell_word(std::string_view& rest);
// A quote ends only with its word, so that "device's" ends none. Returns npos if there is no such place.
std::size_t find_closing_quote(std::string_view text, char quote);

// The place of the first word that names a program which searches for its arguments or prints them, or npos.
std::size_t find_text_tool(std::string_view text);

// Whether the line starts with a prompt, or as a line of a shell's history does with a search.
bool is_typed_command(std::string_view text);
// Whether it is what `set -x` prints for a command that was given some text.
bool is_traced_command(std::string_view text);

}  // namespace ibwhy::text

// The command lines of a pasted shell session, such as "[root@cn01 ~]# sudo ibstat" or "$ ssh cn02 dmesg".
#pragma once

#include <optional>
#include <string_view>

namespace ibwhy::text {

struct CommandLine {
  std::string_view command;  // what follows the prompt
  // The host that its output is about. Empty if that is not known: a launcher such as srun hides where a tool ran, and
  // a file that is shown may come from anywhere.
  std::string_view host;
};

std::optional<CommandLine> read_command_line(std::string_view line);

}  // namespace ibwhy::text

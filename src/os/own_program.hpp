// The file of the running program, and those of the same release for other processors.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace ibwhy::os {

struct PackedProgram {
  std::string processor;  // as `uname -m` prints it
  std::size_t bytes = 0;  // when unpacked
  std::string gzipped;
};

// Throws UserError if it cannot be read.
PackedProgram pack_own_program();

// The name that a release gives its file for this processor, such as "ibwhy-linux-aarch64".
std::string release_file_name(const std::string& processor);

// The file of that name in the running program's folder. It must have the same owner, as the folder may be /tmp.
std::optional<PackedProgram> pack_program_beside(const std::string& processor);

}  // namespace ibwhy::os

// How a node runs a program that it is sent on its standard input.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "os/own_program.hpp"

namespace ibwhy::app {

// Starts each line in which a node says why it cannot run the copy.
inline constexpr std::string_view kCopyComplaint = "--copy: ";

// For a node's shell. The program's arguments follow it.
std::string command_to_run_copy(const os::PackedProgram& program);

// The processor of a node that has refused the copy because of it.
std::optional<std::string> processor_in_complaint(std::string_view complaint);

}  // namespace ibwhy::app

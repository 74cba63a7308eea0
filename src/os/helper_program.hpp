#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::os {

using LineHandler = std::function<void(std::string_view line)>;

// Runs a program from PATH, with no shell, on this input, and hands over each line of its output as it comes. Returns
// false if it had to be ended at the deadline. Throws UserError if it cannot be started.
bool run_helper(const std::vector<std::string>& command, double seconds, const LineHandler& on_output,
                const LineHandler& on_error, std::string_view input = {});

}  // namespace ibwhy::os

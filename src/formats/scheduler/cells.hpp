// The hostlists and times that all of Slurm's commands print.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/moment.hpp"

namespace ibwhy::formats::scheduler {

// Without expanding it. Nothing if it is malformed or cut short.
std::optional<std::size_t> count_hosts(std::string_view hostlist);
bool is_hostlist(std::string_view cell);

// Nothing for "Unknown", and for a date whose day and month could be either way round.
std::optional<Moment> parse_time(std::string_view cell);
// As Slurm prints it unless told otherwise, or none.
bool is_whole_time(std::string_view cell);
// Also in a spelling that `parse_time` does not read.
bool may_be_time(std::string_view cell);

// "none", "None assigned", "Unknown", "(null)", "n/a".
bool is_placeholder(std::string_view cell);

}  // namespace ibwhy::formats::scheduler

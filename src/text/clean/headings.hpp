// Single lines that say whose output follows.
#pragma once

#include <string_view>

namespace ibwhy::text {

// As Ansible and pssh write it. Empty for any other line.
std::string_view host_in_heading(std::string_view line);
// As `head`, `tail` and ripgrep write it, or a loop that echoes each host's name between marks. Such a name is no proof
// of a host, but it keeps the outputs apart.
std::string_view file_in_heading(std::string_view line, bool is_after_blank);

}  // namespace ibwhy::text

// The prefixes of the tools that show the output of many containers or workers at once.
#pragma once

#include <string_view>

#include "text/clean/cursor.hpp"
#include "text/lines.hpp"

namespace ibwhy::text {

// kubectl's "[pod/NAME/CONTAINER] ".
bool take_pod_label(Cursor& cursor, Line& line);
// Ray's "(Worker pid=1204, ip=10.1.0.7) ".
bool take_worker_label(Cursor& cursor, Line& line);
// The name in docker compose's "trainer-1  | ", or nothing. A table's row may start alike.
std::string_view take_name_before_bar(Cursor& cursor);

// A container's name is no host's, but its lines have a writer of their own.
void note_container(std::string_view name, Line& line);

}  // namespace ibwhy::text

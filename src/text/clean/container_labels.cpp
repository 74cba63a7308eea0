#include "text/clean/container_labels.hpp"

namespace ibwhy::text {

void note_container(std::string_view name, Line& line) {
  if (line.file.empty()) line.file = name;
  if (line.task.empty()) line.task = name;
}

bool take_pod_label(Cursor& cursor, Line& line) {
  Cursor at = cursor;
  const std::string_view pod = at.take("[pod/") ? at.take_name() : "";
  if (pod.empty() || !at.take('/') || at.take_name().empty() || !at.take(']')) return false;
  note_container(pod, line);
  cursor = at;
  return true;
}

bool take_worker_label(Cursor& cursor, Line& line) {
  constexpr std::size_t kLongestLabel = 160;
  if (cursor.peek() != '(') return false;
  const std::string_view start = cursor.rest().substr(0, kLongestLabel);
  const std::size_t process = start.find("pid=");
  if (process == std::string_view::npos || (process > 1 && start[process - 1] != ' ')) return false;
  Cursor at(cursor.rest().substr(process + std::string_view("pid=").size()));
  const std::string_view task = at.take_while<is_digit>();
  const std::string_view address = at.take(", ip=") ? at.take_name() : "";  // the head node's workers have none
  if (task.empty() || !at.take(')') || !at.is_at_word_end()) return false;
  line.task = task;
  if (!address.empty()) line.host = address;
  cursor = at;
  return true;
}

std::string_view take_name_before_bar(Cursor& cursor) {
  Cursor at = cursor;
  const std::string_view name = at.take_name();
  if (name.empty() || !at.take_blanks() || !at.take('|') || !at.is_at_word_end()) return "";
  cursor = at;
  return name;
}

}  // namespace ibwhy::text

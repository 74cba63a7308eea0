// Opens whatever an operator names, and hands over the text, sysfs trees and workbooks in it. Kinds are told by
// content.
#pragma once

#include <string>

#include "input/file_tree.hpp"
#include "input/stream.hpp"
#include "input/workbooks/workbook.hpp"
#include "model/gap.hpp"

namespace ibwhy::input {

class Visitor {
 public:
  Visitor() = default;
  Visitor(const Visitor&) = delete;
  Visitor& operator=(const Visitor&) = delete;
  virtual ~Visitor() = default;

  // Unpacked and decoded, and never empty.
  virtual void on_stream(Stream& stream) = 0;
  // A saved copy of one machine's sys and proc.
  virtual void on_tree(const FileTree& tree, const std::string& name) = 0;
  virtual void on_workbook(const Workbook& workbook) = 0;
  // A report of ibwhy's own, which is not opened further.
  virtual void on_report(const std::string& name) = 0;
  // Something that should have been read and was not.
  virtual void on_gap(Gap gap) = 0;
  // A member that holds no saved data: a FIFO, a device, or a link that leads nowhere.
  virtual void on_skipped(const std::string& name) = 0;
};

// How messages name a path: "-" is standard input.
std::string name_of_input(const std::string& path);

// A file, a folder, a FIFO, or "-".
void walk_path(const std::string& path, Visitor& visitor);
void walk_stream(Stream& stream, Visitor& visitor);

}  // namespace ibwhy::input

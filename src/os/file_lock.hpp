#pragma once

#include <string>

#include "os/descriptor.hpp"

namespace ibwhy::os {

// Keeps other runs of this program from replacing a file between its reading and its writing.
class FileLock {
 public:
  // Waits no longer than `seconds`, since anyone who may read the file can hold its lock.
  FileLock(const std::string& path, double seconds);

  // False also where there is no such file, or its file system has no locks.
  bool has_timed_out() const { return has_timed_out_; }

 private:
  Descriptor file_;
  bool has_timed_out_ = false;
};

}  // namespace ibwhy::os

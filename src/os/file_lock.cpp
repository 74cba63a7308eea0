#include "os/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <thread>

namespace ibwhy::os {
namespace {

// The holder of the lock may have put a new file in its place.
bool is_still_at(const std::string& path, const Descriptor& file) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(file.get(), &opened) == 0 && ::stat(path.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

}  // namespace

FileLock::FileLock(const std::string& path, double seconds) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
  while (!has_timed_out_) {
    file_ = Descriptor(::open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));  // NFS locks only for writers
    if (!file_.is_open()) return;
    const bool is_locked = ::flock(file_.get(), LOCK_EX | LOCK_NB) == 0;
    if (is_locked ? is_still_at(path, file_) : errno != EWOULDBLOCK) return;
    has_timed_out_ = Clock::now() >= deadline;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace ibwhy::os

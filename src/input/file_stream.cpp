#include "input/file_stream.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace ibwhy::input {

FileStream::FileStream(std::string name, os::Descriptor file) : Stream(std::move(name)), file_(std::move(file)) {
  struct stat status{};
  // Files in /proc and /sys state sizes that they do not have, and take up no blocks.
  const bool has_true_size = ::fstat(file_.get(), &status) == 0 && S_ISREG(status.st_mode) &&
                             (status.st_blocks > 0 || status.st_size > status.st_blksize);
  if (has_true_size && ::lseek(file_.get(), 0, SEEK_CUR) == 0) {
    plain_ = PlainFile{file_.get(), static_cast<std::uint64_t>(status.st_size)};
  }
}

std::size_t FileStream::read_some(std::span<char> buffer) {
  while (!has_ended_) {
    const ssize_t got = ::read(file_.get(), buffer.data(), buffer.size());
    if (got > 0) return static_cast<std::size_t>(got);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) error_ = errno;
    has_ended_ = true;
  }
  return 0;
}

}  // namespace ibwhy::input

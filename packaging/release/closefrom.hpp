// closefrom, which glibc has only from 2.34. It runs in a forked child, so it allocates nothing.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

namespace ibwhy::old_glibc {

// Returns false if there is no /proc. The kernel lists by number, so closing some makes it skip no others.
inline bool close_listed_descriptors(int first) {
  const int folder = ::open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return false;
  alignas(dirent64) char entries[4096];
  for (long size = 0; (size = ::syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + at);
      const int number = entry->d_name[0] == '.' ? -1 : std::atoi(entry->d_name);
      if (number >= first && number != folder) ::close(number);
      at += entry->d_reclen;
    }
  }
  ::close(folder);
  return true;
}

}  // namespace ibwhy::old_glibc

inline void closefrom(int first) {
  if (::syscall(__NR_close_range, first, ~0U, 0) == 0) return;  // from Linux 5.9
  if (ibwhy::old_glibc::close_listed_descriptors(first)) return;
  for (long number = first, end = ::sysconf(_SC_OPEN_MAX); number < end; ++number) ::close(static_cast<int>(number));
}

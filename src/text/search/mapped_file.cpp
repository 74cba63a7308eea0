#include "text/search/mapped_file.hpp"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace ibwhy::text {
namespace {

// What the signal handler knows of the one mapping.
struct FaultGuard {
  std::atomic<bool> is_taken = false;
  std::atomic<bool> has_fired = false;
  char* start = nullptr;
  std::size_t size = 0;
  std::size_t page_bytes = 0;
  struct sigaction earlier{};
};

FaultGuard& fault_guard() {
  static constinit FaultGuard guard;
  return guard;
}

void put_zeros_at_fault(int number, siginfo_t* details, void* /*context*/) {
  FaultGuard& guard = fault_guard();
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(details->si_addr) - reinterpret_cast<std::uintptr_t>(guard.start);
  const std::size_t page = offset - offset % guard.page_bytes;
  if (details->si_code == BUS_ADRERR && offset < guard.size) {
    guard.has_fired = true;
    constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    if (mmap(guard.start + page, guard.size - page, PROT_READ, kFlags, -1, 0) != MAP_FAILED) return;
  }
  sigaction(number, &guard.earlier, nullptr);
  static_cast<void>(raise(number));
}

// Page faults are slow on network file systems, and fill the holes of a file in memory.
bool is_worth_mapping(int descriptor) {
  constexpr off_t kBlockBytes = 512;
  struct stat file{};
  struct statfs system{};
  if (fstat(descriptor, &file) != 0 || fstatfs(descriptor, &system) != 0) return false;
  switch (static_cast<std::uint32_t>(system.f_type)) {
    case EXT4_SUPER_MAGIC:
    case XFS_SUPER_MAGIC:
    case BTRFS_SUPER_MAGIC:
    case OVERLAYFS_SUPER_MAGIC:
    case TMPFS_MAGIC: return file.st_blocks >= file.st_size / kBlockBytes;
    default: return false;
  }
}

}  // namespace

MappedFile::MappedFile(const input::PlainFile& file) {
  FaultGuard& guard = fault_guard();
  if (!is_worth_mapping(file.descriptor) || guard.is_taken.exchange(true)) return;
  void* const start = mmap(nullptr, file.size, PROT_READ, MAP_SHARED, file.descriptor, 0);
  if (start == MAP_FAILED) {
    guard.is_taken = false;
    return;
  }
  guard.start = start_ = static_cast<char*>(start);
  guard.size = size_ = file.size;
  guard.page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  guard.has_fired = false;
  struct sigaction action{};
  action.sa_sigaction = put_zeros_at_fault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, &guard.earlier);
  madvise(start_, size_, MADV_SEQUENTIAL);
}

MappedFile::~MappedFile() {
  if (start_ == nullptr) return;
  munmap(start_ + released_, size_ - released_);
  sigaction(SIGBUS, &fault_guard().earlier, nullptr);
  fault_guard().is_taken = false;
}

bool MappedFile::has_lost_bytes() const { return start_ != nullptr && fault_guard().has_fired; }

void MappedFile::release_before(std::size_t offset) {
  constexpr std::size_t kStep = std::size_t{8} << 20U;
  for (; offset < size_ && released_ + kStep <= offset; released_ += kStep) munmap(start_ + released_, kStep);
}

}  // namespace ibwhy::text

// A large file searched where it lies in the page cache, which saves the kernel's copy: a third of the time.
#pragma once

#include <cstddef>
#include <string_view>

#include "input/stream.hpp"

namespace ibwhy::text {

// If the file shrinks meanwhile, as logrotate's copytruncate makes it, the lost bytes read as zeros.
// So the bytes may change under their reader.
class MappedFile {
 public:
  explicit MappedFile(const input::PlainFile& file);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  // Empty where reading is better, as on a network file system, or while another file is mapped.
  std::string_view bytes() const { return {start_, size_}; }
  bool has_lost_bytes() const;
  // Keeps the memory in use small. The bytes before `offset` must not be touched again.
  void release_before(std::size_t offset);

 private:
  char* start_ = nullptr;
  std::size_t size_ = 0;
  std::size_t released_ = 0;
};

}  // namespace ibwhy::text

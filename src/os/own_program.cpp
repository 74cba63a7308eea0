#include "os/own_program.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <new>

#include "base/error.hpp"
#include "os/descriptor.hpp"

namespace ibwhy::os {
namespace {

constexpr const char* kOwnFile = "/proc/self/exe";

std::string gzip_quickly(std::string bytes) {
  constexpr int kWindowWithGzipHeader = MAX_WBITS + 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kWindowWithGzipHeader, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);  // which cannot fail, given so much room
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::optional<PackedProgram> pack_program(const std::string& path, const std::string& processor) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  struct stat own{};
  if (!file.is_open() || ::fstat(file.get(), &status) != 0 || ::stat(kOwnFile, &own) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode) || status.st_uid != own.st_uid) return std::nullopt;
  std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
  for (std::size_t filled = 0; filled < bytes.size();) {
    const ssize_t got = ::read(file.get(), bytes.data() + filled, bytes.size() - filled);
    if (got <= 0) return std::nullopt;
    filled += static_cast<std::size_t>(got);
  }
  const std::size_t size = bytes.size();
  return PackedProgram{processor, size, gzip_quickly(std::move(bytes))};
}

}  // namespace

PackedProgram pack_own_program() {
  utsname system{};
  ::uname(&system);
  std::optional<PackedProgram> program = pack_program(kOwnFile, system.machine);
  if (!program) throw UserError(fmt::format("cannot read this program's own file: {}", std::strerror(errno)));
  return std::move(*program);
}

std::string release_file_name(const std::string& processor) { return "ibwhy-linux-" + processor; }

std::optional<PackedProgram> pack_program_beside(const std::string& processor) {
  std::error_code error;
  const std::filesystem::path own = std::filesystem::read_symlink(kOwnFile, error);
  if (error || processor.find('/') != std::string::npos) return std::nullopt;
  return pack_program(own.parent_path() / release_file_name(processor), processor);
}

}  // namespace ibwhy::os

#include "input/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <new>
#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"

namespace ibwhy::input {
namespace {

// By name: with all of them libarchive runs outside programs, and takes some logs for archives.
void enable(archive* reader, Kind kind) {
  if (kind == Kind::Tar) {
    archive_read_support_format_tar(reader);
    archive_read_set_format_option(reader, "tar", "read_concatenated_archives", "1");
  } else if (kind == Kind::Zip) {
    archive_read_support_format_zip_streamable(reader);
  } else {
    // A filter whose library was not built in would run an outside program too.
    if (archive_bzlib_version() != nullptr) archive_read_support_filter_bzip2(reader);
    if (archive_libzstd_version() != nullptr) archive_read_support_filter_zstd(reader);
    if (archive_liblz4_version() != nullptr) archive_read_support_filter_lz4(reader);
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
  }
}

// libarchive spells names in the thread's locale, and drops a zip member's whole path if it cannot.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const auto kUtf8 = find_utf8();
    earlier_ = ::uselocale(kUtf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { ::uselocale(earlier_); }

 private:
  // RHEL 7 has only the second.
  static locale_t find_utf8() {
    const locale_t neutral = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return neutral != nullptr ? neutral : ::newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);
  }

  locale_t earlier_ = nullptr;
};

std::string clean_path(const char* path) {
  std::string clean;
  for (const std::string_view name : split(path == nullptr ? "unnamed" : path, '/')) {
    if (name.empty() || name == ".") continue;
    if (!clean.empty()) clean += '/';
    clean += name;
  }
  return clean;
}

ArchiveReader::Member member_of(archive_entry* entry) {
  using Type = ArchiveReader::Member::Type;
  const std::string path = clean_path(archive_entry_pathname(entry));
  if (const char* target = archive_entry_hardlink(entry)) return {path, Type::HardLink, clean_path(target)};
  if (const char* target = archive_entry_symlink(entry)) return {path, Type::Link, target};
  if (archive_entry_filetype(entry) == AE_IFDIR) return {path, Type::Folder};
  return {path, archive_entry_filetype(entry) == AE_IFREG ? Type::File : Type::Special};
}

class LibarchiveReader final : public ArchiveReader {
 public:
  LibarchiveReader(Stream& source, Kind kind) : ArchiveReader(source), archive_(archive_read_new()) {
    if (archive_ == nullptr) throw std::bad_alloc();
    enable(archive_, kind);
    const auto read = [](archive* /*reader*/, void* self, const void** block) {
      const std::span<char> bytes = static_cast<LibarchiveReader*>(self)->read_source();
      *block = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    };
    is_readable_ = archive_read_open(archive_, this, nullptr, read, nullptr) >= ARCHIVE_WARN;
    if (!is_readable_) note_failure();
  }

  ~LibarchiveReader() override { archive_read_free(archive_); }

  std::optional<Member> next_member() override {
    if (!is_readable_) return std::nullopt;
    const Utf8Locale locale;
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_, &entry);
    // A warning is about a name that the locale cannot spell.
    is_in_member_ = is_readable_ = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    if (is_readable_) return member_of(entry);
    if (status != ARCHIVE_EOF) note_failure();
    return std::nullopt;
  }

  std::string_view next_block() override {
    while (is_in_member_) {
      const void* block = nullptr;
      std::size_t size = 0;
      la_int64_t offset = 0;
      const int status = archive_read_data_block(archive_, &block, &size, &offset);
      is_in_member_ = status == ARCHIVE_OK;
      if (status == ARCHIVE_FATAL) is_readable_ = false;
      if (status != ARCHIVE_OK && status != ARCHIVE_EOF) note_failure();
      if (std::cmp_greater(offset, limits::kDictionaryBytes) && has_unlimited_dictionary()) {
        is_in_member_ = is_readable_ = false;
        note_error(kDictionaryTooLarge);
      }
      if (status >= ARCHIVE_WARN && size > 0) return {static_cast<const char*>(block), size};
    }
    return {};
  }

  int layers() const override { return std::max(1, archive_filter_count(archive_) - 1); }

 private:
  // zstd has the same limit on its dictionary built in.
  void note_failure() {
    const char* message = archive_error_string(archive_);
    note_error(message != nullptr && contains(message, "requires too much memory") ? kDictionaryTooLarge : message);
  }

  // A zip member's dictionary may be of any size, but fills only as far as the member has been unpacked.
  bool has_unlimited_dictionary() const {
    const std::string_view format = archive_format_name(archive_);
    return format.ends_with("(lzma)") || format.ends_with("(xz)");
  }

  archive* archive_;
  bool is_readable_ = false;
  bool is_in_member_ = false;
};

}  // namespace

std::unique_ptr<ArchiveReader> open_archive(Stream& source, Kind kind) {
  return std::make_unique<LibarchiveReader>(source, kind);
}

}  // namespace ibwhy::input

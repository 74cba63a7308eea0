// Makes archives in memory.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <string>
#include <vector>

namespace ibwhy::input {

struct Item {
  std::string path;
  std::string content;
  std::string link;
};

inline std::string packed(int format, int filter, const std::vector<Item>& items) {
  std::string bytes;
  archive* writer = archive_write_new();
  archive_write_set_format(writer, format);
  archive_write_add_filter(writer, filter);
  archive_write_set_bytes_in_last_block(writer, 1);
  const auto append = [](archive* /*writer*/, void* target, const void* block, std::size_t size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(block), size);
    return static_cast<la_ssize_t>(size);
  };
  archive_write_open(writer, &bytes, nullptr, append, nullptr);
  for (const Item& item : items) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, item.path.c_str());
    archive_entry_set_filetype(entry, item.link.empty() ? AE_IFREG : AE_IFLNK);
    if (!item.link.empty()) archive_entry_set_symlink(entry, item.link.c_str());
    archive_entry_set_size(entry, static_cast<la_int64_t>(item.content.size()));
    archive_write_header(writer, entry);
    archive_write_data(writer, item.content.data(), item.content.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes;
}

inline std::string compressed(const std::string& text, int filter = ARCHIVE_FILTER_GZIP) {
  return packed(ARCHIVE_FORMAT_RAW, filter, {{"data", text}});
}

inline std::string tar(const std::vector<Item>& items) {
  return packed(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_NONE, items);
}
inline std::string zip(const std::vector<Item>& items) {
  return packed(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, items);
}

}  // namespace ibwhy::input

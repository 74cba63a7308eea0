#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "input/archive_reader.hpp"
#include "input/walk.hpp"
#include "input/workbooks/package.hpp"

namespace ibwhy::input {

// Takes the wrappings off one file, and holds all that is nested in it to one set of limits.
class Unpacker {
 public:
  explicit Unpacker(Visitor& visitor) : visitor_(visitor) {}

  void unpack(Stream& stream, int nesting = 0);

 private:
  class MemberStream;

  void unpack_archive(Stream& stream, Kind kind, int nesting);
  void unpack_members(ArchiveReader& reader, const std::string& name, Kind kind, int nesting);
  void unpack_package(Package& package, int nesting);
  void unpack_document(Stream& stream, Kind kind, int nesting);
  void unpack_mailbox(const std::string& name, std::string_view mailbox, int nesting);
  void unpack_mail(const std::string& name, std::string_view message, int nesting);
  void unpack_html(const std::string& name, std::string_view html, int nesting);
  void unpack_bytes(std::string name, std::string bytes, int nesting);

  // These add a gap at the limit, after which nothing more is read.
  bool admit_member(const std::string& container);
  bool admit_bytes(const std::string& name, std::size_t bytes);
  void report_nesting(const std::string& name);

  Visitor& visitor_;
  const ArchiveReader* outermost_ = nullptr;
  std::uint64_t unpacked_bytes_ = 0;
  std::size_t members_ = 0;
  bool has_stopped_ = false;
  std::string last_damaged_;
};

}  // namespace ibwhy::input

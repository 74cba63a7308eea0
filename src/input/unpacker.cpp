#include "input/unpacker.hpp"

#include <fmt/format.h>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "base/utf8.hpp"
#include "input/html.hpp"
#include "input/mail.hpp"
#include "input/own_report.hpp"
#include "input/read_all.hpp"
#include "input/saved_trees.hpp"
#include "input/workbooks/binary_workbook.hpp"
#include "input/workbooks/sheet_builder.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::input {
namespace {

// macOS adds one of these for each file that it packs.
bool is_resource_fork(const std::string& path) { return path.starts_with("._") || contains(path, "/._"); }

std::unique_ptr<ArchiveReader> open_reader(Stream& stream, Kind kind) {
  if (kind == Kind::Gzip) return open_gzip(stream);
  return kind == Kind::Xz ? open_xz(stream) : open_archive(stream, kind);
}

Gap failure_of(const std::string& name, const std::string& error) {
  if (error != kDictionaryTooLarge) return make_gap<GapKind::ArchiveDamaged>({name}, error);
  return make_gap<GapKind::ArchiveDictionaryTooLarge>({name}, limits::kDictionaryBytes / limits::kMebibyte);
}

}  // namespace

// The current member of an archive.
class Unpacker::MemberStream final : public Stream {
 public:
  MemberStream(std::string name, ArchiveReader& reader, Kind kind, Unpacker& unpacker)
      : Stream(std::move(name)), reader_(reader), unpacker_(unpacker), expands_(kind != Kind::Tar) {}

  // libarchive would skip the rest by itself, but outside the limits.
  void skip_rest() {
    while (refill()) block_ = {};
  }

 private:
  bool refill() {
    if (unpacker_.has_stopped_) return false;
    if (!block_.empty()) return true;
    block_ = reader_.next_block();
    return !block_.empty() && (!expands_ || unpacker_.admit_bytes(name(), block_.size()));
  }

  std::size_t read_some(std::span<char> buffer) override {
    if (!refill()) return 0;
    const std::size_t size = block_.copy(buffer.data(), buffer.size());
    block_.remove_prefix(size);
    return size;
  }

  ArchiveReader& reader_;
  Unpacker& unpacker_;
  bool expands_;
  std::string_view block_;
};

void Unpacker::unpack(Stream& stream, int nesting) {
  if (is_own_report(stream)) return visitor_.on_report(stream.name());
  const std::string_view start = stream.peek(kSniffBytes);
  if (start.empty()) return;
  const Kind kind = sniff(start);
  if (kind == Kind::CompoundFile) {
    std::optional<Gap> refusal = refuse_binary_workbook(stream);
    refusal ? visitor_.on_gap(std::move(*refusal)) : visitor_.on_stream(stream);
  } else if (kind == Kind::Text) {
    if (is_too_deep_json(start)) {
      visitor_.on_gap(make_gap<GapKind::DocumentTooDeep>({stream.name()}, "JSON", limits::kMarkupDepth));
    }
    visitor_.on_stream(stream);
  } else if (nesting >= limits::kArchiveNesting) {
    report_nesting(stream.name());
  } else if (kind == Kind::Mailbox || kind == Kind::Mail || kind == Kind::Html) {
    unpack_document(stream, kind, nesting + 1);
  } else {
    unpack_archive(stream, kind, nesting);
  }
}

void Unpacker::unpack_archive(Stream& stream, Kind kind, int nesting) {
  const std::unique_ptr<ArchiveReader> opened = open_reader(stream, kind);
  ArchiveReader& reader = *opened;
  nesting += reader.layers();
  if (nesting > limits::kArchiveNesting || contains(reader.error(), "too many filters")) {
    report_nesting(stream.name());
    return;
  }
  const ArchiveReader* const outer = outermost_;
  if (outer == nullptr) outermost_ = &reader;
  unpack_members(reader, stream.name(), kind, nesting);
  outermost_ = outer;

  // A tar file and its compression end early together, under one name.
  if (reader.error().empty() || has_stopped_ || last_damaged_ == stream.name()) return;
  last_damaged_ = stream.name();
  visitor_.on_gap(failure_of(stream.name(), reader.error()));
}

void Unpacker::unpack_members(ArchiveReader& reader, const std::string& name, Kind kind, int nesting) {
  SavedTrees trees;
  Package package(name);
  while (!has_stopped_) {
    const std::optional<ArchiveReader::Member> member = reader.next_member();
    if (!member || !admit_member(name)) break;
    const std::string path = kind == Kind::Compressed ? "" : member->path;
    MemberStream content(path.empty() ? name : name + "/" + path, reader, kind, *this);
    if (const std::optional<std::size_t> root_size = find_tree_root(path)) {
      trees.add(*member, *root_size, content);
    } else if (member->type == ArchiveReader::Member::Type::File && !is_resource_fork(path)) {
      if (kind != Kind::Zip || !package.take(path, content)) unpack(content, nesting);
    }
    // The rest of the zip file is left alone, since it may take long to skip.
    if (package.is_too_large()) return visitor_.on_gap(workbook_too_large(name));
    content.skip_rest();
  }
  // Half a tree would look like missing adapters, and half a workbook like a whole plan.
  if (!reader.error().empty() || has_stopped_) return;
  trees.hand_over(name, visitor_);
  unpack_package(package, nesting);
}

void Unpacker::unpack_package(Package& package, int nesting) {
  if (!package.is_workbook()) {
    for (auto& [path, bytes] : package.take_parts())
      unpack_bytes(package.name() + "/" + path, std::move(bytes), nesting);
    return;
  }
  // A few bytes can stand for many cells, so those count as unpacked too.
  const Package::Content content = package.read_workbook();
  if (!admit_bytes(package.name(), content.bytes)) return;
  content.problem ? visitor_.on_gap(*content.problem) : visitor_.on_workbook(content.workbook);
}

void Unpacker::unpack_document(Stream& stream, Kind kind, int nesting) {
  const std::optional<std::string> bytes = read_all(stream, limits::kDocumentBytes);
  if (!bytes) {
    visitor_.on_gap(make_gap<GapKind::DocumentTooLarge>({stream.name()}, kind == Kind::Html ? "HTML" : "mail",
                                                        limits::kDocumentBytes / limits::kMebibyte));
    return;
  }
  std::string_view document = *bytes;
  if (document.starts_with(kByteOrderMark)) document.remove_prefix(kByteOrderMark.size());
  if (kind == Kind::Mailbox) unpack_mailbox(stream.name(), document, nesting);
  if (kind == Kind::Mail) unpack_mail(stream.name(), document, nesting);
  if (kind == Kind::Html) unpack_html(stream.name(), document, nesting);
}

void Unpacker::unpack_mailbox(const std::string& name, std::string_view mailbox, int nesting) {
  const std::vector<std::string_view> messages = split_mailbox(mailbox);
  for (std::size_t index = 0; index < messages.size() && admit_member(name); ++index) {
    unpack_bytes(messages.size() == 1 ? name : fmt::format("{}/message {}", name, index + 1),
                 std::string(messages[index]), nesting);
  }
}

void Unpacker::unpack_mail(const std::string& name, std::string_view message, int nesting) {
  Mail mail = parse_mail(message);
  if (mail.problem) visitor_.on_gap(with_source(*mail.problem, {name}));
  for (std::size_t index = 0; index < mail.parts.size() && admit_member(name); ++index) {
    MailPart& part = mail.parts[index];
    if (part.file_name.empty() && index > 0) part.file_name = fmt::format("part {}", index + 1);
    const std::string part_name = part.file_name.empty() ? name : name + "/" + part.file_name;
    if (part.is_html && !is_own_report(part.content)) {
      unpack_html(part_name, part.content, nesting);
    } else {
      unpack_bytes(part_name, std::move(part.content), nesting);
    }
  }
}

// List archives show an HTML attachment as escaped source, so the text may be HTML again.
void Unpacker::unpack_html(const std::string& name, std::string_view html, int nesting) {
  HtmlText page = html_to_text(html);
  if (page.problem) visitor_.on_gap(with_source(*page.problem, {name}));
  unpack_bytes(name, std::move(page.text), nesting);
}

void Unpacker::unpack_bytes(std::string name, std::string bytes, int nesting) {
  MemoryStream stream(std::move(name), std::move(bytes));
  unpack(stream, nesting);
}

bool Unpacker::admit_member(const std::string& container) {
  if (!has_stopped_ && ++members_ > limits::kMembers) {
    has_stopped_ = true;
    visitor_.on_gap(make_gap<GapKind::TooManyFiles>({container}, limits::kMembers));
  }
  return !has_stopped_;
}

bool Unpacker::admit_bytes(const std::string& name, std::size_t bytes) {
  unpacked_bytes_ += bytes;
  if (unpacked_bytes_ <= limits::kFreeExpansionBytes + (limits::kExpansion * outermost_->bytes_read())) return true;
  has_stopped_ = true;
  visitor_.on_gap(
      make_gap<GapKind::ArchiveTooLarge>({name}, limits::kFreeExpansionBytes / limits::kMebibyte, limits::kExpansion));
  return false;
}

void Unpacker::report_nesting(const std::string& name) {
  visitor_.on_gap(make_gap<GapKind::ArchiveTooDeep>({name}, limits::kArchiveNesting));
}

}  // namespace ibwhy::input

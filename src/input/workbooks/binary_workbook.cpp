#include "input/workbooks/binary_workbook.hpp"

#include "base/limits.hpp"
#include "input/sniff.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::input {
namespace {

// The entries of a compound file's directory are aligned, and start with a name in UTF-16.
bool has_entry(std::string_view file, std::string_view name) {
  constexpr std::size_t kEntryBytes = 128;
  std::string wide;
  for (const char letter : name) wide += {letter, '\0'};
  for (std::size_t at = 0; at < file.size(); at += kEntryBytes) {
    if (file.substr(at).starts_with(wide)) return true;
  }
  return false;
}

}  // namespace

std::optional<Gap> refuse_binary_workbook(Stream& stream) {
  std::size_t size = kSniffBytes;
  while (size < limits::kDocumentBytes && stream.peek(size).size() == size) size *= 2;
  const std::string_view file = stream.peek(size);
  // A mail or a text may have a workbook inside it.
  if (has_entry(file, "__substg1") || has_entry(file, "WordDocument")) return std::nullopt;
  if (has_entry(file, "EncryptedPackage")) return make_gap<GapKind::WorkbookEncrypted>({stream.name()});
  if (!has_entry(file, "Workbook") && !has_entry(file, "Book")) return std::nullopt;
  return make_gap<GapKind::WorkbookInOtherFormat>({stream.name()}, ".xls");
}

}  // namespace ibwhy::input

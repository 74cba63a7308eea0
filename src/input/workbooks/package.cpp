#include "input/workbooks/package.hpp"

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "input/read_all.hpp"
#include "input/workbooks/ods.hpp"
#include "input/workbooks/xlsx.hpp"
#include "input/workbooks/xml.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::input {
namespace {

using namespace std::string_view_literals;

bool is_markup(std::string_view path) { return path.ends_with(".xml") || path.ends_with(".rels"); }

bool is_main_part(std::string_view path) {
  return path.starts_with("xl/workbook") && (path.ends_with(".xml") || path.ends_with(".bin")) &&
         path.find('/', 3) == std::string_view::npos;
}

// Pictures, macros and the like. A zip file of logs may have a folder "xl" too.
bool is_attachment(std::string_view path) {
  constexpr std::array kFolders{"xl/media/"sv, "xl/embeddings/"sv, "xl/pivotCache/"sv, "xl/externalLinks/"sv,
                                "xl/model/"sv, "xl/calcChain"sv,   "docProps/"sv,      "customXml/"sv};
  return std::ranges::any_of(kFolders, [&](std::string_view folder) { return path.starts_with(folder); }) ||
         (path.starts_with("xl/") && (path.ends_with(".bin") || path.ends_with(".vml")));
}

bool is_xlsx_part(std::string_view path) {
  constexpr std::array kStarts{"xl/"sv, "_rels/"sv, "[Content_Types]"sv, "docMetadata/"sv, "customUI/"sv};
  return is_markup(path) &&
         std::ranges::any_of(kStarts, [&](std::string_view start) { return path.starts_with(start); });
}

// OpenDocument puts this member first.
bool declares_spreadsheet(const std::string& path, Stream& content) {
  constexpr std::string_view kType = "application/vnd.oasis.opendocument.spreadsheet";
  return path == "mimetype" && content.peek(kType.size()) == kType;
}

}  // namespace

bool Package::take(const std::string& path, Stream& content) {
  is_open_document_ |= declares_spreadsheet(path, content);
  if (is_main_part(path)) workbook_part_ = path;
  if (is_open_document_ ? path != kOdsContent : is_attachment(path)) return true;
  if (!is_open_document_ && !is_xlsx_part(path)) return false;
  std::optional<std::string> bytes = read_all(content, limits::kWorkbookBytes - bytes_);
  is_too_large_ |= !bytes;
  if (bytes) {
    bytes_ += bytes->size();
    parts_[path] = std::move(*bytes);
  }
  return true;
}

Package::Content Package::read_workbook() {
  if (workbook_part_.ends_with(".bin")) return {.problem = make_gap<GapKind::WorkbookInOtherFormat>({name_}, ".xlsb")};
  SheetBuilder sheets;
  try {
    is_open_document_ ? read_ods(parts_[std::string(kOdsContent)], sheets)
                      : read_xlsx(take_parts(), workbook_part_, sheets);
  } catch (const WorkbookRefusal& refusal) {
    return {.problem = with_source(refusal.gap, {name_}), .bytes = sheets.bytes()};
  }
  return {.workbook = {name_, sheets.take_sheets()}, .bytes = sheets.bytes()};
}

}  // namespace ibwhy::input

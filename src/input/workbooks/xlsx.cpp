#include "input/workbooks/xlsx.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/strings.hpp"
#include "input/workbooks/xlsx_dates.hpp"
#include "input/workbooks/xml.hpp"

namespace ibwhy::input {
namespace {

bool is_true(std::string_view value) { return value == "1" || value == "true"; }

// workbook.xml and its relationships: which sheets there are, and in which parts.
struct Contents final : XmlHandler {
  struct Entry {
    std::string name;
    std::string id;
    bool is_hidden = false;
  };

  explicit Contents(SheetBuilder& sheets) : budget(sheets) {}

  void open(std::string_view tag, const XmlAttributes& attributes) override {
    constexpr std::uint64_t kCellsForEntry = 10;
    if (tag == "workbookPr") counts_from_1904 |= is_true(attributes["date1904"]);
    if (tag == "calcPr") awaits_calculation |= is_true(attributes["fullCalcOnLoad"]);
    if (tag == "sheet" || tag == "Relationship") budget.spend(kCellsForEntry);
    if (tag == "sheet") {
      const bool is_hidden = attributes["state"] == "hidden" || attributes["state"] == "veryHidden";
      entries.push_back({std::string(attributes["name"]), std::string(attributes["id"]), is_hidden});
    } else if (tag == "Relationship") {
      const std::string_view target = attributes["Target"];
      const std::string path = target.starts_with('/') ? std::string(target.substr(1)) : fmt::format("xl/{}", target);
      paths[std::string(attributes["Id"])] = path;
      if (attributes["Type"].ends_with("/sharedStrings")) strings_path = path;
      if (attributes["Type"].ends_with("/styles")) styles_path = path;
    }
  }

  std::string path_of(std::size_t sheet) const {
    const auto found = paths.find(entries[sheet].id);
    return found != paths.end() ? found->second : fmt::format("xl/worksheets/sheet{}.xml", sheet + 1);
  }

  SheetBuilder& budget;
  std::vector<Entry> entries;
  std::map<std::string, std::string> paths;  // by id
  std::string strings_path = "xl/sharedStrings.xml";
  std::string styles_path = "xl/styles.xml";
  bool counts_from_1904 = false;
  bool awaits_calculation = false;
};

// Joins the runs of a rich text or takes a value, and leaves out formulas and the hints on how to say a word.
class CellText : public XmlHandler {
 public:
  void add(std::string_view text) final {
    if (is_in_text_ && !is_in_hint_) text_ += text;
  }

 protected:
  void follow(std::string_view tag, bool opens) {
    if (tag == "t" || tag == "v") is_in_text_ = opens;
    if (tag == "rPh") is_in_hint_ = opens;
  }

  std::string take_text() {
    constexpr std::string_view kCarriageReturn = "_x000D_";
    std::string text;
    std::string_view rest = text_;
    for (std::size_t at = 0; (at = rest.find(kCarriageReturn)) != std::string_view::npos;) {
      text += rest.substr(0, at);
      rest.remove_prefix(at + kCarriageReturn.size());
    }
    text += rest;
    text_.clear();
    return text;
  }

 private:
  std::string text_;
  bool is_in_text_ = false;
  bool is_in_hint_ = false;
};

struct SharedStrings final : CellText {
  explicit SharedStrings(SheetBuilder& sheets) : budget(sheets) {}

  void open(std::string_view tag, const XmlAttributes& /*attributes*/) override { follow(tag, true); }

  void close(std::string_view tag) override {
    follow(tag, false);
    if (tag != "si") return;
    budget.spend(1);
    texts.push_back(take_text());
  }

  SheetBuilder& budget;
  std::vector<std::string> texts;
};

struct CellPlace {
  std::uint64_t row = 0;
  std::uint64_t column = 0;
};

// "AB12"
std::optional<CellPlace> parse_place(std::string_view text) {
  constexpr std::size_t kMostLetters = 3;
  constexpr std::uint64_t kAlphabet = 26;
  const std::size_t letters = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  const auto row = letters > 0 && letters <= kMostLetters ? parse_number(text.substr(letters)) : std::nullopt;
  if (!row) return std::nullopt;
  std::uint64_t column = 0;
  for (const char letter : text.substr(0, letters))
    column = (column * kAlphabet) + static_cast<std::uint64_t>(letter - 'A') + 1;
  return CellPlace{*row, column - 1};
}

class Worksheet final : public CellText {
 public:
  Worksheet(std::string part, const Contents& contents, const SharedStrings& strings, const NumberStyles& styles,
            SheetBuilder& sheets)
      : part_(std::move(part)), contents_(contents), strings_(strings), styles_(styles), sheets_(sheets) {}

  void open(std::string_view tag, const XmlAttributes& attributes) override {
    follow(tag, true);
    if (tag == "row") {
      place_ = {.row = parse_number(attributes["r"]).value_or(place_.row + 1)};
    } else if (tag == "c") {
      if (const std::string_view place = attributes["r"]; !place.empty()) place_ = place_at(place);
      type_ = attributes["t"];
      style_ = parse_number(attributes["s"]).value_or(0);
      has_formula_ = false;
    } else if (tag == "f") {
      has_formula_ = true;
    } else if (const std::string_view range = tag == "mergeCell" ? attributes["ref"] : ""; contains(range, ":")) {
      const CellPlace first = place_at(range.substr(0, range.find(':')));
      sheets_.merge_down(first.row, first.column, place_at(range.substr(range.find(':') + 1)).row);
    }
  }

  void close(std::string_view tag) override {
    follow(tag, false);
    if (tag == "c") sheets_.put(place_.row, place_.column++, shown(take_text()));
  }

 private:
  CellPlace place_at(std::string_view text) const {
    const std::optional<CellPlace> place = parse_place(text);
    if (!place) refuse_damaged(part_);
    return *place;
  }

  std::string shown(const std::string& stored) const {
    if (stored.empty()) return has_formula_ && type_ != "str" ? "=" : "";
    // A library that cannot calculate, such as XlsxWriter, saves 0 and leaves the work to whoever opens the file.
    if (has_formula_ && stored == "0" && contents_.awaits_calculation) return "=";
    if (type_.empty() || type_ == "n") return styles_.shown(stored, style_);
    if (type_ == "b") return is_true(stored) ? "TRUE" : "FALSE";
    if (type_ != "s") return stored;
    const std::optional<std::uint64_t> index = parse_number(trim(stored));
    if (!index || *index >= strings_.texts.size()) refuse_damaged(part_);
    return strings_.texts[*index];
  }

  std::string part_;
  const Contents& contents_;
  const SharedStrings& strings_;
  const NumberStyles& styles_;
  SheetBuilder& sheets_;
  CellPlace place_;
  std::string type_;
  std::uint64_t style_ = 0;
  bool has_formula_ = false;
};

// Uses the part up, so that many sheets cannot name a single large one.
bool parse_part(Parts& parts, const std::string& path, XmlHandler& handler) {
  const auto part = parts.extract(path);
  if (part) parse_xml(path, part.mapped(), handler);
  return !part.empty();
}

}  // namespace

void read_xlsx(Parts parts, const std::string& workbook_part, SheetBuilder& sheets) {
  Contents contents(sheets);
  parse_part(parts, workbook_part, contents);
  parse_part(parts, fmt::format("xl/_rels/{}.rels", workbook_part.substr(workbook_part.find('/') + 1)), contents);
  SharedStrings strings(sheets);
  parse_part(parts, contents.strings_path, strings);
  NumberStyles styles(sheets, contents.counts_from_1904);
  parse_part(parts, contents.styles_path, styles);
  for (std::size_t index = 0; index < contents.entries.size(); ++index) {
    const std::string path = contents.path_of(index);
    Worksheet worksheet(path, contents, strings, styles, sheets);
    if (!parse_part(parts, path, worksheet)) refuse_damaged(path);
    sheets.end_sheet(contents.entries[index].name, contents.entries[index].is_hidden);
  }
}

}  // namespace ibwhy::input

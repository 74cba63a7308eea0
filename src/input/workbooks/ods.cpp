#include "input/workbooks/ods.hpp"

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "input/workbooks/xml.hpp"

namespace ibwhy::input {
namespace {

std::uint64_t count_in(std::string_view attribute) {
  return std::clamp<std::uint64_t>(parse_number(attribute).value_or(1), 1, UINT32_MAX);
}

bool is_cell(std::string_view tag) { return tag == "table-cell" || tag == "covered-table-cell"; }

// Comments and drawings stand inside cells, and have paragraphs and even tables of their own.
bool is_overlay(std::string_view tag) { return tag == "annotation" || tag == "frame" || tag == "custom-shape"; }

class OdsContent final : public XmlHandler {
 public:
  explicit OdsContent(SheetBuilder& sheets) : sheets_(sheets) {}

  void open(std::string_view tag, const XmlAttributes& attributes) override {
    if (is_overlay(tag)) ++overlays_;
    if (overlays_ > 0) return;
    if (is_cell(tag)) {
      open_cell(attributes);
    } else if (tag == "p" || tag == "s" || tag == "tab" || tag == "line-break") {
      is_in_paragraph_ |= tag == "p";
      if (!text_.empty()) text_ += ' ';
    } else if (tag == "table-row") {
      rows_ = count_in(attributes["number-rows-repeated"]);
      column_ = 0;
    } else if (tag == "table") {
      name_ = attributes["name"];
      is_hidden_ = hidden_styles_.contains(std::string(attributes["style-name"]));
      row_ = 1;
    } else if (tag == "style") {
      style_ = attributes["name"];
    } else if (tag == "table-properties" && attributes["display"] == "false") {
      sheets_.spend(2, style_.size());
      hidden_styles_.insert(style_);
    }
  }

  void close(std::string_view tag) override {
    if (is_overlay(tag)) --overlays_;
    if (overlays_ > 0) return;
    if (is_cell(tag)) close_cell();
    if (tag == "p") is_in_paragraph_ = false;
    if (tag == "table-row") row_ += rows_;
    if (tag == "table") sheets_.end_sheet(name_, is_hidden_);
  }

  void add(std::string_view text) override {
    if (is_in_paragraph_ && overlays_ == 0) text_ += text;
  }

 private:
  void open_cell(const XmlAttributes& attributes) {
    columns_ = count_in(attributes["number-columns-repeated"]);
    date_ = attributes["date-value"];
    number_ = attributes["value"];
    text_.clear();
    sheets_.merge_down(row_, column_, row_ + count_in(attributes["number-rows-spanned"]) - 1);
  }

  void close_cell() {
    if (!date_.empty()) text_ = date_;
    if (!number_.empty() && (text_.empty() || parse_real(text_))) text_ = plain_number(number_);
    for (std::uint64_t row = 0; !text_.empty() && row < rows_; ++row) {
      for (std::uint64_t column = 0; column < columns_; ++column) sheets_.put(row_ + row, column_ + column, text_);
    }
    column_ += columns_;
  }

  SheetBuilder& sheets_;
  std::set<std::string> hidden_styles_;
  std::string style_;
  std::string name_;
  bool is_hidden_ = false;
  std::uint64_t row_ = 1;
  std::uint64_t column_ = 0;
  std::uint64_t rows_ = 1;  // equal neighbours are written once
  std::uint64_t columns_ = 1;
  std::string text_;
  std::string date_;
  std::string number_;
  int overlays_ = 0;
  bool is_in_paragraph_ = false;
};

}  // namespace

void read_ods(std::string_view content, SheetBuilder& sheets) {
  OdsContent handler(sheets);
  parse_xml(kOdsContent, content, handler);
}

}  // namespace ibwhy::input

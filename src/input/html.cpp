#include "input/html.hpp"

#include <glib.h>
#include <libxml/HTMLparser.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <vector>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::input {
namespace {

using namespace std::string_view_literals;

constexpr std::array kBlocks = {"address"sv, "article"sv, "blockquote"sv, "dd"sv,    "details"sv, "div"sv,
                                "dt"sv,      "footer"sv,  "h1"sv,         "h2"sv,    "h3"sv,      "h4"sv,
                                "h5"sv,      "h6"sv,      "header"sv,     "hr"sv,    "li"sv,      "p"sv,
                                "pre"sv,     "section"sv, "summary"sv,    "table"sv, "title"sv,   "tr"sv};

bool is_block(std::string_view tag) { return std::ranges::find(kBlocks, tag) != kBlocks.end(); }

std::string_view view_of(const xmlChar* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

bool is_preformatted(std::string_view tag, const xmlChar** attributes) {
  for (; attributes != nullptr && attributes[0] != nullptr; attributes += 2) {
    if (view_of(attributes[0]) != "style") continue;
    std::string style = to_lower(view_of(attributes[1]));
    std::erase(style, ' ');
    if (contains(style, "white-space:pre")) return true;
  }
  return tag == "pre" || tag == "code" || tag == "textarea" || tag == "xmp";
}

class TextBuilder {
 public:
  // Returns false when the nesting is too deep to go on.
  bool open(std::string_view tag, const xmlChar** attributes) {
    const Element parent = open_.empty() ? Element{} : open_.back();
    open_.push_back({.is_hidden = parent.is_hidden || tag == "script" || tag == "style",
                     .keeps_lines = parent.keeps_lines || is_preformatted(tag, attributes)});
    if (tag == "br") end_line();
    if (is_block(tag)) finish_line();
    if (tag == "td" || tag == "th") is_at_soft_break_ = true;
    if (open_.size() <= limits::kMarkupDepth) return true;
    result_.problem = make_gap<GapKind::DocumentTooDeep>({}, "HTML", limits::kMarkupDepth);
    return false;
  }

  void close(std::string_view tag) {
    if (!open_.empty()) open_.pop_back();
    if (is_block(tag)) finish_line();
  }

  void add(std::string_view characters) {
    const Element element = open_.empty() ? Element{} : open_.back();
    if (element.is_hidden) return;
    for (const char character : characters) {
      if (element.keeps_lines) {
        put(character);
      } else {
        put_flowing(character);
      }
    }
  }

  HtmlText finish() {
    finish_line();
    return std::move(result_);
  }

 private:
  struct Element {
    bool is_hidden = false;
    bool keeps_lines = false;
  };

  bool is_at_line_start() const { return result_.text.empty() || result_.text.back() == '\n'; }

  void end_line() {
    result_.text += '\n';
    is_at_soft_break_ = false;
  }

  void finish_line() {
    if (!is_at_line_start()) end_line();
  }

  // A line break in the source is one space, together with the indentation after it. Other spacing is kept, as it
  // may part a tool's columns.
  void put_flowing(char character) {
    if (character == '\n' || character == '\r') {
      is_at_soft_break_ = true;
    } else if (!is_at_soft_break_ || (character != ' ' && character != '\t')) {
      put(character);
    }
  }

  void put(char character) {
    std::string& text = result_.text;
    if (is_at_soft_break_ && !is_at_line_start() && text.back() != ' ') text += ' ';
    is_at_soft_break_ = false;
    text += character;
    constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
    if (text.ends_with(kNoBreakSpace)) text.replace(text.size() - kNoBreakSpace.size(), kNoBreakSpace.size(), " ");
  }

  HtmlText result_;
  std::vector<Element> open_;
  bool is_at_soft_break_ = false;
};

TextBuilder& builder_of(void* parser) {
  return *static_cast<TextBuilder*>(static_cast<htmlParserCtxt*>(parser)->_private);
}

xmlSAXHandler text_handler() {
  xmlSAXHandler handler{};
  handler.startElement = [](void* parser, const xmlChar* tag, const xmlChar** attributes) {
    if (!builder_of(parser).open(view_of(tag), attributes)) xmlStopParser(static_cast<htmlParserCtxt*>(parser));
  };
  handler.endElement = [](void* parser, const xmlChar* tag) { builder_of(parser).close(view_of(tag)); };
  handler.characters = [](void* parser, const xmlChar* text, int size) {
    builder_of(parser).add({reinterpret_cast<const char*>(text), static_cast<std::size_t>(size)});
  };
  handler.ignorableWhitespace = handler.characters;
  return handler;
}

// libxml2 compares each attribute with all before it, and each name with many others. It reports a tag only at its end,
// so these limits are kept by handing it the page a piece at a time.
struct PageFeed {
  std::string_view rest;
  const htmlParserCtxt* parser = nullptr;
  std::optional<Gap> problem;

  int read(char* buffer, int size) {
    constexpr int kSlotsPerAttribute = 4;  // a name and a value, in a list that doubles
    if (parser->maxatts > kSlotsPerAttribute * limits::kHtmlAttributes) {
      problem = make_gap<GapKind::HtmlTooManyAttributes>({}, limits::kHtmlAttributes);
    } else if (xmlDictSize(parser->dict) > limits::kHtmlNames) {
      problem = make_gap<GapKind::HtmlTooManyNames>({}, limits::kHtmlNames);
    }
    const std::size_t copied = problem ? 0 : rest.copy(buffer, static_cast<std::size_t>(size));
    rest.remove_prefix(copied);
    return static_cast<int>(copied);
  }
};

}  // namespace

HtmlText html_to_text(std::string_view html) {
  // libxml2 stops at a NUL, and at a byte that its encoding does not allow. Latin-1 allows all.
  std::string bytes(html);
  std::ranges::replace(bytes, '\0', ' ');
  const char* encoding = g_utf8_validate(bytes.c_str(), -1, nullptr) != 0 ? "UTF-8" : "ISO-8859-1";

  const std::unique_ptr<htmlParserCtxt, decltype(&htmlFreeParserCtxt)> parser(htmlNewParserCtxt(), htmlFreeParserCtxt);
  if (!parser) throw std::bad_alloc();
  TextBuilder builder;
  *parser->sax = text_handler();
  parser->_private = &builder;
  constexpr int kOptions = HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC;
  PageFeed feed{bytes, parser.get()};
  const auto read = [](void* from, char* buffer, int size) { return static_cast<PageFeed*>(from)->read(buffer, size); };
  xmlFreeDoc(htmlCtxtReadIO(parser.get(), read, nullptr, &feed, nullptr, encoding, kOptions));
  HtmlText page = builder.finish();
  if (!page.problem) page.problem = std::move(feed.problem);
  return page;
}

}  // namespace ibwhy::input

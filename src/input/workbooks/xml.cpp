#include "input/workbooks/xml.hpp"

#include <libxml/parser.h>

#include <exception>
#include <memory>
#include <new>

#include "base/limits.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::input {
namespace {

constexpr std::size_t kAttributeSlots = 5;  // its name, prefix and namespace, and both ends of its value

std::string_view text_of(const xmlChar* text) { return reinterpret_cast<const char*>(text); }

std::string_view text_of(const xmlChar* start, const xmlChar* end) {
  return {reinterpret_cast<const char*>(start), static_cast<std::size_t>(end - start)};
}

struct XmlRun {
  std::string_view part;
  std::string_view rest;
  XmlHandler& handler;
  xmlParserCtxt* parser = nullptr;
  int depth = 0;
  bool is_too_intricate = false;
  std::exception_ptr failure;

  // No exception may pass through libxml2.
  template <typename Step>
  static void guarded(void* context, const Step& step) {
    XmlRun& run = *static_cast<XmlRun*>(context);
    try {
      if (!run.failure) step(run);
    } catch (...) {
      run.failure = std::current_exception();
      xmlStopParser(run.parser);
    }
  }

  // libxml2's work grows with the square of attributes, namespaces and names, and it reports a tag only at its end.
  // So they are counted whenever it asks for more text.
  int read(char* buffer, int size) {
    constexpr int kRoomForAttributes = 4 * static_cast<int>(kAttributeSlots) * limits::kHtmlAttributes;
    is_too_intricate |= parser != nullptr &&
                        (parser->maxatts > kRoomForAttributes ||  // a list that doubles
                         parser->nsNr > 2 * limits::kHtmlAttributes || xmlDictSize(parser->dict) > limits::kHtmlNames);
    const bool has_failed = is_too_intricate || (parser != nullptr && parser->wellFormed == 0);
    const std::size_t copied = has_failed ? 0 : rest.copy(buffer, static_cast<std::size_t>(size));
    rest.remove_prefix(copied);
    return static_cast<int>(copied);
  }
};

void open_element(void* context, const xmlChar* tag, const xmlChar* /*prefix*/, const xmlChar* /*uri*/,
                  int /*namespace_count*/, const xmlChar** /*namespaces*/, int count, int /*defaulted*/,
                  const xmlChar** attributes) {
  XmlRun::guarded(context, [&](XmlRun& run) {
    if (++run.depth > limits::kMarkupDepth) {
      throw WorkbookRefusal{make_gap<GapKind::DocumentTooDeep>({}, "XML", limits::kMarkupDepth)};
    }
    run.is_too_intricate |= count > limits::kHtmlAttributes;
    run.handler.open(text_of(tag), XmlAttributes({attributes, static_cast<std::size_t>(count) * kAttributeSlots}));
  });
}

xmlSAXHandler xml_callbacks() {
  xmlSAXHandler callbacks{};
  callbacks.initialized = XML_SAX2_MAGIC;
  callbacks.startElementNs = open_element;
  callbacks.endElementNs = [](void* context, const xmlChar* tag, const xmlChar* /*prefix*/, const xmlChar* /*uri*/) {
    XmlRun::guarded(context, [&](XmlRun& run) {
      --run.depth;
      run.handler.close(text_of(tag));
    });
  };
  callbacks.characters = [](void* context, const xmlChar* text, int size) {
    XmlRun::guarded(context, [&](XmlRun& run) { run.handler.add(text_of(text, text + size)); });
  };
  callbacks.ignorableWhitespace = callbacks.cdataBlock = callbacks.characters;
  // No spreadsheet writes a document type, and without one there are no entities to expand or to fetch.
  callbacks.internalSubset = [](void* context, const xmlChar* /*name*/, const xmlChar* /*id*/, const xmlChar* /*uri*/) {
    XmlRun::guarded(context, [](XmlRun& run) { refuse_damaged(run.part); });
  };
  callbacks.serror = [](void* /*context*/, auto /*error*/) {};
  return callbacks;
}

}  // namespace

void refuse_damaged(std::string_view part) { throw WorkbookRefusal{make_gap<GapKind::WorkbookDamaged>({}, part)}; }

std::string_view XmlAttributes::operator[](std::string_view name) const {
  for (std::size_t at = 0; at < slots_.size(); at += kAttributeSlots) {
    if (text_of(slots_[at]) == name) return text_of(slots_[at + 3], slots_[at + 4]);
  }
  return {};
}

void parse_xml(std::string_view part, std::string_view xml, XmlHandler& handler) {
  XmlRun run{.part = part, .rest = xml, .handler = handler};
  xmlSAXHandler callbacks = xml_callbacks();
  const auto read = [](void* from, char* buffer, int size) { return static_cast<XmlRun*>(from)->read(buffer, size); };
  const std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser(
      xmlCreateIOParserCtxt(&callbacks, &run, read, nullptr, &run, XML_CHAR_ENCODING_NONE), xmlFreeParserCtxt);
  if (!parser) throw std::bad_alloc();
  run.parser = parser.get();
  // Without NOENT, "&amp;" in an attribute would be handed over as "&#38;".
  xmlCtxtUseOptions(parser.get(), XML_PARSE_NOENT | XML_PARSE_NONET | XML_PARSE_IGNORE_ENC);
  const bool is_sound = xmlParseDocument(parser.get()) == 0;
  if (run.failure) std::rethrow_exception(run.failure);
  if (run.is_too_intricate) {
    throw WorkbookRefusal{make_gap<GapKind::WorkbookTooIntricate>({}, limits::kHtmlAttributes, limits::kHtmlNames)};
  }
  if (!is_sound) refuse_damaged(part);
}

}  // namespace ibwhy::input

#include "input/mail.hpp"

#include <gmime/gmime.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "input/sniff.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::input {
namespace {

template <typename Object>
auto owned(Object* object) {
  return std::unique_ptr<Object, decltype(&g_object_unref)>(object, g_object_unref);
}

bool has_type(GMimeObject* object, const char* type, const char* subtype) {
  return g_mime_content_type_is_type(g_mime_object_get_content_type(object), type, subtype) != 0;
}

// GMime's charset filter drops stray bytes, so text that claims to be UTF-8 or a part of it is left alone.
GMimeFilter* make_charset_filter(GMimeObject* part) {
  const char* charset = g_mime_object_get_content_type_parameter(part, "charset");
  if (charset == nullptr || !has_type(part, "text", "*")) return nullptr;
  const std::string name = to_lower(charset);
  return name == "utf-8" || name == "us-ascii" ? nullptr : g_mime_filter_charset_new(charset, "UTF-8");
}

std::string decoded_content(GMimeObject* part) {
  GMimeDataWrapper* content = g_mime_part_get_content(GMIME_PART(part));
  if (content == nullptr) return {};
  const auto memory = owned(g_mime_stream_mem_new());
  const auto filtered = owned(g_mime_stream_filter_new(memory.get()));
  if (const auto charset = owned(make_charset_filter(part))) {
    g_mime_stream_filter_add(GMIME_STREAM_FILTER(filtered.get()), charset.get());
  }
  g_mime_data_wrapper_write_to_stream(content, filtered.get());
  g_mime_stream_flush(filtered.get());
  const GByteArray* bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(memory.get()));
  return {bytes->data, bytes->data + bytes->len};
}

// Plain text is nearest to what was pasted, unless it only says "see the HTML", or attachments come with the other.
GMimeObject* best_alternative(GMimeMultipart* alternatives) {
  constexpr std::size_t kLongestNotice = 100;  // one sentence
  GMimeObject* first = g_mime_multipart_get_part(alternatives, 0);
  GMimeObject* last = g_mime_multipart_get_part(alternatives, g_mime_multipart_get_count(alternatives) - 1);
  const bool is_whole_text = GMIME_IS_PART(first) && decoded_content(first).size() > kLongestNotice;
  return is_whole_text && !GMIME_IS_MULTIPART(last) ? first : last;
}

void add_parts(GMimeObject* object, int depth, Mail& mail);

void add_children(GMimeMultipart* multipart, int depth, Mail& mail) {
  const int count = g_mime_multipart_get_count(multipart);
  if (count == 0) {
    if (const char* text = g_mime_multipart_get_prologue(multipart)) mail.parts.push_back({.content = text});
  } else if (has_type(GMIME_OBJECT(multipart), "multipart", "alternative")) {
    add_parts(best_alternative(multipart), depth + 1, mail);
  } else {
    for (int index = 0; index < count; ++index) add_parts(g_mime_multipart_get_part(multipart, index), depth + 1, mail);
  }
}

void add_parts(GMimeObject* object, int depth, Mail& mail) {
  if (object == nullptr) return;
  if (depth > limits::kMarkupDepth) {
    mail.problem = make_gap<GapKind::DocumentTooDeep>({}, "parts", limits::kMarkupDepth);
  } else if (GMIME_IS_MULTIPART(object)) {
    add_children(GMIME_MULTIPART(object), depth, mail);
  } else if (GMIME_IS_MESSAGE_PART(object)) {
    GMimeMessage* forwarded = g_mime_message_part_get_message(GMIME_MESSAGE_PART(object));
    if (forwarded != nullptr) add_parts(g_mime_message_get_mime_part(forwarded), depth + 1, mail);
  } else if (GMIME_IS_PART(object)) {
    const char* file_name = g_mime_part_get_filename(GMIME_PART(object));
    mail.parts.push_back(
        {file_name == nullptr ? "" : file_name, decoded_content(object), has_type(object, "text", "html")});
  }
}

void note_warning(gint64 /*offset*/, GMimeParserWarning warning, const gchar* /*item*/, gpointer mail) {
  if (warning == GMIME_WARN_TRUNCATED_MESSAGE || warning == GMIME_WARN_MALFORMED_MULTIPART) {
    static_cast<Mail*>(mail)->problem = make_gap<GapKind::MailDamaged>();
  }
}

// GMime builds an object for each header and each part, which is many times their size.
std::optional<Gap> limit_passed_by(std::string_view message) {
  if (static_cast<std::size_t>(std::ranges::count(message, '\n')) > limits::kMailLines) {
    return make_gap<GapKind::MailTooManyLines>({}, limits::kMailLines);
  }
  std::size_t boundaries = 0;
  for (std::size_t at = message.find("\n--"); at != std::string_view::npos; at = message.find("\n--", at + 1)) {
    ++boundaries;
  }
  if (boundaries <= limits::kMailParts) return std::nullopt;
  return make_gap<GapKind::MailTooManyParts>({}, limits::kMailParts);
}

}  // namespace

Mail parse_mail(std::string_view message) {
  Mail mail{.problem = limit_passed_by(message)};
  if (mail.problem) return mail;

  static std::once_flag initialised;
  std::call_once(initialised, g_mime_init);
  const std::unique_ptr<GMimeParserOptions, decltype(&g_mime_parser_options_free)> options(g_mime_parser_options_new(),
                                                                                           g_mime_parser_options_free);
  g_mime_parser_options_set_warning_callback(options.get(), note_warning, &mail);
  const auto stream = owned(g_mime_stream_mem_new_with_buffer(message.data(), message.size()));
  const auto parser = owned(g_mime_parser_new_with_stream(stream.get()));
  // As a part rather than a message, so that no address list is parsed.
  const auto root = owned(g_mime_parser_construct_part(parser.get(), options.get()));
  if (!root) return {.problem = make_gap<GapKind::MailHeadersUnreadable>()};
  add_parts(root.get(), 0, mail);
  return mail;
}

std::vector<std::string_view> split_mailbox(std::string_view mailbox) {
  std::vector<std::string_view> messages;
  while (!mailbox.empty()) {
    std::size_t end = mailbox.find("\nFrom ");
    while (end != std::string_view::npos && !starts_mailbox_entry(mailbox.substr(end + 1))) {
      end = mailbox.find("\nFrom ", end + 1);
    }
    const std::string_view entry = end == std::string_view::npos ? mailbox : mailbox.substr(0, end + 1);
    messages.push_back(entry.substr(entry.find('\n') + 1));
    mailbox.remove_prefix(entry.size());
  }
  return messages;
}

}  // namespace ibwhy::input

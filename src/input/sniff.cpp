#include "input/sniff.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "base/utf8.hpp"

namespace ibwhy::input {
namespace {

using namespace std::string_view_literals;

bool is_compressed(std::string_view start) {
  constexpr std::array kMagic = {"\x28\xb5\x2f\xfd"sv, "\x04\x22\x4d\x18"sv};
  const bool is_bzip2 = start.size() > 10 && start.starts_with("BZh") && start.substr(4).starts_with("1AY&SY");
  const bool is_parallel_zstd = start.starts_with("\x50\x2a\x4d\x18");  // pzstd starts with a skippable frame
  return is_bzip2 || is_parallel_zstd ||
         std::ranges::any_of(kMagic, [&](std::string_view magic) { return start.starts_with(magic); });
}

bool is_tar(std::string_view start) {
  constexpr std::size_t kMagicOffset = 257;
  if (start.size() < kMagicOffset) return false;
  const std::string_view magic = start.substr(kMagicOffset);
  return magic.starts_with("ustar\0"sv) || magic.starts_with("ustar  \0"sv);
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

// In lower case; empty if the line is no header.
std::string header_name(std::string_view line) {
  const auto is_name_character = [](unsigned char letter) { return letter > ' ' && letter < 0x7f && letter != ':'; };
  const auto end = std::ranges::find_if_not(line, is_name_character);
  return end != line.end() && *end == ':' ? to_lower({line.begin(), end}) : "";
}

bool is_mime_mail(std::string_view text) {
  bool has_content_header = false;
  bool has_mail_header = false;  // an HTTP trace has a content type too
  for (std::string_view line = take_line(text); !line.empty() && line != "\r"; line = take_line(text)) {
    if (line.starts_with(' ') || line.starts_with('\t')) continue;
    const std::string name = header_name(line);
    if (name.empty()) return false;
    has_content_header |= name == "content-type" || name == "content-transfer-encoding";
    has_mail_header |=
        name == "from" || name == "subject" || name == "mime-version" || name == "content-transfer-encoding";
  }
  return has_content_header && has_mail_header;
}

std::string_view without_prologue(std::string_view text) {
  for (text = trim(text); text.starts_with("<!--") || text.starts_with("<?"); text = trim(text)) {
    const std::string_view closer = text.starts_with("<?") ? "?>" : "-->";
    const std::size_t end = text.find(closer);
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + closer.size());
  }
  return text;
}

bool is_html(std::string_view text) {
  constexpr std::array kOpeners = {"<!doctype html"sv, "<html"sv,  "<head"sv,       "<meta"sv, "<title"sv, "<style"sv,
                                   "<body"sv,          "<div"sv,   "<p"sv,          "<pre"sv,  "<br"sv,    "<span"sv,
                                   "<font"sv,          "<table"sv, "<blockquote"sv, "<tt"sv};
  const std::string start = to_lower(without_prologue(text).substr(0, 16));
  return std::ranges::any_of(kOpeners, [&](std::string_view opener) {
    return start.size() > opener.size() && start.starts_with(opener) &&
           contains("> /\t\r\n", start.substr(opener.size(), 1));
  });
}

}  // namespace

bool is_too_deep_json(std::string_view start) {
  constexpr std::string_view kBetweenStrings = " \t\r\n,:+-.0123456789Eaeflnrstu";
  start = trim(start);
  int depth = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < start.size() && depth <= limits::kMarkupDepth; ++at) {
    const char letter = start[at];
    if (letter == '"') {
      is_in_string = !is_in_string;
    } else if (is_in_string) {
      if (letter == '\\') ++at;
    } else if (letter == '[' || letter == '{') {
      ++depth;
    } else if (letter == ']' || letter == '}') {
      --depth;
    } else if (kBetweenStrings.find(letter) == std::string_view::npos) {
      return false;
    }
    if (depth <= 0) return false;
  }
  return depth > limits::kMarkupDepth;
}

bool starts_mailbox_entry(std::string_view text) {
  return text.starts_with("From ") && contains(take_line(text), ":") && !header_name(take_line(text)).empty();
}

Kind sniff(std::string_view start) {
  if (start.starts_with("\x1f\x8b\x08")) return Kind::Gzip;
  if (start.starts_with("\xfd\x37zXZ\0"sv)) return Kind::Xz;
  if (is_compressed(start)) return Kind::Compressed;
  if (start.starts_with("PK\x03\x04")) return Kind::Zip;
  if (start.starts_with("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")) return Kind::CompoundFile;
  if (is_tar(start)) return Kind::Tar;
  if (start.starts_with(kByteOrderMark)) start.remove_prefix(kByteOrderMark.size());
  if (starts_mailbox_entry(start)) return Kind::Mailbox;
  if (is_mime_mail(start)) return Kind::Mail;
  return is_html(start) ? Kind::Html : Kind::Text;
}

}  // namespace ibwhy::input

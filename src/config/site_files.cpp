#include "config/site_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"
#include "base/utf8.hpp"
#include "input/file_stream.hpp"
#include "input/read_all.hpp"
#include "input/sniff.hpp"

namespace ibwhy::config {
namespace {

// `add` gets each line that is not empty or a comment, and says whether it made sense.
template <typename Entries>
SiteTable<Entries> parse_table(std::string_view text, bool (*add)(std::string_view, Entries&)) {
  SiteTable<Entries> table;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = trim(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    if (!line.empty() && !line.starts_with('#') && !add(line, table.entries)) table.bad_lines.push_back(number);
  }
  return table;
}

bool add_node_name(std::string_view line, std::map<Guid, std::string>& names) {
  constexpr std::string_view kSeparators = " \t,;";
  constexpr std::size_t kShortestGuid = 6;  // so that no word passes for hex
  const std::string_view first = line.substr(0, line.find_first_of(kSeparators));
  const std::optional<Guid> guid = parse_guid(first);
  const std::size_t name_start = line.find_first_not_of(kSeparators, first.size());
  if (!guid || (first.size() < kShortestGuid && !first.starts_with("0x")) || name_start == std::string_view::npos)
    return false;
  const std::string_view rest = line.substr(name_start);
  const std::string_view name =
      rest.starts_with('"') ? rest.substr(1, rest.find('"', 1) - 1) : rest.substr(0, rest.find('#'));
  if (trim(name).empty()) return false;
  names[*guid] = trim(name);
  return true;
}

// "cn012" of "cn012-ib0 cn012", else the first.
std::string_view plainest_name(const std::vector<std::string_view>& names) {
  const std::string first = host_key(names.front());
  const auto stem =
      std::ranges::find_if(names, [&](std::string_view name) { return first.starts_with(host_key(name) + "-"); });
  return stem == names.end() ? names.front() : *stem;
}

bool add_host(std::string_view line, std::vector<HostAlias>& aliases) {
  std::string spaced(line.substr(0, line.find('#')));
  std::ranges::replace_if(spaced, [](char letter) { return letter == ',' || letter == ';' || letter == '"'; }, ' ');
  const std::vector<std::string_view> words = split_words(spaced);
  std::vector<std::string_view> names = words;
  if (std::erase_if(names, is_ip_address) == 0 || names.empty()) return words.empty();
  if (words.front().starts_with("127.") || words.front() == "::1") return true;
  const std::string_view host = plainest_name(names);
  for (const std::string_view word : words) {
    if (word != host) aliases.push_back({std::string(word), std::string(host)});
  }
  return true;
}

}  // namespace

std::string read_site_file(const std::string& path) {
  const auto unreadable = [&](int error) {
    return UserError(fmt::format("{} cannot be read: {}", path, std::strerror(error)));
  };
  os::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!file.is_open()) throw unreadable(errno);
  input::FileStream stream(path, std::move(file));
  std::optional<std::string> text = input::read_all(stream, limits::kDocumentBytes);
  if (stream.error() != 0) throw unreadable(stream.error());
  if (!text) {
    throw UserError(
        fmt::format("{} is larger than the limit of {} MiB", path, limits::kDocumentBytes / limits::kMebibyte));
  }
  if (text->starts_with(kByteOrderMark)) text->erase(0, kByteOrderMark.size());
  return std::move(*text);
}

SiteTable<std::map<Guid, std::string>> parse_node_name_map(std::string_view text) {
  return parse_table(text, add_node_name);
}

SiteTable<std::vector<HostAlias>> parse_hosts_file(std::string_view text) { return parse_table(text, add_host); }

}  // namespace ibwhy::config

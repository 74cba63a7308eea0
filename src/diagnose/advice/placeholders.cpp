#include "diagnose/advice/placeholders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/strings.hpp"

namespace ibwhy::diagnose {
namespace {

bool is_safe_in_a_command(std::string_view name, std::string value) {
  if (name == "hosts") std::erase_if(value, [](char letter) { return letter == '[' || letter == ']'; });
  return !value.starts_with('-') && shell_quoted(value) == value;
}

std::string to_upper(std::string_view name) {
  std::string upper(name);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return upper;
}

// `placeholder` is what stands between the braces: "name", "name:x" or either with "|fallback".
std::string value_for(std::string_view placeholder, const Fields& values, bool is_command) {
  const std::size_t bar = placeholder.find('|');
  std::string_view name = placeholder.substr(0, bar);
  const bool is_hex = name.ends_with(":x");
  if (is_hex) name.remove_suffix(2);
  std::string value = is_hex && values.number(name) ? fmt::format("{:x}", *values.number(name)) : values.text(name);
  if (!value.empty() && !is_command) return value;
  if (!value.empty() && is_safe_in_a_command(name, value)) return shell_quoted(value);
  if (bar != std::string_view::npos) return std::string(placeholder.substr(bar + 1));
  return is_command ? to_upper(name) : "unknown";
}

// Braces around anything else, as in an awk program, are left alone.
bool is_placeholder(std::string_view inside) {
  const std::string_view name = inside.substr(0, inside.find_first_of(":|"));
  return !name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

std::string fill(std::string_view text, const Fields& values, bool is_command) {
  std::string result;
  while (true) {
    const std::size_t open = text.find('{');
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos) return result + std::string(text);
    const std::string_view inside = text.substr(open + 1, close - open - 1);
    result += text.substr(0, open);
    result += is_placeholder(inside) ? value_for(inside, values, is_command) : "{";
    text.remove_prefix(is_placeholder(inside) ? close + 1 : open + 1);
  }
}

void offer(Fields& values, std::string_view name, Fields::Value value) {
  if (!values.has(name) && value != Fields::Value(std::uint64_t{0})) values.set(name, std::move(value));
}

void add_end_values(const LinkEnd& end, const std::string& prefix, Fields& values) {
  offer(values, prefix + "end", describe(end));
  offer(values, prefix + "name", end.name);
  offer(values, prefix + "port", static_cast<std::uint64_t>(end.port));
  offer(values, prefix + "lid", std::uint64_t{end.lid.is_assigned() ? end.lid.value : 0U});
  offer(values, prefix + "guid", end.guid ? to_string(end.guid) : "");
}

}  // namespace

std::string filled(std::string_view text, const Fields& values) { return fill(text, values, false); }

std::string filled_title(std::string_view text, const Fields& values) {
  constexpr std::array<std::string_view, 6> kOwnWords{"the ", "a ", "an ", "adapter ", "switch ", "port "};
  std::string title = filled(text, values);
  if (std::ranges::any_of(kOwnWords, [&](std::string_view word) { return title.starts_with(word); })) {
    title.replace(0, 1, to_upper(title.substr(0, 1)));
  }
  return title;
}

std::string filled_command(std::string_view command, const Fields& values) { return fill(command, values, true); }

void add_suspect_values(const std::vector<Suspect>& suspects, Fields& values) {
  if (suspects.empty()) return;
  offer(values, "part", describe(suspects.front()));
  const std::vector<LinkEnd>& ends = suspects.front().ends;
  if (!ends.empty()) add_end_values(ends.front(), "", values);
  if (ends.size() > 1) add_end_values(ends.back(), "far_", values);
  // A cable may stand beside its adapter.
  const Suspect& part = ends.empty() || suspects.size() == 1 ? suspects.front() : suspects[1];
  offer(values, "name", part.name);
  offer(values, "guid", part.guid ? to_string(part.guid) : "");
  offer(values, "host", part.host);
  offer(values, "pci", part.pci);
  offer(values, "device", part.device);
  offer(values, "firmware", part.firmware);
}

}  // namespace ibwhy::diagnose

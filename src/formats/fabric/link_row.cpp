#include "formats/fabric/link_row.hpp"

#include "base/strings.hpp"

namespace ibwhy::formats {
namespace {

// The width and speed among the words of "4X 10.0 Gbps (FDR10)" or "Could be 4X Could be 25.78125 Gbps".
Rate find_rate(std::string_view text) {
  constexpr std::uint64_t kMostLanes = 12;
  Rate rate;
  std::string_view previous;
  for (const std::string_view word : split_words(text)) {
    const auto lanes = word.ends_with('X') ? parse_number(word.substr(0, word.size() - 1)) : std::nullopt;
    if (lanes && *lanes <= kMostLanes) rate.lanes = static_cast<std::uint8_t>(*lanes);
    if (word.starts_with("Gbps")) rate.speed = parse_speed(previous).value_or(Speed::Unknown);
    if (word == "(FDR10)") rate.speed = Speed::FDR10;
    previous = word;
  }
  return rate;
}

void read_states(std::string_view text, LinkRow& row) {
  const std::size_t slash = text.find('/');
  const auto before = split_words(text.substr(0, slash));
  if (slash == std::string_view::npos || before.empty()) return;
  row.state = parse_port_state(before.back());
  row.physical = parse_physical_state(text.substr(slash + 1, text.find(')', slash) - slash - 1));
  if (row.state != PortState::Down) row.rate = find_rate(text.substr(0, slash));
}

}  // namespace

LinkRow::End read_near_end(Cursor& text) {
  LinkRow::End end;
  if (text.at("0x")) end.guid = text.guid();
  if (end.guid && text.at("\"")) end.description = text.quoted();
  // Old versions leave out the LID of a port that is down.
  Cursor without_lid = text;
  without_lid.number();
  if (!without_lid.at("[")) end.lid = text.lid();
  end.port = text.port();
  text.expect("[").until("]");
  text.expect("==(");
  return end;
}

std::optional<LinkRow> read_link_row(Cursor text) {
  LinkRow row{.near = read_near_end(text)};
  read_states(text.until(") ==>"), row);
  if (text.at_digit()) {
    LinkRow::End& far = row.far.emplace();
    if (text.at("0x")) far.guid = text.guid();
    far.lid = text.lid();
    far.port = text.port();
    text.expect("[").until("]");
    far.description = text.quoted();
    if (text.skip("(")) row.could_be = find_rate(text.until(")"));
  } else if (!text.at("[") && !text.at("\"")) {
    return std::nullopt;
  }
  return text.ok() ? std::optional(row) : std::nullopt;
}

}  // namespace ibwhy::formats

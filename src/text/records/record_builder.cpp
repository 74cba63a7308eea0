#include "text/records/record_builder.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "model/address.hpp"
#include "text/clean/grep_labels.hpp"
#include "text/clean/launcher_prefixes.hpp"
#include "text/clean/message_starts.hpp"
#include "text/clean/stamps.hpp"

namespace ibwhy::text {
namespace {

constexpr int kRankOfAddress = 2;  // any name but the collector's says more
constexpr int kRankOfUnnamedMessage = 4;
constexpr int kHighestRank = 10;

std::optional<Moment> parse_epoch(std::string_view text) {
  constexpr double kEarliest = 9e8;  // 1998
  constexpr double kLatest = 5e9;
  // A spreadsheet rounds nanoseconds to "1.70952E+18".
  const bool is_rounded = text.size() < 16 && text.find_first_of("Ee") != std::string_view::npos;
  double seconds = is_digit(Cursor(text).peek()) && !is_rounded ? parse_real(text).value_or(0) : 0;
  for (int units = 0; units < 3 && seconds >= kLatest; ++units) seconds /= 1000;
  return seconds >= kEarliest && seconds < kLatest ? std::optional(Moment{Clock::Utc, seconds}) : std::nullopt;
}

// Without the port that Prometheus's "instance" has.
std::string_view host_in(std::string_view value) {
  Cursor at(trim(value));
  const std::string_view name = at.take_name();
  if (at.take(':')) at.take_digits();
  return at.is_at_end() && !name.starts_with("localhost") && name != "127.0.0.1" ? name : "";
}

// Of rsyslog's "sshd[12]:".
std::string_view program_in(std::string_view value) { return value.substr(0, value.find_first_of("[:")); }

// Keeps the work for a record in proportion to its size.
bool repeats(std::string_view whole, std::string_view part) {
  constexpr std::size_t kLongestFront = 1024;
  part = trim(part);
  return contains(whole.substr(0, part.size() + kLongestFront), part);
}

}  // namespace

std::optional<Moment> parse_record_time(std::string_view text) {
  Cursor at(trim(text));
  std::optional<Moment> time = take_numeric_stamp(at);
  if (!time) time = take_named_month_stamp(at);
  if (!time) time = take_dashboard_stamp(at);
  if (!time) time = take_day_first_stamp(at);
  if (!time) return parse_epoch(at.rest());
  at.take_blanks();
  at.take_while<is_upper>();  // a zone's name
  return at.is_at_end() ? time : std::nullopt;
}

bool is_sentence(std::string_view text) {
  const std::string_view words = trim(text);
  return words.find(' ') != words.rfind(' ') && !parse_record_time(words);
}

void RecordBuilder::add(std::string_view path, std::string_view value, const SourceLine& place) {
  add(meaning_of_field(path), value, place);
}

bool RecordBuilder::outranks(FieldMeaning meaning) {
  int& best = ranks_.at(static_cast<std::size_t>(meaning.role));
  return std::exchange(best, std::max(best, meaning.rank)) < meaning.rank;
}

void RecordBuilder::add(FieldMeaning meaning, std::string_view value, const SourceLine& place) {
  if (meaning.role == FieldRole::Message) return add_message(meaning.rank, value, place);
  if (value.size() > 2 && value.starts_with('"') && value.ends_with('"'))  // Datadog quotes a second time
    value = value.substr(1, value.size() - 2);
  // Kibana writes "-" for no value, and Grafana gives each label a second time, with a letter for its type.
  if (value.size() <= 1 || meaning.role == FieldRole::Command) return;
  if (meaning.role == FieldRole::File && !may_be_searched_file(value)) return;
  if (is_sentence(value)) return add_remark(value, place);
  if (meaning.role == FieldRole::Host) return add_host(meaning.rank, value);
  if (meaning.role == FieldRole::Time) {
    const std::optional<Moment> time = parse_record_time(value);
    if (time && outranks(meaning)) record_.time = time;
  } else if (meaning.role != FieldRole::Other && outranks(meaning)) {
    if (meaning.role == FieldRole::Program) record_.program = program_in(value);
    if (meaning.role == FieldRole::Pod) record_.pod = value;
    if (meaning.role == FieldRole::File) record_.file = value;
  }
}

void RecordBuilder::set_time(Moment time) {
  if (outranks({FieldRole::Time, kHighestRank})) record_.time = time;
}

// Collectors often keep a message twice: whole and cut short, or with and without its prefix.
void RecordBuilder::add_message(int rank, std::string_view value, const SourceLine& place) {
  std::string other(value);
  if (trim(value).empty() || value == "-") rank = 1;
  if (outranks({FieldRole::Message, rank})) {
    std::swap(other, record_.message);
    record_.number = place.number;
    record_.quote_depth = place.quote_depth;
  }
  if (!is_sentence(other) || repeats(record_.message, other)) return;
  const std::string_view kept = trim(record_.message);
  if (other.starts_with('{') && repeats(other, kept)) return;  // the record as it came, before it was parsed
  if (trim(other).starts_with(kept)) {
    record_.message = std::move(other);
  } else if (!trim(other).ends_with(kept) || !is_sentence(kept)) {
    record_.remarks.push_back(std::move(other));
  }
}

void RecordBuilder::add_host(int rank, std::string_view value) {
  const std::string_view host = host_in(value);
  const bool has_letter = std::ranges::any_of(host, is_letter);
  if (has_letter ? rank < kPlainRank && rank > 1 && !looks_like_host(host) : !is_ip_address(host)) return;
  if (outranks({FieldRole::Host, has_letter ? rank : std::min(rank, kRankOfAddress)})) record_.host = host;
}

void RecordBuilder::add_remark(std::string_view value, const SourceLine& place) {
  // What starts as only a log's line does is the message, under any name.
  const std::string_view text = trim(value);
  if (starts_message(text) || starts_with_pci_device(text)) return add_message(kRankOfUnnamedMessage, value, place);
  if (record_.number == 0) record_.number = place.number;
  record_.remarks.emplace_back(value);
}

void RecordBuilder::inherit(const RecordBuilder& outer) {
  const auto lacks = [&](FieldRole role) { return rank_of(role) == 0 && outranks({role, outer.rank_of(role)}); };
  if (lacks(FieldRole::Host)) record_.host = outer.record_.host;
  if (lacks(FieldRole::Time)) record_.time = outer.record_.time;
  if (lacks(FieldRole::Program)) record_.program = outer.record_.program;
  if (lacks(FieldRole::Pod)) record_.pod = outer.record_.pod;
  if (lacks(FieldRole::File)) record_.file = outer.record_.file;
}

void RecordBuilder::absorb(RecordBuilder& part) {
  if (record_.number == 0) record_.number = part.record_.number;
  std::ranges::move(std::exchange(part.record_.remarks, {}), std::back_inserter(record_.remarks));
}

bool RecordBuilder::is_convincing() const {
  return has_message() && (record_.time || !record_.host.empty() || starts_message(trim(record_.message)));
}

Record RecordBuilder::take() {
  std::erase_if(record_.remarks, [&](const std::string& remark) { return repeats(record_.message, remark); });
  ranks_ = {};
  return std::exchange(record_, {});
}

}  // namespace ibwhy::text

#include "text/clean/log_prefixes.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "text/clean/stamps.hpp"

namespace ibwhy::text {
namespace {

constexpr std::string_view kKernel = "kernel";

constexpr bool is_tag_letter(char letter) {
  return is_name_letter(letter) || letter == '/' || letter == '@' || letter == '(' || letter == ')';
}

// "<6>", or "kern  :err   : " from `dmesg -x`.
bool take_priority(Cursor& cursor) {
  Cursor at = cursor;
  if (at.take('<')) {
    if (!at.take_number(1, 3) || !at.take('>')) return false;
  } else {
    if (!at.take("kern")) return false;
    at.take_blanks();
    if (!at.take(':') || at.take_while<is_lower>().empty()) return false;
    at.take_blanks();
    if (!at.take(':')) return false;
    at.take_blanks();
  }
  cursor = at;
  return true;
}

// "kernel: " or "sshd[12]: ". Any other word with a colon may be the message's own, so it is noted and left.
bool take_tag(Cursor& cursor, Line& line) {
  Cursor at = cursor;
  const std::string_view tag = at.take_while<is_tag_letter>();
  const bool has_process = at.take('[');
  if (has_process && (!at.take_digits() || !at.take(']'))) return false;
  if (tag.empty() || !at.take(':') || (!at.is_at_word_end() && tag != kKernel)) return false;
  line.program = tag;
  if (!has_process && tag != kKernel) return true;
  if (has_process) line.label = tag;
  at.take_blanks();
  cursor = at;
  return true;
}

// "n17 kernel: ", also with a facility between the two, as in "n17 kern.err kernel: ".
bool take_host_and_tag(Cursor& cursor, Line& line) {
  Cursor at = cursor;
  const std::string_view host = at.take_name();
  if (host.empty() || !at.take_blanks()) return false;
  if (Cursor facility = at; facility.take("kern.") && !facility.take_word().empty() && facility.take_blanks())
    at = facility;
  if (!take_tag(at, line) && !at.rest().starts_with("last message repeated")) return false;
  line.host = host;
  cursor = at;
  return true;
}

// The same, where only the kernel's tag or a process id proves that the first word is a host.
bool take_host_and_certain_tag(Cursor& cursor, Line& line) {
  Cursor at = cursor;
  Line tagged;
  if (!take_host_and_tag(at, tagged) || (tagged.program != kKernel && tagged.label.empty())) return false;
  line.host = tagged.host;
  line.program = tagged.program;
  line.label = tagged.label;
  cursor = at;
  return true;
}

// OpenSM's own log starts as syslog does, but goes on with microseconds.
bool is_at_microseconds(Cursor at) { return at.take_number(6, 6) && at.take_blanks() && at.peek() == '['; }

// A relay, or `ts`, may put its own time and name before the header that the line came with.
bool take_inner_header(Cursor& cursor, Line& line) {
  Cursor at = cursor;
  std::optional<Moment> time = take_named_month_stamp(at);
  if (!time && !at.take_name().empty() && at.take_blanks()) time = take_named_month_stamp(at);
  if (!time || !at.take_blanks() || !take_host_and_tag(at, line)) return false;
  line.time = time;
  cursor = at;
  return true;
}

bool take_traditional_header(Cursor& cursor, Line& line) {
  Cursor at = cursor;
  const auto time = take_named_month_stamp(at);
  if (!time || !at.is_at_word_end()) return false;
  at.take_blanks();
  if (is_at_microseconds(at)) return false;
  if (take_inner_header(at, line)) {
    cursor = at;
    return true;
  }
  if (!take_host_and_tag(at, line) && !take_tag(at, line) && time->clock == Clock::Yearless) {
    // No tag: a host is always there, unless a driver's name shows that someone cut it out.
    Cursor named = at;
    const std::string_view host = named.take_name();
    if (!host.empty() && named.is_at_word_end() && host.find('_') == std::string_view::npos) {
      line.host = host;
      named.take_blanks();
      at = named;
    }
  }
  line.time = time;
  cursor = at;
  return true;
}

// The month may be any word, so the rest must leave no doubt.
bool take_translated_header(Cursor& cursor, Line& line) {
  Cursor at = cursor;
  std::optional<Moment> time;
  if (!take_translated_stamp(at, time) || !at.take_blanks()) return false;
  const bool has_host = time ? take_host_and_tag(at, line) : take_host_and_certain_tag(at, line);
  if (!has_host && !(at.rest().starts_with("kernel:") && take_tag(at, line))) return false;
  line.time = time;
  cursor = at;
  return true;
}

bool take_numeric_header(Cursor& cursor, Line& line) {
  Cursor at = cursor;
  auto time = take_numeric_stamp(at);
  if (!time) time = take_seconds_stamp(at);
  if (!time || time->clock == Clock::Uptime || !at.is_at_word_end()) return false;
  const std::string_view stamp = cursor.rest().substr(0, cursor.rest().size() - at.rest().size());
  const bool is_iso = stamp.size() > 19 && stamp[10] == 'T' && time->clock == Clock::Utc;
  const bool is_from_dmesg = is_iso && stamp[19] == ',';
  at.take_blanks();
  if (!is_from_dmesg && !take_host_and_certain_tag(at, line) && !at.rest().starts_with("kernel:")) {
    // Container runtimes stamp each line with "Z" and name no host.
    if (!is_iso || stamp.back() == 'Z' || !take_host_and_tag(at, line)) return false;
  }
  line.time = time;
  cursor = at;
  return true;
}

// RFC 5424, after the priority: "1 2024-03-04T02:17:03Z n17 kernel - - - ".
bool take_structured_header(Cursor& cursor, Line& line) {
  Cursor at = cursor;
  if (!at.take("1 ")) return false;
  const auto time = take_numeric_stamp(at);
  if (!time && !at.take('-')) return false;
  const auto next_field = [&at] {
    const std::string_view word = at.take_blanks() ? at.take_word() : "";
    return word == "-" ? std::string_view() : word;
  };
  line.time = time;
  if (const std::string_view host = next_field(); !host.empty()) line.host = host;
  line.program = next_field();
  if (line.program != kKernel) line.label = line.program;
  next_field();  // the process
  next_field();  // the message's type
  at.take_blanks();
  if (!at.take('-')) {
    while (at.peek() == '[' && at.take_through(']', at.rest().size())) {
    }
  }
  at.take_blanks();
  cursor = at;
  return true;
}

// /dev/kmsg: "3,1207,81012463,-;".
bool take_kmsg_header(Cursor& cursor, Line& line) {
  Cursor at = cursor;
  if (!at.take_number(1, 4) || !at.take(',') || !at.take_digits() || !at.take(',')) return false;
  const auto microseconds = at.take_number(1, 18);
  if (!microseconds || !at.take(',') || !(at.take('-') || at.take('c') || at.take('+'))) return false;
  if (!at.take_through(';', 40)) return false;
  line.time = Moment{Clock::Uptime, static_cast<double>(*microseconds) / 1e6};
  cursor = at;
  return true;
}

// What dmesg puts in brackets in an unknown language, or with -H: "Mar 4 02:17", "+0.000012".
bool is_undecoded_dmesg_time(std::string_view inside) {
  Cursor at(inside);
  if (at.take('+')) return take_seconds_stamp(at).has_value();
  const std::size_t colon = inside.find(':');
  if (colon == std::string_view::npos || colon < 7 || inside[colon - 3] != ' ' || is_digit(inside.front()))
    return false;
  at.skip(colon - 2);
  if (!at.take_number(2, 2) || !at.take(':') || !at.take_number(2, 2)) return false;
  return at.is_at_end() ||
         (at.take(':') && at.take_number(2, 2) && at.take(' ') && at.take_number(4, 4) && at.is_at_end());
}

bool take_dmesg_stamp(Cursor& cursor, Line& line) {
  constexpr std::size_t kLongestStamp = 48;  // room for a date in words, with a fraction and a zone
  Cursor at = cursor;
  if (!at.take('[')) return false;
  at.take_blanks();
  const std::string_view inside = at.rest().substr(0, at.rest().substr(0, kLongestStamp).find(']'));
  if (!at.take_through(']', kLongestStamp)) return false;
  Cursor stamp(inside);
  auto time = take_seconds_stamp(stamp);
  if (time && time->clock != Clock::Uptime) return false;  // UCX's own
  if (!time) time = take_named_month_stamp(stamp);
  if (Cursor date = stamp; !time && !date.take_word().empty() && date.take_blanks()) {  // after the weekday
    if (take_translated_stamp(date, time) && time) stamp = date;
  }
  stamp.take_blanks();
  if (time ? !stamp.is_at_end() && stamp.peek() != '<' : !is_undecoded_dmesg_time(inside)) return false;
  if (!line.time) line.time = time;
  // The thread or processor that printed it: "[ T1207]".
  if (Cursor caller = at; caller.take('[')) {
    caller.take_blanks();
    if ((caller.take('T') || caller.take('C')) && caller.take_digits() && caller.take(']')) at = caller;
  }
  at.take_blanks();
  cursor = at;
  return true;
}

// rsyslog's "message repeated 5 times: [ text]".
void unwrap_repeats(Cursor& cursor, Line& line) {
  Cursor at = cursor;
  const auto count = at.take("message repeated ") ? at.take_number(1, 9) : std::nullopt;
  if (!count || !at.take(" times: [")) return;
  at.take_blanks();
  line.repeats = static_cast<std::uint64_t>(std::max<std::int64_t>(*count, 1));
  cursor = Cursor(at.rest().substr(0, at.rest().size() - (at.rest().ends_with(']') ? 1 : 0)));
}

bool take_header(Cursor& cursor, Line& line) {
  constexpr std::size_t kStampSize = std::string_view("Mar 04 02:17:03 ").size();
  if (cursor.peek(kStampSize - 4) == ':' && cursor.peek(kStampSize - 1) == ' ' &&
      is_at_microseconds(Cursor(cursor.rest().substr(kStampSize))))
    return false;  // spares reading the date in every way
  const bool is_english = is_digit(cursor.peek())
                              ? take_numeric_header(cursor, line) || take_kmsg_header(cursor, line)
                              : take_traditional_header(cursor, line) || take_numeric_header(cursor, line);
  return is_english || take_translated_header(cursor, line);
}

}  // namespace

bool take_log_prefixes(Cursor& cursor, Line& line) {
  const std::size_t size = cursor.rest().size();
  const bool has_priority = take_priority(cursor);
  const bool has_header = (has_priority && take_structured_header(cursor, line)) || take_header(cursor, line);
  if (!has_header && take_dmesg_stamp(cursor, line)) {
    // journalctl -o short-monotonic. The kernel's own "systemd[1]: " has no host before it.
    take_host_and_certain_tag(cursor, line);
  } else if (!has_header && contains(cursor.rest().substr(0, 80), " kernel: ")) {
    Cursor at = cursor;  // the date was cut off, but not the host; prose such as "the kernel: " has no digit
    const std::string_view host = at.take_name();
    if (std::any_of(host.begin(), host.end(), is_digit) && is_letter(host.front()))
      take_host_and_certain_tag(cursor, line);
  }
  if (cursor.rest().starts_with("kernel:")) take_tag(cursor, line);
  if (cursor.rest().size() == size) return false;
  unwrap_repeats(cursor, line);
  take_priority(cursor);
  take_dmesg_stamp(cursor, line);
  line.has_log_prefix = true;
  return true;
}

bool starts_unmistakable_log_prefix(std::string_view text) {
  Cursor at(text);
  Line line;
  if (at.peek() != '[') return take_header(at, line) && (line.program == kKernel || !line.label.empty());
  if (!take_dmesg_stamp(at, line) || !line.time) return false;
  // The kernel gives an uptime six decimals.
  return line.time->clock != Clock::Uptime || text.find_first_of("] ", text.find('.')) == text.find('.') + 7;
}

}  // namespace ibwhy::text

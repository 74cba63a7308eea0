#include "text/clean/library_prefixes.hpp"

#include <algorithm>

#include "text/clean/stamps.hpp"

namespace ibwhy::text {
namespace {

// OpenSM, after the time: " 117170 [66DAC170] 0x80 ->".
bool take_opensm_thread(Cursor& cursor, Moment& time) {
  Cursor at = cursor;
  const auto microseconds = at.take_blanks() ? at.take_number(6, 6) : std::nullopt;
  if (!microseconds || !at.take_blanks() || !at.take('[') || !at.take_through(']', 18)) return false;
  time.seconds += static_cast<double>(*microseconds) / 1e6;
  cursor = at;
  return true;
}

// As Slurm, GPFS, OpenSM, UCX, NCCL, PyTorch and libfabric write it.
void take_time(Cursor& cursor, LibraryPrefix& prefix) {
  Cursor at = cursor;
  if (at.take("libfabric:")) {
    const auto seconds = at.take_digits() && at.take(':') ? at.take_number(10, 10) : std::nullopt;
    if (seconds) prefix.time = Moment{Clock::Utc, static_cast<double>(*seconds)};
    if (seconds) cursor = at;
    return;
  }
  const bool is_bracketed = at.take('[');
  std::optional<Moment> time = take_numeric_stamp(at);
  if (!time) time = take_named_month_stamp(at);
  if (!time && is_bracketed) time = take_seconds_stamp(at);
  if (!time && (at.take('E') || at.take('W') || at.take('I') || at.take('F'))) time = take_glog_stamp(at);
  if (!time || time->clock == Clock::Uptime) return;
  if (at.peek() == ',' || at.peek() == ';') return;  // a table's first cell, which makes no log of it
  prefix.is_unmistakable = take_opensm_thread(at, *time);
  prefix.time = time;
  at.take(']');
  at.take(':');
  at.take_blanks();
  cursor = at;
}

// Slurm ends a job's output with "slurmstepd: error: *** JOB 7 ON n17 CANCELLED AT 2024-03-04T02:17:03 ***".
std::optional<Moment> time_of_cancelling(std::string_view text) {
  constexpr std::string_view kWords = " CANCELLED AT ";
  const std::size_t found = text.starts_with("slurmstepd") ? text.find(kWords) : std::string_view::npos;
  if (found == std::string_view::npos) return std::nullopt;
  Cursor at(text.substr(found + kWords.size()));
  return take_numeric_stamp(at);
}

// UCX, after the host's colon: "6807 :0:6807]" or "6807:a]".
bool take_ucx_process(Cursor& cursor) {
  Cursor at = cursor;
  if (!at.take_digits()) return false;
  at.take_blanks();
  if (!at.take(':') || at.take_while<is_alphanumeric>(4).empty()) return false;
  if (at.take(':')) at.take_digits();
  at.take_blanks();
  if (!at.take(']')) return false;
  cursor = at;
  return true;
}

std::string_view take_bracketed_host(Cursor& at, LibraryPrefix& prefix) {
  // Intel MPI: "[18:n17]".
  if (at.take_digits()) {
    const std::string_view host = at.take(':') && is_letter(at.peek()) ? at.take_name() : "";
    return at.take(']') ? host : "";
  }
  const std::string_view name = at.take_name();
  // Hydra: "[mpiexec@n17]", "[proxy:0:1@n17]".
  if (name == "mpiexec" || name == "proxy" || name == "bstrap") {
    const std::string_view host = at.take_through('@', 16) ? at.take_name() : "";
    return at.take(']') ? host : "";
  }
  if (at.take("][[")) return name;  // Open MPI: "[n17][[4117,1],0]"
  if (!at.take(':') || name.ends_with(".c") || name.ends_with(".py") || name.ends_with(".cpp")) return "";
  if (take_ucx_process(at)) {
    prefix.is_unmistakable = true;
    return name;
  }
  // MVAPICH: "[n17:mpi_rank_3]". Open MPI: "[n17:07869]".
  const bool is_mvapich = at.take("mpi");
  return (is_mvapich ? !at.take_while<is_name_letter>().empty() : at.take_number(3, 8).has_value()) && at.take(']')
             ? name
             : "";
}

// PSM: "n17.1124ipath_userinit", with nothing between the process id and the message.
std::string_view psm_host(std::string_view word) {
  const std::size_t dot = word.rfind('.');
  if (dot == std::string_view::npos || std::ranges::none_of(word.substr(0, dot), is_letter)) return "";
  Cursor at(word.substr(dot + 1));
  const bool has_process = at.take_number(3, 7).has_value();
  const std::string_view message = at.take_while<is_letter>();
  return has_process && message.size() >= 3 && !std::all_of(message.begin(), message.end(), is_hex_digit)
             ? word.substr(0, dot)
             : "";
}

// Output that did not end its line: "Loading...n17", "loss 0.25n17".
std::string_view without_touching_text(std::string_view name) {
  if (name.find('.') == std::string_view::npos) return name;
  const std::size_t dots = name.rfind("..");
  Cursor at(dots == std::string_view::npos ? name : name.substr(dots + 2));
  if (Cursor number = at; number.take_digits() && number.take('.') && number.take_digits() && is_letter(number.peek()))
    at = number;
  return at.is_at_end() ? name : at.rest();
}

std::string_view take_bare_host(Cursor& at, LibraryPrefix& prefix) {
  const std::string_view name = at.take_name();
  if (name.starts_with("slurmstepd-") && at.peek() == ':') return name.substr(name.find('-') + 1);
  if (const std::string_view host = psm_host(name); !host.empty()) return host;
  if (!at.take(':')) return "";
  // DAPL: "n17:CMA:65dd:". PSM3: "n17:rank3".
  if (at.take("CMA:") || at.take("SCM:") || at.take("UCM:") || at.take("MCM:")) return name;
  if (at.take("rank") || at.take("pid")) return at.take_digits() ? name : "";
  if (take_ucx_process(at)) return name;  // pasted without its first bracket
  // NCCL: "n17:1204:1290 [3] ".
  prefix.is_unmistakable = at.take_digits() && at.take(':') && at.take_digits() && at.take_blanks() && at.take('[') &&
                           (at.take_digits() || at.take("-1")) && at.take(']');
  return prefix.is_unmistakable ? without_touching_text(name) : "";
}

}  // namespace

LibraryPrefix read_library_prefix(std::string_view text) {
  LibraryPrefix prefix;
  Cursor cursor(text);
  take_time(cursor, prefix);
  if (!prefix.time) prefix.time = time_of_cancelling(text);
  if (Cursor at = cursor; !prefix.is_unmistakable) {
    if (at.take('[')) {
      prefix.host = take_bracketed_host(at, prefix);
    } else if (is_alphanumeric(at.peek())) {
      prefix.host = take_bare_host(at, prefix);
    }
    if (!prefix.host.empty()) cursor = at;
  }
  prefix.size = text.size() - cursor.rest().size();
  return prefix;
}

}  // namespace ibwhy::text

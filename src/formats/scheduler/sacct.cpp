// sacct, in columns or with -P, -p or --delimiter:
//   JobID|User|Partition|State|Start|End|NodeList
//   8841|u1207|batch|NODE_FAIL|2025-03-04T01:02:11|2025-03-04T02:17:09|cn[009-012]
#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "base/vectors.hpp"
#include "formats/format.hpp"
#include "formats/scheduler/cells.hpp"
#include "formats/scheduler/table.hpp"
#include "model/gap_kinds.hpp"
#include "text/clean/cursor.hpp"

namespace ibwhy::formats::scheduler {
namespace {

struct JobState {
  std::string_view name;
  std::string_view code;
  JobOutcome outcome = JobOutcome::Other;
};

constexpr auto kJobStates = std::to_array<JobState>({
    {"completed", "cd", JobOutcome::Completed},
    {"failed", "f", JobOutcome::Failed},
    {"node_fail", "nf", JobOutcome::NodeFailed},
    {"boot_fail", "bf", JobOutcome::NodeFailed},
    {"cancelled", "ca"},
    {"completing", "cg"},
    {"configuring", "cf"},
    {"deadline", "dl"},
    {"out_of_memory", "oom"},
    {"pending", "pd"},
    {"preempted", "pr"},
    {"requeued", "rq"},
    {"resizing", "rs"},
    {"revoked", "rv"},
    {"running", "r"},
    {"suspended", "s"},
    {"timeout", "to"},
});

// "FAILED", "CANCELLED by 1207", or what a narrow column has left of one: "OUT_OF_ME+".
std::optional<JobOutcome> parse_outcome(std::string_view cell) {
  constexpr std::size_t kLongestJobState = 40;
  if (cell.size() > kLongestJobState) return std::nullopt;
  const bool is_cut = cell.size() > 2 && cell.ends_with('+');
  const std::string word = to_lower(cell.substr(0, cell.size() - (is_cut ? 1 : 0)));
  if (word.starts_with("cancelled ") && split_words(word).size() <= 3) return JobOutcome::Other;
  const auto state = std::ranges::find_if(kJobStates, [&](const JobState& known) {
    return is_cut ? known.name.starts_with(word) : word == known.name || word == known.code;
  });
  return state == kJobStates.end() ? std::nullopt : std::optional(state->outcome);
}

bool is_job_state(std::string_view cell) { return parse_outcome(cell).has_value(); }

// "8841", "8841.batch", "8841_7" of an array, "8841_[8-99%4]" while it waits, "8841+1" of a heterogeneous job.
bool is_job_id(std::string_view cell) {
  text::Cursor cursor(cell);
  const bool has_number = cursor.take_digits();
  return has_number && (cursor.is_at_end() || contains("._+", cursor.rest().substr(0, 1))) &&
         cell.find_first_of(" \t|;") == std::string_view::npos;
}

bool is_name(std::string_view cell) { return cell.find_first_of(" \t|;") == std::string_view::npos; }

// Also one that a narrow column has cut short, so that its row can still be told from a step's.
bool may_be_hostlist(std::string_view cell) {
  const bool is_cut = cell.ends_with('+') && (is_name(cell) || cell.starts_with("None a"));
  return cell.empty() || is_cut || is_placeholder(cell) || is_hostlist(cell);
}

constexpr auto kSacctColumns = std::to_array<Column>({
    {"jobid", is_job_id},
    {"jobidraw", is_job_id},
    {"state", is_job_state},
    {"nodelist", may_be_hostlist},
    {"failednode", may_be_hostlist},
    {"start", may_be_time, is_whole_time},
    {"end", may_be_time, is_whole_time},
    {"user"},
    {"partition"},
    {"jobname", is_any_text},
    // These are not kept, and may hold the separator.
    {"submit", may_be_time, is_whole_time},
    {"eligible", may_be_time, is_whole_time},
    {"alloctres", is_name},
    {"reqtres", is_name},
    {"comment", is_any_text},
    {"constraints", is_any_text},
    {"submitline", is_any_text},
    {"workdir", is_any_text},
});

// What the components of a heterogeneous job share; empty for any other.
std::string_view leader_of(std::string_view id) {
  const std::size_t plus = id.find('+');
  return plus != std::string_view::npos && plus + 1 < id.size() ? id.substr(0, plus) : "";
}

class SacctReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    if (line.text.empty() || line.has_log_prefix) return false;
    if (table_ && (table_->take_ruler(line) || read_row(line))) return true;
    std::optional<Table> table = Table::from_headings(line.text, kSacctColumns);
    if (!table || (!table->has("jobid") && !table->has("jobidraw"))) return false;
    table_.reset();
    // squeue has JOBID too, in capitals, and shows only jobs that have not ended.
    const bool is_as_printed = contains(line.text, "JobID");
    const bool is_whole = table->has("state") && table->has("nodelist");
    if (is_as_printed && heading_line_ == 0) heading_line_ = line.number;
    if (is_as_printed && !is_whole) missing_column_ = table->has("nodelist") ? "State" : "NodeList";
    if (is_whole) table_ = std::move(table);
    has_had_table_ |= is_whole;
    last_row_ = line.number;
    return is_as_printed && (is_whole || is_own_table());
  }

  bool is_full() const override { return has_too_many_jobs() || placements_ > limits::kPlacements; }

  void finish(const std::string& source, Evidence& evidence) override {
    // The oldest jobs alone would say little of how the hosts are now.
    if (is_full()) return evidence.gaps.push_back(limit_gap(source));
    std::vector<Gap>& gaps = is_own_table() || !jobs_.empty() ? evidence.gaps : evidence.not_checked;
    if (unreadable_ > 0) {
      gaps.push_back(make_gap<GapKind::JobRowsUnreadable>({source, first_unreadable_}, unreadable_));
    } else if (jobs_.empty() && !missing_column_.empty()) {
      gaps.push_back(make_gap<GapKind::JobColumnsMissing>({source, heading_line_}, missing_column_));
    } else if (jobs_.empty() && heading_line_ != 0) {
      gaps.push_back(make_gap<GapKind::NoJobsListed>({source, heading_line_}));
    }
    if (!odd_time_.empty()) evidence.not_checked.push_back(make_gap<GapKind::JobTimesUnread>({source}, odd_time_));
    // A table of jobs that have not ended is the scheduler's word too, and must not pass for a sign of health.
    if (jobs_.empty() && has_had_table_) jobs_.emplace_back();
    for (JobRecord& job : jobs_) job.source.name = source;
    move_to_end(jobs_, evidence.jobs);
  }

 private:
  bool is_own_table() const { return heading_line_ <= kLastLineOfOwnTable; }
  bool has_too_many_jobs() const { return is_past_jobs_ || text_bytes_ > limits::kJobTextBytes; }

  Gap limit_gap(const std::string& source) const {
    if (!has_too_many_jobs()) return make_gap<GapKind::TooManyPlacements>({source}, limits::kPlacements);
    return make_gap<GapKind::TooManyJobs>({source}, limits::kJobs, limits::kJobTextBytes / limits::kMebibyte);
  }

  bool read_row(const text::Line& line) {
    if (is_full()) return true;
    if (const std::optional<Table::Row> row = table_->row_of(line)) {
      read_job(*row, line.number);
      return true;
    }
    const std::vector<std::string_view> pieces = table_->pieces_of(line.text);
    const auto id = std::ranges::find_if(pieces, is_job_id);
    if (id == pieces.end()) return std::ranges::all_of(pieces, &std::string_view::empty);
    const bool is_cut_short = id == pieces.begin() && pieces.size() > 1 && line.number == last_row_ + 1;
    if (!is_cut_short && (2 * pieces.size() < table_->width() || std::ranges::none_of(pieces, is_job_state)))
      return false;
    last_row_ = line.number;
    if (!contains(*id, ".")) note_unreadable(line.number);
    return true;
  }

  void note_unreadable(std::uint64_t line) {
    if (unreadable_++ == 0) first_unreadable_ = line;
  }

  // A narrow column may have cut the id before its dot. A step has no user or partition of its own.
  bool is_step(const Table::Row& row, std::string_view id) const {
    const auto lacks = [&](std::string_view heading) {
      return table_->has(heading) && table_->cell(row, heading).empty();
    };
    const std::string_view name = table_->cell(row, "jobname");
    return contains(id, ".") ||
           (id.ends_with('+') && (lacks("user") || lacks("partition") || name == "batch" || name == "extern"));
  }

  std::string owner_of(const Table::Row& row, std::string_view id) const {
    for (const std::string_view heading : {"user", "uid", "jobname", "account"}) {
      if (const std::string_view owner = table_->cell(row, heading); !owner.empty()) return std::string(owner);
    }
    return std::string(contains(id, "_") ? id.substr(0, id.find('_')) : "");
  }

  std::optional<Moment> time_in(std::string_view cell) {
    const std::optional<Moment> time = parse_time(cell);
    if (!time && odd_time_.empty() && !is_placeholder(cell)) odd_time_ = cell;
    return time;
  }

  void read_job(const Table::Row& row, std::uint64_t line) {
    last_row_ = line;
    const std::string_view id = table_->cell(row, table_->has("jobid") ? "jobid" : "jobidraw");
    const std::string_view hosts = table_->cell(row, "nodelist");
    const JobOutcome outcome = *parse_outcome(table_->cell(row, "state"));
    if (is_step(row, id) || outcome == JobOutcome::Other || is_placeholder(hosts) || hosts.starts_with("None a"))
      return;
    const std::optional<std::size_t> count = count_hosts(hosts);
    if (!count) return note_unreadable(line);
    const std::string_view failed = table_->cell(row, "failednode");
    placements_ += *count;
    add({.id = std::string(id),
         .hosts = std::string(hosts),
         .failed_hosts = std::string(count_hosts(failed) == 1U && !is_placeholder(failed) ? failed : ""),
         .owner = owner_of(row, id),
         .queue = std::string(table_->cell(row, "partition")),
         .outcome = outcome,
         .start = time_in(table_->cell(row, "start")),
         .end = time_in(table_->cell(row, "end")),
         .source = {.line = line}});
  }

  void add(JobRecord job) {
    text_bytes_ += job.id.size() + job.hosts.size() + job.failed_hosts.size() + job.owner.size() + job.queue.size();
    const std::string leader(leader_of(job.id));
    if (!leader.empty()) job.id = leader;
    const bool is_component =
        !leader.empty() && !jobs_.empty() && jobs_.back().id == leader && jobs_.back().start == job.start;
    is_past_jobs_ = !is_component && jobs_.size() == limits::kJobs;
    if (is_full()) return;
    if (!is_component) return jobs_.push_back(std::move(job));
    JobRecord& whole = jobs_.back();
    whole.hosts += "," + job.hosts;
    whole.outcome = std::max(whole.outcome, job.outcome);
    if (whole.failed_hosts.empty()) whole.failed_hosts = job.failed_hosts;
  }

  std::optional<Table> table_;
  std::vector<JobRecord> jobs_;
  std::uint64_t heading_line_ = 0;
  std::uint64_t last_row_ = 0;
  std::string_view missing_column_;
  std::string odd_time_;
  std::size_t unreadable_ = 0;
  std::uint64_t first_unreadable_ = 0;
  std::size_t placements_ = 0;
  std::size_t text_bytes_ = 0;
  bool is_past_jobs_ = false;
  bool has_had_table_ = false;
};

}  // namespace
}  // namespace ibwhy::formats::scheduler

namespace ibwhy::formats {

Format sacct_format() {
  return {.name = "sacct",
          .anchors = {"JobID"},
          .make_reader = make_reader<scheduler::SacctReader>,
          .reads_top_of_input = true};
}

}  // namespace ibwhy::formats

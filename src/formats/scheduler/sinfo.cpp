// sinfo, with any columns that name the nodes and give their states or the reasons for them:
//   PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST
//   batch*       up   infinite      2  down* cn[011-012]
#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/scheduler/cells.hpp"
#include "formats/scheduler/node_records.hpp"
#include "formats/scheduler/table.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::formats::scheduler {
namespace {

bool is_node_state(std::string_view cell) { return parse_node_state(cell).has_value(); }
bool is_count(std::string_view cell) { return cell.find_first_not_of("0123456789") == std::string_view::npos; }
bool is_one_word(std::string_view cell) { return cell.find_first_of(" \t|") == std::string_view::npos; }

constexpr auto kSinfoColumns = std::to_array<Column>({
    {"nodelist", is_hostlist},
    {"hostnames", is_hostlist},
    {"state", is_node_state},
    {"statecomplete", is_node_state},
    {"reason", is_any_text},
    {"timestamp", may_be_time, is_whole_time},
    // These are not kept, but help to find the others.
    {"nodes", is_count},
    {"partition", is_one_word},
    {"avail_features", is_one_word},
    {"active_features", is_one_word},
    {"gres", is_one_word},
    {"gres_used", is_one_word},
    {"comment", is_any_text},
});

// squeue and sacct have such columns too, but a row for each job.
bool is_of_nodes(const Table& table) {
  const bool has_state = table.has("state") || table.has("statecomplete") || table.has("reason");
  const bool is_summary = table.has("partition") && table.has("avail");
  const bool is_of_jobs = table.has("jobid") || table.has("jobidraw") || table.has("jobname") || table.has("exitcode");
  return (table.has("nodelist") || table.has("hostnames")) && (has_state || is_summary) && !is_of_jobs;
}

class SinfoReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    if (line.text.empty() || line.has_log_prefix) return false;
    if (table_ && read_row(line)) {
      foreign_lines_ = 0;
      records_.note_output(line.number);
      return true;
    }
    if (auto table = Table::from_headings(line.text, kSinfoColumns)) return start(std::move(*table), line);
    // Its rows are too plain to be told from the text that follows them.
    if (++foreign_lines_ >= kMostForeignLines) table_.reset();
    return false;
  }

  bool is_full() const override { return records_.is_full(); }

  void finish(const std::string& source, Evidence& evidence) override {
    records_.finish(source, evidence);
    std::vector<Gap>& gaps = stateless_line_ <= kLastLineOfOwnTable ? evidence.gaps : evidence.not_checked;
    if (stateless_line_ != 0) gaps.push_back(make_gap<GapKind::NodeStatesNotShown>({source, stateless_line_}));
  }

 private:
  static constexpr int kMostForeignLines = 3;

  bool start(Table table, const text::Line& line) {
    if (!is_of_nodes(table)) {
      if (table.has("nodelist")) table_.reset();
      return false;
    }
    foreign_lines_ = 0;
    table_.reset();
    if (!table.has("state") && !table.has("statecomplete") && !table.has("reason")) {
      stateless_line_ = line.number;
      return line.number <= kLastLineOfOwnTable;
    }
    // In lower case they may be words of a sentence, until a row follows.
    const bool is_as_printed = contains(line.text, "NODELIST") || contains(line.text, "HOSTNAMES");
    if (is_as_printed) records_.note_output(line.number);
    table_ = std::move(table);
    return is_as_printed;
  }

  bool read_row(const text::Line& line) {
    if (table_->take_ruler(line)) return true;
    if (const std::optional<Table::Row> row = table_->row_of(line); row && add(*row, line)) return true;
    const std::vector<std::string_view> pieces = table_->pieces_of(line.text);
    if (std::ranges::all_of(pieces, &std::string_view::empty)) return true;
    if (is_empty_partition(pieces)) return true;
    if (!is_damaged_row(pieces)) return false;
    records_.note_unreadable(line.number);
    return true;
  }

  bool is_empty_partition(const std::vector<std::string_view>& pieces) const {
    const bool has_every_cell = pieces.size() >= table_->width();
    if (!has_every_cell) return std::ranges::count(pieces, "n/a") > 0;
    return table_->cell({pieces.begin(), pieces.end()}, "state") == "n/a";
  }

  bool is_damaged_row(const std::vector<std::string_view>& pieces) const {
    const auto has_ranges = [](std::string_view piece) {
      const std::size_t open = piece.find('[');
      return open != std::string_view::npos && open > 0 && open + 1 < piece.size() &&
             is_count(piece.substr(open + 1, 1));
    };
    const auto has_digit = [](std::string_view piece) {
      return piece.find_first_of("0123456789") != std::string_view::npos;
    };
    if (foreign_lines_ > 0 || pieces.size() + 1 < table_->width() || std::ranges::none_of(pieces, has_digit))
      return false;
    return std::ranges::any_of(pieces, has_ranges) ||
           (pieces.size() <= table_->width() && std::ranges::any_of(pieces, is_node_state));
  }

  bool add(const Table::Row& row, const text::Line& line) {
    const std::string_view host = table_->cell(row, "hostnames");
    const std::string_view state = table_->cell(row, table_->has("statecomplete") ? "statecomplete" : "state");
    ScheduledNodes nodes{.hosts = std::string(table_->has("nodelist") ? table_->cell(row, "nodelist") : host),
                         .reason = std::string(table_->cell(row, "reason")),
                         .since = parse_time(table_->cell(row, "timestamp")),
                         .source = {.line = line.number}};
    if (!state.empty()) {
      nodes.state = *parse_node_state(state);
    } else if (!nodes.reason.empty() && !is_placeholder(nodes.reason)) {
      // With no state to vouch for it, any sentence would fit.
      if (foreign_lines_ > 0 || Table::from_headings(line.text, kSinfoColumns)) return false;
      nodes.state = NodeState::Listed;
    }
    records_.add(std::move(nodes), host);
    return true;
  }

  std::optional<Table> table_;
  NodeRecords records_;
  int foreign_lines_ = 0;  // in a row
  std::uint64_t stateless_line_ = 0;
};

}  // namespace
}  // namespace ibwhy::formats::scheduler

namespace ibwhy::formats {

Format sinfo_format() {
  return {.name = "sinfo",
          .anchors = {"NODELIST", "HOSTNAMES"},
          .make_reader = make_reader<scheduler::SinfoReader>,
          .reads_top_of_input = true};
}

}  // namespace ibwhy::formats

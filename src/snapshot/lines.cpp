// Puts snapshots together again that pdsh, clush or srun have prefixed, split and interleaved.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "model/gap_kinds.hpp"
#include "snapshot/framing.hpp"
#include "snapshot/reader.hpp"
#include "snapshot/schema.hpp"
#include "snapshot/snapshot.hpp"
#include "text/clean/quoted_commands.hpp"

namespace ibwhy::snapshot {
namespace {

// Many snapshots may be unfinished at once, as srun interleaves its tasks.
constexpr std::size_t kMostPendingBytes = 4 * limits::kDocumentBytes;

std::string with_label(const text::Line& line) {
  return line.label.empty() ? std::string(line.text) : fmt::format("{}: {}", line.label, line.text);
}

// Whether a line that is no part of a snapshot may come from collecting them. Headings and rules have no spaces.
bool is_launcher_chatter(const text::Line& line) {
  constexpr std::array kLauncherPrefixes{"srun: ",  "salloc: ", "slurmstepd", "pdsh@",
                                         "clush: ", "ssh: ",    "ibwhy: ",    "Warning: Permanently added"};
  const std::string whole = with_label(line);
  return !contains(line.text, " ") || std::ranges::any_of(kLauncherPrefixes, [&](std::string_view start) {
    return whole.starts_with(start) || line.text.starts_with(start);
  });
}

// The nodes of which a launcher complains: "pdsh@head: cn011: ssh exited with exit code 255",
// "clush: cn[011-012] (2): exited with exit code 127", "srun: error: cn011: task 10: Exited with exit code 2".
std::string failed_nodes(const text::Line& line) {
  const std::string whole = with_label(line);
  const std::vector<std::string_view> parts = split(whole, ':');
  const bool is_srun = parts.size() > 3 && parts[0] == "srun" && trim(parts[3]).starts_with("task");
  if (is_srun) return std::string(trim(parts[2]));
  if (parts.size() < 3 || (parts[0] != "clush" && !parts[0].starts_with("pdsh@"))) return {};
  const std::string_view nodes = trim(parts[1]);
  return std::string(nodes.substr(0, nodes.find(' ')));
}

// Not in a command that searches for snapshots.
bool holds_marker(const text::Line& line) {
  if (!contains(line.text, schema::kMarker)) return false;
  text::QuotedCommands commands;
  return line.text.starts_with('{') || contains(commands.strip(line).value_or(line.text), schema::kMarker);
}

// The pieces of one snapshot so far.
class PartialSnapshot {
 public:
  PartialSnapshot(std::uint64_t line, bool is_compact) : line_(line), is_compact_(is_compact) {}

  // We write no spaces, so a line with one is some other message of the same task.
  bool accepts(std::string_view piece) const { return !is_compact_ || !contains(piece, " "); }
  bool is_whole() const { return depth_ == 0; }
  std::uint64_t line() const { return line_; }
  std::string& text() { return text_; }

  // Returns how much of the piece belongs to it.
  std::size_t append(std::string_view piece) {
    std::size_t used = 0;
    while (used < piece.size() && (text_.size() + used == 0 || !is_whole())) follow(piece[used++]);
    text_ += piece.substr(0, used);
    return used;
  }

 private:
  void follow(char byte) {
    if (is_escaped_) {
      is_escaped_ = false;
    } else if (byte == '"') {
      is_in_string_ = !is_in_string_;
    } else if (is_in_string_) {
      is_escaped_ = byte == '\\';
    } else if (byte == '{' || byte == '}') {
      depth_ += byte == '{' ? 1 : -1;
    }
  }

  std::string text_;
  std::uint64_t line_;
  bool is_compact_;  // it began with no space, so no other tool has laid it out
  std::int64_t depth_ = 0;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
};

class SnapshotConsumer final : public text::LineConsumer {
 public:
  SnapshotConsumer(std::string source, Case& into, SavedGaps saved_gaps)
      : source_(std::move(source)), reader_(into, saved_gaps) {}

  const std::vector<std::string>& anchors() const override { return anchors_; }
  bool is_in_block() const override { return !pending_.empty() || (has_seen_snapshot_ && !reader_.has_other_text()); }
  bool has_recognised_input() const override { return has_seen_snapshot_; }

  void consume(const text::Line& line) override {
    note_complaint(line);
    if (reader_.is_past_limit()) return;
    const bool is_taken = (!pending_.empty() || holds_marker(line)) && take(line);
    if (reader_.has_other_text()) return;
    if (line.follows_unseen_lines || (!is_taken && !is_launcher_chatter(line))) reader_.note_other_text();
  }

  void finish() override {
    while (!pending_.empty()) read(pending_.begin());
    reader_.finish();
    if (!is_from_launcher_ || failed_.empty()) return;
    reader_.add_gap(make_gap<GapKind::LauncherLostNodes>({}, std::vector(failed_.begin(), failed_.end())),
                    {.place = {source_}});
  }

 private:
  using Sender = std::pair<std::string, std::string>;  // host and task
  using Senders = std::map<Sender, PartialSnapshot>;

  // Returns whether the line held a snapshot, or a piece of one.
  bool take(const text::Line& line) {
    const Sender sender{line.host, line.task};
    // Pretty-printing leaves the brace on the line before the anchor.
    const bool lacks_brace = line.text.starts_with(quoted_key_);
    const std::string braced = lacks_brace ? "{ " + std::string(line.text) : "";
    const std::string_view text = lacks_brace && find_snapshot(braced) == 0 ? braced : line.text;
    std::size_t start = find_snapshot(text);
    const bool is_taken = extend(sender, text.substr(0, start)) || start != std::string_view::npos;
    while (start != std::string_view::npos) {
      const std::size_t next = find_snapshot(text, start + 1);
      const std::string_view piece = text.substr(start, next - start);
      has_seen_snapshot_ = true;
      is_from_launcher_ = is_from_launcher_ || sender != Sender{};
      if (const auto unfinished = pending_.find(sender); unfinished != pending_.end()) read(unfinished);
      pending_.emplace(sender, PartialSnapshot(line.number, !contains(piece, " ")));
      extend(sender, piece);
      start = next;
    }
    return is_taken;
  }

  void note_complaint(const text::Line& line) {
    // A longer line is a piece of a snapshot, and costly to split.
    constexpr std::size_t kLongestComplaint = 1024;
    if (line.text.size() > kLongestComplaint || failed_.size() >= limits::kHostlistNames) return;
    if (std::string nodes = failed_nodes(line); !nodes.empty()) failed_.insert(std::move(nodes));
  }

  // Returns whether the sender had an unfinished snapshot that took the piece.
  bool extend(const Sender& sender, std::string_view piece) {
    const auto found = pending_.find(sender);
    if (found == pending_.end() || !found->second.accepts(piece)) return false;
    pending_bytes_ += found->second.append(piece);
    if (found->second.is_whole()) {
      read(found);
    } else if (pending_bytes_ > kMostPendingBytes || pending_.size() > limits::kHostlistNames) {
      reader_.add_gap(make_gap<GapKind::TooManyUnfinishedSnapshots>({}, kMostPendingBytes / limits::kMebibyte,
                                                                    limits::kHostlistNames),
                      {.place = {source_}});
      pending_bytes_ -= found->second.text().size();
      pending_.erase(found);
    }
    return true;
  }

  void read(Senders::iterator entry) {
    const auto& [host, task] = entry->first;
    const Source place{source_, entry->second.line()};
    pending_bytes_ -= entry->second.text().size();
    input::MemoryStream stream(to_string(place), std::move(entry->second.text()));
    reader_.read(stream, {place, host, task});
    pending_.erase(entry);
  }

  const std::vector<std::string> anchors_{std::string(schema::kMarker), "pdsh@", "clush:", "srun:"};
  const std::string quoted_key_ = fmt::format("\"{}\"", schema::kMarkerKey);
  std::string source_;
  SnapshotReader reader_;
  Senders pending_;
  std::size_t pending_bytes_ = 0;
  std::set<std::string> failed_;
  bool has_seen_snapshot_ = false;
  bool is_from_launcher_ = false;
};

}  // namespace

std::unique_ptr<text::LineConsumer> make_snapshot_consumer(const std::string& source, Case& into,
                                                           SavedGaps saved_gaps) {
  return std::make_unique<SnapshotConsumer>(source, into, saved_gaps);
}

}  // namespace ibwhy::snapshot

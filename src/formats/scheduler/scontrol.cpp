// scontrol show node, on several lines for each node or on one:
//   NodeName=cn012 Arch=x86_64 CoresPerSocket=32
//      NodeAddr=cn012 NodeHostName=cn012 Version=23.02.7
//      State=IDLE+DRAIN ThreadsPerCore=1 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A
//      Reason=cable on order [root@2025-03-04T02:17:09]
#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/scheduler/cells.hpp"
#include "formats/scheduler/node_records.hpp"

namespace ibwhy::formats::scheduler {
namespace {

constexpr std::size_t kAbsent = std::string_view::npos;

// Where `key` starts a word.
std::size_t find_key(std::string_view text, std::string_view key) {
  std::size_t at = text.find(key);
  while (at != kAbsent && at > 0 && text[at - 1] != ' ' && text[at - 1] != '\t') at = text.find(key, at + 1);
  return at;
}

std::string_view value_of(std::string_view text, std::string_view key) {
  const std::size_t at = find_key(text, key);
  if (at == kAbsent) return {};
  text.remove_prefix(at + key.size());
  return text.substr(0, text.find_first_of(" \t"));
}

// People write these, so they may hold what looks like any other field.
std::size_t start_of_free_text(std::string_view text) {
  return std::min({find_key(text, "Reason="), find_key(text, "Comment="), find_key(text, "Extra="), text.size()});
}

// "cable on order [root@2025-03-04T02:17:09]", and with -o whatever follows it.
void take_reason(std::string_view text, ScheduledNodes& nodes) {
  text = text.substr(0, std::min(find_key(text, "Comment="), find_key(text, "Extra=")));
  const std::size_t open = text.rfind(" [");
  const std::size_t sign = text.find('@', open);
  const std::size_t close = text.find(']', sign);
  if (close != kAbsent) {
    nodes.since = parse_time(text.substr(sign + 1, close - sign - 1));
    text = text.substr(0, open);
  }
  nodes.reason = trim(text);
}

struct NodeRecord {
  ScheduledNodes nodes;
  std::string host;
  std::string state;
  bool is_of_scontrol = false;
};

class ScontrolReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    if (line.text.starts_with("NodeName=")) {
      close_record();
      record_ = NodeRecord{
          .nodes = {.hosts = std::string(value_of(line.text, "NodeName=")), .source = {.line = line.number}}};
    } else if (starts_another_record(line.text)) {
      close_record();
    }
    if (!record_ || !contains(line.text, "=")) return false;
    const bool had_reason = !record_->nodes.reason.empty();
    read_fields(line.text, *record_);
    if (!had_reason && !record_->nodes.reason.empty()) record_->nodes.source.line = line.number;
    return record_->is_of_scontrol;
  }

  bool is_full() const override { return records_.is_full(); }

  void finish(const std::string& source, Evidence& evidence) override {
    close_record();
    records_.finish(source, evidence);
  }

 private:
  static bool starts_another_record(std::string_view text) {
    constexpr std::array<std::string_view, 3> kKeys{"JobId=", "PartitionName=", "ReservationName="};
    return std::ranges::any_of(kKeys, [&](std::string_view key) { return text.starts_with(key); });
  }

  static void read_fields(std::string_view text, NodeRecord& record) {
    const std::size_t free_text = start_of_free_text(text);
    const std::string_view fields = text.substr(0, free_text);
    if (record.host.empty()) record.host = value_of(fields, "NodeHostName=");
    if (record.state.empty()) record.state = value_of(fields, "State=");
    // slurm.conf has NodeName and State too, and so has a command that sets them. grep may have left only these.
    record.is_of_scontrol |= fields.starts_with("State=") || contains(fields, "CPUAlloc=") ||
                             contains(fields, "CPUTot=") ||
                             (contains(text, "Reason=") && contains(text, "@") && text.ends_with(']'));
    const std::string_view reason = "Reason=";
    if (record.nodes.reason.empty() && text.substr(free_text).starts_with(reason))
      take_reason(text.substr(free_text + reason.size()), record.nodes);
  }

  void close_record() {
    std::optional<NodeRecord> record = std::exchange(record_, std::nullopt);
    if (!record || !record->is_of_scontrol) return;
    const std::optional<NodeState> state = parse_node_state(record->state);
    if (!state || !is_hostlist(record->nodes.hosts)) return records_.note_unreadable(record->nodes.source.line);
    record->nodes.state = *state;
    records_.add(std::move(record->nodes), record->host);
  }

  std::optional<NodeRecord> record_;
  NodeRecords records_;
};

}  // namespace
}  // namespace ibwhy::formats::scheduler

namespace ibwhy::formats {

Format scontrol_format() {
  return {.name = "scontrol show node",
          .make_reader = make_reader<scheduler::ScontrolReader>,
          .first_words = {"NodeName="}};
}

}  // namespace ibwhy::formats

#include "text/records/record_finder.hpp"

#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "base/utf8.hpp"
#include "text/clean/scrub.hpp"
#include "text/records/pair_records.hpp"

namespace ibwhy::text {

std::string_view take_grep_label(const GrepLabels& grep, SourceLine& line) {
  if (!grep.are_present()) return {};
  Cursor at(line.text);
  Line label;
  if (!grep.take(at, label)) return {};
  line.indent = at.take_while<is_blank>().size();
  line.text = at.rest();
  return label.file;
}

RecordFinder::RecordFinder(const GrepLabels& grep, std::optional<RecordColumns> columns, RecordSink on_record,
                           TextSink on_text)
    : grep_(grep),
      on_record_([this, sink = std::move(on_record)](Record&& record) {
        has_found_ = true;
        if (record.file.empty()) record.file = file_;
        if (!record.time) record.time = time_;
        sink(std::move(record));
      }),
      on_text_(std::move(on_text)),
      table_(std::move(columns)) {}

// jq and journalctl colour their output. Scrubbing would harm the binary fields of an export.
SourceLine RecordFinder::without_colour(SourceLine line) {
  if (line.text.starts_with(kByteOrderMark)) line.text.remove_prefix(kByteOrderMark.size());
  const bool is_coloured = open_ == nullptr ? line.text.starts_with('\x1b') : contains(line.text, "\x1b");
  if (is_coloured && line.text.find('\0') == std::string_view::npos) line.text = trim(scrubbed(line.text, buffer_));
  return line;
}

RecordForm* RecordFinder::form_starting_at(std::string_view text) {
  if (JsonRecords::may_start(text)) return &json_;
  if (JournalRecords::may_start(text)) return &journal_;
  return table_.is_present() && !text.empty() ? &table_ : nullptr;
}

void RecordFinder::read(const SourceLine& line) {
  SourceLine plain = without_colour(line);
  if (const std::string_view file = take_grep_label(grep_, plain); file != file_) {
    flush();
    file_ = file;
  }
  if (open_ != nullptr && offer(line, plain)) return;
  time_ = line.time;
  open_ = form_starting_at(plain.text);
  has_found_ = false;
  if (open_ != nullptr && offer(line, plain)) return;
  if (std::optional<Record> record = read_pair_record(plain)) return on_record_(std::move(*record));
  on_text_(line);
}

// Returns whether the line is dealt with.
bool RecordFinder::offer(SourceLine line, const SourceLine& plain) {
  const RecordForm::Step step = open_->read(plain, on_record_);
  line.is_other_json = open_ == &json_;
  if (step != RecordForm::Step::More) {
    flush();
    if (step == RecordForm::Step::Last && !has_found_) on_text_(line);
    return step == RecordForm::Step::Last;
  }
  held_.push_back({std::string(line.text), line});
  held_bytes_ += sizeof(HeldLine) + line.text.size();
  if (held_bytes_ > limits::kLineBytes) {
    open_->drain(on_record_);
    release_held();
  }
  return true;
}

void RecordFinder::flush() {
  if (open_ == nullptr) return;
  std::exchange(open_, nullptr)->close(on_record_);
  release_held();
}

void RecordFinder::release_held() {
  if (has_found_) held_.clear();
  for (HeldLine& held : held_) {
    held.place.text = held.text;
    on_text_(held.place);
  }
  held_.clear();
  held_bytes_ = 0;
}

bool may_start_inner_records(std::string_view text) { return JsonRecords::may_start(text) || starts_with_pair(text); }

bool read_inner_records(const SourceLine& text, const RecordSink& sink) {
  if (!JsonRecords::may_start(text.text)) {
    std::optional<Record> record = contains(text.text, "\n") ? std::nullopt : read_pair_record(text);
    if (record) sink(std::move(*record));
    return record.has_value();
  }
  bool has_found = false;
  const RecordSink noting = [&](Record&& record) {
    has_found = true;
    sink(std::move(record));
  };
  JsonRecords json;
  if (json.read(text, noting) == RecordForm::Step::Last) json.close(noting);
  return has_found;
}

}  // namespace ibwhy::text

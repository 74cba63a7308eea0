#include "snapshot/reader.hpp"

#include <cmath>
#include <istream>
#include <nlohmann/json.hpp>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "model/gap_kinds.hpp"
#include "snapshot/checks.hpp"
#include "snapshot/framing.hpp"
#include "snapshot/provenance.hpp"
#include "snapshot/schema.hpp"
#include "snapshot/snapshot.hpp"
#include "snapshot/upgrade.hpp"

namespace ibwhy::snapshot {
namespace {

// Skipped values and empty snapshots hold no memory. They are charged against its limit all the same, about as much as
// a small value and a Case would take, so that it bounds the time as well.
constexpr std::size_t kSkippedValueBytes = 16;
constexpr std::size_t kSnapshotOverheadBytes = 1024;

// Takes the events of nlohmann's SAX parser for one snapshot.
class Parser {
 public:
  Parser(SnapshotBytes& bytes, SlotContext& context, Case& target)
      : bytes_(bytes), context_(context), target_(target) {}

  // Returns what is wrong with it, if anything. The target keeps the views and observations that are whole.
  std::optional<Gap> parse() {
    std::istream in(&bytes_);
    try {
      context_.hold(kSnapshotOverheadBytes);
      nlohmann::json::sax_parse(in, this, nlohmann::json::input_format_t::json, /*strict=*/false);
    } catch (const SnapshotDamage& damage) {
      give_up(damage.gap);
    }
    upgrade(target_, version_);
    if (has_known_version()) return problem_;
    target_ = {};
    if (version_ == 0) return problem_.value_or(make_gap<GapKind::SnapshotWithoutVersion>());
    return make_gap<GapKind::SnapshotTooNew>({}, version_, schema::kSnapshotVersion);
  }

  bool null() { return true; }
  bool boolean(bool value) { return scalar(value); }
  bool number_integer(std::int64_t value) { return scalar(static_cast<double>(value)); }
  bool string(std::string& value) { return scalar(std::move(value)); }
  bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(false); }
  bool start_array(std::size_t /*size*/) { return open(true); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool number_unsigned(std::uint64_t value) {
    if (levels_.size() != 1 || context_.key != "version") return scalar(value);
    version_ = value;
    return has_known_version() && !problem_;
  }

  // Some tools write every number with a point.
  bool number_float(double value, const std::string& /*text*/) {
    const bool is_whole =
        value >= 0 && value <= static_cast<double>(schema::kLargestExactNumber) && value == std::floor(value);
    return is_whole ? number_unsigned(static_cast<std::uint64_t>(value)) : scalar(value);
  }

  bool key(std::string& name) {
    context_.key = name;
    return true;
  }

  bool parse_error(std::size_t /*place*/, const std::string& /*token*/, const nlohmann::json::exception& /*error*/) {
    if (bytes_.has_stalled()) {
      give_up(make_gap<GapKind::SnapshotValueTooLong>({}, limits::kLineBytes / limits::kMebibyte));
    } else {
      give_up(bytes_.is_at_end() ? make_gap<GapKind::SnapshotCutShort>() : make_gap<GapKind::SnapshotNotJson>());
    }
    return false;
  }

 private:
  struct Level {
    Slot slot;
    bool is_array = false;
  };

  bool has_known_version() const { return version_ >= 1 && version_ <= schema::kSnapshotVersion; }

  Slot next_slot() {
    if (levels_.empty()) return slot_of_case(target_);
    const auto& [parent, is_array] = levels_.back();
    if (parent.kind == nullptr) return {};
    return (is_array ? parent.kind->append : parent.kind->member)(parent.target, context_);
  }

  // A newer version may look like damage, and sorting puts the version last. So until it is known, parsing goes on.
  template <typename Step>
  bool attempt(Step step) {
    try {
      step();
    } catch (const SnapshotDamage& damage) {
      give_up(damage.gap);
    }
    return !problem_ || version_ == 0;
  }

  bool scalar(Scalar value) {
    if (!std::holds_alternative<bool>(value)) bytes_.note_progress();
    Slot slot;
    const bool goes_on = attempt([&] {
      slot = next_slot();
      if (slot.kind == nullptr) return;
      if (slot.kind->set == nullptr) context_.refuse();
      slot.kind->set(slot.target, value, context_);
    });
    if (slot.kind == nullptr) context_.hold(kSkippedValueBytes);
    return goes_on;
  }

  bool open(bool is_array) {
    if (levels_.size() >= static_cast<std::size_t>(limits::kMarkupDepth)) {
      throw SnapshotDamage(make_gap<GapKind::SnapshotTooDeep>({}, limits::kMarkupDepth));
    }
    Slot slot;
    const bool goes_on = attempt([&] {
      slot = next_slot();
      if (slot.kind != nullptr && (is_array ? slot.kind->append : slot.kind->member) == nullptr) context_.refuse();
    });
    levels_.push_back({problem_ ? Slot{} : slot, is_array});
    return goes_on;
  }

  bool close() {
    levels_.pop_back();
    return true;
  }

  // Half a view would make the other half of a fabric look missing, so what is still open is dropped.
  void give_up(Gap problem) {
    if (problem_) return;
    problem_ = std::move(problem);
    for (std::size_t depth = 0; depth + 1 < levels_.size(); ++depth) {
      const Slot& slot = levels_[depth].slot;
      if (slot.kind == nullptr || slot.kind->drop_last == nullptr) continue;
      slot.kind->drop_last(slot.target);
      break;
    }
    for (Level& level : levels_) level.slot = {};
  }

  SnapshotBytes& bytes_;
  SlotContext& context_;
  Case& target_;
  std::vector<Level> levels_;
  std::uint64_t version_ = 0;
  std::optional<Gap> problem_;
};

bool names_host(const Gap& gap, std::string_view host) {
  const auto is_named = [&](const GapItem& item) { return contains(item.text, host); };
  return contains(gap.source.name, host) || std::ranges::any_of(gap.arguments, [&](const GapArgument& argument) {
           return std::ranges::any_of(argument.items, is_named);
         });
}

void attribute(Evidence& evidence, std::string_view host) {
  for (View& view : evidence.views) {
    if (view.host.empty() && view.is_live) view.host = host;
  }
  for (Gap& gap : evidence.gaps) {
    if (gap.sender.empty() && !names_host(gap, host)) gap.sender = host;
  }
}

}  // namespace

void SnapshotReader::read(input::Stream& stream, const Arrival& arrival) {
  SnapshotBytes bytes(stream);
  bool follows_damage = false;
  bool has_other_text = false;
  while (!is_past_limit()) {
    const bool is_found = bytes.advance();
    has_other_text = has_other_text || (bytes.has_skipped_text() && !follows_damage);
    if (!is_found) break;
    Case read;
    const std::optional<Gap> problem = Parser(bytes, context_, read).parse();
    follows_damage = problem.has_value();
    if (problem) add_gap(*problem, arrival);
    for (const std::string& flaw : remove_impossible(read)) {
      add_gap(make_gap<GapKind::SnapshotPartImpossible>({}, flaw), arrival);
    }
    keep(std::move(read), arrival);
  }
  if (has_other_text) {
    note_other_text();
    add_gap(make_gap<GapKind::TextAmongSnapshots>(), arrival);
  }
}

void SnapshotReader::add_gap(Gap gap, const Arrival& arrival) {
  gap.source = arrival.place;
  gap.sender = arrival.host;
  gap.task = arrival.task;
  if (into_.now.gaps.empty() || into_.now.gaps.back() != gap) into_.now.gaps.push_back(std::move(gap));
}

bool SnapshotReader::is_past_limit() const { return context_.bytes_held > limits::kSnapshotBytes; }

void SnapshotReader::keep(Case read, const Arrival& arrival) {
  if (saved_gaps_ == SavedGaps::Drop) read.now.gaps.clear();
  if (!arrival.host.empty()) attribute(read.now, arrival.host);
  // An archive may give a member any name, and each source will repeat it.
  constexpr std::size_t kLongestUsualName = 256;
  const std::size_t excess = std::max(arrival.place.name.size(), kLongestUsualName) - kLongestUsualName;
  try {
    if (excess > 0) context_.hold(excess * count_sources(read));
    deliveries_.push_back({std::move(read), arrival.place});
  } catch (const SnapshotDamage& damage) {
    add_gap(damage.gap, {arrival.place});
  }
}

void SnapshotReader::finish() {
  for (; !deliveries_.empty(); deliveries_.pop_front()) {
    auto& [read, carrier] = deliveries_.front();
    if (has_other_text_) mark_as_hearsay(read, carrier);
    cite_carrier(read, to_string(carrier));
    if (into_.time == Moment{} || read.time.seconds > into_.time.seconds) into_.time = read.time;
    into_.now.append(std::move(read.now));
    into_.before.append(std::move(read.before));
    into_.baseline.append(std::move(read.baseline));
    into_.history.append(std::move(read.history));
  }
}

void read_snapshots(input::Stream& stream, Case& into, SavedGaps saved_gaps) {
  SnapshotReader reader(into, saved_gaps);
  reader.read(stream, {.place = {stream.name()}});
  reader.finish();
}

}  // namespace ibwhy::snapshot

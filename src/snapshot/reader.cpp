#include "snapshot/reader.hpp"

#include <fmt/format.h>

#include <cmath>
#include <istream>
#include <nlohmann/json.hpp>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "snapshot/checks.hpp"
#include "snapshot/framing.hpp"
#include "snapshot/provenance.hpp"
#include "snapshot/schema.hpp"
#include "snapshot/snapshot.hpp"

namespace ibwhy::snapshot {
namespace {

// Charged against the memory limit, so that it bounds the time as well.
constexpr std::size_t kSkippedValueBytes = 16;
constexpr std::size_t kSnapshotOverheadBytes = 1024;

// Takes the events of nlohmann's SAX parser for one snapshot.
class Parser {
 public:
  Parser(SnapshotBytes& bytes, SlotContext& context, Case& target)
      : bytes_(bytes), context_(context), target_(target) {}

  // Returns what is wrong with it, if anything. The target keeps the views and observations that are whole.
  std::string parse() {
    std::istream in(&bytes_);
    try {
      context_.hold(kSnapshotOverheadBytes);
      nlohmann::json::sax_parse(in, this, nlohmann::json::input_format_t::json, /*strict=*/false);
    } catch (const SnapshotDamage& damage) {
      give_up(damage.what());
    }
    if (version_ == schema::kSnapshotVersion) return problem_;
    target_ = {};
    if (version_ < schema::kSnapshotVersion) return problem_.empty() ? "has no version" : problem_;
    return fmt::format("has version {}, and this ibwhy reads only up to version {}: upgrade ibwhy", version_,
                       schema::kSnapshotVersion);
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
    return version_ == schema::kSnapshotVersion && problem_.empty();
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
      give_up(fmt::format("has a value past the limit of {} MiB", limits::kLineBytes / limits::kMebibyte));
    } else {
      give_up(bytes_.is_at_end() ? "is cut short" : "is damaged: it is not valid JSON");
    }
    return false;
  }

 private:
  struct Level {
    Slot slot;
    bool is_array = false;
  };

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
      give_up(damage.what());
    }
    return problem_.empty() || version_ == 0;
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
      throw SnapshotDamage(fmt::format("is nested past the limit of {} levels", limits::kMarkupDepth));
    }
    Slot slot;
    const bool goes_on = attempt([&] {
      slot = next_slot();
      if (slot.kind != nullptr && (is_array ? slot.kind->append : slot.kind->member) == nullptr) context_.refuse();
    });
    levels_.push_back({problem_.empty() ? slot : Slot{}, is_array});
    return goes_on;
  }

  bool close() {
    levels_.pop_back();
    return true;
  }

  // Half a view would make the other half of a fabric look missing, so what is still open is dropped.
  void give_up(std::string problem) {
    if (!problem_.empty()) return;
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
  std::string problem_;
};

void attribute(Evidence& evidence, std::string_view host) {
  for (View& view : evidence.views) {
    if (view.host.empty() && view.is_live()) view.host = host;
  }
  for (std::string& gap : evidence.gaps) {
    if (!contains(gap, host)) gap = fmt::format("{}: {}", host, gap);
  }
}

}  // namespace

void SnapshotReader::read(input::Stream& stream, const std::string& carrier, std::string_view host) {
  SnapshotBytes bytes(stream);
  bool follows_damage = false;
  bool has_other_text = false;
  while (!is_past_limit()) {
    const bool is_found = bytes.advance();
    has_other_text = has_other_text || (bytes.has_skipped_text() && !follows_damage);
    if (!is_found) break;
    Case read;
    const std::string problem = Parser(bytes, context_, read).parse();
    follows_damage = !problem.empty();
    if (follows_damage) add_gap(fmt::format("{}: the snapshot {}", stream.name(), problem));
    for (const std::string& flaw : remove_impossible(read)) {
      add_gap(fmt::format("{}: a part of the snapshot was left out, as it has {}", stream.name(), flaw));
    }
    keep({std::move(read), carrier}, host);
  }
  if (has_other_text) {
    note_other_text();
    add_gap(stream.name() + ": other text among the snapshots was not read; give it as an input of its own");
  }
}

void SnapshotReader::add_gap(std::string gap) {
  if (into_.now.gaps.empty() || into_.now.gaps.back() != gap) into_.now.gaps.push_back(std::move(gap));
}

bool SnapshotReader::is_past_limit() const { return context_.bytes_held > limits::kSnapshotBytes; }

void SnapshotReader::keep(Delivery delivery, std::string_view host) {
  Evidence& now = delivery.read.now;
  if (saved_gaps_ == SavedGaps::Drop) now.gaps.clear();
  if (!host.empty()) attribute(now, host);
  // An archive may give a member any name, and each source will repeat it.
  constexpr std::size_t kLongestUsualName = 256;
  const std::size_t excess = delivery.carrier.size() - std::min(delivery.carrier.size(), kLongestUsualName);
  try {
    if (excess > 0) context_.hold(excess * count_sources(delivery.read));
    deliveries_.push_back(std::move(delivery));
  } catch (const SnapshotDamage& damage) {
    add_gap(fmt::format("{}: the snapshot {}", delivery.carrier, damage.what()));
  }
}

void SnapshotReader::finish() {
  for (; !deliveries_.empty(); deliveries_.pop_front()) {
    auto& [read, carrier] = deliveries_.front();
    if (has_other_text_) mark_as_hearsay(read, carrier);
    cite_carrier(read, carrier);
    if (into_.time == Moment{} || read.time.seconds > into_.time.seconds) into_.time = read.time;
    into_.now.append(std::move(read.now));
    into_.before.append(std::move(read.before));
    into_.baseline.append(std::move(read.baseline));
  }
}

void read_snapshots(input::Stream& stream, Case& into, SavedGaps saved_gaps) {
  SnapshotReader reader(into, saved_gaps);
  reader.read(stream, stream.name());
  reader.finish();
}

}  // namespace ibwhy::snapshot

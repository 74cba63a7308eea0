// mlxlink's text: titled sections of labelled lines, or a few of those lines alone.
#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/host/labels.hpp"
#include "formats/host/mlxlink_report.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::formats {
namespace {

struct Section {
  std::string_view title;
  std::string_view last_needed;  // the start of a label that every version prints, after all that we use
};

constexpr std::array<Section, 7> kSections{{
    {"operational info", "width"},
    {"supported info", "supported cable speed"},
    {"troubleshooting info", "recommendation"},
    {"tool information", "firmware version"},
    {"module info", "tx power current"},
    {"physical counters and ber info", "raw physical ber"},
    {"histogram of fec errors", "bin "},
}};

// Other tools print these too, so they count only below mlxlink's own title.
bool is_common_label(std::string_view label) {
  return label == "state" || label == "speed" || label == "width" || label == "recommendation" ||
         label == "symbol errors" || label == "fec" || label == "cable type" || label.starts_with("vendor") ||
         label.starts_with("bin ");
}

// "Active" could be anybody's.
bool is_link_state(std::string_view value) {
  return value == "Polling" || value == "Disable" || value == "Close port" || value == "Physical LinkUp";
}

class MlxlinkReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    reports_.note(line);
    if (line.text.empty() || line.text.starts_with('"')) return false;
    if (section_ != nullptr && line.text.find_first_not_of('-') == std::string_view::npos) return true;
    if (begin_section(line.text)) return true;
    const auto field = reports_.read_command(line.text) ? std::nullopt : split_label(line.text);
    if (!field) {
      is_unfinished_ =
          is_unfinished_ && section_ != nullptr && line.text.size() < kLabelColumns && !contains(line.text, "...");
      section_ = nullptr;
      return false;
    }
    if (section_ != nullptr && field->label.starts_with(section_->last_needed)) is_unfinished_ = false;
    if (section_ == nullptr && is_common_label(field->label) && !is_own_in_excerpt(*field, line)) return false;
    has_opcode_ = has_opcode_ || field->label == "status opcode";
    const bool is_own = reports_.set(field->label, field->value, line.number) || section_ != nullptr;
    if (is_own) last_own_line_ = line.number;
    return is_own;
  }

  void finish(const std::string& source, Evidence& evidence) override {
    if (is_unfinished_) evidence.gaps.push_back(make_gap<GapKind::OutputCutInsideRecord>({source}, "mlxlink"));
    reports_.finish(source, evidence);
  }

 private:
  static constexpr std::size_t kLabelColumns = 33;  // up to the colon; a shorter line may be a label that was cut

  // Without a title, a common label counts if its value is mlxlink's own, or if it is padded as the lines above it.
  bool is_own_in_excerpt(const Labelled& field, const text::Line& line) const {
    constexpr std::uint64_t kNearLines = 3;
    if (field.label == "recommendation") return has_opcode_ || opcode_of_recommendation(field.value).has_value();
    if (line.text.find(" :") > line.text.find(':')) return false;
    if (field.label == "state") return is_link_state(field.value);
    return last_own_line_ != 0 && line.number - last_own_line_ <= kNearLines;
  }

  bool begin_section(std::string_view text) {
    const std::string title = plain_label(text.substr(0, 2 * kLabelColumns));
    const auto found = std::ranges::find(kSections, title, &Section::title);
    if (found == kSections.end()) return false;
    if (found == kSections.begin()) reports_.end_report();
    section_ = &*found;
    is_unfinished_ = true;
    return true;
  }

  MlxlinkReports reports_;
  const Section* section_ = nullptr;
  bool is_unfinished_ = false;
  bool has_opcode_ = false;
  std::uint64_t last_own_line_ = 0;
};

}  // namespace

Format mlxlink_format() {
  return {.name = "mlxlink",
          .anchors = {"mlxlink", "Operational", "Troubleshooting", "Opcode", "Effective", "Symbol", "Raw Physical",
                      "[Min]", "[C]", "[dBm]", "Histogram of FEC"},
          .make_reader = make_reader<MlxlinkReader>,
          .first_words = {"Recommendation", "State  ", "State :", "Link Down Counter", "Module Info"}};
}

}  // namespace ibwhy::formats

// mlnx_qos, of mlnx-tools. It does not print the interface's name.
//   Priority trust state: dscp
//   PFC configuration:
//           priority    0   1   2   3   4   5   6   7
//           enabled     0   0   0   1   0   0   0   0
#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/host/interface_names.hpp"
#include "formats/host/labels.hpp"
#include "formats/host/machines.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::formats {
namespace {

std::optional<std::uint8_t> parse_enabled_priorities(const std::vector<std::string_view>& words) {
  constexpr std::size_t kPriorities = 8;
  if (words.size() != kPriorities + 1 || words.front() != "enabled") return std::nullopt;
  unsigned bits = 0;
  for (std::size_t priority = 0; priority < kPriorities; ++priority) {
    const std::string_view flag = words[priority + 1];
    if (flag != "0" && flag != "1") return std::nullopt;
    bits |= (flag == "1" ? 1U : 0U) << priority;
  }
  return static_cast<std::uint8_t>(bits);
}

class MlnxQosReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    if (machines_.is_after_other_command(line)) interface_ = nullptr;
    machines_.note(line);
    if (line.text.empty()) return false;
    const auto field = split_label(line.text);
    if (field && field->label == "priority trust state") return read_trust(parse_trust(field->value), line.number);
    const std::vector<std::string_view> words = split_words(line.text);
    if (const auto priorities = parse_enabled_priorities(words)) return read_priorities(*priorities, line.number);
    const bool is_in_table = words.front() == "priority" || words.front() == "enabled";
    awaits_priorities_ = line.text == "PFC configuration:" || (awaits_priorities_ && is_in_table);
    return interface_ != nullptr && (awaits_priorities_ || line.text.starts_with("prio:"));
  }

  void finish(const std::string& source, Evidence& evidence) override {
    if (awaits_priorities_ && interface_ != nullptr && !machines_.is_filtered())
      evidence.gaps.push_back(make_gap<GapKind::OutputCutInsideRecord>({source}, machines_.tool()));
    machines_.finish(source, evidence);
  }

 private:
  bool read_trust(Trust trust, std::uint64_t line) {
    if (trust == Trust::Unknown) return false;
    begin_output(line);
    if (interface_ != nullptr) interface_->trust = trust;
    return true;
  }

  bool read_priorities(std::uint8_t priorities, std::uint64_t line) {
    if (interface_ == nullptr || interface_->pfc_priorities) begin_output(line);
    if (interface_ != nullptr) interface_->pfc_priorities = priorities;
    awaits_priorities_ = false;
    return true;
  }

  void begin_output(std::uint64_t line) {
    const std::vector<Invocation> calls = machines_.invocations();
    std::string name(calls.size() == 1 ? calls.front().option("-i", "--interface") : "");
    if (!is_interface_name(name)) name.clear();
    machines_.start_repeat_of_interface(name);
    interface_ = machines_.add_interface(name, line);
  }

  Machines machines_{"mlnx_qos", "mlnx_qos", Coverage::Host};
  InterfaceReading* interface_ = nullptr;  // the newest, so nothing has moved it
  bool awaits_priorities_ = false;
};

}  // namespace

Format mlnx_qos_format() {
  return {.name = "mlnx_qos",
          .anchors = {"mlnx_qos"},
          .make_reader = make_reader<MlnxQosReader>,
          .first_words = {"Priority trust", "PFC configuration", "enabled   ", "enabled 0", "enabled 1"},
          .shows_only_interfaces = true};
}

}  // namespace ibwhy::formats

// `ethtool IF`, `ethtool -i IF` and `ethtool -S IF`. Only the first prints the interface's name.
#include <algorithm>

#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/host/ethtool_command.hpp"
#include "formats/host/interface_names.hpp"
#include "formats/host/labels.hpp"
#include "formats/host/machines.hpp"
#include "model/address.hpp"

namespace ibwhy::formats {
namespace {

// Those that come before the speed, each perhaps with many lines.
bool is_setting(std::string_view label) {
  return label.starts_with("support") || label.starts_with("advertised") || label.starts_with("link partner");
}

class EthtoolReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    if (machines_.is_after_other_command(line)) {
      heading_.clear();
      counted_.clear();
    }
    machines_.note(line);
    const auto field = split_label(line.text);
    if (!field) return !heading_.empty() && contains(line.text, "base");  // one of many link modes
    line_ = line.number;
    constexpr std::string_view kHeading = "Settings for ";
    if (line.text.starts_with(kHeading) && field->value.empty()) {
      heading_ = trim(line.text.substr(kHeading.size(), line.text.size() - kHeading.size() - 1));
      return true;
    }
    if (field->label == "speed") return read_speed(field->value);
    if (field->label == "link detected") return read_link(first_word(field->value));
    if (field->label == "bus-info") return read_bus(field->value);
    if (field->label == "nic statistics") return begin_statistics();
    return read_counter(*field) || (!heading_.empty() && is_setting(field->label));
  }

  void finish(const std::string& source, Evidence& evidence) override {
    for (const auto& [mode, unnamed] :
         {std::pair(&kEthtoolDriver, &unnamed_driver_), std::pair(&kEthtoolStatistics, &unnamed_statistics_)}) {
      const std::string_view name = interface_in_path(source, mode->file_stem);
      if (name.empty() || is_named_like_ipoib(name) || unnamed->line == 0) continue;
      unnamed->name = name;
      if (InterfaceReading* interface = machines_.add_interface(name, unnamed->line)) *interface = *unnamed;
    }
    machines_.finish(source, evidence);
  }

 private:
  // What is read for a second time starts the next machine.
  template <typename IsRead>
  InterfaceReading* interface_called(const std::string& name, IsRead is_read) {
    if (!is_interface_name(name) || name == "lo" || is_named_like_ipoib(name)) return nullptr;
    InterfaceReading* known = machines_.find_interface(name);
    if (known != nullptr && !is_read(*known)) return known;
    machines_.start_repeat_of_interface(name);
    return machines_.add_interface(name, line_);
  }

  std::string name_of_settings() const {
    return heading_.empty() ? interface_in_command(machines_, kEthtoolSettings) : heading_;
  }

  bool read_speed(std::string_view value) {
    constexpr std::string_view kUnit = "Mb/s";
    if (!value.ends_with(kUnit)) return false;
    InterfaceReading* interface = interface_called(
        name_of_settings(), [](const InterfaceReading& known) { return known.megabits != 0 || known.has_carrier; });
    if (interface != nullptr) interface->megabits = parse_small_number(value.substr(0, value.size() - kUnit.size()));
    return interface != nullptr;
  }

  // A reason may follow: "no (Autoneg, No partner detected)".
  bool read_link(std::string_view answer) {
    if (answer != "yes" && answer != "no") return false;
    InterfaceReading* interface = interface_called(
        name_of_settings(), [](const InterfaceReading& known) { return known.has_carrier.has_value(); });
    if (interface != nullptr) interface->has_carrier = answer == "yes";
    heading_.clear();
    return interface != nullptr;
  }

  bool read_bus(std::string_view value) {
    const auto address = parse_pci_address(value);
    if (!address) return false;
    const std::string name = interface_in_command(machines_, kEthtoolDriver);
    InterfaceReading* interface =
        name.empty() ? &(unnamed_driver_ = {.line = static_cast<std::uint32_t>(line_)})
                     : interface_called(name, [](const InterfaceReading& known) { return !known.pci.empty(); });
    if (interface != nullptr) interface->pci = *address;
    return true;
  }

  bool begin_statistics() {
    counted_.clear();
    unnamed_statistics_ = {.line = static_cast<std::uint32_t>(line_)};
    return true;
  }

  // There may be thousands of rows, of which a few are known.
  bool read_counter(const Labelled& field) {
    const auto value = parse_number(field.value);
    if (!value || field.label.find_first_of("_-.") == std::string::npos) return false;
    const auto counter = parse_interface_counter(field.label);
    if (!counter) return unnamed_statistics_.line != 0;
    const std::string name = interface_in_command(machines_, kEthtoolStatistics);
    if (std::ranges::count(counted_, field.label) > 0) counted_.clear();
    const bool is_first = counted_.empty();
    counted_.push_back(field.label);
    InterfaceReading* interface =
        name.empty() ? &unnamed_statistics_ : interface_called(name, [&](const InterfaceReading& known) {
          return is_first && !known.counters.empty();
        });
    // A driver may have two names for one counter, and keep only one of them up.
    if (interface != nullptr)
      interface->counters.set(*counter, std::max(*value, interface->counters.get(*counter).value_or(0)));
    return true;
  }

  Machines machines_{"ethtool", "ethtool", Coverage::Host};
  std::string heading_;               // the name in "Settings for eth2:", until those settings end
  std::vector<std::string> counted_;  // the known rows of the statistics that are being read
  // The last output that no command line has named. The file's name may yet do so.
  InterfaceReading unnamed_driver_;
  InterfaceReading unnamed_statistics_;
  std::uint64_t line_ = 0;
};

}  // namespace

Format ethtool_format() {
  return {.name = "ethtool",
          .anchors = {"ethtool "},
          .make_reader = make_reader<EthtoolReader>,
          .first_words = {"Settings for ", "NIC statistics:", "bus-info:", "Link detected:"},
          .shows_only_interfaces = true};
}

}  // namespace ibwhy::formats

// /proc/net/bonding/NAME: the bond's settings, and then a paragraph for each member. The name is not in the text.
#include <algorithm>

#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/host/interface_names.hpp"
#include "formats/host/labels.hpp"
#include "formats/host/machines.hpp"

namespace ibwhy::formats {
namespace {

constexpr std::string_view kBondingFolder = "proc/net/bonding/";

BondMode bond_mode_in(std::string_view description) {
  if (contains(description, "active-backup")) return BondMode::OneActive;
  return contains(description, "802.3ad") || contains(description, "load balancing") ? BondMode::AllActive
                                                                                     : BondMode::Unknown;
}

// For a file that was given by itself, or in a copy of /proc. Its bond is the interface with no name.
void name_bond(View& view, std::string_view name) {
  for (InterfaceReading& interface : view.machine.interfaces) {
    if (interface.name.empty()) interface.name = name;
    if (interface.is_bond_member && interface.master.empty()) interface.master = name;
  }
  std::erase_if(view.machine.interfaces, [](const InterfaceReading& interface) { return interface.name.empty(); });
}

class BondingReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    if (machines_.is_after_other_command(line)) {
      interface_ = nullptr;
      bond_.clear();
    }
    machines_.note(line);
    const auto field = split_label(line.text);
    if (!field) return false;
    if (field->label == "bonding mode") return begin_bond(field->value, line.number);
    if (field->label == "slave interface") return begin_member(field->value, line.number);
    if (interface_ == nullptr) return false;
    const bool is_member = interface_->is_bond_member;
    if (field->label == "mii status" && (field->value == "up" || field->value == "down")) {
      interface_->has_carrier = field->value == "up";
    } else if (field->label == "speed" && is_member && field->value.ends_with(" Mbps")) {
      interface_->megabits = parse_small_number(first_word(field->value));
    } else if (field->label == "aggregator id" && is_member) {
      interface_->aggregator = parse_small_number(field->value);
    } else {
      return false;
    }
    return true;
  }

  void finish(const std::string& source, Evidence& evidence) override {
    Evidence read;
    machines_.finish(source, read);
    for (View& view : read.views) name_bond(view, interface_in_path(source, kBondingFolder));
    std::erase_if(read.views, [](const View& view) { return view.machine.interfaces.empty(); });
    evidence.append(std::move(read));
  }

 private:
  bool begin_bond(std::string_view mode, std::uint64_t line) {
    const std::string_view command = machines_.command_line();
    const std::size_t path = command.find(kBondingFolder);
    const bool is_one_path = path != std::string_view::npos && path == command.rfind(kBondingFolder);
    bond_ = is_one_path ? interface_in_path(first_word(command.substr(path)), kBondingFolder) : "";
    machines_.start_repeat_of_interface(bond_);
    interface_ = machines_.add_interface(bond_, line);
    if (interface_ != nullptr) interface_->bond_mode = bond_mode_in(mode);
    return true;
  }

  bool begin_member(std::string_view name, std::uint64_t line) {
    interface_ = nullptr;
    if (!is_interface_name(name) || is_named_like_ipoib(name)) return false;
    machines_.start_repeat_of_interface(name);
    interface_ = machines_.add_interface(name, line);
    if (interface_ == nullptr) return true;
    interface_->is_bond_member = true;
    interface_->master = bond_;
    return true;
  }

  Machines machines_{"bond's status", std::string(kBondingFolder), Coverage::Host};
  InterfaceReading* interface_ = nullptr;  // the newest, so nothing has moved it
  std::string bond_;
};

}  // namespace

Format bonding_format() {
  return {.name = "bond's status",
          .anchors = {std::string(kBondingFolder)},
          .make_reader = make_reader<BondingReader>,
          .first_words = {"Bonding Mode:", "Slave Interface:"},
          .shows_only_interfaces = true};
}

}  // namespace ibwhy::formats

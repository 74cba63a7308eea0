// ibv_devinfo, with or without -v.
#include <algorithm>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "formats/host/listing.hpp"
#include "model/port_codes.hpp"

namespace ibwhy::formats {
namespace {

// `transport` says InfiniBand for Ethernet ports too; only `link_layer` tells them apart.
const ListingLayout& ibv_devinfo_layout() {
  static const ListingLayout kLayout{.adapter = {{"transport"},
                                                 {"fw_ver", "fw_ver"},
                                                 {"node_guid", "node_guid"},
                                                 {"sys_image_guid", "sys_image_guid"},
                                                 {"vendor_id"},
                                                 {"vendor_part_id"},
                                                 {"hw_ver"},
                                                 {"board_id", "board_id"},
                                                 {"phys_port_cnt"}},
                                     .port = {{"state", "state"},
                                              {"max_mtu"},
                                              {"active_mtu"},
                                              {"sm_lid", "sm_lid"},
                                              {"port_lid", "lid"},
                                              {"port_lmc", "lid_mask_count", true},
                                              {"link_layer", "link_layer", true},
                                              {"max_msg_sz"},
                                              {"active_width"},
                                              {"active_speed"},
                                              {"phys_state", "phys_state", true}}};
  return kLayout;
}

// The number that a value starts with, or zero if it has none or a larger one.
template <typename Number>
Number number_in(std::string_view value, std::uint64_t most) {
  const std::uint64_t number = parse_number(value.substr(0, value.find_first_of(" \tX"))).value_or(0);
  return static_cast<Number>(number <= most ? number : 0);
}

// "10.0 Gbps (4)", for one lane. FDR10 is printed as QDR is, with another code.
Speed speed_of(std::string_view value) {
  if (enclosed(value, '(', ')') == "8") return Speed::FDR10;
  return parse_speed(first_word(value)).value_or(Speed::Unknown);
}

class DevinfoReader final : public ListingReader {
 public:
  DevinfoReader() : ListingReader("ibv_devinfo", ibv_devinfo_layout()) {}

 private:
  bool read_heading(std::string_view text) override {
    const auto field = split_label(text);
    if (field && field->label == "state" && field->value.starts_with("PORT_") && is_in_adapter()) begin_unheaded_port();
    if (!field || field->value.empty() || first_word(field->value) != field->value) return false;
    if (field->label == "hca_id") {
      begin_adapter(field->value);
      return true;
    }
    const auto number = parse_number(field->value);
    if (field->label != "port" || !number || !is_in_adapter()) return false;
    begin_port(*number);
    return true;
  }

  void set_field(std::string_view label, std::string_view value) override {
    NodeIdentity& identity = adapter().identity;
    if (label == "vendor_id") identity.vendor_id = number_in<std::uint32_t>(value, UINT32_MAX);
    if (label == "vendor_part_id") identity.device_id = number_in<std::uint32_t>(value, UINT16_MAX);
    if (label == "phys_port_cnt") identity.port_count = number_in<int>(value, limits::kPorts);
    if (label == "max_mtu") port().status.mtu_capacity = number_in<std::uint16_t>(value, kLargestMtu);
    if (label == "active_mtu") port().status.mtu = number_in<std::uint16_t>(value, kLargestMtu);
    if (label == "active_width") port().status.rate.lanes = number_in<std::uint8_t>(value, kMostLinkLanes);
    if (label == "active_speed") port().status.rate.speed = speed_of(value);
  }

  // -v adds a hundred limits and flags, which differ from version to version.
  bool is_other_detail(std::string_view text) override {
    if (const auto field = split_label(text)) {
      const std::string& label = field->label;
      return contains(label, "_") || label.starts_with("gid[") || label.ends_with("flags") || label.ends_with("caps") ||
             label.ends_with("memory");
    }
    const auto is_flag_letter = [](char letter) { return letter < 'a' || letter > 'z'; };
    return text.front() >= 'A' && text.front() <= 'Z' && std::ranges::all_of(text, is_flag_letter);
  }
};

}  // namespace

Format ibv_devinfo_format() {
  return {.name = "ibv_devinfo", .anchors = {"ibv_devinfo", "hca_id"}, .make_reader = make_reader<DevinfoReader>};
}

}  // namespace ibwhy::formats

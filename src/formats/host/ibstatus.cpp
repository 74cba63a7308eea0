// ibstatus: a script that prints each port's files from sysfs.
#include "base/strings.hpp"
#include "formats/host/listing.hpp"

namespace ibwhy::formats {
namespace {

const ListingLayout& ibstatus_layout() {
  static const ListingLayout kLayout{.adapter = {},
                                     .port = {{"default gid", "gids/0"},
                                              {"base lid", "lid"},
                                              {"sm lid", "sm_lid"},
                                              {"state", "state"},
                                              {"phys state", "phys_state"},
                                              {"rate", "rate", true},
                                              {"link_layer", "link_layer", true}}};
  return kLayout;
}

class IbstatusReader final : public ListingReader {
 public:
  IbstatusReader() : ListingReader("ibstatus", ibstatus_layout()) {}

 private:
  // "Infiniband device 'mlx5_0' port 1 status:"
  bool read_heading(std::string_view text) override {
    if (first_word(text) != "Infiniband") return false;
    const std::vector<std::string_view> words = split_words(text);
    if (words.size() != 6 || words[1] != "device" || words[3] != "port") return false;
    const std::string_view device = enclosed(words[2], '\'', '\'');
    const auto number = parse_number(words[4]);
    if (device.empty() || !number) return false;
    begin_adapter(device);
    begin_port(*number);
    return true;
  }
};

}  // namespace

Format ibstatus_format() {
  return {.name = "ibstatus", .anchors = {"ibstatus", "Infiniband"}, .make_reader = make_reader<IbstatusReader>};
}

}  // namespace ibwhy::formats

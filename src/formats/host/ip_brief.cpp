// `ip -br link` and `ip -br addr`: a row for each interface.
//   eth2   UP     02:00:00:00:00:07 <BROADCAST,MULTICAST,UP,LOWER_UP>
//   eth2   UP     10.1.0.7/24 fe80::ff:fe00:7/64
#include <algorithm>
#include <span>
#include <utility>

#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/host/interface_names.hpp"
#include "formats/host/ip_fields.hpp"
#include "formats/host/machines.hpp"

namespace ibwhy::formats {
namespace {

using BriefWords = std::span<const std::string_view>;

bool is_operational_state(std::string_view word) {
  return word == "UP" || word == "DOWN" || word == "UNKNOWN" || word == "LOWERLAYERDOWN" || word == "DORMANT";
}

bool is_address_with_prefix(std::string_view word) {
  const std::size_t slash = word.find('/');
  return slash != std::string_view::npos && word.find_first_of(".:") < slash && parse_number(word.substr(slash + 1));
}

bool is_mac_address(std::string_view word) {
  constexpr std::size_t kLength = 17;
  return word.size() == kLength && word[2] == ':' && !contains(word, "/");
}

class IpBriefReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    if (addresses_.is_new_command(line)) is_listing_ = false;
    links_.note(line);
    addresses_.note(line);
    const std::vector<std::string_view> words = split_words(line.text);
    InterfaceReading* const wrapped = std::exchange(without_flags_, nullptr);
    if (wrapped != nullptr && words.size() == 1 && are_link_flags(words[0])) {
      set_link_flags(*wrapped, words[0]);
      return true;
    }
    if (words.size() >= 2 && is_operational_state(words[1])) {
      const bool is_link = are_link_flags(words.back()) || (words.size() == 3 && is_mac_address(words[2]));
      return is_link ? read_link(words, line.number) : read_addresses(words, line.number);
    }
    is_listing_ &= words.empty();
    return false;
  }

  void finish(const std::string& source, Evidence& evidence) override {
    links_.finish(source, evidence);
    addresses_.finish(source, evidence);
  }

 private:
  bool read_link(BriefWords words, std::uint64_t line) {
    InterfaceReading* interface = add_listed_interface(links_, words[0], line);
    if (interface == nullptr) return true;
    if (!is_mac_address(words[2]) || interface->name == "lo") {
      *interface = {};
    } else if (are_link_flags(words.back())) {
      set_link_flags(*interface, words.back());
    } else {
      without_flags_ = interface;
    }
    return true;
  }

  // A name and "DOWN" could be a row of any table, so a listing starts only with its command or with the loopback.
  bool read_addresses(BriefWords words, std::uint64_t line) {
    const BriefWords addresses = words.subspan(2);
    if (!addresses.empty() && !is_address_with_prefix(addresses.front())) return false;
    const auto has = [&](std::string_view start) {
      return std::ranges::any_of(addresses, [&](std::string_view word) { return word.starts_with(start); });
    };
    if (!is_listing_) {
      const std::string_view command = addresses_.command_line();
      if (words[0] != "lo" && !contains(command, "-br")) return false;
      const bool is_of_both = !command.empty() && !contains(command, " -4") && !contains(command, " -6");
      shows_both_families_ = is_of_both || (has("127.") && has("::1"));
      is_listing_ = true;
    }
    InterfaceReading* interface = add_listed_interface(addresses_, words[0], line);
    if (interface == nullptr) return true;
    if (words[1] == "UP") interface->is_enabled = true;
    if (words[1] == "UP" || words[1].ends_with("DOWN")) interface->has_carrier = words[1] == "UP";
    const auto is_routable = [](std::string_view word) {
      return is_address_with_prefix(word) && !word.starts_with("fe80:");
    };
    const bool has_address = std::ranges::any_of(addresses, is_routable);
    if (has_address || shows_both_families_) interface->has_address = has_address;
    if (interface->name == "lo" || is_named_like_ipoib(interface->name)) *interface = {};
    return true;
  }

  Machines links_{"ip link", "ip", Coverage::Host};
  Machines addresses_{"ip addr", "ip", Coverage::Host};
  InterfaceReading* without_flags_ = nullptr;  // mail may have put them on the next line
  bool is_listing_ = false;
  bool shows_both_families_ = false;
};

}  // namespace

Format ip_brief_format() {
  return {.name = "ip -brief",
          .anchors = {"BROADCAST,MULTICAST", "<LOOPBACK", "ip -br", " -br a", " -brief a"},
          .make_reader = make_reader<IpBriefReader>,
          .first_words = {"lo UNKNOWN", "lo   "},
          .shows_only_interfaces = true};
}

}  // namespace ibwhy::formats

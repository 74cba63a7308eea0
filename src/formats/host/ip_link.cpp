// iproute2's `ip link` and `ip addr`, also with -d or -s, and `ip -o link`.
//   4: eth2.7@eth2: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 9000 qdisc noqueue master br0 state UP group default
//       link/ether 02:00:00:00:00:07 brd ff:ff:ff:ff:ff:ff
//       inet 10.1.0.7/24 scope global eth2.7
#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/host/interface_names.hpp"
#include "formats/host/ip_fields.hpp"
#include "formats/host/labels.hpp"
#include "formats/host/machines.hpp"
#include "formats/omissions.hpp"
#include "model/address.hpp"

namespace ibwhy::formats {
namespace {

using IpWords = std::vector<std::string_view>;

bool has_word(const IpWords& words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }

// The place of the flags, or zero if this is no interface's first line. Some people leave out the number before it.
std::size_t find_link_flags(const IpWords& words) {
  const std::size_t place = words.size() > 2 && words[1].ends_with(':') ? 2 : 1;
  return place < words.size() && words[place - 1].ends_with(':') && are_link_flags(words[place]) ? place : 0;
}

class IpLinkReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    if (links_.is_after_other_command(line)) close_record(true);
    links_.note(line);
    addresses_.note(line);
    const IpWords words = split_words(line.text);
    if (const std::size_t flags = find_link_flags(words)) return begin_record(words, flags, line.number);
    if (record_.interface == nullptr) return false;
    if (!words.empty() && read_detail(words)) {
      record_.foreign_lines = 0;
      return true;
    }
    record_.is_trimmed |= marks_omission(line.text);
    record_.has_ended |= words.empty();
    if (!words.empty() && ++record_.foreign_lines > kMostForeignLines) close_record(true);
    return false;
  }

  void finish(const std::string& source, Evidence& evidence) override {
    close_record(false);
    links_.finish(source, evidence);
    addresses_.finish(source, evidence);
  }

 private:
  static constexpr int kMostForeignLines = 12;  // -d and -s add lines that differ with each kind of interface

  struct Record {
    InterfaceReading* interface = nullptr;  // the newest, so nothing has moved it
    std::string link_type;                  // which `ip -4 addr` and `ip -6 addr` do not show
    std::string key;                        // the last word, since mail may wrap a line before its value
    std::size_t crc_column = 0;             // of the next line, counted from 1
    int foreign_lines = 0;
    std::optional<bool> lists_addresses;  // old versions print nothing that tells
    bool is_trimmed = false;
    bool has_ended = false;  // what has come cannot stand before an address
  };

  bool begin_record(const IpWords& words, std::size_t flags, std::uint64_t line) {
    close_record(true);
    // Only `ip link` prints the mode, which comes before the group.
    const bool is_of_ip_link = std::ranges::find(words, "mode") < std::ranges::find(words, "group");
    Machines& machines = is_of_ip_link ? links_ : addresses_;
    const std::string_view name = words[flags - 1].substr(0, words[flags - 1].size() - 1);
    record_.interface = add_listed_interface(machines, name, line);
    if (record_.interface == nullptr) record_.interface = &(unlisted_ = {});
    record_.is_trimmed = machines.is_filtered();
    set_link_flags(*record_.interface, words[flags]);
    read_pairs(words);
    return true;
  }

  void close_record(bool is_followed) {
    if (record_.interface == nullptr) return;
    InterfaceReading& interface = *record_.interface;
    const bool is_whole = (is_followed || record_.has_ended) && !record_.is_trimmed && !record_.link_type.empty();
    if (record_.lists_addresses == true && is_whole && !interface.has_address) interface.has_address = false;
    const bool is_ethernet = record_.link_type.empty() ? !is_named_like_ipoib(interface.name) && interface.name != "lo"
                                                       : record_.link_type == "ether";
    if (!is_ethernet) interface = {};
    record_ = {};
  }

  bool read_detail(const IpWords& words) {
    const std::string_view first = words.front();
    if (const std::size_t column = std::exchange(record_.crc_column, 0); column != 0 && column <= words.size()) {
      if (const auto count = parse_number(words[column - 1]))
        record_.interface->counters.set(Counter::DamagedFrames, *count);
    }
    if (first == "RX" && has_word(words, "crc"))  // after the two words "RX errors:"
      record_.crc_column = static_cast<std::size_t>(std::ranges::find(words, "crc") - words.begin()) - 1;
    if (first == "inet" || first == "inet6") return read_address(words);
    if (first == "vf" || first == "valid_lft" || first == "altname") return true;
    const bool ends_heading = record_.link_type.empty() && record_.foreign_lines == 0 && !record_.key.empty() &&
                              (has_word(words, "state") || has_word(words, "group") || has_word(words, "qlen"));
    const bool is_setting = first.starts_with("link/") || first == "bond" || first == "bond_slave" || first == "veth";
    const bool has_value = record_.key == "master" || record_.key == "parentdev" || record_.key == "ad_aggregator_id";
    const bool has_key = has_word(words, "parentdev") || has_word(words, "ad_aggregator_id");
    if (!ends_heading && !is_setting && !has_value && !has_key) return false;
    read_pairs(words);
    return true;
  }

  bool read_address(const IpWords& words) {
    const auto scope = std::ranges::find(words, "scope");
    if (scope == words.end() || scope + 1 == words.end()) {
      record_.is_trimmed = true;
    } else if (scope[1] == "global" || scope[1] == "site" || (words.front() == "inet" && scope[1] == "link")) {
      // Any IPv4 address gives a GID that jobs use, also one from 169.254.0.0/16.
      record_.interface->has_address = true;
    } else {
      record_.has_ended = words.front() == "inet6";  // IPv4 comes first, and wider scopes before narrower ones
    }
    return true;
  }

  void read_pairs(const IpWords& words) {
    for (std::string_view word : words) {
      if (word.ends_with('\\')) word.remove_suffix(1);  // where -o has joined two lines
      if (word.starts_with("link/") && record_.link_type.empty()) record_.link_type = word.substr(word.find('/') + 1);
      if (record_.link_type.empty() && record_.lists_addresses == std::nullopt && (word == "mode" || word == "group"))
        record_.lists_addresses = word == "group";
      if (word == "veth") record_.interface->lower.clear();  // its peer
      set_field(record_.key, word);
      record_.key = record_.key == "bond" && word == "mode" ? "bond mode" : word;
    }
  }

  void set_field(std::string_view key, std::string_view value) {
    InterfaceReading& interface = *record_.interface;
    if (key == "mtu" && interface.mtu == 0) interface.mtu = parse_small_number(value);
    if (key == "master" && is_interface_name(value)) interface.master = value;
    if (key == "bond mode") interface.bond_mode = parse_bond_mode(value);
    if (key == "ad_aggregator_id") interface.aggregator = parse_small_number(value);
    if (key == "parentdev") interface.pci = parse_pci_address(value).value_or("");
  }

  Machines links_{"ip link", "ip", Coverage::Host};
  Machines addresses_{"ip addr", "ip", Coverage::Host};
  Record record_;
  InterfaceReading unlisted_;  // takes the details of one that is not kept
};

}  // namespace

Format ip_link_format() {
  return {.name = "ip link",
          .anchors = {"BROADCAST,MULTICAST", "<LOOPBACK"},
          .make_reader = make_reader<IpLinkReader>,
          .shows_only_interfaces = true};
}

}  // namespace ibwhy::formats

// show_gids, of mlnx-tools: a row for each GID in use. The IPv4 address, the version and the interface may be blank.
//   DEV     PORT  INDEX  GID                                      IPv4      VER  DEV
//   mlx5_0  1     3      0000:0000:0000:0000:0000:ffff:0a01:0007  10.1.0.7  v2   eth2
//   n_gids_found=1
#include <algorithm>
#include <span>
#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "formats/format.hpp"
#include "formats/host/gid_tables.hpp"
#include "formats/host/interface_names.hpp"
#include "formats/host/labels.hpp"
#include "formats/host/machines.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::formats {
namespace {

constexpr std::string_view kGidTotal = "n_gids_found=";

struct GidRow {
  std::string_view device;
  int port = 0;
  GidEntry gid;
};

void read_gid_attributes(std::span<const std::string_view> words, GidEntry& gid) {
  const auto is_version = [](std::string_view word) {
    return word.size() == 2 && parse_roce_version(word) != RoceVersion::Unknown;
  };
  const auto word = std::ranges::find_if(words, is_version);
  if (word == words.end()) return;
  gid.version = parse_roce_version(*word);
  if (word + 1 != words.end() && is_interface_name(word[1])) gid.interface = word[1];
}

std::optional<GidRow> parse_gid_row(const std::vector<std::string_view>& words) {
  constexpr std::size_t kGidLength = 39;
  if (words.size() < 4 || words[3].size() != kGidLength) return std::nullopt;
  const auto port = parse_number(words[1]);
  const auto index = parse_number(words[2]);
  if (!port || *port > limits::kPorts || !index || *index >= kMostGidSlots) return std::nullopt;
  std::optional<GidEntry> gid = parse_gid(static_cast<int>(*index), words[3]);
  if (!gid) return std::nullopt;
  read_gid_attributes(std::span(words).subspan(4), *gid);
  return GidRow{words[0], static_cast<int>(*port), std::move(*gid)};
}

// A RoCE port makes its first GID from its MAC address, with "ff:fe" in the middle.
bool is_of_infiniband(const GidEntry& gid) {
  return gid.index == 0 && gid.interface.empty() && gid.scope != GidScope::Ipv4 && gid.version != RoceVersion::V2 &&
         !contains(gid.address, "ff:fe");
}

// A MAC address, and then zeros.
bool is_of_iwarp(std::string_view gid) { return gid.ends_with(":0000:0000:0000:0000:0000"); }

class ShowGidsReader final : public Reader {
 public:
  bool read(const text::Line& line) override {
    if (machines_.is_new_command(line)) end_listing();
    machines_.note(line);
    if (line.text.empty()) return false;
    const std::vector<std::string_view> words = split_words(line.text);
    if (const std::optional<GidRow> row = parse_gid_row(words)) {
      if (!is_of_iwarp(words[3])) return add_row(*row, line.number);
      ++rows_;
      return has_roce_;
    }
    if (words.size() > 3 && words[0] == "DEV" && words[1] == "PORT" && words[2] == "INDEX") return begin_listing();
    if (words[0].starts_with(kGidTotal)) return end_at_total(parse_number(words[0].substr(kGidTotal.size())));
    if (words[0] == "---" || (!ports_.empty() && finish_wrapped_row(words))) return false;
    ends_in_cut_row_ = is_unbroken_ && words[0] == device_;
    is_unbroken_ = false;
    return false;
  }

  void finish(const std::string& source, Evidence& evidence) override {
    if (ends_in_cut_row_ && has_roce_)
      evidence.gaps.push_back(make_gap<GapKind::OutputCutInsideRecord>({source}, machines_.tool()));
    else if (may_be_cut_before_addresses())
      evidence.gaps.push_back(make_gap<GapKind::OutputCutShort>({source}, machines_.tool()));
    end_listing();
    if (has_partial_table_) evidence.not_checked.push_back(make_gap<GapKind::OutputIsExcerpt>({source}, "show_gids"));
    machines_.drop_those_without_roce();
    machines_.finish(source, evidence);
  }

 private:
  struct ListedPort {
    std::size_t adapter = 0;  // in the current view
    int number = 0;
    bool is_whole = false;  // its rows run from the heading or another port's up to another port's
  };

  // People often leave out the total, which matters only if the last port's addresses may have gone with it.
  bool may_be_cut_before_addresses() {
    if (!is_unbroken_ || ports_.empty() || machines_.is_filtered()) return false;
    const RoceReading& last = roce_of(ports_.back());
    return has_only_link_local_gids(last) && !is_of_infiniband(last.gids.front());
  }

  bool begin_listing() {
    end_listing();
    is_unbroken_ = has_heading_ = true;
    return has_roce_;
  }

  // Only the total shows for sure that no row is missing.
  bool end_at_total(std::optional<std::uint64_t> total) {
    for (ListedPort& port : ports_) port.is_whole = total == rows_;
    end_listing();
    return has_roce_;
  }

  void end_listing() {
    for (const ListedPort& port : ports_) {
      RoceReading& roce = roce_of(port);
      roce.has_gid_table = port.is_whole;
      has_partial_table_ |= !port.is_whole && !is_of_infiniband(roce.gids.front());
    }
    ports_.clear();
    device_.clear();
    rows_ = 0;
    is_unbroken_ = has_heading_ = ends_in_cut_row_ = false;
  }

  RoceReading& roce_of(const ListedPort& port) { return machines_.view().nodes[port.adapter].roce_of(port.number); }

  bool add_row(const GidRow& row, std::uint64_t line) {
    if (!machines_.has_room_for_detail()) return true;
    const bool is_same_port = row.device == device_ && row.port == ports_.back().number;
    if (!is_same_port || !add_gid(roce_of(ports_.back()), row.gid)) {
      if (!machines_.has_room()) return true;
      begin_port(row, line);
    }
    ++rows_;
    last_index_ = row.gid.index;
    ends_in_cut_row_ = false;
    has_roce_ |= !is_of_infiniband(row.gid);
    return has_roce_;
  }

  void begin_port(const GidRow& row, std::uint64_t line) {
    if (!ports_.empty()) ports_.back().is_whole = is_unbroken_ && has_heading_ && !machines_.is_filtered();
    if (const NodeReading* known = machines_.find_adapter(row.device); known && known->find_port(row.port)) {
      if (!ports_.empty()) ports_.back().is_whole = false;
      const bool has_heading = has_heading_ && ports_.empty();
      end_listing();
      is_unbroken_ = has_heading_ = has_heading;
      machines_.start_repeat_of(row.device);
    }
    NodeReading* node = machines_.find_adapter(row.device);
    if (node == nullptr) node = &machines_.add_adapter(row.device, line);
    PortReading& port = node->port(row.port);
    RoceReading& roce = node->roce_of(row.port);
    port.line = roce.line = static_cast<std::uint32_t>(line);
    roce.gids = {row.gid};
    if (is_of_infiniband(row.gid)) port.status.layer = LinkLayer::InfiniBand;
    ports_.push_back({static_cast<std::size_t>(node - machines_.view().nodes.data()), row.port});
    device_ = row.device;
  }

  // Mail puts the last columns on a line of their own.
  bool finish_wrapped_row(const std::vector<std::string_view>& words) {
    constexpr std::size_t kLastColumns = 3;
    if (!is_unbroken_ || words.size() > kLastColumns || words[0] == device_) return false;
    GidEntry& gid = *std::ranges::find(roce_of(ports_.back()).gids, last_index_, &GidEntry::index);
    if (gid.version == RoceVersion::Unknown) {
      read_gid_attributes(words, gid);
      return gid.version != RoceVersion::Unknown;
    }
    if (!gid.interface.empty() || is_of_infiniband(gid) || words.size() > 1 || !is_interface_name(words[0]))
      return false;
    gid.interface = words[0];
    return true;
  }

  Machines machines_{"show_gids", "show_gids", Coverage::Host};
  std::vector<ListedPort> ports_;  // of the listing that is being read
  std::string device_;             // of the last of them
  std::uint64_t rows_ = 0;
  int last_index_ = 0;
  bool has_heading_ = false;
  bool is_unbroken_ = false;  // no other text has come since the heading
  bool ends_in_cut_row_ = false;
  bool has_partial_table_ = false;
  bool has_roce_ = false;  // rows of InfiniBand ports alone show nothing to judge
};

}  // namespace

Format show_gids_format() {
  return {.name = "show_gids",
          .anchors = {"show_gids", "fe80:0000:0000:0000:", "0000:0000:0000:0000:0000:ffff:"},
          .make_reader = make_reader<ShowGidsReader>,
          .first_words = {"DEV "}};
}

}  // namespace ibwhy::formats

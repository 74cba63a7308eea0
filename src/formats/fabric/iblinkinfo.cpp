// iblinkinfo, in blocks or with `-l` in lines. Blocks name the far end of a cable by LID and description alone.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/strings.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"
#include "formats/fabric/link_row.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::formats {
namespace {

struct PlacedRow {
  LinkRow row;
  PortRef where;
  std::uint32_t line = 0;
};

std::string node_key(const LinkRow::End& end) { return fmt::format("{} {}", end.lid.value, end.description); }

std::string cable_key(const LinkRow::End& from, const LinkRow::End& to) {
  return fmt::format("{} {}\n{} {}", from.port, node_key(from), to.port, node_key(to));
}

class LinkInfoReader final : public RecordReader {
 public:
  LinkInfoReader() : RecordReader("iblinkinfo") {}

 private:
  bool starts_record(Cursor line) const override {
    if (line.at("CA:") || line.at("Router:")) return line.rest().ends_with(':');
    if (line.skip("Switch: 0x") || line.skip("Switch 0x")) {
      line.guid();
      return line.ok() && !line.at_line_end() && !line.at("ports");  // as in other tools' lines about switches
    }
    read_near_end(line);
    return line.ok();
  }

  bool read_record(Cursor record) override {
    if (!record.at_digit()) return read_heading(record);
    std::optional<LinkRow> row = read_link_row(record);
    if (!row) return false;
    const PortRef where{node_of(row->near), row->near.port};
    if (row->near.description.empty()) row->near.description = views_[where.node].identity.description;
    views_.describe(where.node, row->near.description);
    views_.set_port_guid(where, row->near.guid);
    if (row->near.lid.value != 0 || row->state != PortState::Down) views_.set_lid(where, row->near.lid);
    PortStatus& status = views_.port(where).status;
    status.state = row->state;
    status.physical = row->physical;
    status.rate = row->rate;
    if (const auto [lanes, speed] = row->could_be; row->could_be != Rate{})
      status.best_supported = {std::max(lanes, row->rate.lanes), std::max(speed, row->rate.speed)};
    if (row->near.lid.is_assigned()) views_.add_key(node_key(row->near), where.node);
    rows_.push_back({.row = std::move(*row), .where = where, .line = views_.line()});
    return true;
  }

  bool read_heading(Cursor record) {
    NodeIdentity identity;
    const std::string_view kind = record.word();
    identity.type = kind == "CA:" ? NodeType::Adapter : kind == "Router:" ? NodeType::Router : NodeType::Switch;
    if (identity.type == NodeType::Switch) identity.guid = record.guid();
    std::string name(record.rest_of_line());
    if (!name.ends_with(':') && !record.rest().empty()) name += " " + std::string(record.rest_of_line());
    if (!name.ends_with(':')) return true;  // some other text about a switch
    name.pop_back();
    identity.description = trim(name);
    heading_ = Heading{.identity = std::move(identity)};
    return true;
  }

  // The node that a row belongs to. A port that comes again starts another run.
  ViewBuilder::Index node_of(const LinkRow::End& near) {
    const bool is_under_heading = heading_ && near.description.empty() && fits_heading(near);
    if (!is_under_heading) heading_.reset();
    const Guid guid = near.guid || !heading_ ? near.guid : heading_->identity.guid;
    const std::string key = guid ? to_string(guid) : node_key(near);
    if (listed_.contains({key, near.port})) end_run();
    listed_.insert({key, near.port});
    if (!heading_) return guid ? node_by_port(near) : views_.node(key);
    if (!heading_->node) {
      heading_->node = views_.node(key);
      views_[*heading_->node].identity = heading_->identity;
    }
    heading_->last = near;
    return *heading_->node;
  }

  // In an excerpt, rows may follow the heading of another node.
  bool fits_heading(const LinkRow::End& near) const {
    const bool is_switch = heading_->identity.type == NodeType::Switch;
    if (is_switch == static_cast<bool>(near.guid)) return false;
    if (!heading_->node) return true;
    const Lid last = heading_->last.lid;
    return near.port > heading_->last.port && (!is_switch || near.lid == last || near.lid == Lid{} || last == Lid{});
  }

  ViewBuilder::Index node_by_port(const LinkRow::End& end) {
    if (const auto known = views_.find(to_string(end.guid))) return *known;
    const ViewBuilder::Index index = views_.node(adapter_key(end.guid, end.port, end.description));
    views_.add_key(to_string(end.guid), index);
    return index;
  }

  // For a far end that has no row of its own.
  PortRef add_far_end(const LinkRow::End& far) {
    const PortRef where{far.guid                ? node_by_port(far)
                        : far.lid.is_assigned() ? views_.node(node_key(far))
                                                : views_.add_node(),
                        far.port};
    views_.describe(where.node, far.description);
    views_.set_port_guid(where, far.guid);
    views_.set_lid(where, far.lid);
    return where;
  }

  // Returns how many cables could not be placed: without LIDs, nodes of one description look alike.
  std::size_t link_rows() {
    std::unordered_map<std::string, std::vector<PortRef>> by_cable;
    for (const PlacedRow& placed : rows_) {
      if (placed.row.far) by_cable[cable_key(placed.row.near, *placed.row.far)].push_back(placed.where);
    }
    std::size_t ambiguous = 0;
    for (const auto& [row, where, line] : rows_) {
      if (!row.far) continue;
      views_.set_line(line);
      const auto mirrored = row.far->guid ? by_cable.end() : by_cable.find(cable_key(*row.far, row.near));
      if (mirrored == by_cable.end()) {
        views_.link(where, add_far_end(*row.far), row.rate);
      } else if (mirrored->second.size() == 1) {
        views_.link(where, mirrored->second.front(), row.rate);
      } else {
        ++ambiguous;
      }
    }
    return ambiguous;
  }

  // A port that is up with nobody behind it. Where most are like that, the walk was told to stop there.
  void note_silent_ports() {
    std::unordered_map<ViewBuilder::Index, int> answered_less_silent;
    for (const PlacedRow& placed : rows_) {
      if (placed.row.physical == PhysicalState::LinkUp)
        answered_less_silent[placed.where.node] += placed.row.far ? 1 : -1;
    }
    for (const auto& [row, where, line] : rows_) {
      if (row.far || row.physical != PhysicalState::LinkUp || row.state == PortState::Down) continue;
      views_.port(where).status.is_silent = answered_less_silent[where.node] >= 0;
    }
  }

  void end_run() {
    constexpr std::size_t kLongestExcerpt = 100;
    const std::uint32_t line = views_.line();
    const std::size_t ambiguous = link_rows();
    note_silent_ports();
    views_.infer_switches();
    if (ambiguous > 0) {
      report_gap(make_gap<GapKind::FarEndsUnnamed>({}, ambiguous));
    } else if (views_.is_closed() && views_.has_whole_switches()) {
      views_.view().coverage = Coverage::Subnet;
      for (NodeReading& node : views_.view().nodes) {
        if (node.identity.type == NodeType::Unknown) node.identity.type = NodeType::Adapter;
      }
    } else if (rows_.size() > kLongestExcerpt && looks_unfiltered()) {
      report_cut_short();
    } else if (!rows_.empty()) {
      report_excerpt();
    }
    views_.end_view();
    views_.set_line(line);
    rows_.clear();
    listed_.clear();
    if (heading_) heading_->node.reset();
  }

  // It has rows of adapters and of switches, and no switch skips a port.
  bool looks_unfiltered() {
    std::set<bool> kinds;
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      const PortRef where = rows_[index].where;
      const bool is_switch = views_[where.node].identity.type == NodeType::Switch;
      const bool follows = where.port == 1 || (index > 0 && rows_[index - 1].where.port == where.port - 1);
      if (is_switch && !follows) return false;
      kinds.insert(is_switch);
    }
    return kinds.size() > 1;
  }

  void end_records() override {
    if (heading_ && !heading_->node && !rows_.empty()) report_cut_short();
    end_run();
  }

  struct Heading {
    NodeIdentity identity;
    std::optional<ViewBuilder::Index> node;  // from its first row on
    LinkRow::End last;
  };

  std::optional<Heading> heading_;
  std::vector<PlacedRow> rows_;
  std::set<std::pair<std::string, int>> listed_;
};

}  // namespace

Format iblinkinfo_format() {
  return {.name = "iblinkinfo",
          .anchors = {"==("},
          .make_reader = make_reader<LinkInfoReader>,
          .first_words = {"CA:", "Switch", "Router:"}};
}

}  // namespace ibwhy::formats

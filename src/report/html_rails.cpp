// The rails as rows of tiles: a row for each group of hosts with its leaf on each rail, and one for each suspect host.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "report/alarm_numbers.hpp"
#include "report/escape.hpp"
#include "report/html_parts.hpp"

namespace ibwhy::report {
namespace {

constexpr std::size_t kMostOpenGroups = 6;
constexpr std::size_t kMostHostsOfGroup = 4;

struct Tile {
  std::string name;  // empty: nothing was seen on this rail
  std::string note;
  std::size_t alarm = 0;
  bool is_odd = false;  // it differs from the rest of its group
};

class RailTable {
 public:
  RailTable(const Report& report, const std::vector<RailGroup>& groups, std::ostream& out)
      : topology_(report.topology),
        nodes_(report.topology.nodes),
        links_(report.topology.links),
        groups_(groups),
        alarms_(report),
        out_(out) {
    for (const Topology::Link& link : links_) {
      if (nodes_[link.lower.node].tier != 1) continue;
      Uplinks& uplinks = uplinks_[link.lower.node];
      ++uplinks.count;
      uplinks.alarm = AlarmNumbers::earlier(uplinks.alarm, alarms_.first_of(link.findings));
    }
  }

  // Of many groups, those with no suspect are folded away.
  void write() {
    std::vector<const RailGroup*> folded;
    std::size_t shown = 0;
    out_ << "<div class=\"rails\">\n";
    const bool has_suspects = std::ranges::any_of(groups_, [&](const RailGroup& group) { return is_marked(group); });
    for (const RailGroup& group : groups_) {
      const bool is_wanted = groups_.size() <= kMostOpenGroups || !has_suspects || is_marked(group);
      if (is_wanted && shown++ < kMostOpenGroups) {
        write_group(group);
      } else {
        folded.push_back(&group);
      }
    }
    if (!folded.empty()) {
      out_ << "<details><summary>" << counted(folded.size(), "other group") << "</summary>\n";
      for (const RailGroup* group : folded) write_group(*group);
      out_ << "</details>\n";
    }
    out_ << "</div>\n";
  }

 private:
  struct Uplinks {
    std::size_t count = 0;
    std::size_t alarm = 0;
  };
  using Tiles = std::map<std::string, Tile>;  // by rail

  std::size_t alarm_of(const Topology::Link& link) const {
    return AlarmNumbers::earlier(alarms_.first_of(link.findings), alarms_.first_of(nodes_[link.lower.node].findings));
  }

  std::size_t alarm_of(const RailHost& host) const {
    std::size_t alarm = host.absent.alarm;
    for (const std::size_t link : host.links) alarm = AlarmNumbers::earlier(alarm, alarm_of(links_[link]));
    return alarm;
  }

  Uplinks uplinks_of(std::uint32_t leaf) const { return uplinks_.contains(leaf) ? uplinks_.at(leaf) : Uplinks{}; }

  std::size_t alarm_of(std::uint32_t leaf) const {
    return AlarmNumbers::earlier(alarms_.first_of(nodes_[leaf].findings), uplinks_of(leaf).alarm);
  }

  bool is_marked(const RailGroup& group) const {
    const auto has_alarm = [&](const auto& part) { return alarm_of(part) != 0; };
    return group.absent.alarm != 0 || std::ranges::any_of(group.leaves, has_alarm) ||
           std::ranges::any_of(group.hosts, has_alarm);
  }

  // On each rail, the leaf that most of the group's hosts use.
  Tiles tiles_of(const RailGroup& group) const {
    std::map<std::string, std::map<std::uint32_t, std::size_t>> users;
    for (const RailHost& host : group.hosts) {
      for (const std::size_t link : host.links) ++users[rail_of(topology_, link)][links_[link].upper.node];
    }
    Tiles tiles;
    for (const std::string& rail : group.absent.rails) tiles[rail].alarm = group.absent.alarm;
    for (const auto& [rail, leaves] : users) {
      const auto [leaf, hosts] = *std::ranges::max_element(leaves, {}, [](const auto& use) { return use.second; });
      const std::string share = hosts < group.hosts.size() ? fmt::format("{} of ", hosts) : "";
      tiles[rail] = {nodes_[leaf].name,
                     fmt::format("{}{}\n{}", share, counted(group.hosts.size(), "host"),
                                 counted(uplinks_of(leaf).count, "uplink")),
                     alarm_of(leaf)};
    }
    return tiles;
  }

  Tiles tiles_of(const RailHost& host, const Tiles& usual) const {
    // A finding about the whole host marks all its adapters, and is shown once, beside its name.
    const auto is_suspect = [&](std::size_t link) { return alarm_of(links_[link]) != 0; };
    const bool is_whole_host = std::ranges::all_of(host.links, is_suspect);
    Tiles tiles;
    for (const auto& [rail, tile] : usual) {
      tiles[rail] = tile.name.empty() ? tile : Tile{.note = "others: " + tile.name, .alarm = host.absent.alarm};
    }
    for (const std::size_t index : host.links) {
      const Topology::Link& link = links_[index];
      const std::string& rail = rail_of(topology_, index);
      Tile& tile = tiles[rail];
      tile.name = nodes_[link.upper.node].name;
      tile.is_odd = tile.name != usual.at(rail).name;
      tile.note = describe_port(link.upper.port, link.upper.label) + (tile.is_odd ? "\n" + tile.note : "");
      tile.alarm = is_whole_host ? alarms_.first_of(link.findings) : alarm_of(link);
    }
    return tiles;
  }

  void write_group(const RailGroup& group) {
    const Tiles usual = tiles_of(group);
    out_ << fmt::format(R"(<div class="hosts" style="--rails:{}"><p>{}<b>{}</b> <span class="faint">{}</span></p>)",
                        group.rails.size(), badge(group.absent.alarm), html(hostlist_of(group)),
                        counted(group.hosts.size(), "host"));
    write_tiles(group, usual, "no leaf");
    std::vector<const RailHost*> suspects;
    for (const RailHost& host : group.hosts) {
      if (alarm_of(host) != 0) suspects.push_back(&host);
    }
    std::ranges::stable_sort(suspects, {}, [&](const RailHost* host) { return alarm_of(*host); });
    write_some(
        suspects, kMostHostsOfGroup, Style{},
        [&](const RailHost* host) {
          out_ << fmt::format("<p>{}<b>{}</b></p>", badge(alarm_of(*host)), html(host->name));
          write_tiles(group, tiles_of(*host, usual), "not seen");
        },
        [&](const std::string& /*rest*/) {
          out_ << "<p class=\"faint\">and " << counted(suspects.size() - kMostHostsOfGroup, "more host") << "</p>";
        });
    out_ << "</div>\n";
  }

  void write_tiles(const RailGroup& group, Tiles tiles, std::string_view absence) {
    out_ << "<ul>";
    for (const std::string& rail : group.rails) {
      const Tile& tile = tiles[rail];
      std::string notes;
      for (const std::string_view line : split(tile.note, '\n')) notes += fmt::format("<small>{}</small>", html(line));
      out_ << fmt::format(R"(<li class="{}{}{}"><i>{}</i>{}<code>{}</code>{}</li>)", tile.name.empty() ? "absent " : "",
                          tile.is_odd || tile.alarm != 0 ? "odd " : "", alarms_.severity_of(tile.alarm), html(rail),
                          badge(tile.alarm), tile.name.empty() ? std::string(absence) : html(tile.name), notes);
    }
    out_ << "</ul>\n";
  }

  std::string badge(std::size_t alarm) const {
    if (alarm == 0) return "";
    return fmt::format(R"(<a class="number {1}" href="#finding-{0}">{0}</a>)", alarm, alarms_.severity_of(alarm));
  }

  const Topology& topology_;
  const std::vector<Topology::Node>& nodes_;
  const std::vector<Topology::Link>& links_;
  const std::vector<RailGroup>& groups_;
  AlarmNumbers alarms_;
  std::map<std::uint32_t, Uplinks> uplinks_;  // by leaf
  std::ostream& out_;
};

}  // namespace

void write_rails_section(const Report& report, const std::vector<RailGroup>& groups, std::ostream& out) {
  if (groups.empty()) return;
  out << "<section id=\"rails\"><h2>Rails</h2><div class=\"card\">\n";
  RailTable(report, groups, out).write();
  out << "</div></section>\n";
}

}  // namespace ibwhy::report

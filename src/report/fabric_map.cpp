#include "report/fabric_map.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "base/strings.hpp"
#include "base/utf8.hpp"
#include "report/escape.hpp"
#include "report/natural_order.hpp"
#include "report/wording.hpp"

namespace ibwhy::report {
namespace {

using Nodes = std::vector<std::uint32_t>;

constexpr int kHighestRow = 5;
constexpr std::size_t kMostUngrouped = 16;  // switches in a row
constexpr std::size_t kGroupsInRow = 6;
constexpr std::size_t kMostSingledOut = 6;   // nodes in a row
constexpr std::size_t kLongestCaption = 18;  // bytes

// In pixels.
constexpr double kLetterWidth = 7.3;
constexpr double kPadding = 14;
constexpr double kGroupWidth = 56;
constexpr double kGap = 8;
constexpr double kNarrowestMap = 960;

constexpr std::size_t kNone = SIZE_MAX;

// The end of a name tells more than its start.
std::string shortened(const std::string& name) {
  if (name.size() <= kLongestCaption) return name;
  std::size_t start = name.size() - kLongestCaption + 2;
  while (start < name.size() && continues_character(name[start])) ++start;
  return "\u2026" + name.substr(start);
}

class Mapper {
 public:
  explicit Mapper(const Report& report)
      : nodes_(report.topology.nodes),
        links_(report.topology.links),
        numbers_(report.findings.size()),
        neighbours_(nodes_.size()),
        interest_(nodes_.size(), kNone),
        pod_(nodes_.size(), kNone),
        box_of_(nodes_.size(), kNone) {
    for (const Numbered& alarm : alarms_of(report)) {
      numbers_[static_cast<std::size_t>(alarm.finding - report.findings.data())] = alarm.number;
    }
  }

  FabricMap run() {
    const std::vector<Nodes> rows = sort_into_rows();
    map_.rows = static_cast<int>(rows.size());
    note_links();
    find_pods(rows);
    for (std::size_t row = 1; row < rows.size(); ++row) box_switches(rows[row]);
    if (!rows.empty()) box_adapters(rows[0]);
    for (FabricMap::Box& box : map_.boxes) label(box);
    place_boxes();
    bundle_links();
    return std::move(map_);
  }

 private:
  int row_of(std::uint32_t node) const { return std::clamp(nodes_[node].tier, 0, kHighestRow); }

  std::size_t first_alarm(const std::vector<std::size_t>& findings) const {
    std::size_t first = 0;
    for (const std::size_t finding : findings) {
      const std::size_t number = numbers_.at(finding);
      if (number != 0 && (first == 0 || number < first)) first = number;
    }
    return first;
  }

  std::vector<Nodes> sort_into_rows() const {
    std::vector<Nodes> rows;
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].is_aggregation_node && first_alarm(nodes_[node].findings) == 0) continue;
      rows.resize(std::max(rows.size(), static_cast<std::size_t>(row_of(node)) + 1));
      rows[row_of(node)].push_back(node);
    }
    for (Nodes& row : rows) {
      std::ranges::stable_sort(row, naturally_before, [&](std::uint32_t node) -> auto& { return nodes_[node].name; });
    }
    return rows;
  }

  // The lower a node's interest, the sooner it gets a box of its own.
  void note_links() {
    const auto raise = [&](std::uint32_t node, std::size_t alarm) {
      if (alarm != 0) interest_[node] = std::min(interest_[node], alarm);
    };
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) raise(node, first_alarm(nodes_[node].findings));
    for (const Topology::Link& link : links_) {
      for (const auto& [near, far] :
           {std::pair(link.lower.node, link.upper.node), std::pair(link.upper.node, link.lower.node)}) {
        neighbours_.at(near).push_back(far);
        raise(near, first_alarm(link.findings));
        if (row_of(far) == 0) raise(near, first_alarm(nodes_[far].findings));  // where a suspect adapter plugs in
        if (link.is_on_failed_route) raise(near, kOnFailedRoute);
      }
    }
  }

  // A pod is what stays connected without the top tier. Its switches stand together.
  void find_pods(const std::vector<Nodes>& rows) {
    if (rows.size() <= 3) return;
    for (const std::uint32_t leaf : rows[1]) {
      if (pod_[leaf] != kNone) continue;
      pod_[leaf] = pods_;
      for (Nodes open{leaf}; !open.empty();) {
        const std::uint32_t node = open.back();
        open.pop_back();
        for (const std::uint32_t next : neighbours_[node]) {
          if (pod_[next] != kNone || row_of(next) == 0 || row_of(next) == map_.rows - 1) continue;
          pod_[next] = pods_;
          open.push_back(next);
        }
      }
      ++pods_;
    }
  }

  // The suspects of the first alarms, and the nodes on failed routes if there is room for all of them.
  Nodes singled_out(Nodes row) const {
    std::erase_if(row, [&](std::uint32_t node) { return interest_[node] == kNone; });
    if (row.size() > kMostSingledOut)
      std::erase_if(row, [&](std::uint32_t node) { return interest_[node] == kOnFailedRoute; });
    std::ranges::stable_sort(row, {}, [&](std::uint32_t node) { return interest_[node]; });
    row.resize(std::min(row.size(), kMostSingledOut));
    return row;
  }

  // Makes a box for each group, and after it one for each of its nodes that is singled out.
  void add_boxes(const Nodes& row, const std::vector<std::size_t>& groups) {
    const Nodes singles = singled_out(row);
    std::map<std::pair<std::size_t, std::size_t>, Nodes> boxes;
    for (std::size_t place = 0; place < row.size(); ++place) {
      const bool is_single = std::ranges::find(singles, row[place]) != singles.end();
      boxes[{groups[place], is_single ? place + 1 : 0}].push_back(row[place]);
    }
    for (auto& [order, nodes] : boxes) {
      for (const std::uint32_t node : nodes) box_of_[node] = map_.boxes.size();
      const int box_row = row_of(nodes.front());
      map_.boxes.push_back({.nodes = std::move(nodes), .row = box_row});
    }
  }

  void box_switches(Nodes row) {
    std::ranges::stable_sort(row, {}, [&](std::uint32_t node) { return pod_[node]; });
    std::vector<std::size_t> groups(row.size());
    for (std::size_t place = 0; place < row.size(); ++place) {
      const std::size_t pod = pod_[row[place]];
      groups[place] = row.size() <= kMostUngrouped ? place
                      : pod == kNone || pods_ < 2  ? place * kGroupsInRow / row.size()
                                                   : pod * kGroupsInRow / pods_;
    }
    add_boxes(row, groups);
  }

  // Adapters are grouped by the box of their switch.
  std::size_t box_above(std::uint32_t adapter) const {
    const auto leaf = std::ranges::find(neighbours_[adapter], 1, [&](std::uint32_t node) { return row_of(node); });
    return leaf == neighbours_[adapter].end() ? kNone : box_of_[*leaf];
  }

  void box_adapters(const Nodes& row) {
    std::vector<std::size_t> groups(row.size());
    std::ranges::transform(row, groups.begin(), [&](std::uint32_t adapter) { return box_above(adapter); });
    add_boxes(row, groups);
  }

  void label(FabricMap::Box& box) const {
    std::vector<std::size_t> findings;
    for (const std::uint32_t node : box.nodes) {
      findings.insert(findings.end(), nodes_[node].findings.begin(), nodes_[node].findings.end());
    }
    box.alarm = first_alarm(findings);
    const Topology::Node& first = nodes_[box.nodes.front()];
    const bool is_single = box.nodes.size() == 1;
    box.label = !is_single ? with_commas(box.nodes.size())
                           : shortened(plain(first.identity.host.empty() ? first.name : first.identity.host));
    box.width = is_single ? static_cast<double>(columns(box.label)) * kLetterWidth + kPadding : kGroupWidth;
  }

  // Each row is spread over the whole width, in columns. A leaf's column also holds the boxes of its adapters.
  void place_boxes() {
    struct Column {
      std::vector<std::size_t> top;
      std::vector<std::size_t> below;
    };
    std::vector<std::map<std::size_t, Column>> rows(static_cast<std::size_t>(std::max(map_.rows, 2)));
    for (std::size_t index = 0; index < map_.boxes.size(); ++index) {
      const FabricMap::Box& box = map_.boxes[index];
      (box.row == 0 ? rows[1][box_above(box.nodes.front())].below : rows[box.row][index].top).push_back(index);
    }
    const auto width_of = [&](const Column& column) { return std::max(span_of(column.top), span_of(column.below)); };
    std::vector<double> needed(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (const auto& [order, column] : rows[row]) needed[row] += width_of(column);
    }
    map_.width = std::max(kNarrowestMap, std::ranges::max(needed));
    for (std::size_t row = 0; row < rows.size(); ++row) {
      double left = 0;
      for (const auto& [order, column] : rows[row]) {
        const double width = width_of(column) + (map_.width - needed[row]) / static_cast<double>(rows[row].size());
        centre(column.top, left + width / 2);
        centre(column.below, left + width / 2);
        left += width;
      }
    }
  }

  double span_of(const std::vector<std::size_t>& boxes) const {
    return std::accumulate(boxes.begin(), boxes.end(), 0.0,
                           [&](double sum, std::size_t box) { return sum + map_.boxes[box].width + kGap; });
  }

  void centre(const std::vector<std::size_t>& boxes, double middle) {
    double left = middle - span_of(boxes) / 2;
    for (const std::size_t index : boxes) {
      FabricMap::Box& box = map_.boxes[index];
      box.x = left + (box.width + kGap) / 2;
      left += box.width + kGap;
    }
  }

  // Healthy bundles come first, so that the marked ones are drawn over them.
  void bundle_links() {
    std::map<std::tuple<bool, bool, std::size_t, std::size_t>, FabricMap::Bundle> bundles;
    for (std::size_t index = 0; index < links_.size(); ++index) {
      const Topology::Link& link = links_[index];
      const std::size_t lower = box_of_[link.lower.node];
      const std::size_t upper = box_of_[link.upper.node];
      if (lower == kNone || upper == kNone) continue;
      const std::size_t alarm = first_alarm(link.findings);
      FabricMap::Bundle& bundle = bundles[{alarm != 0, alarm == 0 && link.is_on_failed_route, lower, upper}];
      if (bundle.links++ == 0) bundle = {lower, upper, alarm, link.is_on_failed_route, 1, index};
      bundle.alarm = std::min(bundle.alarm, alarm);
    }
    for (const auto& [order, bundle] : bundles) map_.bundles.push_back(bundle);
  }

  static constexpr std::size_t kOnFailedRoute = kNone - 1;

  const std::vector<Topology::Node>& nodes_;
  const std::vector<Topology::Link>& links_;
  std::vector<std::size_t> numbers_;  // of each finding, if it is an alarm
  std::vector<Nodes> neighbours_;
  std::vector<std::size_t> interest_;
  std::vector<std::size_t> pod_;
  std::vector<std::size_t> box_of_;
  std::size_t pods_ = 0;
  FabricMap map_;
};

}  // namespace

FabricMap map_fabric(const Report& report) { return Mapper(report).run(); }

}  // namespace ibwhy::report

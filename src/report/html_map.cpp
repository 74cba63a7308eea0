// Draws a FabricMap as SVG.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/hostlist.hpp"
#include "base/strings.hpp"
#include "report/escape.hpp"
#include "report/fabric_map.hpp"
#include "report/html_parts.hpp"
#include "report/wording.hpp"

namespace ibwhy::report {
namespace {

// In pixels.
constexpr double kRowPitch = 124;
constexpr double kBoxHeight = 34;
constexpr double kMargin = 14;
constexpr double kGutter = 44;  // for the names of the tiers
constexpr double kArcHeight = 44;
constexpr double kSmallestScale = 0.8;  // below which the map scrolls

constexpr std::size_t kLongestTooltip = 300;

class MapDrawing {
 public:
  MapDrawing(const Report& report, std::ostream& out)
      : topology_(report.topology), alarms_(alarms_of(report)), map_(map_fabric(report)), out_(out) {}

  void draw() {
    const double height = y_of(0) + kBoxHeight / 2 + kMargin;
    const double width = kGutter + map_.width + kMargin;
    out_ << R"(<div class="map"><svg role="img" aria-label="The fabric by tier" )"
         << fmt::format("viewBox=\"-{} 0 {:.0f} {:.0f}\" style=\"min-width:{:.0f}px\">\n", kGutter, width, height,
                        width * kSmallestScale);
    for (int row = 0; row < map_.rows; ++row) {
      draw_text("noun", -kGutter / 2, y_of(row) + 3, row == 0 ? "hosts" : fmt::format("tier {}", row));
    }
    for (const FabricMap::Bundle& bundle : map_.bundles) draw_bundle(bundle);
    for (const FabricMap::Box& box : map_.boxes) draw_box(box);
    for (const FabricMap::Bundle& bundle : map_.bundles) {
      if (bundle.alarm != 0) label_suspect(bundle);
    }
    out_ << "</svg></div>\n";
  }

 private:
  double y_of(int row) const { return kMargin + kArcHeight / 2 + kBoxHeight / 2 + (map_.rows - 1 - row) * kRowPitch; }

  std::string_view class_of(std::size_t alarm) const {
    return alarm == 0 ? "" : to_string(alarms_.at(alarm - 1).finding->severity);
  }

  std::string tooltip(const FabricMap::Bundle& bundle) const {
    const Topology::Link& link = topology_.links[bundle.first_link];
    const auto named = [&](const Topology::End& end) {
      return topology_.nodes[end.node].name + " " + describe_port(end.port, end.label);
    };
    const std::string first = named(link.lower) + " to " + named(link.upper);
    if (bundle.links > 1) return fmt::format("{}, such as {}", counted(bundle.links, "link"), first);
    return link.rate.is_known() ? first + ", " + to_string(link.rate) : first;
  }

  std::string tooltip(const FabricMap::Box& box) const {
    if (box.nodes.size() == 1) return topology_.nodes[box.nodes.front()].name;
    std::vector<std::string> names;
    for (const std::uint32_t index : box.nodes) {
      const Topology::Node& node = topology_.nodes[index];
      names.push_back(node.identity.host.empty() ? node.name : node.identity.host);
    }
    const std::string list = fold_hostlist(names);
    return list.size() <= kLongestTooltip ? list : list.substr(0, kLongestTooltip) + "...";
  }

  void draw_bundle(const FabricMap::Bundle& bundle) {
    const FabricMap::Box& lower = map_.boxes[bundle.lower];
    const FabricMap::Box& upper = map_.boxes[bundle.upper];
    const double top = y_of(lower.row) - kBoxHeight / 2;
    const std::string way =
        lower.row == upper.row
            ? fmt::format("Q{:.0f} {:.0f} {:.0f} {:.0f}", (lower.x + upper.x) / 2, top - kArcHeight, upper.x, top)
            : fmt::format("L{:.0f} {:.0f}", upper.x, y_of(upper.row) + kBoxHeight / 2);
    const std::string kind = bundle.alarm != 0           ? fmt::format("suspect {}", class_of(bundle.alarm))
                             : bundle.is_on_failed_route ? "route"
                             : bundle.links > 1          ? "link many"
                                                         : "link";
    out_ << fmt::format("<path class=\"{}\" d=\"M{:.0f} {:.0f}{}\"><title>{}</title></path>\n", kind, lower.x, top, way,
                        html(tooltip(bundle)));
  }

  void draw_box(const FabricMap::Box& box) {
    const double y = y_of(box.row);
    const bool is_group = box.nodes.size() > 1;
    out_ << fmt::format(R"(<g class="box{}{}{}"><title>{}</title>)", is_group ? " group" : "",
                        box.alarm == 0 ? "" : " suspect ", class_of(box.alarm), html(tooltip(box)));
    out_ << fmt::format(R"(<rect x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{}" rx="{}"/>)", box.x - box.width / 2,
                        y - kBoxHeight / 2, box.width, kBoxHeight, box.row == 0 ? 10 : 3);
    draw_text("name", box.x, is_group ? y - 2 : y + 4, box.label);
    if (is_group) draw_text("noun", box.x, y + 11, box.row == 0 ? "adapters" : "switches");
    out_ << "</g>\n";
    draw_badge(box.alarm, box.x + box.width / 2 - 2, y - kBoxHeight / 2, tooltip(box));
  }

  void label_suspect(const FabricMap::Bundle& bundle) {
    constexpr double kNearEnd = 0.16;  // of the way along
    const FabricMap::Box& lower = map_.boxes[bundle.lower];
    const FabricMap::Box& upper = map_.boxes[bundle.upper];
    const double start = y_of(lower.row) - kBoxHeight / 2;
    const double end = lower.row == upper.row ? start - kArcHeight : y_of(upper.row) + kBoxHeight / 2;
    draw_badge(bundle.alarm, (lower.x + upper.x) / 2, (start + end) / 2, tooltip(bundle));
    if (bundle.links > 1 || lower.row == upper.row) return;
    const Topology::Link& link = topology_.links[bundle.first_link];
    for (const auto& [along, side] : {std::pair(kNearEnd, &link.lower), std::pair(1 - kNearEnd, &link.upper)}) {
      draw_text("port", std::lerp(lower.x, upper.x, along), std::lerp(start, end, along) + 4,
                describe_port(side->port, side->label));
    }
  }

  void draw_text(std::string_view kind, double x, double y, std::string_view text) {
    out_ << fmt::format(R"(<text class="{}" x="{:.0f}" y="{:.0f}">{}</text>)", kind, x, y, html(text));
  }

  void draw_badge(std::size_t alarm, double x, double y, const std::string& text) {
    if (alarm == 0) return;
    out_ << fmt::format(R"svg(<a href="#finding-{0}" class="pin {1}" transform="translate({2:.0f} {3:.0f})">)svg"
                        "<title>{4}</title><circle r=\"11\"/><text y=\"4\">{0}</text></a>\n",
                        alarm, class_of(alarm), x, y, html(text));
  }

  const Topology& topology_;
  std::vector<Numbered> alarms_;
  FabricMap map_;
  std::ostream& out_;
};

}  // namespace

void write_map_section(const Report& report, std::ostream& out) {
  const std::vector<Topology::Link>& links = report.topology.links;
  if (links.empty()) return;
  out << "<section id=\"map\"><h2>Fabric</h2><div class=\"card\">\n";
  MapDrawing(report, out).draw();
  out << R"(<p class="legend">)";
  if (std::ranges::any_of(report.findings, &Finding::is_alarm)) {
    out << R"(<span><i class="suspect critical"></i>suspect, with its finding's number</span>)";
  }
  if (std::ranges::any_of(links, &Topology::Link::is_on_failed_route)) {
    out << R"(<span><i class="route"></i>route of a failed pair</span>)";
  }
  out << "<span><i></i>other links</span><span>Point at a group or a link to see its "
         "names.</span></p>\n</div></section>\n";
}

}  // namespace ibwhy::report

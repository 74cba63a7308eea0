// A histogram for each kind of bit error rate, and the worst ports by name. Its size does not grow with the fabric.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>

#include "base/strings.hpp"
#include "report/alarm_numbers.hpp"
#include "report/escape.hpp"
#include "report/html_parts.hpp"
#include "report/rate_histogram.hpp"
#include "report/rate_wording.hpp"

namespace ibwhy::report {
namespace {

constexpr std::size_t kMostNamedInPlot = 10;

struct NamedPort {
  RankedPort port;
  std::size_t alarm = 0;
};

// Draws one histogram. Places across are in per cent, so that it fits any page and its text keeps its size.
class RatePlot {
 public:
  RatePlot(Gauge gauge, const RateHistogram& histogram, std::ostream& out)
      : gauge_(gauge),
        histogram_(histogram),
        out_(out),
        tallest_(std::max(histogram.clean, std::ranges::max(histogram.bins, {}, &Range::ports).ports)) {}

  void draw(const std::vector<NamedPort>& worst, const AlarmNumbers& alarms) {
    write_caption();
    out_ << fmt::format(R"(<svg height="{}" role="group" aria-label="Ports by their {}">)", kHeight, to_string(gauge_));
    draw_scale();
    draw_clean_ports();
    for (int bin = 0; bin < RateHistogram::kBins; ++bin) draw_bin(bin);
    draw_pins(worst, alarms);
    out_ << "</svg>\n";
  }

 private:
  using Range = RateHistogram::Range;

  static constexpr double kCleanLeft = 3;
  static constexpr double kScaleLeft = 18;
  static constexpr double kBinWidth = 1.9;
  static constexpr double kBarWidth = 1.6;
  static constexpr int kHeight = 92;
  static constexpr int kFloor = 74;
  static constexpr int kTop = 6;
  static constexpr int kBadgeRadius = 10;

  static double left_of(int bin) { return kScaleLeft + bin * kBinWidth; }
  static double middle_of(int bin) { return left_of(bin) + kBinWidth / 2; }

  static std::string describe_range(const Range& range) {
    const std::string lowest = describe_ber(range.lowest);
    const std::string highest = describe_ber(range.highest);
    return lowest == highest ? lowest : fmt::format("{} to {}", lowest, highest);
  }

  const Range& range_in(int bin) const { return histogram_.bins.at(static_cast<std::size_t>(bin)); }

  // By the logarithm, so that one bad port shows beside thousands of sound ones.
  double top_of(std::size_t ports) const {
    constexpr double kShortestBar = 10;
    constexpr double kTallestBar = 48;
    constexpr double kFewestForTallest = 10;
    const double scale = std::log(std::max(kFewestForTallest, static_cast<double>(tallest_)));
    return kFloor - std::lerp(kShortestBar, kTallestBar, std::log(static_cast<double>(ports)) / scale);
  }

  void write_caption() {
    constexpr std::array kStages{"before FEC", "after FEC", "after any retransmission"};
    out_ << fmt::format(R"(<p><b>{}</b> <span class="faint">{}: {}, {} over the limit ({})</span></p>)",
                        capitalised(kind_of_rate(gauge_)), kStages.at(static_cast<std::size_t>(gauge_)),
                        counted(histogram_.limits.ports, "port"),
                        histogram_.over == 0 ? "none" : with_commas(histogram_.over),
                        describe_range(histogram_.limits));
  }

  void draw_label(double x, double y, std::string_view text, std::string_view kind = "") {
    out_ << fmt::format(R"(<text class="{}" x="{:.2f}%" y="{:.0f}">{}</text>)", kind, x, y, html(text));
  }

  void draw_tick(int decade) {
    const double x = left_of((decade - RateHistogram::kLowestDecade) * RateHistogram::kBinsInDecade);
    const std::string_view kind = decade == 0 ? "limit" : "";
    out_ << fmt::format(R"(<line class="{0}" x1="{1:.2f}%" x2="{1:.2f}%" y1="{2}" y2="{3}"/>)", kind, x, kTop,
                        kFloor + 3);
    if (decade % 2 != 0) return;
    const std::string_view beyond = decade == RateHistogram::kLowestDecade    ? "≤"
                                    : decade == RateHistogram::kHighestDecade ? "≥"
                                                                              : "";
    const std::string share = decade == 0 ? "limit" : describe_share(rounded(std::pow(10.0, decade)));
    draw_label(x, kHeight - 3, fmt::format("{}{}", beyond, share), kind);
  }

  void draw_scale() {
    const double limit = left_of(RateHistogram::kFirstBinOver);
    const double right = left_of(RateHistogram::kBins);
    out_ << fmt::format(R"(<rect class="beyond" x="{:.2f}%" y="{}" width="{:.2f}%" height="{}"/>)", limit, kTop,
                        right - limit, kFloor - kTop);
    out_ << fmt::format(R"(<line x1="0" x2="{0:.2f}%" y1="{1}" y2="{1}"/>)", right, kFloor);
    for (int decade = RateHistogram::kLowestDecade; decade <= RateHistogram::kHighestDecade; ++decade)
      draw_tick(decade);
    out_ << '\n';
  }

  void draw_bar(double middle, std::size_t ports, std::string_view tone, const std::string& rates) {
    const double top = top_of(ports);
    out_ << fmt::format(R"(<rect class="bar {}" x="{:.2f}%" y="{:.1f}" width="{}%" height="{:.1f}">)"
                        "<title>{}: {}</title></rect>\n",
                        tone, middle - kBarWidth / 2, top, kBarWidth, kFloor - top, counted(ports, "port"), rates);
  }

  // A lone "1" would pass for the number of a finding.
  void draw_count(double middle, std::size_t ports) {
    if (ports > 1) draw_label(middle, top_of(ports) - 4, with_commas(ports));
  }

  void draw_clean_ports() {
    draw_label(kCleanLeft, kHeight - 3, "none");
    if (histogram_.clean == 0) return;
    draw_bar(kCleanLeft, histogram_.clean, "healthy", "no error seen");
    draw_count(kCleanLeft, histogram_.clean);
  }

  // Only the fullest bin has its count beside it, which gives the scale where there is no pointer, as on paper.
  void draw_bin(int bin) {
    const Range& range = range_in(bin);
    if (range.ports == 0) return;
    draw_bar(middle_of(bin), range.ports, bin >= RateHistogram::kFirstBinOver ? "critical" : "", describe_range(range));
    if (&range == &*std::ranges::max_element(histogram_.bins, {}, &Range::ports))
      draw_count(middle_of(bin), range.ports);
  }

  void draw_pin(int bin, std::size_t alarm, std::string_view severity) {
    const double y = top_of(range_in(bin).ports) - 16 - kBadgeRadius;  // clear of the bar's count
    out_ << fmt::format(R"(<a href="#finding-{}" class="pin {}"><circle cx="{:.2f}%" cy="{:.0f}" r="{}"/>)", alarm,
                        severity, middle_of(bin), y, kBadgeRadius);
    draw_label(middle_of(bin), y + 4, std::to_string(alarm));
    out_ << "</a>\n";
  }

  // A finding marks only its worst port, as the other end of a bad cable may be sound.
  void draw_pins(const std::vector<NamedPort>& worst, const AlarmNumbers& alarms) {
    std::set<std::size_t> seen;
    std::vector<int> taken;
    for (const auto& [port, alarm] : worst) {
      const std::optional<ErrorRate>& rate = port.end->rates.of(gauge_);
      if (alarm == 0 || !seen.insert(alarm).second || !rate) continue;
      if (rate->share() <= 1 && nearest_to_limit(port.end->rates) != gauge_) continue;
      const int bin = RateHistogram::bin_of(rate->share());
      if (std::ranges::any_of(taken, [&](int other) { return std::abs(other - bin) <= 1; })) continue;
      taken.push_back(bin);
      draw_pin(bin, alarm, alarms.severity_of(alarm));
    }
  }

  Gauge gauge_;
  const RateHistogram& histogram_;
  std::ostream& out_;
  std::size_t tallest_;
};

bool suspects_port(const Finding& finding, const Topology::Node& node, int port) {
  return std::ranges::any_of(finding.suspects, [&](const Suspect& suspect) {
    return std::ranges::any_of(suspect.ends, [&](const LinkEnd& end) {
      return end.port == port && (end.guid ? end.guid == node.identity.guid : end.name == node.name);
    });
  });
}

std::size_t alarm_about(const RankedPort& port, const Report& report, const AlarmNumbers& alarms) {
  if (port.link != nullptr) return alarms.first_of(port.link->findings);
  for (const Numbered& alarm : alarms_of(report)) {
    if (suspects_port(*alarm.finding, report.topology.nodes.at(port.end->node), port.end->port)) return alarm.number;
  }
  return 0;
}

std::vector<NamedPort> worst_of(const std::vector<RankedPort>& ports, const Report& report,
                                const AlarmNumbers& alarms) {
  std::vector<NamedPort> worst;
  for (const RankedPort& port : std::span(ports).first(std::min(ports.size(), kMostNamedInPlot))) {
    if (port.end->rates.worst_share() > 0) worst.push_back({port, alarm_about(port, report, alarms)});
  }
  return worst;
}

std::string rate_in_html(const std::optional<ErrorRate>& rate) {
  if (!rate) return R"(<span class="faint">not read</span>)";
  return rate->share() > 1 ? fmt::format("<b>{}</b>", describe_ber(rate->value)) : describe_ber(rate->value);
}

void write_named_port(const Topology& topology, const NamedPort& named, const AlarmNumbers& alarms, std::ostream& out) {
  const auto& [port, alarm] = named;
  out << "<tr><td>";
  if (alarm != 0)
    out << fmt::format(R"(<a class="number {0}" href="#finding-{1}">{1}</a>)", alarms.severity_of(alarm), alarm);
  out << fmt::format("</td><td>{}</td><td>{}</td>", html(describe_end(topology, *port.end)),
                     port.far != nullptr ? html(describe_end(topology, *port.far)) : "");
  for (const std::optional<ErrorRate>& rate : port.end->rates.each) out << "<td>" << rate_in_html(rate) << "</td>";
  out << fmt::format("<td>{}</td><td>{}</td></tr>\n", html(describe_nearness(port.end->rates)),
                     describe_period(port.end->rates));
}

void write_named_ports(const Topology& topology, const std::vector<NamedPort>& worst, const AlarmNumbers& alarms,
                       std::ostream& out) {
  if (worst.empty()) return;
  out << R"(<div class="grid"><table><tr><th></th><th>Worst ports</th><th>Far end</th><th>Raw</th><th>Effective</th>)"
         "<th>Symbol</th><th>Of limit</th><th>Period</th></tr>\n";
  for (const NamedPort& named : worst) write_named_port(topology, named, alarms, out);
  out << "</table></div>\n";
}

void write_rates_legend(const std::vector<RankedPort>& ports, std::ostream& out) {
  const auto unread = static_cast<std::size_t>(std::ranges::count(ports, false, &RankedPort::was_read));
  out << R"(<p class="legend"><span>Each port stands at its rate as a share of its own link's limit, or at "none" if )"
         "it saw no error. Both scales are logarithmic.</span>";
  if (unread > 0) out << fmt::format("<b>Not read, and not drawn: {}.</b>", counted(unread, "port"));
  out << "</p>\n";
}

}  // namespace

void write_rates_section(const Report& report, std::ostream& out) {
  if (!has_error_rates(report.topology)) return;
  const std::vector<RankedPort> ports = ranked_ports(report.topology);
  const AlarmNumbers alarms(report);
  const std::vector<NamedPort> worst = worst_of(ports, report, alarms);
  out << "<section id=\"rates\"><h2>Bit error rates</h2><div class=\"card rates\">\n";
  for (const Gauge gauge : kErrorRateGauges) {
    const RateHistogram histogram = histogram_of(ports, gauge);
    if (histogram.limits.ports > 0) RatePlot(gauge, histogram, out).draw(worst, alarms);
  }
  write_named_ports(report.topology, worst, alarms, out);
  write_rates_legend(ports, out);
  out << "</div></section>\n";
}

}  // namespace ibwhy::report

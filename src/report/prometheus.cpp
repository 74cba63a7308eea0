// The report for node_exporter's textfile collector. docs/report.md lists the metrics.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/escape.hpp"
#include "report/gaps.hpp"
#include "report/renderers.hpp"

namespace ibwhy::report {
namespace {

// Prometheus stores every set of labels that it has ever seen, and anyone can write new host names into a log.
constexpr std::size_t kMostNamedAlarms = 100;
constexpr std::size_t kLongestLabel = 160;

void introduce(std::ostream& out, std::string_view name, std::string_view help) {
  out << fmt::format("# HELP ibwhy_{0} {1}\n# TYPE ibwhy_{0} gauge\n", name, help);
}

template <typename Number>
void write_gauge(std::ostream& out, std::string_view name, std::string_view help, Number value) {
  introduce(out, name, help);
  out << fmt::format("ibwhy_{} {}\n", name, value);
}

std::string label(std::string_view text) { return prometheus_label(text.substr(0, kLongestLabel)); }

// Nothing here changes while a fault lasts, as a title or a count would: a new label is a new alert.
std::string labels_of(const Finding& alarm, bool names_the_part) {
  std::string labels = fmt::format(R"(id="{}",severity="{}")", label(alarm.id), to_string(alarm.severity));
  if (!names_the_part) return labels;
  if (!alarm.keys.empty()) labels += fmt::format(R"(,key="{}")", label(std::ranges::min(alarm.keys)));
  if (alarm.suspects.size() == 1) labels += fmt::format(R"(,part="{}")", label(describe(alarm.suspects.front())));
  return labels;
}

void write_alarms(const Report& report, std::ostream& out) {
  std::map<std::string, std::size_t> series;
  for (const Finding& finding : report.findings) {
    if (!finding.is_alarm()) continue;
    series[labels_of(finding, series.size() < kMostNamedAlarms)] += std::max<std::size_t>(finding.keys.size(), 1);
  }
  if (!series.empty()) introduce(out, "alarm", "A fault, with the number of parts that have it.");
  for (const auto& [labels, parts] : series) out << fmt::format("ibwhy_alarm{{{}}} {}\n", labels, parts);
}

}  // namespace

void render_prometheus(const Report& report, const Style& /*style*/, std::ostream& out) {
  write_gauge(out, "verdict", "0 healthy, 1 warning, 2 critical, 3 unknown.", static_cast<int>(report.verdict()));
  write_alarms(report, out);
  introduce(out, "findings", "Findings of each severity.");
  for (const Severity severity : {Severity::Critical, Severity::Warning, Severity::Info}) {
    out << fmt::format("ibwhy_findings{{severity=\"{}\"}} {}\n", to_string(severity),
                       std::ranges::count(report.findings, severity, &Finding::severity));
  }
  write_gauge(out, "gaps", "Things that should have been seen, and were not.", distinct_gaps(report.gaps).size());
  write_gauge(out, "fabric_switches", "Switches seen.", report.fabric.switches);
  write_gauge(out, "fabric_adapters", "Adapters seen.", report.fabric.adapters);
  write_gauge(out, "fabric_links", "Links seen.", report.fabric.links);
  write_gauge(out, "hosts_checked", "Machines whose own adapters were read.", report.hosts_checked);
  write_gauge(out, "last_run_timestamp_seconds", "When the evidence was collected.",
              fmt::format("{:.0f}", report.time.seconds));
}

}  // namespace ibwhy::report

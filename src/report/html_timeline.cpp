// A lane for each finding that has times, all on one axis, and likewise for each offender.
#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "report/escape.hpp"
#include "report/html_parts.hpp"
#include "report/wording.hpp"

namespace ibwhy::report {
namespace {

constexpr std::size_t kMostLanes = 20;
constexpr std::size_t kMostEvents = 12;

// Time since boot cannot be laid beside another host's, so it gets no place on the axis.
std::optional<TimeSpan> dated_span(const Finding& finding) {
  std::optional<TimeSpan> span;
  if (finding.when && finding.when->first.clock != Clock::Uptime) span = finding.when;
  for (const Event& event : finding.timeline) {
    if (event.time.clock != Clock::Uptime) widen(span, TimeSpan{event.time, event.time});
  }
  return span;
}

double percent_along(const TimeSpan& axis, Moment moment) {
  const double length = seconds_between(axis.first, axis.last).value_or(0);
  return length <= 0 ? 0 : std::clamp(100 * seconds_between(axis.first, moment).value_or(0) / length, 0.0, 100.0);
}

void write_track(const Finding& finding, const TimeSpan& axis, std::ostream& out) {
  const std::optional<TimeSpan> span = dated_span(finding);
  if (!span || axis.first == axis.last) return;
  const double start = percent_along(axis, span->first);
  out << fmt::format(R"(<div class="track"><b style="left:{:.2f}%;width:{:.2f}%"></b>)", start,
                     std::max(0.0, percent_along(axis, span->last) - start));
  for (const Event& event : finding.timeline) {
    if (event.time.clock == Clock::Uptime) continue;
    out << fmt::format(R"(<i style="left:{:.2f}%" title="{}"></i>)", percent_along(axis, event.time),
                       html(describe_event(event)));
  }
  out << "</div>\n";
}

void write_lane(const Numbered& alarm, const std::optional<TimeSpan>& axis, const Style& style, std::ostream& out) {
  const Finding& finding = *alarm.finding;
  out << fmt::format(R"(<div class="lane {0}"><p><a class="number" href="#finding-{1}">{1}</a> {2}</p>)",
                     to_string(finding.severity), alarm.number, html(finding.title));
  if (axis) write_track(finding, *axis, out);
  out << "<ul>\n";
  if (finding.timeline.empty()) out << "<li><time>" << describe_span(*finding.when) << "</time></li>\n";
  write_some(
      finding.timeline, kMostEvents, style,
      [&](const Event& event) {
        out << fmt::format("<li><time>{}</time> {}</li>\n", to_string(event.time), html(describe_event(event)));
      },
      [&](const std::string& rest) { out << "<li class=\"faint\">" << rest << "</li>\n"; });
  out << "</ul></div>\n";
}

void write_axis(const std::optional<TimeSpan>& axis, std::ostream& out) {
  if (!axis || axis->first == axis->last) return;
  out << fmt::format("<p class=\"axis\"><time>{}</time><span>{}</span><time>{}</time></p>\n", to_string(axis->first),
                     describe_duration(seconds_between(axis->first, axis->last).value_or(0)), to_string(axis->last));
}

bool is_on_a_calendar(const std::optional<TimeSpan>& when) { return when && when->first.clock != Clock::Uptime; }

void write_incidents(const Offender& offender, const TimeSpan& axis, const Style& style, std::ostream& out) {
  out << R"(<div class="track">)";
  for (const Incident& incident : offender.incidents) {
    if (!is_on_a_calendar(incident.when)) continue;
    const std::string cost = incident.jobs.empty() ? "" : "; ended " + describe_jobs(incident.jobs, style);
    out << fmt::format(R"(<i class="{}" style="left:{:.2f}%" title="{}"></i>)",
                       incident.jobs.empty() ? "warning" : "critical", percent_along(axis, incident.when->first),
                       html(fmt::format("{}: {}{}", describe_span(*incident.when), incident.finding, cost)));
  }
  out << "</div>\n";
}

void write_offender_lane(const Offender& offender, const std::optional<TimeSpan>& axis, const Style& style,
                         std::ostream& out) {
  std::string text = counted(offender.incidents.size(), "incident");
  if (!offender.jobs.empty()) text += ", which ended " + counted(offender.jobs.size(), "job");
  if (offender.usage) text += "; " + describe_usage(*offender.usage);
  out << fmt::format(R"(<div class="lane warning"><p><b>{}</b>: {}</p>)", html(describe(offender.part)), html(text));
  if (axis && is_on_a_calendar(offender.span())) write_incidents(offender, *axis, style, out);
  out << "</div>\n";
}

}  // namespace

void write_offenders_section(const Report& report, const Style& style, std::ostream& out) {
  const std::vector<Offender> offenders = offenders_of(report);
  if (offenders.empty()) return;
  // The axis covers the other parts too, so that an offender that has gone quiet shows as such.
  std::optional<TimeSpan> axis;
  for (const Offender& offender : report.offenders) {
    if (is_on_a_calendar(offender.span())) widen(axis, offender.span());
  }
  out << "<section id=\"offenders\"><h2>Parts that keep failing</h2><div class=\"card\">\n";
  write_axis(axis, out);
  write_some(
      offenders, kMostLanes, style, [&](const Offender& offender) { write_offender_lane(offender, axis, style, out); },
      [&](const std::string& rest) { out << "<p class=\"faint\">" << rest << "</p>\n"; });
  if (axis) out << "<p class=\"faint\">Each dot is an incident. A red one ended a job.</p>\n";
  out << "</div></section>\n";
}

void write_timeline_section(const Report& report, const Style& style, std::ostream& out) {
  std::vector<Numbered> lanes = alarms_of(report);
  std::erase_if(lanes, [](const Numbered& alarm) { return !alarm.finding->when && alarm.finding->timeline.empty(); });
  if (lanes.empty()) return;
  std::optional<TimeSpan> axis;
  for (std::size_t lane = 0; lane < shown_of(lanes.size(), kMostLanes, style); ++lane) {
    widen(axis, dated_span(*lanes[lane].finding));
  }
  out << "<section id=\"timeline\"><h2>Timeline</h2><div class=\"card\">\n";
  write_axis(axis, out);
  write_some(
      lanes, kMostLanes, style, [&](const Numbered& alarm) { write_lane(alarm, axis, style, out); },
      [&](const std::string& rest) { out << "<p class=\"faint\">" << rest << "</p>\n"; });
  out << "</div></section>\n";
}

}  // namespace ibwhy::report

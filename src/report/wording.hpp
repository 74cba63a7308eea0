// Phrases that the reports for people share. None is escaped yet.
#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"
#include "report/render.hpp"

namespace ibwhy::report {

// "1 fault in 16 switches, 120 adapters, 180 links". It holds no text from any input.
std::string summary(const Report& report);
// "the state and rate of 8 ports", and so on; empty if nothing was judged.
std::string describe_checked(const Report& report);
std::string describe_causes(const Finding& finding);     // "PCIe slot or riser; else power; else heat"
std::string describe_span(const TimeSpan& span);         // "Mar 4 02:17:03, for 12 min"
std::string describe_event(const Event& event);          // without its time
std::string describe_incidents(const Finding& finding);  // "9, from Mar 1 02:17:03 to Mar 28 ..."; empty if not counted
std::string describe_since(const Finding& finding);      // "open since Mar 4 02:17:03"; empty if that is not known
std::string describe_jobs(const std::vector<std::string>& jobs, const Style& style);  // "8841 and 8902"
std::string describe_usage(const Report& report, const Finding& finding);  // of its host; empty if that is not known
std::string describe_usage(const Usage& usage);
std::string iso_time(Moment moment);  // ISO 8601, with no more than the source gave
double rounded(double measured);      // without the noise of binary fractions: 5e-10, and not 5.000000000000001e-10
std::string capitalised(std::string_view word);
// "Suspects" for a shortlist, "Part" or "Parts" for those that the evidence singles out.
std::string_view suspects_label(const Finding& finding);

std::string describe_hosts(const Finding& finding);  // "cn[001-004] (4 hosts)"
std::string describe_rest(std::size_t hidden);       // "and 4 more (--verbose shows all)"

// "leaf07 port 31: NVIDIA MMA4Z00-NS, serial MT2312FT01234" for each end of which that is known, or one line for a
// cable that has the same serial number at both.
std::vector<std::string> describe_hardware(const Suspect& cable);

// Rows of cells under a row of headings. Columns of which nothing is known are left out.
using Grid = std::vector<std::vector<std::string>>;

// What a technician or a vendor needs to find the first `count` suspects: a row for each, or for each end of a cable.
Grid parts_grid(const Finding& finding, std::size_t count);
Grid hops_grid(const RouteTrace& trace);

// Every report numbers the alarms alike, from 1. Notes have no number.
struct Numbered {
  std::size_t number = 0;
  const Finding* finding = nullptr;
};
std::vector<Numbered> alarms_of(const Report& report);
std::vector<Numbered> notes_of(const Report& report);
std::vector<Offender> offenders_of(const Report& report);  // those that stand out

// How many of `count` items a list shows. It never hides just one, as the line that says so would take its place.
inline std::size_t shown_of(std::size_t count, std::size_t most, const Style& style) {
  return style.is_verbose || count <= most + 1 ? count : most;
}

// Calls `write_item` for the first few items and, if any are left, `write_rest` with a phrase that says so.
template <typename Items>
void write_some(const Items& items, std::size_t most, const Style& style, auto write_item, auto write_rest) {
  const std::size_t count = shown_of(items.size(), most, style);
  for (std::size_t index = 0; index < count; ++index) write_item(items[index]);
  if (count < items.size()) write_rest(describe_rest(items.size() - count));
}

}  // namespace ibwhy::report

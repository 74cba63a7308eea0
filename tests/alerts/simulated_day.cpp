// Prints the alarms of a troubled day and of the quiet one after it, as input series for promtool.
#include <fmt/format.h>

#include <iostream>
#include <sstream>

#include "report/render.hpp"
#include "support/watch.hpp"

namespace ibwhy::test {
namespace {

constexpr int kHour = Timer::kRunsInAnHour;
constexpr int kDay = 24 * kHour;

void let_things_happen(Watch& watch, int run) {
  // Two links are down at overlapping times, and so share a finding for a while.
  if (run == 1 * kHour) watch.unplug({"leaf01", 41});
  if (run == 2 * kHour) watch.unplug({"leaf02", 42});
  if (run == 5 * kHour) watch.plug_back({"leaf01", 41});
  if (run == 9 * kHour) watch.plug_back({"leaf02", 42});
  // Errors come with the load, at one end and then the other.
  if (run % (2 * kHour) == 3) watch.count({"leaf03", 43}, Counter::SymbolErrors, run == 3 ? 9000 : 15);
  if (run % (2 * kHour) == 15) watch.count(watch.far_end({"leaf03", 43}), Counter::SymbolErrors, 40);
  if (run % 3 == 0) watch.count({"leaf04", 44}, Counter::SymbolErrors, 4);
  if (run % (3 * kHour) == 7) watch.flap({"gpu001 mlx5_4"});
  // One host is off for the morning. Others restart, and a scan meets them gone, and then half up.
  if (run == 6 * kHour) watch.power_off("gpu003");
  if (run == 11 * kHour) watch.power_on("gpu003");
  const std::string host = fmt::format("gpu00{}", 5 + (run / kHour % 4));
  if (run % kHour == 4) watch.power_off(host);
  if (run % kHour == 5) watch.power_on(host);
  if (run % kHour == 5) watch.fabric.unplug({host + " mlx5_9"});
  if (run % kHour == 6) watch.plug_back({host + " mlx5_9"});
}

std::vector<std::string> alarm_series(const Report& report) {
  std::stringstream metrics;
  report::find_renderer("prometheus")->render(report, {}, metrics);
  std::vector<std::string> series;
  for (std::string line; std::getline(metrics, line);) {
    if (line.starts_with("ibwhy_alarm{")) series.push_back(line.substr(0, line.rfind(' ')));
  }
  return series;
}

void print_days() {
  constexpr int kRuns = (2 * kDay) + (2 * kHour);
  Watch watch;
  std::map<std::string, std::set<int>> runs_with;
  for (int run = 0; run < kRuns; ++run) {
    if (run < kDay) let_things_happen(watch, run);
    for (const std::string& series : alarm_series(watch.scan())) runs_with[series].insert(run);
  }
  // Prometheus reads the file once a minute.
  for (const auto& [series, runs] : runs_with) {
    std::cout << fmt::format("      - series: '{}'\n        values:", series);
    for (int run = 0; run < kRuns; ++run) {
      const char* absent = runs.contains(run - 1) ? " stale _x4" : " _x5";
      std::cout << (runs.contains(run) ? " 1x4" : absent);
    }
    std::cout << '\n';
  }
}

}  // namespace
}  // namespace ibwhy::test

int main() { ibwhy::test::print_days(); }

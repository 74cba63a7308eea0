// What a month of history adds to a run on 11,664 hosts. Usage: history_bench FOLDER [PODS]
//
// The month's 8,640 runs are played on a virtual clock. They see only the pods in which the incidents fall (2 of 36,
// unless PODS says otherwise), since a history holds nothing of other parts. The runs that are timed see all.
#include <algorithm>
#include <ctime>
#include <filesystem>
#include <random>
#include <sstream>

#include "app/collect.hpp"
#include "os/output.hpp"
#include "report/render.hpp"
#include "snapshot/snapshot.hpp"
#include "support/fake_scan.hpp"
#include "support/watch.hpp"
#include "three_levels.hpp"

namespace ibwhy::fake {
namespace {

using test::Timer;

constexpr int kSwitchPorts = 36;
constexpr int kHalf = kSwitchPorts / 2;
constexpr int kRuns = 30 * 24 * Timer::kRunsInAnHour;
constexpr int kIncidents = 1000;
constexpr double kMostRatio = 1.5;

// A reading of the nodes that pass. Links to the others are left out.
template <typename Passes>
View part_of(const View& whole, Passes passes) {
  View view{.source = "scan", .tool = "scan", .coverage = Coverage::Subnet, .is_live = true};
  std::vector<std::optional<std::uint32_t>> places(whole.nodes.size());
  for (std::uint32_t index = 0; index < whole.nodes.size(); ++index) {
    if (!passes(whole.nodes[index])) continue;
    places[index] = view.nodes.size();
    view.nodes.push_back(whole.nodes[index]);
  }
  for (NodeReading& node : view.nodes) {
    std::erase_if(node.ports, [&](const PortReading& port) { return port.peer && !places[port.peer->node]; });
    for (PortReading& port : node.ports) {
      if (port.peer) port.peer->node = *places[port.peer->node];
    }
  }
  return view;
}

bool is_in_first_pods(const NodeReading& node, int pods) {
  const std::string& name = node.identity.description;
  const int number = std::stoi(name.substr(name.find_first_of("0123456789")));
  return name.starts_with("core") || number < pods * (name.starts_with("cn") ? kHalf * kHalf : kHalf);
}

struct Trouble {
  enum Kind : std::uint8_t { Burst, Trickle, Flaps, Outage, kKinds };

  Kind kind;
  Guid node;
  int port;
  int first;  // run
  int last;
};

// On the cables of leaves. Each lasts up to four hours, but one outage in ten is never mended.
std::vector<Trouble> troubles_in(const View& view) {
  std::vector<Guid> leaves;
  for (const NodeReading& node : view.nodes) {
    if (node.identity.description.starts_with("leaf")) leaves.push_back(node.identity.guid);
  }
  std::mt19937 random(
      1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): the same month each time
  const auto below = [&](std::size_t limit) { return static_cast<int>(random() % limit); };
  std::vector<Trouble> troubles;
  for (int index = 0; index < kIncidents; ++index) {
    const auto kind = static_cast<Trouble::Kind>(below(Trouble::kKinds));
    const int first = 1 + below(kRuns - 1);
    const int length = kind == Trouble::Outage && below(10) == 0 ? kRuns : 3 + below(46);
    troubles.push_back({kind, leaves[below(leaves.size())], 1 + below(kSwitchPorts), first, first + length});
  }
  return troubles;
}

void plant(const Trouble& trouble, int run, PortReading& near, PortReading& far) {
  const auto add = [](PortReading& port, Counter counter, std::uint64_t more) {
    port.counters.set(counter, port.counters.get(counter).value_or(0) + more);
  };
  const std::uint64_t runs = std::min(run, trouble.last) - trouble.first + 1;
  if (trouble.kind == Trouble::Burst) add(near, Counter::SymbolErrors, 5000);
  if (trouble.kind == Trouble::Trickle) add(near, Counter::SymbolErrors, 6 * runs);
  for (PortReading* end : {&near, &far}) {
    if (trouble.kind == Trouble::Flaps) add(*end, Counter::LinkDowned, 1 + (runs / 2));
    if (trouble.kind == Trouble::Outage && run <= trouble.last)
      end->status = {.state = PortState::Down, .physical = PhysicalState::Polling};
  }
}

View reading_at(int run, View view, const std::vector<Trouble>& troubles) {
  std::map<Guid, NodeReading*> nodes;
  for (NodeReading& node : view.nodes) nodes[node.identity.guid] = &node;
  for (const Trouble& trouble : troubles) {
    PortReading& near = nodes.at(trouble.node)->port(trouble.port);
    if (run >= trouble.first) plant(trouble, run, near, view.nodes[near.peer->node].port(near.peer->port));
  }
  for (NodeReading& node : view.nodes) {
    for (PortReading& port : node.ports) {
      if (port.status.state == PortState::Down) port.peer.reset();
    }
  }
  return part_of(view, [](const NodeReading& node) {
    return std::ranges::any_of(node.ports, [](const PortReading& port) { return port.peer.has_value(); });
  });
}

void save(const Case& evidence, const std::string& path) {
  os::write_file(path, [&](std::ostream& out) { snapshot::write_snapshot(evidence, out); });
}

// All of a run but the scan itself, which a history does not touch, and which would only make the ratio smaller.
double seconds_of_run(const std::string& path, const Case& reading) {
  logs::LogReader log_reader(Timer::catalog(), {});
  Case run = reading;
  const std::clock_t start = std::clock();
  {
    Case earlier = app::read_earlier(path, log_reader, run);
    run.before = std::move(earlier.now);
    run.history = std::move(earlier.history);
  }
  diagnose::roll_history(run, {});
  Report report = diagnose::diagnose(run, {}, Timer::catalog());
  run.history = std::move(report.history);
  save(run, path + ".next.gz");
  std::ostringstream metrics;
  report::find_renderer("prometheus")->render(report, {}, metrics);
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

bool compare(const std::string& with, const std::string& without, const Case& reading) {
  constexpr int kRepeats = 5;
  std::array<std::vector<double>, 2> seconds;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    seconds[0].push_back(seconds_of_run(with, reading));
    seconds[1].push_back(seconds_of_run(without, reading));
  }
  for (std::vector<double>& times : seconds) std::ranges::sort(times);
  const auto is_within = [](std::string_view what, double more, double less) {
    fmt::print("{}: {:.2f} with the month, {:.2f} with an empty history; ratio {:.2f}\n", what, more, less,
               more / less);
    return more <= kMostRatio * less;
  };
  const auto megabytes = [](const std::string& path) {
    return static_cast<double>(std::filesystem::file_size(path + ".next.gz")) / 1e6;
  };
  const bool is_quick = is_within("seconds of processor", seconds[0][kRepeats / 2], seconds[1][kRepeats / 2]);
  return is_within("megabytes", megabytes(with), megabytes(without)) && is_quick;
}

bool measure(const std::string& folder, int pods) {
  Fabric fabric = three_levels(kSwitchPorts, kSwitchPorts);
  Scan scan(fabric);
  const View whole = std::move(scan.run().view);
  const View some = part_of(whole, [&](const NodeReading& node) { return is_in_first_pods(node, pods); });
  const std::vector<Trouble> troubles = troubles_in(some);
  Timer timer;
  for (int run = 0; run < kRuns; ++run) timer.run(reading_at(run, some, troubles));
  for (int run = 0; run < 2; ++run) timer.run(reading_at(kRuns, whole, troubles));

  const History& history = timer.saved.history;
  fmt::print("{} nodes; the history has {} faults, {} of them open, and {} events\n", whole.nodes.size(),
             history.faults.size(),
             std::ranges::count_if(history.faults, [](const FaultRecord& one) { return !one.mended; }),
             history.events.size());
  const bool has_the_month = history.faults.size() >= kIncidents / 2;
  save(timer.saved, folder + "/month.json.gz");
  timer.saved.history = {.start = timer.now};
  save(timer.saved, folder + "/empty.json.gz");
  timer.now.seconds += Timer::kInterval;
  Case reading{.time = timer.now, .now = std::move(timer.saved.now)};
  reading.now.views.front().time = timer.now;
  return compare(folder + "/month.json.gz", folder + "/empty.json.gz", reading) && has_the_month;
}

}  // namespace
}  // namespace ibwhy::fake

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: history_bench FOLDER [PODS]");
  return ibwhy::fake::measure(argv[1], argc > 2 ? std::stoi(argv[2]) : 2) ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}

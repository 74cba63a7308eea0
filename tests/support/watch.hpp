// A fabric that a timer scans every five minutes of a virtual clock, with one file that rolls forward.
#pragma once

#include <map>
#include <string>

#include "diagnose/diagnose.hpp"
#include "diagnose/history/history.hpp"
#include "support/rail_fabric.hpp"

namespace ibwhy::test {

// `--since F --save F`, without the file.
class Timer {
 public:
  static constexpr double kInterval = 300;
  static constexpr int kRunsInAnHour = 12;

  static const knowledge::Catalog& catalog() {
    static const knowledge::Catalog kCatalog = knowledge::Catalog::load();
    return kCatalog;
  }

  Report run(View view, std::vector<Observation> messages = {}) {
    now.seconds += kInterval;
    view.time = now;
    Case next{.time = now,
              .now = {.observations = std::move(messages), .views = {std::move(view)}},
              .before = std::move(saved.now),
              .baseline = baseline,
              .history = std::move(saved.history)};
    diagnose::roll_history(next, settings);
    Report report = diagnose::diagnose(next, settings, catalog());
    next.history = report.history;
    saved = std::move(next);
    return report;
  }

  void wait(double hours) { now.seconds += hours * 3600; }
  Report replay() const { return diagnose::diagnose(saved, {}, catalog()); }
  diagnose::Forgotten forget(const std::string& name) { return diagnose::forget(saved, {name}, settings, catalog()); }

  Settings settings;
  Evidence baseline;
  Moment now{Clock::Utc, 1'800'000'000};
  Case saved;
};

class Watch : public Timer {
 public:
  using End = RailFabric::End;

  explicit Watch(const RailShape& shape = {.groups = 2, .hosts_per_group = 4})
      : fabric(shape), whole_(shape), devices_(shape.devices) {
    scan();
  }

  Report scan(int runs = 1, const std::vector<Observation>& messages = {}) {
    for (int run = 1; run < runs; ++run) Timer::run(view());
    return Timer::run(view(), messages);
  }

  View view() const {
    View view = fabric.scan();
    for (NodeReading& node : view.nodes) {
      for (PortReading& port : node.ports) {
        if (port.number == 0) continue;
        const auto counts = counts_.find({node.identity.description, port.number});
        for (const Counter counter : {Counter::SymbolErrors, Counter::LinkErrorRecovery, Counter::LinkDowned})
          port.counters.set(counter, counts == counts_.end() ? 0 : counts->second.get(counter).value_or(0));
      }
    }
    return view;
  }

  void count(const End& end, Counter counter, std::uint64_t more) {
    Counters& counters = counts_[end];
    counters.set(counter, std::min(counters.get(counter).value_or(0) + more, saturation_value(counter)));
  }

  End far_end(const End& end) const { return whole_.peer_of(end); }

  // The cable goes down and comes back, which both of its ends count.
  void flap(const End& end, std::uint64_t times = 1) {
    count(end, Counter::LinkDowned, times);
    count(far_end(end), Counter::LinkDowned, times);
  }

  void unplug(const End& end) {
    flap(end);
    fabric.unplug(end);
  }
  void plug_back(const End& end) { fabric.connect(end, far_end(end)); }

  std::vector<End> adapters_of(const std::string& host) const {
    std::vector<End> adapters;
    adapters.reserve(devices_.size());
    for (const std::string& device : devices_) adapters.push_back({host + " " + device});
    return adapters;
  }

  void power_off(const std::string& host) {
    for (const End& adapter : adapters_of(host)) {
      unplug(adapter);
      counts_.erase(adapter);
    }
  }

  // The firmware brings each link up, and the driver takes it down twice more.
  void power_on(const std::string& host) {
    for (const End& adapter : adapters_of(host)) {
      count(far_end(adapter), Counter::LinkDowned, 2);
      plug_back(adapter);
    }
  }

  void reboot(const std::string& host) {
    power_off(host);
    power_on(host);
  }

  RailFabric fabric;

 private:
  RailFabric whole_;
  std::vector<std::string> devices_;
  std::map<End, Counters> counts_;
};

}  // namespace ibwhy::test

// A fake fabric with registers, scanned and judged as the program does it: once, or every five minutes with a history.
#pragma once

#include <fmt/format.h>

#include "app/scan_run.hpp"
#include "diagnose/diagnose.hpp"
#include "diagnose/history/history.hpp"
#include "support/fake_transport.hpp"

namespace ibwhy::test {

using Lines = std::vector<std::string>;

class SignalLab {
 public:
  static constexpr double kInterval = 300;
  static constexpr int kUplink = 5;  // of each leaf, to spine1; port 6 shares its cage

  SignalLab() {
    for (fake::Node& node : fabric.nodes) {
      for (int port = 1; port < std::ssize(node.ports); ++port) {
        if (node.ports[port].peer) fake::phy_of(node, port);
      }
      node.name += node.is_switch() ? "" : " mlx5_0";
    }
    adapters_.plug("mlx5_0", fabric, fabric.at("cn1"));
  }

  static const knowledge::Catalog& catalog() {
    static const knowledge::Catalog kCatalog = knowledge::Catalog::load();
    return kCatalog;
  }

  fake::Phy& phy(const std::string& node, int port = 1) { return fake::phy_of(fabric.node(node), port); }
  fake::Module& module(const std::string& node, int port = 1) {
    return fabric.node(node).registers.modules[fake::cage_of(fabric.node(node), port)];
  }

  void pass(double seconds) {
    now_.seconds += seconds;
    for (fake::Node& node : fabric.nodes) {
      for (auto& [port, counted] : node.registers.ports) counted.run_for(seconds);
    }
  }

  Report scan() { return run({}, false); }
  Report scan_since_last() { return run({.before = std::move(saved.now)}, false); }
  Report watch(int runs = 1) {
    Report report;
    for (int done = 0; done < runs; ++done) {
      pass(kInterval);
      report = run({.before = std::move(saved.now), .history = std::move(saved.history)}, true);
    }
    return report;
  }
  Report replay() const { return diagnose::diagnose(saved, settings, catalog()); }

  void take_baseline() {
    scan();
    baseline_ = saved.now;
  }

  fake::Fabric fabric = fake::with_registers(fake::fat_tree(4, 2, 4));
  app::ScanOptions options;
  Settings settings;
  Case saved;

 private:
  Report run(Case next, bool keeps_history) {
    next.time = now_;
    next.baseline = baseline_;
    const app::FindParts find_parts = [&] { return diagnose::parts_in_question(next, settings, catalog()); };
    app::scan_fabric(options, settings, {}, {adapters_, {}, "cn1", now_, find_parts}, next.now);
    if (keeps_history) diagnose::roll_history(next, settings);
    Report report = diagnose::diagnose(next, settings, catalog());
    next.history = report.history;
    saved = std::move(next);
    return report;
  }

  fake::Adapters adapters_;
  Evidence baseline_;
  Moment now_{Clock::Utc, 1'800'000'000};
};

// "warning link.signal leaf2/5", with the first end of the first suspect.
inline Lines findings_in(const Report& report) {
  Lines lines;
  for (const Finding& finding : report.findings) {
    const Suspect part = finding.suspects.empty() ? Suspect{} : finding.suspects.front();
    const std::string name =
        part.ends.empty() ? part.name + part.host : fmt::format("{}/{}", part.ends[0].name, part.ends[0].port);
    lines.push_back(fmt::format("{} {} {}", to_string(finding.severity), finding.id, name));
  }
  return lines;
}

inline std::string evidence_in(const Report& report) {
  std::string text;
  for (const Fact& fact : report.findings.at(0).evidence) text += fact.text + "\n";
  return text;
}

inline std::string first_step_in(const Report& report) { return report.findings.at(0).next_steps.at(0).text; }

}  // namespace ibwhy::test

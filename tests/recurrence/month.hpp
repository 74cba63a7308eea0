// Writes a month of a cluster's logs, for hosts with eight adapters, and reads them as the program does.
#pragma once

#include <fmt/chrono.h>
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "app/collect.hpp"
#include "support/scratch_folder.hpp"
#include "support/told.hpp"

namespace ibwhy::test {

inline constexpr double kMinute = 60;
inline constexpr double kHour = 60 * kMinute;
inline constexpr double kDay = 24 * kHour;
inline constexpr double kMonthStart = 1'772'323'200;  // 1 March 2026

// Times are seconds into the month.
class Month : public ::testing::Test {
 protected:
  static constexpr int kBad = 7;
  static constexpr int kRails = 8;

  static std::string host(int number) { return fmt::format("gpu{:04}", number); }
  static std::string pci(int rail) { return fmt::format("0000:{:02x}:00.0", 0x18 + (16 * rail)); }
  static Moment moment(double time) { return {Clock::Utc, kMonthStart + time}; }
  static std::string stamp(double time) {
    return fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(static_cast<std::time_t>(kMonthStart + time)));
  }

  void kernel(double time, int number, const std::string& text) {
    files["messages"].emplace(time, fmt::format("{} {} kernel: {}", stamp(time), host(number), text));
  }
  void driver(double time, int number, int rail, const std::string& text) {
    kernel(time, number, fmt::format("mlx5_core {}{}", pci(rail), text));
  }
  void drop(double time, int number, int rail = 4, double seconds = 9) {
    driver(time, number, rail, fmt::format(" mlx5_{}: Port: 1 Link DOWN", rail));
    driver(time + seconds, number, rail, fmt::format(" mlx5_{}: Port: 1 Link ACTIVE", rail));
  }
  void ethernet_drop(double time, int number, int rail = 4) {
    driver(time, number, rail, fmt::format(" ens{}: Link down", rail));
    driver(time + 9, number, rail, fmt::format(" ens{}: Link up", rail));
  }
  void firmware_dies(double time, int number, int rail = 4) {
    driver(time, number, rail, ": poll_health:812:(pid 0): device's health compromised - reached miss count");
  }
  void firmware_reset(double time, int number, int rail = 4) {
    firmware_dies(time, number, rail);
    driver(time + 20, number, rail, ": mlx5_health_try_recover:338:(pid 9): health recovery succeeded");
  }
  void pcie_error(double time, int number, int rail = 4) {
    driver(time, number, rail, ": PCIe Bus Error: severity=Corrected, type=Physical Layer, (Receiver ID)");
  }

  static std::string switch_end(const std::string& name, int number, int port) {
    return fmt::format("(Switch:{}{}:{}){:016x}:{}", name, number, port,
                       0x0002c90300000000U + (name.size() << 20U) + (16UL * number), port);
  }
  void ufm_outage(double time, const std::string& ends, double seconds) {
    auto& log = files["event.log"];
    log.emplace(time, stamp(time) + ".100 [1] [329] WARNING [Fabric_Topology] Link went down: " + ends);
    log.emplace(time + seconds, stamp(time + seconds) + ".100 [2] [328] INFO [Fabric_Topology] Link is up: " + ends);
  }
  void ufm_drop(double time, int number, int rail = 4, double seconds = 10) {
    const std::string adapter =
        fmt::format("(Computer:{} mlx5_{}){:016x}:1", host(number), rail, 0x0002c90400000000U + (16UL * number) + rail);
    ufm_outage(time, switch_end("leaf", (number / 32 * kRails) + rail, (number % 32) + 1) + " - " + adapter, seconds);
  }
  void ufm_trunk_drop(double time, int leaf, int spine) {
    ufm_outage(time, switch_end("leaf", leaf, 33 + spine) + " - " + switch_end("spine", spine, leaf + 1), 10);
  }

  // Each pair is a sender and its peer. Returns the job's id.
  std::string job_fails(std::optional<double> time, const std::vector<std::pair<int, int>>& pairs) {
    std::string id = std::to_string(++last_job);
    for (const auto& [sender, peer] : pairs) {
      files["slurm-" + id + ".out"].emplace(
          0,
          fmt::format("{}{}:41:43 [0] transport/net_ib.cc:1698 NCCL WARN NET/IB : Got completion from peer {}<41022> "
                      "with error 12, opcode 0, len 0, vendor err 129 (Recv)",
                      time ? "[" + stamp(*time) + "] " : "", host(sender), host(peer)));
    }
    return id;
  }
  std::string job_loses(std::optional<double> time, int peer, int senders = 4) {
    std::vector<std::pair<int, int>> pairs(senders);
    for (auto& pair : pairs) pair = {++last_sender, peer};
    return job_fails(time, pairs);
  }

  // Every three days, from the second.
  static void repeat(int times, auto happen) {
    for (int index = 0; index < times; ++index) happen(kDay * (1 + (3 * index)));
  }
  // Nine incidents of one host among fourteen of others.
  static void with_offender(auto happen) {
    repeat(9, [&](double time) { happen(time, kBad); });
    one_offs(happen);
  }
  static void one_offs(const auto& happen) {
    for (int index = 0; index < 14; ++index) happen((kDay * 1.5 * index) + (8 * kHour), 100 + index);
  }

  Case evidence() const {
    static const knowledge::Catalog kCatalog = knowledge::Catalog::load();
    const ScratchFolder folder;
    std::vector<std::string> paths;
    for (const auto& [name, lines] : files) {
      std::string text;
      for (const auto& [time, line] : lines) text += line + "\n";
      paths.push_back(folder.write(name, text));
    }
    logs::LogReader reader(kCatalog, {});
    Case read{.time = moment(31 * kDay)};
    app::read_inputs(paths, reader, read);
    return read;
  }
  Report report(const Settings& settings = {}) const { return report_on(evidence(), settings); }

  // "gpu0007 9" for each finding that counts incidents.
  static Told offenders_in(const Report& told) {
    Told found;
    for (const Finding& finding : told.findings) {
      if (finding.incidents == 0) continue;
      const std::string name = finding.hosts.size() == 1 ? finding.hosts[0] : short_name(finding.suspects.front());
      found.push_back(fmt::format("{} {}", name, finding.incidents));
    }
    return found;
  }
  Told offenders() const { return offenders_in(report()); }

  static bool drains(const Finding& finding) {
    return std::ranges::any_of(finding.next_steps,
                               [](const Step& step) { return step.command.find("DRAIN") != std::string::npos; });
  }

  std::map<std::string, std::multimap<double, std::string>> files;
  int last_job = 8000;
  int last_sender = 5000;
  const Told nine{"gpu0007 9"};
  const Told nobody;
};

}  // namespace ibwhy::test

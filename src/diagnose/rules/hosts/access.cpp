// What stops a program on a host whose cards are sound: device files, libraries, and the limit on locked memory.
#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/rules/machines.hpp"
#include "diagnose/suspects.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose {
namespace {

using ObstacleKind = Obstacle::Kind;

const HostPort* port_in_use(const Machine& machine, const std::string& device) {
  const std::vector<HostPort>& ports = machine.job_ports();
  const auto found = std::ranges::find_if(ports, [&](const HostPort& port) {
    return port.node->identity.device == device && port.is_up() && !port.is_idle_ethernet();
  });
  return found == ports.end() ? nullptr : &*found;
}

Candidate about_obstacle(const Machine& machine, const Obstacle& obstacle, Suspect suspect) {
  const auto candidate = [&](const char* symptom, const char* text) {
    return Candidate{.symptom = symptom,
                     .suspects = {suspect},
                     .details = {{"file", obstacle.path}},
                     .facts = {{obstacle.path + " " + text, machine.source()}}};
  };
  const bool is_confined = machine.is_confined();
  switch (obstacle.kind) {
    case ObstacleKind::NoDeviceFile:
      return candidate(is_confined ? "container_without_device" : "host_device_file_missing", "does not exist");
    case ObstacleKind::RootOnly:
      return candidate(is_confined ? "host_device_file_denied" : "host_device_file_closed", "is open only to root");
    case ObstacleKind::Denied:
      return candidate("host_device_file_denied", "is closed to the process that ran the check");
    case ObstacleKind::NoLibrary: break;
  }
  return candidate("host_library_missing", "is not installed");
}

void find_obstacles(const Machine& machine, Results& results) {
  std::set<std::string> libraries;
  for (const Obstacle& obstacle : machine.reading().obstacles) {
    const HostPort* port = port_in_use(machine, obstacle.device);
    if (obstacle.kind == ObstacleKind::NoLibrary) {
      if (port != nullptr && libraries.insert(obstacle.path).second)
        results.add(about_obstacle(machine, obstacle, host_suspect(machine.name)));
    } else if (obstacle.device.empty()) {
      if (!std::ranges::all_of(machine.job_ports(), &HostPort::is_idle_ethernet))
        results.add(about_obstacle(machine, obstacle, host_suspect(machine.name)));
    } else if (port != nullptr && !machine.is_confined() && obstacle.kind != ObstacleKind::Denied) {
      // A container or a job may be given only some of the devices. A host has them all.
      results.add(about_obstacle(machine, obstacle, node_suspect(*port->node)));
    }
  }
}

void find_low_memlock(const Machine& machine, const Settings& settings, Results& results) {
  constexpr std::uint64_t kKibibyte = 1024;
  const std::optional<std::uint64_t> bytes = machine.reading().memlock_bytes;
  if (!bytes || *bytes >= settings.thresholds.memlock_bytes || machine.adapters.empty()) return;
  if (machine.reading().is_exempt_from_memlock) {
    results.not_checked.push_back(make_gap<GapKind::MemlockAsRoot>());
    return;
  }
  const std::string limit = with_commas(*bytes / kKibibyte) + " KiB";
  results.add({.symptom = "host_memlock_low",
               .suspects = {host_suspect(machine.name)},
               .details = {{"limit", limit}},
               .facts = {{"the process that ran the check may lock " + limit, machine.source()}},
               .aspect = Aspect::MemoryLimit});
}

}  // namespace

void find_obstacles_to_programs(const Context& context, Results& results) {
  for (const Machine& machine : context.cluster.machines()) {
    find_obstacles(machine, results);
    find_low_memlock(machine, context.settings, results);
  }
}

}  // namespace ibwhy::diagnose

// A scheduler runs its health check as it starts, while drivers load and links train.

#include <map>

#include <cmath>
#include "diagnose/pipeline/fault.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose {
namespace {

struct BootingHost {
  std::string name;
  double uptime = 0;
  std::vector<std::string> unready;  // a fact for each fault
};

std::string checked_host(const Candidate& candidate) {
  for (const Suspect& suspect : candidate.suspects) {
    if (!suspect.host.empty()) return host_key(suspect.host);
  }
  return "";
}

Gap booting_gap(const std::map<std::string, BootingHost>& hosts, const Thresholds& thresholds) {
  const BootingHost& first = hosts.begin()->second;
  std::vector<std::string> names;
  names.reserve(hosts.size());
  for (const auto& [key, host] : hosts) names.push_back(host.name.empty() ? "the host" : host.name);
  const std::string& fact = first.unready.front();
  const std::size_t more = first.unready.size() - 1;
  if (hosts.size() > 1) return make_gap<GapKind::HostsBooting>({}, names, fact, more, thresholds.boot_seconds);
  return make_gap<GapKind::HostBooting>({}, names, std::llrint(first.uptime), fact, more, thresholds.boot_seconds);
}

}  // namespace

void excuse_booting_hosts(Results& results, const Context& context) {
  std::map<std::string, BootingHost> booting;
  for (const join::Machine& machine : context.cluster.machines()) {
    if (machine.is_booting(context.settings.thresholds))
      booting[host_key(machine.name)] = {machine.name, machine.reading().uptime_seconds.value_or(0)};
  }
  std::erase_if(results.candidates, [&](const Candidate& candidate) {
    const auto host = booting.find(checked_host(candidate));
    const knowledge::Symptom* symptom =
        host == booting.end() ? nullptr : context.catalog.refine(candidate.symptom, candidate.details);
    if (symptom == nullptr || !symptom->settles_after_boot || candidate.facts.empty()) return false;
    host->second.unready.push_back(candidate.facts.front().text);
    return true;
  });
  std::erase_if(booting, [](const auto& entry) { return entry.second.unready.empty(); });
  if (!booting.empty()) results.gaps.push_back(booting_gap(booting, context.settings.thresholds));
}

}  // namespace ibwhy::diagnose

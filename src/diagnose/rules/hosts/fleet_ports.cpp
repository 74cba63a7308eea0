// A rail that is dead since boot looks unused on its own host. Among hosts of one family it stands out.
#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/rules/hosts/machines.hpp"
#include "diagnose/rules/majority.hpp"
#include "diagnose/suspects.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose {
namespace {

// So many hosts that lack the same number of cards were built that way.
constexpr std::size_t kHostsOfAnotherBuild = 4;
constexpr std::size_t kMostIdlePorts = 16;

struct Family {
  Majority<std::size_t> ports_up;
  Majority<std::uint32_t> models;
  std::map<std::string, std::size_t> hosts_with_port_up;  // by its name

  bool is_usually_up(const HostPort& port) const {
    const auto found = hosts_with_port_up.find(port.name());
    return found != hosts_with_port_up.end() && 2 * found->second > ports_up.total();
  }
};

bool is_comparable(const Machine& machine) {
  const bool shows_ports = !machine.all_ports.empty() || machine.views.front()->is_live();
  return !machine.name.empty() && shows_ports && !machine.is_partly_seen();
}

std::size_t ports_up(const Machine& machine) { return std::ranges::count_if(machine.ports, &HostPort::is_up); }

void judge_host(const Machine& machine, const Family& family, const Context& context, Results& results) {
  const std::size_t usual = family.ports_up.leader();
  std::size_t accounted_for = ports_up(machine);
  std::vector<HostPort> unused;
  for (const HostPort& port : machine.ports) {
    if (port.is_up()) continue;
    if (port.is_down() && sign_of_use(port, context).empty()) {
      unused.push_back(port);
    } else {
      ++accounted_for;  // by the host's own rules
    }
  }
  const bool has_none_up = !unused.empty() && unused.size() == machine.ports.size();
  if (accounted_for >= usual || has_none_up) return;

  const Fact comparison{
      fmt::format("{} has {} up; {} of {} like hosts have {}", machine.name, counted(ports_up(machine), "port"),
                  with_commas(family.ports_up.votes(usual)), with_commas(family.ports_up.total()), usual),
      machine.views.front()->source};
  std::erase_if(unused, [&](const HostPort& port) { return !family.is_usually_up(port); });
  unused.resize(std::min(unused.size(), kMostIdlePorts));
  for (const HostPort& port : unused) {
    Candidate candidate = about_port("fleet_port_down", port, context.cluster);
    candidate.facts = {port.fact("is " + port.state_text()), comparison};
    if (accounted_for + unused.size() > usual) candidate.confidence = Confidence::Possible;
    results.add(std::move(candidate));
  }
  if (accounted_for + unused.size() >= usual) return;

  Candidate candidate{
      .symptom = "fleet_ports_missing", .suspects = {host_suspect(machine.name)}, .facts = {comparison}};
  const bool has_other_cards =
      !machine.ports.empty() && machine.ports.front().node->identity.device_id != family.models.leader();
  if (has_other_cards ||
      family.ports_up.votes(ports_up(machine)) >= std::max(kHostsOfAnotherBuild, family.ports_up.total() / 20)) {
    candidate.severity = Severity::Info;
  }
  results.add(std::move(candidate));
}

}  // namespace

void find_hosts_short_of_ports(const Context& context, Results& results) {
  if (context.settings.expected_ports.is_given()) return;  // the operator's word replaces the comparison
  std::vector<Machine> machines = machines_of(context.cluster);
  std::erase_if(machines, [](const Machine& machine) { return !is_comparable(machine); });
  std::map<std::string, Family> families;
  for (const Machine& machine : machines) {
    Family& family = families[name_family(machine.name)];
    family.ports_up.add(ports_up(machine));
    if (!machine.ports.empty()) family.models.add(machine.ports.front().node->identity.device_id);
    for (const HostPort& port : machine.ports) family.hosts_with_port_up[port.name()] += port.is_up() ? 1 : 0;
  }
  for (const Machine& machine : machines) {
    const Family& family = families.at(name_family(machine.name));
    if (family.ports_up.is_clear()) judge_host(machine, family, context, results);
  }
}

}  // namespace ibwhy::diagnose

#include "diagnose/rules/roce/odd_ones.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/strings.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

using Votes = Majority<SettingValue>;

class Poll {
 public:
  explicit Poll(const std::vector<PortSetting>& settings) {
    for (const PortSetting& setting : settings) ++counts_[setting.machine];
    for (const PortSetting& setting : settings) {
      across_hosts_[place_of(setting)].add(setting.value);
      among_twins_[kind_of(setting)].add(setting.value);
    }
  }

  using Place = std::tuple<std::string, join::Rail, std::string>;
  // Two hosts are the two ends of somebody's problem, whatever they and their only ports are called.
  Place place_of(const PortSetting& setting) const {
    const std::string family = counts_.size() == 2 ? "" : setting.machine->family;
    if (counts_.at(setting.machine) == 1) return {family, {}, ""};
    const bool is_own =
        setting.port != nullptr && setting.machine->roce_of(*setting.port).interface == setting.interface;
    return {family, setting.port != nullptr ? setting.port->rail() : join::Rail{}, is_own ? "" : setting.interface};
  }
  const Votes& across_hosts(const PortSetting& setting) const { return across_hosts_.at(place_of(setting)); }
  const Votes& among_twins(const PortSetting& setting) const { return among_twins_.at(kind_of(setting)); }

 private:
  using Kind = std::pair<const Machine*, join::PortKind>;
  static Kind kind_of(const PortSetting& setting) {
    return {setting.machine, setting.port != nullptr ? setting.port->kind() : join::PortKind{}};
  }

  std::map<const Machine*, std::size_t> counts_;
  std::map<Place, Votes> across_hosts_;
  std::map<Kind, Votes> among_twins_;
};

// What nearly all similar hosts share is meant, whatever its twins have. Fewer may have the same stray rail.
bool is_by_design(const Votes& hosts) { return hosts.total() > 1 && 4 * hosts.leading_votes() >= 3 * hosts.total(); }

// Without a majority, the other port may have another job. A paste does not show enough to tell.
bool is_rail_among_equals(const PortSetting& setting) {
  const auto is_used_alike = [&](const HostPort& other) {
    return other.kind() != setting.port->kind() || other.has_carried_rdma() == setting.port->has_carried_rdma();
  };
  return setting.port != nullptr && setting.port->is_rail() && setting.machine->is_live() &&
         std::ranges::all_of(setting.machine->roce_ports, is_used_alike);
}

OddSetting outvoted(const PortSetting& setting, const Votes& votes, const char* whom, bool is_clear) {
  return {&setting, votes.leader(),
          fmt::format("{} of {} {} {} {}", with_commas(votes.leading_votes()), with_commas(votes.total()), whom,
                      votes.leading_votes() == 1 ? "has" : "have", votes.leader().words),
          is_clear};
}

}  // namespace

std::vector<OddSetting> find_odd_ones(const std::vector<PortSetting>& settings) {
  const Poll poll(settings);
  std::vector<OddSetting> odd;
  std::set<Poll::Place> settled;
  std::vector<const PortSetting*> undecided;
  for (const PortSetting& setting : settings) {
    const Votes& hosts = poll.across_hosts(setting);
    const Votes& twins = poll.among_twins(setting);
    if (!is_by_design(hosts) && twins.is_clear() && setting.value != twins.leader()) {
      odd.push_back(outvoted(setting, twins, "similar ports in the host", twins.votes(setting.value) == 1));
      if (setting.value == hosts.leader()) settled.insert(poll.place_of(setting));
    } else if (hosts.total() == 1 && setting.value != twins.leader() && is_rail_among_equals(setting)) {
      odd.push_back(outvoted(setting, twins, "similar ports in the host", false));
    } else if (setting.value != hosts.leader()) {
      undecided.push_back(&setting);
    }
  }
  for (const PortSetting* setting : undecided) {
    const Votes& hosts = poll.across_hosts(*setting);
    const bool is_nameless = setting->port == nullptr && setting->machine->name.empty();
    if (!settled.contains(poll.place_of(*setting)))
      odd.push_back(outvoted(*setting, hosts, is_nameless ? "outputs" : "similar hosts", hosts.is_clear()));
  }
  return odd;
}

Candidate about_setting(const std::string& symptom, const OddSetting& odd, Aspect aspect, const Context& context) {
  const PortSetting& setting = *odd.setting;
  const Machine& machine = *setting.machine;
  Candidate candidate{.symptom = symptom, .suspects = {host_suspect(machine.name, machine.host_file)}};
  std::string name = setting.interface.empty() ? "an interface" : setting.interface;
  if (!machine.name.empty()) name += " of " + machine.name;
  if (setting.port != nullptr) {
    candidate = about_adapter(symptom, machine, *setting.port, context.cluster);
    name = name_with_interface(*setting.port, setting.interface);
  }
  candidate.aspect = aspect;
  if (!odd.is_clear) candidate.confidence = Confidence::Possible;
  candidate.details.set("port_name", name);
  candidate.details.set("interface", setting.interface);
  candidate.details.set("value", setting.value.words);
  candidate.details.set("usual", odd.usual.words);
  candidate.facts = {
      {fmt::format("{} has {}; {}", name, setting.value.words, odd.comparison), to_string(setting.source)}};
  return candidate;
}

}  // namespace ibwhy::diagnose

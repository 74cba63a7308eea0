#include "diagnose/recurrence/groups.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/incident.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::size_t kMostHostsOfASwitch = 64;  // what befalls more is of the whole fabric

// One host's part in the outages that it shared.
struct SharedDrops {
  std::set<std::size_t> moments;
  ChargeList charges;
};

std::vector<SharedDrops> drops_of_each_host(const std::vector<Charge>& shared, const std::vector<ChargedPart>& parts) {
  ChargeList drops;
  for (const Charge& charge : shared) {
    if (charge.fault->is_of_a_down_port() && !parts[charge.part].host.empty()) drops.push_back(&charge);
  }
  const auto start = [](const Charge* charge) { return start_of(charge->when); };
  std::map<std::string, SharedDrops> by_host;
  std::size_t moment = 0;
  for (const ChargeList& together : split_into_incidents(std::move(drops), start, kSameMomentSeconds)) {
    std::set<std::string> hosts;
    for (const Charge* charge : together) hosts.insert(parts[charge->part].owner);
    const bool is_at_once = are_close(start(together.front()), start(together.back()), kSameMomentSeconds);
    if (!is_at_once || hosts.size() > kMostHostsOfASwitch) continue;
    ++moment;
    for (const Charge* charge : together) {
      if (!charge->is_brief()) continue;
      SharedDrops& own = by_host[parts[charge->part].owner];
      own.moments.insert(moment);
      own.charges.push_back(charge);
    }
  }
  std::vector<SharedDrops> all;
  all.reserve(by_host.size());
  for (auto& [host, own] : by_host) all.push_back(std::move(own));
  return all;
}

bool mostly_drops_with(const SharedDrops& host, const SharedDrops& leader, std::size_t repeated) {
  const auto both = static_cast<std::size_t>(
      std::ranges::count_if(host.moments, [&](std::size_t moment) { return leader.moments.contains(moment); }));
  return both >= repeated && 2 * both > host.moments.size();
}

void add_roots(const ChargeList& charges, PartGroup& group) {
  for (const Charge* charge : charges) group.faults.push_back(charge->root);
}

}  // namespace

std::vector<PartGroup> groups_that_drop_together(const std::vector<Charge>& shared,
                                                 const std::vector<ChargedPart>& parts, const Yardstick& yardstick) {
  std::vector<SharedDrops> hosts = drops_of_each_host(shared, parts);
  std::erase_if(hosts,
                [&](const SharedDrops& host) { return incidents_among(host.charges).size() < yardstick.repeated; });
  std::ranges::stable_sort(hosts, std::greater(), [](const SharedDrops& host) { return host.moments.size(); });
  std::vector<std::vector<const SharedDrops*>> bands;  // each with its leader first
  for (const SharedDrops& host : hosts) {
    const auto band = std::ranges::find_if(
        bands, [&](const auto& known) { return mostly_drops_with(host, *known.front(), yardstick.repeated); });
    (band != bands.end() ? *band : bands.emplace_back()).push_back(&host);
  }
  std::vector<PartGroup> groups;
  for (const auto& band : bands) {
    if (band.size() < 2) continue;
    PartGroup& group = groups.emplace_back(PartGroup{.incidents = incidents_among(band.front()->charges).size()});
    for (const SharedDrops* host : band) add_roots(host->charges, group);
  }
  return groups;
}

std::vector<PartGroup> groups_that_fail_alike(const std::vector<PartTally>& tallies, const Yardstick& yardstick) {
  std::map<std::string, PartGroup> by_family;
  for (const PartTally& tally : tallies) {
    if (tally.excess != Excess::None || tally.count < yardstick.often()) continue;
    std::map<std::string, ChargeList> own;
    for (const Charge* charge : tally.charges) {
      // A host is named in more failed jobs the more it is used.
      if (!charge->fault->is_failed_pair()) own[charge->fault->family->id].push_back(charge);
    }
    for (const auto& [family, charges] : own) {
      const std::size_t count = incidents_among(charges).size();
      if (count < yardstick.often()) continue;
      PartGroup& group =
          by_family.try_emplace(family, PartGroup{.kind = PartGroup::Kind::FailsAlike, .incidents = count})
              .first->second;
      group.incidents = std::min(group.incidents, count);
      add_roots(charges, group);
    }
  }
  std::vector<PartGroup> groups;
  groups.reserve(by_family.size());
  for (auto& [family, group] : by_family) groups.push_back(std::move(group));
  return groups;
}

}  // namespace ibwhy::diagnose

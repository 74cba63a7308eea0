#include "diagnose/recurrence/alibis.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/incident.hpp"
#include "diagnose/recurrence/chance.hpp"
#include "diagnose/suspects.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr double kDriverStopsSeconds = 120;  // from its first adapter to its last
constexpr std::size_t kLinksOfAHost = 3;     // one module can carry two
constexpr std::size_t kLabelsOfRails = 4;    // so many among similar hosts show that each has several adapters

// So many hosts, cables or switches within so long have one cause, unless the log is so busy that they often meet.
struct Crowd {
  double seconds;
  std::size_t fewest;
};
constexpr Crowd kCommonOutage{kSameMomentSeconds, 3};
constexpr Crowd kMaintenance{1800, 8};

struct Dated {
  double at;
  std::size_t charge;
};

enum class Alibi : std::uint8_t { None, Restart, WiderOutage };

class Alibis {
 public:
  Alibis(Charges& charges, const Context& context) : charges_(charges), context_(context), alibis_(charges.all.size()) {
    for (const Observation* message : context.cluster.observations()) {
      const knowledge::Symptom* symptom = context.catalog.find_symptom(message->symptom);
      if (symptom != nullptr && symptom->marks_restart && message->when)
        restarts_[host_key(message->fields.text("host"))].push_back(*message->when);
    }
    for (const Charge& charge : charges.all) note_adapter_label(charge);
  }

  std::vector<Alibi> find() {
    std::map<std::string, std::vector<std::size_t>> lost_links;  // by host
    std::map<const knowledge::Family*, std::vector<Dated>> alike;
    for (std::size_t index = 0; index < charges_.all.size(); ++index) {
      const Charge& charge = charges_.all[index];
      if (!charge.when) continue;
      if (const auto at = timescale_.place(charge.when->first)) alike[charge.fault->family].push_back({*at, index});
      const ChargedPart& part = charges_.parts[charge.part];
      const bool is_at_a_host = part.kind == PartClass::Host || part.kind == PartClass::Adapter;
      if (!charge.fault->is_of_a_down_port()) continue;
      if (is_at_a_host) lost_links[part.owner].push_back(index);
      if (may_be_a_restart(charge)) alibis_[index] = Alibi::Restart;
    }
    for (auto& [host, drops] : lost_links) judge_whole_host(std::move(drops));
    for (auto& [family, dated] : alike) {
      std::ranges::stable_sort(dated, {}, &Dated::at);
      for (const Crowd crowd : {kCommonOutage, kMaintenance}) excuse_crowds(dated, crowd);
    }
    // What is broken now must still lead its part's finding.
    for (std::size_t index = 0; index < alibis_.size(); ++index) {
      if (is_present(*charges_.all[index].fault)) alibis_[index] = Alibi::None;
    }
    return std::move(alibis_);
  }

 private:
  // A host that is restarted after its link has come back was not restarting when the link dropped.
  bool is_near_logged_restart(const Charge& charge) const {
    const auto restarts = restarts_.find(host_key(charges_.parts[charge.part].host));
    if (restarts == restarts_.end()) return false;
    const Thresholds& thresholds = context_.settings.thresholds;
    TimeSpan window = *charge.when;
    window.first.seconds -= static_cast<double>(thresholds.boot_seconds);
    window.last.seconds += std::min(charge.seconds_down, kIncidentGapSeconds) + kSameMomentSeconds;
    return std::ranges::any_of(restarts->second, [&](const TimeSpan& restart) {
      return seconds_between(restart.first, window.first) && are_close(restart, window, 0);
    });
  }

  // From the fabric, the restart of a host with one adapter differs from a bad cable only in how long it takes.
  bool looks_like_a_restart_from_the_fabric(const Charge& charge) const {
    const Fault& fault = *charge.fault;
    const ChargedPart& part = charges_.parts[charge.part];
    if (fault.candidate.spells.empty() || charge.seconds_down < kQuickestRestartSeconds) return false;
    if (fault.candidate.count >= 2 * context_.settings.thresholds.new_link_downs) return false;
    if (fault.candidate.details.text("far_type") == "switch") return false;
    if (part.kind == PartClass::Trunk) return charge.suspect.ends.size() < 2 || fault.symptom->is_alarm_with_victims;
    const join::Host* host = context_.cluster.find_host(part.host);
    if (host != nullptr) return host->adapters.size() < 2;
    const auto labels = adapter_labels_.find(name_family(part.host));
    return labels == adapter_labels_.end() || labels->second.size() < kLabelsOfRails;
  }

  // What follows the host's name in a description: "mlx5_4" or "HCA-3".
  void note_adapter_label(const Charge& charge) {
    const std::string& host = charges_.parts[charge.part].host;
    for (const LinkEnd& end : charge.suspect.ends) {
      if (!host.empty() && end.name.starts_with(host + " "))
        adapter_labels_[name_family(host)].insert(end.name.substr(host.size()));
    }
  }

  // Nobody restarts a host under a running job on purpose.
  bool may_be_a_restart(const Charge& charge) const {
    if (has_ended_jobs(*charge.fault)) return false;
    const PartClass kind = charges_.parts[charge.part].kind;
    if (kind == PartClass::Switch) return false;
    if (charge.suspect.type == SuspectType::Host)
      return !charge.fault->candidate.has_ended || !charge.is_brief() || is_near_logged_restart(charge);
    return (kind != PartClass::Trunk && is_near_logged_restart(charge)) || looks_like_a_restart_from_the_fabric(charge);
  }

  void judge_whole_host(std::vector<std::size_t> drops) {
    const auto when_of = [&](std::size_t index) { return start_of(charges_.all[index].when); };
    for (const auto& together : split_into_incidents(std::move(drops), when_of, kDriverStopsSeconds)) {
      std::map<unsigned, std::set<std::size_t>> links;  // two logs may name one link in different ways
      bool is_long = true;
      for (const std::size_t index : together) {
        const Charge& charge = charges_.all[index];
        links[charges_.parts[charge.part].known_by].insert(charge.part);
        is_long &= charge.seconds_down >= kQuickestRestartSeconds;
      }
      const auto is_many = [&](const auto& named) { return named.second.size() >= (is_long ? 2 : kLinksOfAHost); };
      if (std::ranges::none_of(links, is_many)) continue;
      const auto is_a_mere_drop = [&](std::size_t index) {
        return charges_.all[index].is_brief() && alibis_[index] == Alibi::None;
      };
      const bool is_no_restart = std::ranges::all_of(together, is_a_mere_drop);
      for (const std::size_t index : together) {
        if (is_no_restart) {
          charge_to_host(charges_.all[index]);
        } else if (charges_.all[index].suspect.type != SuspectType::Host) {
          alibis_[index] = Alibi::Restart;
        }
      }
    }
  }

  // That part is known in every way, so that it is taken for none of the host's adapters.
  void charge_to_host(Charge& charge) {
    ChargedPart host = charges_.parts[charge.part];
    host.kind = PartClass::Host;
    host.known_by = kByCard | kByDevice | kByCable;
    charge.suspect = host_suspect(host.host);
    const auto [entry, is_new] = whole_hosts_.try_emplace(host.owner, charges_.parts.size());
    if (is_new) charges_.parts.push_back(std::move(host));
    charge.part = entry->second;
  }

  static std::size_t fewest_in(const std::vector<Dated>& dated, Crowd crowd) {
    constexpr double kShortestLogSeconds = 7 * 24 * 3600;
    constexpr double kWronglyExcused = 0.1;  // in a whole log
    const auto all = static_cast<double>(dated.size());
    const double usual = all * crowd.seconds / std::max(kShortestLogSeconds, dated.back().at - dated.front().at);
    std::size_t fewest = std::max(crowd.fewest, static_cast<std::size_t>(usual));
    while (all * chance_of_at_least(fewest - 1, usual) > kWronglyExcused) ++fewest;
    return fewest;
  }

  void excuse_crowds(const std::vector<Dated>& dated, Crowd crowd) {
    const auto owner_at = [&](std::size_t index) {
      return charges_.parts[charges_.all[dated[index].charge].part].owner;
    };
    const std::size_t fewest = fewest_in(dated, crowd);
    std::map<std::string, std::size_t> owners;  // of the charges from `first` to `last`
    std::size_t first = 0;
    std::size_t unmarked = 0;
    for (std::size_t last = 0; last < dated.size(); ++last) {
      ++owners[owner_at(last)];
      for (; dated[last].at - dated[first].at > crowd.seconds; ++first) {
        if (--owners[owner_at(first)] == 0) owners.erase(owner_at(first));
      }
      if (owners.size() < fewest) continue;
      for (unmarked = std::max(unmarked, first); unmarked <= last; ++unmarked) {
        Alibi& alibi = alibis_[dated[unmarked].charge];
        if (alibi == Alibi::None) alibi = Alibi::WiderOutage;
      }
    }
  }

  Charges& charges_;
  const Context& context_;
  Timescale timescale_;
  std::map<std::string, std::vector<TimeSpan>> restarts_;        // by host
  std::map<std::string, std::set<std::string>> adapter_labels_;  // by family of hosts
  std::map<std::string, std::size_t> whole_hosts_;               // their parts, by owner
  std::vector<Alibi> alibis_;
};

}  // namespace

std::vector<Charge> apply_alibis(Charges& charges, const Context& context) {
  const std::vector<Alibi> alibis = Alibis(charges, context).find();
  std::vector<Charge> kept;
  std::vector<Charge> shared;
  for (std::size_t index = 0; index < alibis.size(); ++index) {
    if (alibis[index] == Alibi::Restart) continue;
    (alibis[index] == Alibi::None ? kept : shared).push_back(std::move(charges.all[index]));
  }
  charges.all = std::move(kept);
  return shared;
}

}  // namespace ibwhy::diagnose

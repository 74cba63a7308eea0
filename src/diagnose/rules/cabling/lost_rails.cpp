// Hosts that have fewer adapters in the fabric than similar hosts.
#include <fmt/format.h>

#include <algorithm>

#include "base/majority.hpp"
#include "base/strings.hpp"
#include "diagnose/rules/cabling/rail_steps.hpp"
#include "diagnose/suspects.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::NodeId;
using join::PortId;

// The switch's port at which an adapter was or should be, and what says so.
struct Vacancy {
  PortId port;
  std::string reason;
  bool is_inferred = true;  // else another rule knows who was there
};

// It stands for the host in a finding about many.
Fact summary_of(const OddHost& odd, const Fields& details, const join::Cluster& cluster) {
  const join::WiredHost& host = *odd.host;
  return {fmt::format("{} lacks {}{}: it has {} in the fabric, and {} have {}", host.name, details.text("lost"),
                      details.has("place") ? " at " + details.text("place") : "", counted(host.plugs.size(), "adapter"),
                      counted(odd.complete_hosts, "similar host"), odd.model->plugs.size()),
          to_string(cluster.node(host.plugs.front().adapter.node).source())};
}

const char* symptom_of(const OddHost& odd) {
  return odd.intent == Intent::Possible ? "host_has_fewer_adapters" : "host_lacks_rail";
}

class LostRails {
 public:
  explicit LostRails(const RailSurvey& survey) : survey_(survey), cluster_(survey.context.cluster) {
    for (const OddHost& odd : survey.odd_hosts) {
      for (const Lack& lack : odd.lacks) {
        if (lack.leaf) ++claims_[*lack.leaf];
      }
      for (const Stray& stray : odd.strays) ++claims_[stray.leaf];
    }
    for (const View* view : cluster_.views()) {
      for (const FormerPeer& former : view->former_peers) {
        remembered_.emplace(host_key(host_in_description(former.identity.description)),
                            PortId{cluster_.node_of(*view, former.behind.node), former.behind.port});
      }
    }
  }

  void report(const OddHost& odd, Results& results) const {
    std::vector<Lack> lacks = odd.lacks;
    std::erase_if(lacks, [&](const Lack& lack) { return is_in_baseline(odd, lack) || may_be_unnamed(odd, lack); });
    if (lacks.empty() || odd.intent == Intent::Likely) return;
    const join::WiredHost& host = *odd.host;
    Candidate candidate{.symptom = symptom_of(odd), .details = {{"node", host.name}}};
    std::vector<std::string> rails;
    std::vector<std::string> places;
    for (const Lack& lack : lacks) {
      const std::string rail = rail_name(survey_.family, lack.place);
      // The names of another kind of machine say nothing of rails.
      if (!rail.empty() && (!odd.is_renumbered || odd.intent != Intent::Possible)) rails.push_back(rail);
      if (const std::string place = add_lack(odd, lack, candidate); !place.empty()) places.push_back(place);
    }
    candidate.details.set("lost", describe_rails(rails, lacks.size()));
    candidate.details.set("place", listed(places, places.size()));
    candidate.facts.insert(candidate.facts.begin(), summary_of(odd, candidate.details, cluster_));
    if (odd.is_renumbered) {
      candidate.details.set("renumbered", "yes");
      candidate.facts.push_back({"its other adapters are on their usual leaves, under other names", ""});
    }
    if (survey_.accounted.cables_of(host.name).size() == host.plugs.size()) defer_to_baseline(candidate);
    results.add(std::move(candidate));
  }

 private:
  // The comparison with the baseline has then told of it.
  bool is_in_baseline(const OddHost& odd, const Lack& lack) const {
    const std::multiset<std::optional<NodeId>> planned = survey_.accounted.cables_of(odd.host->name);
    const auto is_on_leaf = [&](const join::Plug& plug) { return plug.leaf.node == lack.leaf; };
    return planned.size() >= odd.model->plugs.size() ||
           std::cmp_greater(planned.count(lack.leaf), std::ranges::count_if(odd.host->plugs, is_on_leaf));
  }

  std::size_t count_unnamed(NodeId leaf) const { return join::unnamed_plugs(cluster_, leaf).size(); }

  // An adapter may be there with a description that names no host. Whole hosts without a name have one on each leaf.
  bool may_be_unnamed(const OddHost& odd, const Lack& lack) const {
    const auto has_unnamed = [&](const join::Plug& plug) { return count_unnamed(plug.leaf.node) > 0; };
    if (!lack.leaf) return std::ranges::any_of(odd.host->plugs, has_unnamed);
    const std::vector<join::Plug> unnamed = join::unnamed_plugs(cluster_, *lack.leaf);
    if (unnamed.empty()) return false;
    if (const std::optional<PortId> port = survey_.pattern.port_for(*odd.host, lack.place, *lack.leaf))
      return std::ranges::count(unnamed, *port, &join::Plug::leaf) > 0;
    Majority<std::size_t> elsewhere;
    for (const join::Plug& plug : odd.host->plugs) elsewhere.add(count_unnamed(plug.leaf.node));
    return !survey_.family.is_wired_by_rail() || !elsewhere.has_most() || unnamed.size() > elsewhere.leader();
  }

  // Where the earlier reading or the subnet administrator has the host.
  std::vector<Vacancy> former_ports(const std::string& host) const {
    std::vector<Vacancy> ports;
    const join::Cluster& before = survey_.context.before;
    if (const join::Host* earlier = before.find_host(host)) {
      for (const join::Plug& plug : join::plugs_of(before, *earlier)) {
        if (const join::Node* leaf = join::Earlier(before, cluster_).node(before.node(plug.leaf.node)))
          ports.push_back({{leaf->id, plug.leaf.number}, "the earlier reading has it there", false});
      }
    }
    for (auto [entry, end] = remembered_.equal_range(host_key(host)); entry != end; ++entry)
      ports.push_back({entry->second, "the subnet administrator has it there", false});
    return ports;
  }

  std::optional<Vacancy> find_vacancy(const OddHost& odd, const Lack& lack) const {
    std::vector<Vacancy> former = former_ports(odd.host->name);
    std::erase_if(former, [&](const Vacancy& was) {
      return (lack.leaf && was.port.node != *lack.leaf) || !is_vacant(cluster_, was.port);
    });
    if (former.size() == 1) return former.front();
    if (!lack.leaf) return std::nullopt;
    const std::optional<PortId> usual = survey_.pattern.port_for(*odd.host, lack.place, *lack.leaf);
    if (usual && is_vacant(cluster_, *usual)) return Vacancy{*usual, "the ports of similar hosts point to it"};
    const std::vector<PortId> vacant = vacant_ports(cluster_.node(*lack.leaf));
    if (vacant.size() != 1 || claims_.at(*lack.leaf) != 1) return std::nullopt;
    return Vacancy{vacant.front(), "no other port of the leaf is free"};
  }

  // Returns where the cable should end, as far as that is known.
  std::string add_lack(const OddHost& odd, const Lack& lack, Candidate& candidate) const {
    const std::string rail = rail_name(survey_.family, lack.place);
    const Suspect adapter{.type = SuspectType::Adapter,
                          .host = odd.host->name,
                          .device = odd.is_renumbered ? "" : device_at(survey_.family, lack.place),
                          .rack = cluster_.node(odd.host->plugs.front().adapter.node).rack};
    if (std::ranges::count(candidate.suspects, adapter) == 0) candidate.suspects.push_back(adapter);
    if (lack.leaf && survey_.family.is_wired_by_rail()) {
      const join::Node& leaf = cluster_.node(*lack.leaf);
      candidate.facts.push_back(
          {fmt::format("its neighbours have {} on {}", rail.empty() ? "an adapter" : rail, leaf.name),
           to_string(leaf.source())});
    }
    if (const std::optional<Vacancy> vacancy = find_vacancy(odd, lack)) {
      candidate.suspects.push_back(link_suspect(cluster_, vacancy->port));
      candidate.facts.push_back(state_of(cluster_, vacancy->port));
      candidate.facts.back().text += ", and " + vacancy->reason;
      if (vacancy->is_inferred && odd.lacks.size() == 1 && is_silent(find_port(cluster_, vacancy->port))) {
        candidate.symptom = "rail_is_silent";
        std::ranges::reverse(candidate.suspects);
      }
      return describe(link_end(cluster_, vacancy->port));
    }
    if (!lack.leaf) return "";
    // The adapter may be what has link and does not answer.
    for (const PortId port : vacant_ports(cluster_.node(*lack.leaf))) {
      if (is_silent(find_port(cluster_, port))) candidate.relies_on.push_back(link_suspect(cluster_, port));
    }
    return cluster_.node(*lack.leaf).name;
  }

  const RailSurvey& survey_;
  const join::Cluster& cluster_;
  std::map<NodeId, std::size_t> claims_;           // cables that a leaf should have and lacks
  std::multimap<std::string, PortId> remembered_;  // by host_key
};

// By family of names. With no leaves known, each adapter stands in for its own.
std::map<std::string, join::HostFamily> listed_families(const join::Cluster& cluster) {
  std::map<std::string, join::HostFamily> families;
  for (const auto& [key, host] : cluster.hosts()) {
    join::HostFamily& family = families[name_family(key)];
    join::WiredHost listed{.name = host.name};
    for (const NodeId id : host.adapters) {
      const join::Node& adapter = cluster.node(id);
      if (adapter.label.empty() || !adapter.aspects.has(Aspect::Nodes)) continue;
      listed.plugs.push_back({{id}, {id}, adapter.label});
      family.devices[adapter.label] = adapter.identity.device;
    }
    if (!listed.plugs.empty()) family.hosts.push_back(std::move(listed));
  }
  return families;
}

}  // namespace

void find_lost_rails_in_lists(const join::Cluster& cluster, Results& results) {
  if (cluster.has_whole_subnet() || std::ranges::none_of(cluster.views(), &View::lists_all_adapters)) return;
  const bool has_unnamed = std::ranges::any_of(
      cluster.nodes(), [](const join::Node& node) { return node.is_host_adapter() && node.identity.host.empty(); });
  for (const auto& [name, family] : listed_families(cluster)) {
    for (const OddHost& odd : find_odd_hosts(family)) {
      if (odd.intent == Intent::Likely) continue;
      Candidate candidate{.symptom = symptom_of(odd), .details = {{"node", odd.host->name}}, .aspect = Aspect::Nodes};
      std::vector<std::string> rails;
      for (const Lack& lack : odd.lacks) {
        if (!lack.place.empty()) rails.push_back(lack.place);
        candidate.suspects.push_back(
            {.type = SuspectType::Adapter, .host = odd.host->name, .device = device_at(family, lack.place)});
      }
      candidate.details.set("lost", describe_rails(rails, odd.lacks.size()));
      candidate.facts = {summary_of(odd, candidate.details, cluster)};
      if (has_unnamed) {
        candidate.severity = Severity::Info;
        candidate.confidence = Confidence::Possible;
        candidate.facts.push_back({"it may be among the adapters whose descriptions name no host", ""});
      }
      results.add(std::move(candidate));
    }
  }
}

void find_lost_rails(const RailSurvey& survey, Results& results) {
  if (survey.odd_hosts.empty()) return;
  const LostRails lost(survey);
  for (const OddHost& odd : survey.odd_hosts) lost.report(odd, results);
}

}  // namespace ibwhy::diagnose::cabling

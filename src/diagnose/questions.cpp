#include <algorithm>
#include <set>

#include "diagnose/diagnose.hpp"
#include "diagnose/joined_case.hpp"
#include "diagnose/pipeline/repairs.hpp"

namespace ibwhy::diagnose {
namespace {

class Questions {
 public:
  Questions(const join::Cluster& cluster, const PlaceFinder& places) : cluster_(cluster), places_(places) {}

  // Of what it impairs, only cables: a lost switch impairs all the hosts behind it.
  void add(const std::vector<Suspect>& suspects, const std::vector<Suspect>& impaired) {
    for (const Suspect& suspect : suspects) {
      add_ends(suspect);
      if (suspect.type == SuspectType::Link || suspect.type == SuspectType::Host) continue;
      for (const join::NodeId node : places_.locate({suspect}).nodes) add_node(cluster_.node(node));
    }
    for (const Suspect& part : impaired) add_ends(part);
  }

  std::vector<PartInQuestion> take() { return std::move(parts_); }

 private:
  void add_ends(const Suspect& cable) {
    for (const LinkEnd& end : cable.ends) {
      if (const join::Port* port = places_.port_at(end)) add_cable_at(*port);
    }
  }

  void add_node(const join::Node& node) {
    if (node.is_switch()) {
      add_port({node.id, 0});
    } else {
      for (const join::Port& port : node.ports) add_cable_at(port);
    }
  }

  void add_cable_at(const join::Port& port) {
    add_port(port.id);
    if (const std::optional<join::PortId> peer = cluster_.peer(port)) add_port(*peer);
  }

  void add_port(join::PortId id) {
    if (listed_.insert(id).second) parts_.push_back({cluster_.node(id.node).identity.guid, id.number});
  }

  const join::Cluster& cluster_;
  const PlaceFinder& places_;
  std::set<join::PortId> listed_;
  std::vector<PartInQuestion> parts_;
};

}  // namespace

std::vector<PartInQuestion> parts_in_question(const Case& so_far, const Settings& settings,
                                              const knowledge::Catalog& catalog) {
  const History no_history;  // which is not yet made ready for this run
  const JoinedCase joined(so_far, no_history, settings, catalog);
  const Context& context = joined.context();
  const PlaceFinder& places = joined.places();
  const std::vector<Candidate> candidates = run_rules(context).candidates;

  Questions questions(context.cluster, places);
  for (const Severity severity : {Severity::Critical, Severity::Warning}) {
    for (const Candidate& candidate : candidates) {
      const knowledge::Symptom* symptom = catalog.refine(candidate.symptom, candidate.details);
      if (symptom != nullptr && own_severity(candidate, *symptom) == severity)
        questions.add(candidate.suspects, candidate.impairs);
    }
  }
  // To close an earlier alarm takes the same reading again, or another serial number.
  for (const FaultRecord& record : so_far.history.faults) {
    if (!record.mended) questions.add(record.suspects, record.impairs);
  }
  if (!so_far.history.is_kept() && !context.before.views().empty()) {
    for (const Fault& fault : alarms_of_earlier_reading(context, places)) questions.add(fault.candidate.suspects, {});
  }
  for (const Candidate& candidate : candidates) {
    // An old sign, such as one link-down, matters only beside a failure.
    const bool may_be_to_blame =
        candidate.sign && (candidate.sign->is_dated || !context.cluster.observations().empty());
    if (candidate.wants_closer_look || may_be_to_blame) questions.add(candidate.suspects, {});
  }
  return questions.take();
}

}  // namespace ibwhy::diagnose

#include "diagnose/pipeline/recheck.hpp"

#include <algorithm>
#include <set>

#include "diagnose/physical_errors.hpp"
#include "model/measured.hpp"
#include "model/pci.hpp"

namespace ibwhy::diagnose {
namespace {

// A suspect, as one cluster has it.
struct FoundPart {
  const join::Node* node = nullptr;
  std::vector<const join::Port*> ports;  // a cable's ends, or else all of the node's or the host's
  const join::Port* first_end = nullptr;
  const join::Machine* machine = nullptr;
  const PciFunction* card = nullptr;
};

void find_ends(const Suspect& link, const join::Cluster& cluster, const PlaceFinder& places, FoundPart& part) {
  for (const LinkEnd& end : link.ends) {
    const bool is_first = &end == &link.ends.front();
    const std::vector<join::NodeId> nodes = places.nodes_at(end);
    // Not every tool gives a GUID. The adapter that stands beside the cable is known by its host and name too.
    const join::Node* node = !nodes.empty() ? &cluster.node(nodes.front()) : is_first ? part.node : nullptr;
    const join::Port* port = node != nullptr ? node->find_port(end.port) : nullptr;
    if (port != nullptr) part.ports.push_back(port);
    if (is_first) part.first_end = port;
  }
}

FoundPart find_part(const std::vector<Suspect>& suspects, const join::Cluster& cluster, const PlaceFinder& places) {
  const Suspect& first = suspects.front();
  const Suspect& whole = !first.ends.empty() && suspects.size() > 1 ? suspects[1] : first;
  std::vector<join::NodeId> nodes =
      whole.type == SuspectType::Host ? adapters_matching(cluster, whole) : places.locate({whole}).nodes;
  FoundPart part;
  if (whole.type != SuspectType::Host && nodes.size() == 1) part.node = &cluster.node(nodes.front());
  if (whole.type == SuspectType::Host || whole.type == SuspectType::Adapter)
    part.machine = cluster.find_machine(whole.host);
  if (part.machine != nullptr && part.machine->functions.contains(whole.pci))
    part.card = part.machine->functions.at(whole.pci);
  find_ends(first, cluster, places, part);
  if (!first.ends.empty()) nodes.clear();
  for (const join::NodeId id : nodes) {
    for (const join::Port& port : cluster.node(id).ports) part.ports.push_back(&port);
  }
  return part;
}

bool has_counters_of(const join::Port& earlier, const join::Port* port) {
  const auto is_read = [&](Counter counter) { return port != nullptr && port->counter(counter); };
  return std::ranges::all_of(physical_errors(earlier), is_read, &join::Reading::counter) &&
         (earlier.counter(Counter::LinkDowned).value_or(0) == 0 || is_read(Counter::LinkDowned));
}

// Whatever had counted, at either end of the cable.
bool has_same_counters(const FoundPart& now, const FoundPart& then, const Context& context) {
  const join::Earlier later(context.before, context.cluster);
  return !now.ports.empty() && std::ranges::all_of(then.ports, [&](const join::Port* earlier) {
    return has_counters_of(*earlier, earlier == then.first_end ? now.first_end : later.port(*earlier));
  });
}

bool is_measured(Aspect aspect, const FoundPart& now, const FoundPart& then, const Context& context) {
  switch (aspect) {
    case Aspect::Counters: return has_same_counters(now, then, context);
    // Each end of a cable has a receiver and a module of its own.
    case Aspect::Signal:
    case Aspect::Module: return now.first_end != nullptr && now.first_end->aspects.has(aspect);
    // Its firmware diagnoses a link that is down for as long as it is.
    case Aspect::Diagnosis:
      return now.first_end != nullptr &&
             (now.first_end->aspects.has(aspect) ||
              (then.first_end != nullptr && then.first_end->status.state == PortState::Down &&
               now.first_end->aspects.has(Aspect::PortState)));
    case Aspect::Firmware: return now.node != nullptr && now.node->aspects.has(aspect);
    case Aspect::Cards:
    case Aspect::PcieLink:
    case Aspect::PcieErrors: return now.card != nullptr && aspects_of(*now.card).has(aspect);
    case Aspect::Access:
    case Aspect::MemoryLimit: return now.machine != nullptr && now.machine->aspects.has(aspect);
    default: return std::ranges::any_of(now.ports, [&](const join::Port* port) { return port->aspects.has(aspect); });
  }
}

// What these aspects show is judged against other parts, which this run may lack.
std::multiset<std::string> compared_values(Aspect aspect, const FoundPart& part) {
  constexpr std::size_t kDeepestTree = 16;
  std::multiset<std::string> values;
  for (const join::Port* port : part.ports) {
    const PortStatus& status = port->status;
    if (!port->aspects.has(aspect)) continue;
    if (aspect == Aspect::PortState && !status.is_silent) values.emplace(to_string(status.state));
    if (aspect == Aspect::Rate && values.empty()) values.insert(std::to_string(nominal_gigabits(status.rate)));
  }
  if (aspect == Aspect::Firmware && part.node != nullptr) values.insert(part.node->identity.firmware);
  for (const PciFunction* function = aspect == Aspect::PcieLink ? part.card : nullptr;
       function != nullptr && values.size() < kDeepestTree; function = part.machine->bridge_above(*function)) {
    values.insert(to_string(function->link));
  }
  return values;
}

bool has_link_now(const join::Port* port) {
  const PortStatus& status = port->status;
  const bool has_link = status.physical == PhysicalState::LinkUp || port->link;
  return !status.is_silent && (status.state == PortState::Unknown ? has_link : status.state == PortState::Active);
}

bool is_seen_to_be_gone(const FoundPart& now, const FoundPart& then, const Context& context) {
  const auto is_down = [](const join::Port* port) { return port->status.state == PortState::Down; };
  if (!now.ports.empty() || now.card != nullptr) return !now.ports.empty() && std::ranges::all_of(now.ports, is_down);
  const auto was_in_subnet = [&](const join::Port* port) {
    return context.before.node(port->id.node).is_in_whole_subnet;
  };
  return (now.machine != nullptr && now.machine->is_live()) ||
         (context.cluster.has_whole_subnet() && std::ranges::all_of(then.ports, was_in_subnet) &&
          then.machine == nullptr);
}

bool is_of_a_subnet(Aspect aspect) {
  return aspect == Aspect::Nodes || aspect == Aspect::Managers || aspect == Aspect::Routes || aspect == Aspect::Groups;
}

}  // namespace

Recheck recheck(const Candidate& earlier, const Context& context, const PlaceFinder& now, const PlaceFinder& then) {
  const join::Cluster& cluster = context.cluster;
  const Aspect aspect = *earlier.aspect;
  if (earlier.suspects.empty() || is_of_a_subnet(aspect)) {
    if (!cluster.aspects().has(aspect)) return Recheck::Lacking;
    return cluster.evidence().gaps.empty() ? Recheck::Sound : Recheck::Irrelevant;  // the report tells of those gaps
  }
  const FoundPart is = find_part(earlier.suspects, cluster, now);
  const FoundPart was = find_part(earlier.suspects, context.before, then);
  if (!is_measured(aspect, is, was, context))
    return is_seen_to_be_gone(is, was, context) ? Recheck::Irrelevant : Recheck::Lacking;
  if (const auto values = compared_values(aspect, is); !values.empty() && values == compared_values(aspect, was)) {
    // Others may have been given this card's firmware.
    const bool was_compared_again =
        aspect == Aspect::Firmware && cluster.nodes().size() >= context.before.nodes().size();
    return was_compared_again ? Recheck::Irrelevant : Recheck::Lacking;
  }
  return is.ports.empty() || std::ranges::any_of(is.ports, has_link_now) ? Recheck::Sound : Recheck::Irrelevant;
}

}  // namespace ibwhy::diagnose

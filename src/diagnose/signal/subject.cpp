#include "diagnose/signal/subject.hpp"

#include "diagnose/signal/meter.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {

SignalSubject::SignalSubject(const join::Node& its_node, const join::Signal& seen)
    : node(its_node), signal(seen), reading(*seen.reading), status(status_at(its_node, seen)) {}

std::optional<join::PortId> SignalSubject::peer(const join::Cluster& cluster) const {
  const join::Port* own = node.find_port(reading.port);
  return own != nullptr ? cluster.peer(*own) : std::nullopt;
}

std::string SignalSubject::name() const {
  const NodeIdentity& identity = node.identity;
  if (node.any_guid() || node.is_switch() || !identity.device.empty() || !identity.pci.empty())
    return node.name + " " + describe_port(node, reading.port);
  return identity.host.empty() ? "the port" : "the port of " + identity.host;
}

Candidate SignalSubject::candidate(const std::string& symptom, const std::string& text, const Context& context) const {
  Candidate found{.symptom = symptom,
                  .suspects = {link_suspect(context.cluster, port())},
                  .details = {{"port_name", name()}},
                  .facts = {fact(text)}};
  if (signal.view->is_live)
    found.details.set("read_by", std::string(signal.view->coverage == Coverage::Host ? "host" : "scan"));
  if (!node.is_switch()) found.suspects.push_back(node_suspect(node));
  return found;
}

void SignalSubject::report(Candidate candidate, Aspect aspect, Results& results) const {
  candidate.aspect = aspect;
  (signal.superseded.has(aspect) ? results.superseded : results.candidates).push_back(std::move(candidate));
}

}  // namespace ibwhy::diagnose

// Turns what a message says into the part that it points at.
#pragma once

#include <vector>

#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

// The port that a message names, or with the prefix "peer_" the one at the far end.
LinkEnd logged_end(const Fields& fields, const std::string& prefix);
Fact fact_of(const Observation& message);
bool is_failed_request(const Observation& message);
// Nothing unless the message tells of two endpoints that gave up on each other.
const knowledge::Symptom* pair_symptom_of(const Observation& message, const Context& context);
// What tells one of a host's storage connections from another, but for its peer. Empty for any other message.
inline std::string connection_of(const Fields& fields) { return fields.text("service") + fields.text("controller"); }
bool may_be_of_any_pci_device(const Observation& message);

// The adapter that a message's host, PCI address or device names, with whatever the cluster adds.
Suspect logging_adapter(const Fields& fields, const join::Cluster& cluster);
Candidate candidate_for(const Observation& message, const knowledge::Symptom& symptom, const join::Cluster& cluster);

// PCIe and IOMMU messages come from any device. Keeps those that can concern an RDMA adapter, and points them at it.
void keep_adapters_bus_messages(std::vector<Candidate>& candidates, const Context& context);

}  // namespace ibwhy::diagnose

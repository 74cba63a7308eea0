// Describes parts of a cluster as suspects.
#pragma once

#include <string>

#include "join/cluster.hpp"
#include "join/endpoints.hpp"
#include "model/finding.hpp"

namespace ibwhy::diagnose {

std::optional<std::string> panel_label(const join::Node& node, int port);
std::string shown_label(const join::Node& node, int port);  // empty where it would only repeat the number
std::string describe_port(const join::Node& node, int port);

LinkEnd link_end(const join::Cluster& cluster, join::PortId port);
// The cable at a port, with that end first, and the far end too if it is known.
Suspect link_suspect(const join::Cluster& cluster, join::PortId port);
Suspect link_suspect(const join::Cluster& cluster, const join::Link& link);
// The cable at a port, and beside it the port's adapter if its place on the PCI bus is known.
std::vector<Suspect> cable_and_adapter(const join::Cluster& cluster, join::PortId port);
Suspect node_suspect(const join::Node& node);  // a switch or an adapter
Suspect host_suspect(const std::string& host, const std::string& host_file = "");
// The host if the endpoint has a name, or else the adapter at its address.
Suspect endpoint_suspect(const join::Cluster& cluster, const join::Endpoint& endpoint);

}  // namespace ibwhy::diagnose

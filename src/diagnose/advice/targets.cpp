#include "diagnose/advice/targets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/suspects.hpp"
#include "model/devices.hpp"
#include "model/panel.hpp"

namespace ibwhy::diagnose {
namespace {

// The local port from which a node was read.
struct Vantage {
  std::string host;
  std::string device;
  int port = 0;
  std::optional<join::NodeId> node;
};

Vantage vantage_on(const join::Node& node, int port, const join::Cluster& cluster) {
  for (const join::NodeSighting& sighting : node.sightings) {
    const View& view = *sighting.view;
    if (view.coverage == Coverage::Host && !node.is_switch())
      return {node.identity.host, node.identity.device, port, node.id};
    if (!view.origin) continue;
    const join::Node& local = cluster.node(cluster.node_of(view, view.origin->node));
    if (local.is_switch()) continue;
    return {view.host.empty() ? local.identity.host : view.host, local.identity.device, view.origin->port, local.id};
  }
  return {};
}

std::size_t hops_to(const join::Node& node) {
  for (const join::NodeSighting& sighting : node.sightings) {
    if (sighting.reading->route) return sighting.reading->route->size();
  }
  return SIZE_MAX;
}

bool has_own_lid(const join::Node& node, const join::Cluster& cluster) {
  const std::vector<join::PortId> owners = cluster.ports_with_lid(node.lid());
  return node.lid().is_assigned() && std::ranges::none_of(owners, [&](join::PortId other) {
           return other.node != node.id && cluster.port(other).subnet == node.subnet;
         });
}

class Targets {
 public:
  Targets(const Context& context, const PlaceFinder& places, Fields& values)
      : cluster_(context.cluster), places_(places), values_(values) {}

  void set_for(const std::vector<Suspect>& suspects) {
    const Suspect first = suspects.empty() ? Suspect{} : suspects.front();
    const LinkEnd end = first.ends.empty() ? LinkEnd{.guid = first.guid, .name = first.name} : first.ends.front();
    const join::Node* node = first.type == SuspectType::Adapter ? adapter_of(first) : node_at(end);
    if (node != nullptr) vantage_ = vantage_on(*node, std::max(end.port, 1), cluster_);
    // A LID that only a message gives is a LID of its writer's fabric.
    if (node == nullptr) vantage_.host = values_.text("host");
    values_.set("local_host", vantage_.host);
    values_.set("local_device", vantage_.device);
    if (vantage_.port != 0) values_.set("local_port", static_cast<std::uint64_t>(vantage_.port));
    set_switch_end(first.ends);
    set_mlxlink_target(node, end);
  }

 private:
  const join::Node* only_one(const std::vector<join::NodeId>& nodes) const {
    return nodes.size() == 1 ? &cluster_.node(nodes.front()) : nullptr;
  }
  const join::Node* node_at(const LinkEnd& end) const { return only_one(places_.nodes_at(end)); }
  // The one adapter that is left to be seen need not be the one that is meant.
  const join::Node* adapter_of(const Suspect& adapter) const {
    const join::Node* node = only_one(adapters_matching(cluster_, adapter));
    return node != nullptr && (adapter.guid || adapter.device == node->identity.device) ? node : nullptr;
  }

  // The nearer switch can still be reached once the link is off. Nothing can, if it is our own link.
  void set_switch_end(const std::vector<LinkEnd>& ends) {
    const LinkEnd* chosen = nullptr;
    for (const LinkEnd& end : ends) {
      const join::Node* node = node_at(end);
      if (node != nullptr && node->id == vantage_.node) return;
      if (node == nullptr || !node->is_switch()) continue;
      if (chosen == nullptr || hops_to(*node) < hops_to(*node_at(*chosen))) chosen = &end;
    }
    if (chosen == nullptr || chosen->port == 0) return;
    const join::Node& nearest = *node_at(*chosen);
    if (!has_own_lid(nearest, cluster_)) return;
    values_.set("switch_lid", std::uint64_t{nearest.lid().value});
    values_.set("switch_port", static_cast<std::uint64_t>(chosen->port));
  }

  void set_mlxlink_target(const join::Node* node, const LinkEnd& end) {
    const NodeIdentity logged{.device = values_.text("device"), .pci = values_.text("pci")};
    const NodeIdentity& identity = node != nullptr ? node->identity : logged;
    const std::string driver = values_.text("driver");
    if (!may_support_mlxlink(identity) || (!driver.empty() && !driver.starts_with("mlx5") && driver != "pcieport"))
      return;
    // A port that a message only numbers may be a switch's, where leaving the label out would mean the first port.
    const bool is_switch = node != nullptr ? node->is_switch() : end.port != 0;
    if (is_switch) {
      std::optional<std::string> label = node != nullptr ? panel_label(*node, end.port) : std::nullopt;
      if (!label && end.label.starts_with("1/")) label = end.label;  // as a manager logged it
      values_.set("mlxlink_label", label ? label->substr(label->find('/') + 1) : "PANEL_LABEL");
    }
    const bool is_read_locally = node == nullptr || node->newest_view().coverage == Coverage::Host;
    if (is_switch || (!is_read_locally && end.lid.is_assigned())) {
      set_by_lid(end.lid);
    } else {
      set_by_name(identity);
    }
  }

  void set_by_lid(Lid lid) {
    values_.set("mlxlink_host", vantage_.host);
    values_.set("mlxlink_device", fmt::format("lid-{},{},{}", lid.is_assigned() ? std::to_string(lid.value) : "LID",
                                              vantage_.device.empty() ? "LOCAL_DEVICE" : vantage_.device,
                                              vantage_.port == 0 ? "LOCAL_PORT" : std::to_string(vantage_.port)));
  }

  // mstlink does not know the names that udev gives.
  void set_by_name(const NodeIdentity& adapter) {
    const bool has_usable_name = adapter.device.starts_with("mlx5_") && parse_number(adapter.device.substr(5));
    const std::string name = has_usable_name || adapter.pci.empty() ? adapter.device : adapter.pci;
    values_.set("mlxlink_host", adapter.host.empty() ? values_.text("host") : adapter.host);
    values_.set("mlxlink_device", name.empty() ? "DEVICE" : name);
  }

  const join::Cluster& cluster_;
  const PlaceFinder& places_;
  Fields& values_;
  Vantage vantage_;
};

}  // namespace

void set_target_values(const std::vector<Suspect>& suspects, const Context& context, const PlaceFinder& places,
                       Fields& values) {
  for (const char* field : {"local_host", "local_device", "local_port", "switch_lid", "switch_port", "mlxlink_host",
                            "mlxlink_device", "mlxlink_label"}) {
    values.erase(field);
  }
  Targets(context, places, values).set_for(suspects);
}

}  // namespace ibwhy::diagnose

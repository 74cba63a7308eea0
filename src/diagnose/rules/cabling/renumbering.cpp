#include "diagnose/rules/cabling/renumbering.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/strings.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

constexpr std::size_t kMostAdaptersOfHost = 64;

std::string present_name(const join::Node& adapter) {
  return adapter.label.empty() && !adapter.is_device_assumed ? adapter.identity.device : adapter.label;
}

bool bears_name_of(const join::Node& adapter, const ExpectedNode& node) {
  const std::string name = to_lower(expected_name(node));
  return to_lower(adapter.label) == name || (!adapter.is_device_assumed && adapter.identity.device == name);
}

std::vector<join::PortId> peers_of(const join::Node& adapter, const join::Cluster& cluster) {
  std::vector<join::PortId> peers;
  for (const join::Port& port : adapter.ports) {
    if (const std::optional<join::PortId> peer = cluster.peer(port)) peers.push_back(*peer);
  }
  return peers;
}

class HostNumbering {
 public:
  HostNumbering(Layout& layout, const join::Cluster& cluster, std::vector<std::size_t> expected,
                std::vector<const join::Node*> present)
      : layout_(layout), cluster_(cluster), expected_(std::move(expected)), present_(std::move(present)) {
    std::ranges::sort(expected_, is_before_by_number,
                      [&](std::size_t index) { return expected_name(layout.nodes[index]); });
    std::ranges::sort(present_, is_before_by_number, [](const join::Node* adapter) { return present_name(*adapter); });
  }

  void rematch_if_shifted() {
    const Pairing by_name = pair_by_name();
    if (!can_have_shifted(by_name)) return;
    const Pairing by_order = pair_by_order();
    if (fit_of(by_order) <= fit_of(by_name) || !gives_a_name_to_another(by_name, by_order)) return;
    if (fills_a_lost_place(by_order)) return;
    for (std::size_t place = 0; place < expected_.size(); ++place) {
      ExpectedNode& node = layout_.nodes[expected_[place]];
      node.matches.clear();
      if (by_order[place] != nullptr) node.matches.push_back(by_order[place]->id);
      node.is_matched_by_position = false;
      node.is_on_renumbered_host = true;
    }
  }

 private:
  using Pairing = std::vector<const join::Node*>;  // for each expected adapter, the one that it is, or none

  Pairing pair_by_name() const {
    Pairing pairing;
    for (const std::size_t index : expected_) {
      const auto namesake = std::ranges::find_if(
          present_, [&](const join::Node* adapter) { return bears_name_of(*adapter, layout_.nodes[index]); });
      pairing.push_back(namesake != present_.end() ? *namesake : nullptr);
    }
    return pairing;
  }

  // A shift brings a new name or frees the last. Cables that were moved leave the names as they are.
  bool can_have_shifted(const Pairing& by_name) const {
    const auto is_new = [&](const join::Node* adapter) { return std::ranges::count(by_name, adapter) == 0; };
    const auto first_free = std::ranges::find(by_name, nullptr);
    const bool frees_the_last = std::count(first_free, by_name.end(), nullptr) == by_name.end() - first_free;
    return first_free != by_name.end() && (frees_the_last || std::ranges::any_of(present_, is_new));
  }

  // Of all ways to keep the order, the one that fits best.
  Pairing pair_by_order() const {
    struct Way {
      int fit = 0;
      Pairing pairing;
    };
    std::vector<std::optional<Way>> best(present_.size() + 1);  // by how many adapters it has used
    best[0] = Way{};
    for (std::size_t place = 0; place < expected_.size(); ++place) {
      for (std::size_t used = present_.size() + 1; used-- > 0;) {
        if (best[used]) best[used]->pairing.push_back(nullptr);
        std::optional<Way> longer = used > 0 ? best[used - 1] : std::nullopt;
        if (!longer) continue;
        longer->fit += fit_of(place, *present_[used - 1]);
        longer->pairing.push_back(present_[used - 1]);
        if (!best[used] || longer->fit > best[used]->fit) best[used] = std::move(longer);
      }
    }
    return best.back().value_or(Way{.pairing = Pairing(expected_.size())}).pairing;
  }

  // Otherwise the names mislead nobody, or are of a kind that nothing translates.
  static bool gives_a_name_to_another(const Pairing& by_name, const Pairing& by_order) {
    return !std::ranges::equal(by_name, by_order, [](const join::Node* named, const join::Node* ordered) {
      return named == nullptr || named == ordered;
    });
  }

  // The cable of a card that was not found is still in its port.
  bool fills_a_lost_place(const Pairing& pairing) const {
    for (std::size_t place = 0; place < pairing.size(); ++place) {
      const auto is_there = [&](const join::Node* adapter) { return fit_of_cables(place, *adapter) == kInItsPort; };
      if (pairing[place] == nullptr && std::ranges::any_of(present_, is_there)) return true;
    }
    return false;
  }

  int fit_of(const Pairing& pairing) const {
    int sum = 0;
    for (std::size_t place = 0; place < pairing.size(); ++place) {
      if (pairing[place] != nullptr) sum += fit_of(place, *pairing[place]);
    }
    return sum;
  }

  int fit_of(std::size_t place, const join::Node& adapter) const {
    const Guid guid = layout_.nodes[expected_[place]].identity.guid;
    return fit_of_cables(place, adapter) + (guid && guid == adapter.any_guid() ? kHasItsGuid : 0);
  }

  int fit_of_cables(std::size_t place, const join::Node& adapter) const {
    int fit = 0;
    for (const std::size_t cable : layout_.nodes[expected_[place]].cables) {
      const ExpectedEnd& far = layout_.cables[cable].across_from(expected_[place]);
      for (const join::PortId peer : peers_of(adapter, cluster_)) {
        if (peer == exact_port(layout_, far, cluster_)) return kInItsPort;
        if (std::ranges::count(layout_.nodes[far.node].matches, peer.node) > 0) fit = kOnItsSwitch;
      }
    }
    return fit;
  }

  static constexpr int kOnItsSwitch = 1;
  static constexpr int kInItsPort = 2;
  static constexpr int kHasItsGuid = 4;

  Layout& layout_;
  const join::Cluster& cluster_;
  std::vector<std::size_t> expected_;  // both in the order of their names
  std::vector<const join::Node*> present_;
};

// Without those that only lead to switches of which the layout knows nothing, such as a storage fabric's.
std::vector<const join::Node*> adapters_in_scope(const join::Host& host, const std::set<join::NodeId>& switches,
                                                 const join::Cluster& cluster) {
  std::vector<const join::Node*> adapters;
  for (const join::NodeId id : host.adapters) {
    const std::vector<join::PortId> peers = peers_of(cluster.node(id), cluster);
    if (peers.empty() || std::ranges::any_of(peers, [&](join::PortId peer) { return switches.contains(peer.node); }))
      adapters.push_back(&cluster.node(id));
  }
  return adapters;
}

}  // namespace

std::string expected_name(const ExpectedNode& node) {
  const std::string label = label_in_description(node.identity.description);
  return label.empty() ? node.identity.device : label;
}

void match_renumbered_hosts(Layout& layout, const join::Cluster& cluster) {
  std::set<join::NodeId> switches;
  std::map<std::string, std::vector<std::size_t>> by_host;
  for (std::size_t index = 0; index < layout.nodes.size(); ++index) {
    const ExpectedNode& node = layout.nodes[index];
    if (node.is_switch()) {
      switches.insert(node.matches.begin(), node.matches.end());
    } else if (!node.identity.host.empty() && !expected_name(node).empty()) {
      by_host[host_key(node.identity.host)].push_back(index);
    }
  }
  const auto is_unnamed = [](const join::Node* adapter) { return present_name(*adapter).empty(); };
  for (auto& [name, expected] : by_host) {
    const join::Host* host = cluster.find_host(name);
    if (host == nullptr || expected.size() > kMostAdaptersOfHost) continue;
    std::vector<const join::Node*> present = adapters_in_scope(*host, switches, cluster);
    if (present.size() > expected.size() || std::ranges::any_of(present, is_unnamed)) continue;
    HostNumbering(layout, cluster, std::move(expected), std::move(present)).rematch_if_shifted();
  }
}

}  // namespace ibwhy::diagnose::cabling

#include "join/device_names.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "base/majority.hpp"
#include "base/strings.hpp"
#include "join/card_numbers.hpp"
#include "join/cluster.hpp"
#include "model/description.hpp"

namespace ibwhy::join {
namespace {

struct CabledHost {
  const Host* host = nullptr;
  std::vector<Plug> plugs;
};
using SimilarCabledHosts = std::vector<CabledHost>;

// By family of names and model of card. A host with one adapter needs no name for it.
std::vector<SimilarCabledHosts> families_that_lack_devices(const Cluster& cluster) {
  const auto lacks_device = [](const Node& node) { return node.is_host_adapter() && node.identity.device.empty(); };
  if (std::ranges::none_of(cluster.nodes(), lacks_device)) return {};
  std::map<std::pair<std::string, std::uint32_t>, SimilarCabledHosts> alike;
  for (const auto& [key, host] : cluster.hosts()) {
    std::vector<Plug> plugs = plugs_of(cluster, host);
    if (plugs.size() < 2) continue;
    const std::uint32_t model = card_model_of(cluster, plugs);
    alike[{name_family(key), model}].push_back({&host, std::move(plugs)});
  }
  std::vector<SimilarCabledHosts> families;
  families.reserve(alike.size());
  for (auto& [key, hosts] : alike) families.push_back(std::move(hosts));
  return families;
}

std::map<std::string, DeviceList> logged_lists(const Cluster& cluster) {
  std::map<std::string, DeviceList> lists;  // by host_key
  for (const Observation* seen : cluster.observations()) {
    if (!seen->fields.has("devices")) continue;
    // Each process may have been given some of the devices.
    DeviceList listed = parse_device_list(seen->fields.text("devices"));
    DeviceList& known = lists[host_key(cluster.host_name(seen->fields.text("host")))];
    known.infiniband.merge(listed.infiniband);
    known.others.merge(listed.others);
  }
  return lists;
}

class LabelReader {
 public:
  LabelReader(const SimilarCabledHosts& hosts, const std::map<std::string, DeviceList>& logged, const Cluster& cluster)
      : hosts_(hosts), logged_(logged), cluster_(cluster), labels_(usual_labels()) {}

  void run(std::map<NodeId, std::string>& learnt) {
    if (labels_.empty()) return;
    learn_from_witnesses();
    const DeviceList list = usual_list();
    learn_from_list(list);
    for (const CabledHost& host : hosts_) {
      const DeviceList own = list_of(host);
      const bool has_other_devices = !list.infiniband.empty() && logged_.contains(host_key(host.host->name)) &&
                                     own.infiniband.size() <= list.infiniband.size() &&
                                     !std::ranges::includes(list.infiniband, own.infiniband);
      if (has_other_devices || !has_usual_labels(host)) continue;
      for (const Plug& plug : host.plugs) {
        const auto device = devices_.find(adapter(plug).label);
        if (device != devices_.end()) learnt.emplace(plug.adapter.node, device->second);
      }
    }
  }

 private:
  const Node& adapter(const Plug& plug) const { return cluster_.node(plug.adapter.node); }

  std::set<std::string> labels_of(const CabledHost& host) const {
    std::set<std::string> labels;
    for (const Plug& plug : host.plugs) {
      if (adapter(plug).label != adapter(plug).identity.device) labels.insert(adapter(plug).label);
    }
    labels.erase("");
    return labels;
  }

  // Those of a quarter of the hosts, since a dead leaf may take one from most of them.
  std::set<std::string> usual_labels() const {
    std::map<std::string, std::size_t> bearers;
    std::size_t labelled = 0;
    for (const CabledHost& host : hosts_) {
      const std::set<std::string> own = labels_of(host);
      for (const std::string& label : own) ++bearers[label];
      labelled += own.empty() ? 0 : 1;
    }
    std::set<std::string> labels;
    for (const auto& [label, count] : bearers) {
      if (4 * count >= labelled) labels.insert(label);
    }
    return labels;
  }

  bool has_usual_labels(const CabledHost& host) const { return std::ranges::includes(labels_, labels_of(host)); }

  // A host that has lost a card may have numbered the others anew, and is no witness. Nor is one of which only the
  // adapter that ran the scan is known.
  void learn_from_witnesses() {
    std::map<std::string, Majority<std::string>> votes;
    for (const CabledHost& host : hosts_) {
      if (host.host->adapters.size() < labels_.size() || !has_usual_labels(host)) continue;
      if (host.host->views.empty()) continue;
      for (const NodeId id : host.host->adapters) {
        const Node& node = cluster_.node(id);
        if (labels_.contains(node.label) && !node.identity.device.empty()) votes[node.label].add(node.identity.device);
      }
    }
    for (const auto& [label, devices] : votes) {
      if (devices.is_clear() || devices.total() == 1) devices_[label] = devices.leader();
    }
  }

  DeviceList list_of(const CabledHost& host) const {
    if (const auto logged = logged_.find(host_key(host.host->name)); logged != logged_.end()) return logged->second;
    DeviceList list;
    for (const NodeId id : host.host->adapters) {
      const Node& node = cluster_.node(id);
      const bool is_ethernet =
          std::ranges::any_of(node.ports, [](const Port& port) { return port.status.layer == LinkLayer::Ethernet; });
      if (!node.identity.device.empty()) (is_ethernet ? list.others : list.infiniband).insert(node.identity.device);
    }
    return list;
  }

  // Empty unless it has as many devices as the fabric shows: of a shorter one, nothing tells which are left out.
  DeviceList usual_list() const {
    Majority<DeviceList> lists;
    for (const CabledHost& host : hosts_) {
      if (const DeviceList list = list_of(host); list.infiniband.size() == labels_.size()) lists.add(list);
    }
    return lists.has_most() ? lists.leader() : DeviceList();
  }

  // The numbers of a host's cards, in the order of the names of their leaves. Empty unless most hosts agree.
  std::vector<int> numbers_by_leaf() const {
    Majority<std::vector<int>> orders;
    for (const CabledHost& host : hosts_) {
      std::map<std::string, int, decltype(&is_before_by_number)> by_leaf(&is_before_by_number);
      for (const Plug& plug : host.plugs) {
        const Node& leaf = cluster_.node(plug.leaf.node);
        const std::optional<int> number = card_number(adapter(plug).label);
        if (number && leaf.name != to_string(leaf.any_guid())) by_leaf[leaf.name] = *number;
      }
      std::vector<int> order;
      order.reserve(by_leaf.size());
      for (const auto& [leaf, number] : by_leaf) order.push_back(number);
      if (order.size() == labels_.size() && has_usual_labels(host)) orders.add(order);
    }
    return orders.is_clear() ? orders.leader() : std::vector<int>();
  }

  // Sites number the leaves of a group as the devices run, which tells two ways of counting apart.
  void prefer_order_of_leaves(std::set<CardNumbering>& numberings) const {
    const std::vector<int> order = numbers_by_leaf();
    const auto fits = [&](const CardNumbering& numbering) {
      return std::ranges::is_sorted(order, is_before_by_number, [&](int number) { return numbering.at(number); });
    };
    if (std::ranges::any_of(numberings, fits)) std::erase_if(numberings, std::not_fn(fits));
  }

  void learn_from_list(const DeviceList& list) {
    std::map<int, std::string> labels;
    std::set<int> numbers;
    for (const std::string& label : labels_) {
      const std::optional<int> number = card_number(label);
      if (!number) return;
      labels[*number] = label;
      numbers.insert(*number);
    }
    std::set<CardNumbering> numberings = possible_numberings(list, numbers);
    std::erase_if(numberings, [&](const CardNumbering& numbering) {
      return std::ranges::any_of(
          devices_, [&](const auto& known) { return numbering.at(*card_number(known.first)) != known.second; });
    });
    if (numberings.size() > 1) prefer_order_of_leaves(numberings);
    for (const auto& [number, label] : labels) {
      std::set<std::string> devices;
      for (const CardNumbering& numbering : numberings) devices.insert(numbering.at(number));
      if (devices.size() == 1) devices_[label] = *devices.begin();
    }
  }

  const SimilarCabledHosts& hosts_;
  const std::map<std::string, DeviceList>& logged_;
  const Cluster& cluster_;
  std::set<std::string> labels_;
  std::map<std::string, std::string> devices_;  // by label
};

// None unless most of the adapters whose device is known are on a leaf of that device.
std::map<NodeId, std::string> devices_of_leaves(const SimilarCabledHosts& hosts, const Cluster& cluster) {
  std::map<NodeId, Majority<std::string>> votes;
  std::size_t known = 0;
  for (const CabledHost& host : hosts) {
    for (const Plug& plug : host.plugs) {
      const std::string& device = cluster.node(plug.adapter.node).identity.device;
      if (device.empty()) continue;
      votes[plug.leaf.node].add(device);
      ++known;
    }
  }
  std::map<NodeId, std::string> devices;
  std::set<std::string> distinct;
  std::size_t agreeing = 0;
  for (const auto& [leaf, vote] : votes) {
    if (!vote.is_clear()) continue;
    devices[leaf] = vote.leader();
    distinct.insert(vote.leader());
    agreeing += vote.leading_votes();
  }
  if (distinct.size() < 2 || 3 * agreeing < 2 * known) devices.clear();
  return devices;
}

void learn_from_leaves(const SimilarCabledHosts& hosts, const Cluster& cluster, std::map<NodeId, std::string>& learnt) {
  const std::map<NodeId, std::string> by_leaf = devices_of_leaves(hosts, cluster);
  std::map<std::string, Majority<std::string>> by_label;
  for (const CabledHost& host : hosts) {
    for (const Plug& plug : host.plugs) {
      const Node& adapter = cluster.node(plug.adapter.node);
      const auto device = by_leaf.find(plug.leaf.node);
      if (device == by_leaf.end() || !adapter.identity.device.empty()) continue;
      if (adapter.label.empty()) learnt.emplace(adapter.id, device->second);
      if (!adapter.label.empty()) by_label[adapter.label].add(device->second);
    }
  }
  for (const CabledHost& host : hosts) {
    for (const Plug& plug : host.plugs) {
      const auto votes = by_label.find(cluster.node(plug.adapter.node).label);
      if (votes != by_label.end() && votes->second.is_clear())
        learnt.emplace(plug.adapter.node, votes->second.leader());
    }
  }
}

}  // namespace

std::map<NodeId, std::string> devices_by_label(const Cluster& cluster) {
  const std::vector<SimilarCabledHosts> families = families_that_lack_devices(cluster);
  if (families.empty()) return {};
  const std::map<std::string, DeviceList> logged = logged_lists(cluster);
  std::map<NodeId, std::string> learnt;
  for (const SimilarCabledHosts& hosts : families) LabelReader(hosts, logged, cluster).run(learnt);
  return learnt;
}

std::map<NodeId, std::string> devices_by_leaf(const Cluster& cluster) {
  std::map<NodeId, std::string> learnt;
  for (const SimilarCabledHosts& hosts : families_that_lack_devices(cluster)) learn_from_leaves(hosts, cluster, learnt);
  return learnt;
}

}  // namespace ibwhy::join

#include "diagnose/history/unseen.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/history/tally.hpp"
#include "diagnose/rules/machines.hpp"

namespace ibwhy::diagnose {
namespace {

// Chosen ports of one view, with their nodes.
class Excerpt {
 public:
  explicit Excerpt(const View& whole)
      : whole_(whole),
        view_{.source = whole.source,
              .tool = whole.tool,
              .coverage = whole.coverage == Coverage::Host ? Coverage::Fragment : whole.coverage,
              .host = whole.host,
              .is_live = whole.is_live,
              .time = whole.time,
              .saved = whole.saved} {}

  PortReading& add_port(PortRef place) {
    const PortReading* read = whole_.nodes[place.node].find_port(place.port);
    PortReading& port = view_.nodes[add_node(place.node)].port(place.port);
    if (read != nullptr) port.status = read->status;
    return port;
  }

  void add_link(PortRef one, PortRef other) {
    const PortRef far{add_node(other.node), other.port};
    add_port(other);
    add_port(one).peer = far;
  }

  // Without what a closer look added, which says how things stood and counts nothing.
  void add_error_counts(PortRef place, const SignalReading& read) {
    add_port(place);
    view_.nodes[add_node(place.node)].signal_of(place.port) = {.port = read.port,
                                                               .raw_ber = read.raw_ber,
                                                               .effective_ber = read.effective_ber,
                                                               .symbol_ber = read.symbol_ber,
                                                               .seconds = read.seconds,
                                                               .bits = read.bits,
                                                               .raw_errors = read.raw_errors,
                                                               .effective_errors = read.effective_errors,
                                                               .symbol_errors = read.symbol_errors};
  }

  // `successor` gives the switch that has taken the place of a node of the whole view, or nothing.
  template <typename Successor>
  View take(Successor successor) {
    for (const auto& [index, own] : indexes_) {
      const join::Node* other = successor(index);
      if (other == nullptr) continue;
      view_.nodes[own].identity = other->identity;
      view_.nodes[own].signals.clear();
      for (PortReading& port : view_.nodes[own].ports) {
        port.status.guid = {};
        port.counters = {};
      }
    }
    return std::move(view_);
  }

 private:
  std::uint32_t add_node(std::uint32_t index) {
    const auto [place, is_new] = indexes_.try_emplace(index, view_.nodes.size());
    if (!is_new) return place->second;
    const NodeReading& node = whole_.nodes[index];
    NodeReading& copy = view_.nodes.emplace_back(NodeReading{.identity = node.identity, .line = node.line});
    if (whole_.coverage == Coverage::Host && copy.identity.host.empty()) copy.identity.host = whole_.host;
    if (const PortReading* own = node.find_port(0)) copy.port(0).status = own->status;  // a switch's LID
    return place->second;
  }

  const View& whole_;
  View view_;
  std::map<std::uint32_t, std::uint32_t> indexes_;
};

class Keeper {
 public:
  explicit Keeper(const Context& context) : context_(context), before_(context.before) {
    const join::Earlier later(before_, context.cluster);
    now_.reserve(before_.nodes().size());
    for (const join::Node& node : before_.nodes()) now_.push_back(later.node(node));
  }

  std::vector<View> run() {
    keep_machines();
    std::set<join::NodeId> cut_off = keep_lost_links();
    for (const join::Machine& machine : context_.cluster.machines()) {
      for (const join::Node* adapter : lost_adapters(machine, context_)) cut_off.insert(adapter->id);
    }
    for (const join::Node& node : before_.nodes()) {
      if (now_[node.id] == nullptr && !cut_off.contains(node.id)) continue;
      for (const join::Port& port : node.ports) keep_readings(port);
    }
    std::vector<View> views;
    for (const View* view : before_.views()) {
      const auto excerpt = excerpts_.find(view);
      if (whole_.contains(view)) {
        views.push_back(*view);
      } else if (excerpt != excerpts_.end()) {
        views.push_back(
            excerpt->second.take([&](std::uint32_t index) { return successor_of(before_.node_of(*view, index)); }));
      }
    }
    return views;
  }

 private:
  const join::Port* port_now(join::PortId id) const {
    return now_[id.node] != nullptr ? now_[id.node]->find_port(id.number) : nullptr;
  }

  const join::Node* successor_of(join::NodeId id) const {
    const join::Node* now = now_[id];
    return now != nullptr && now->is_switch() && now->any_guid() != before_.node(id).any_guid() ? now : nullptr;
  }

  Excerpt& excerpt_of(const View* view) { return excerpts_.try_emplace(view, *view).first->second; }

  PortRef place_of(const join::Port& port, const join::Sighting& seen) const {
    const std::vector<join::NodeSighting>& sightings = before_.node(port.id.node).sightings;
    const auto found = std::ranges::find_if(sightings, [&](const join::NodeSighting& node) {
      return node.view == seen.view && node.reading->find_port(port.id.number) == seen.reading;
    });
    return {static_cast<std::uint32_t>(found->reading - seen.view->nodes.data()), port.id.number};
  }

  void keep_machines() {
    const double longest = history_seconds(context_.settings);
    for (const join::Machine& machine : before_.machines()) {
      const View* view = machine.views.front();
      const bool is_recent = view->is_live && view->time && context_.time.seconds - view->time->seconds <= longest;
      if (is_recent && context_.cluster.find_machine(machine.name) == nullptr) whole_.insert(view);
    }
  }

  // A cable with an end that leads elsewhere now has been moved, or its part replaced.
  bool is_lost(const join::Port& port) const {
    const auto is_in_use = [&](join::PortId end) { return port_now(end) != nullptr && port_now(end)->link; };
    return port.link && std::ranges::none_of(before_.link(*port.link).ends, is_in_use);
  }

  void keep_link(const join::Port& port) {
    for (const join::Sighting& seen : port.sightings) {
      if (!seen.reading->peer) continue;
      if (before_.node_of(*seen.view, seen.reading->peer->node) != before_.peer(port)->node) continue;
      excerpt_of(seen.view).add_link(place_of(port, seen), *seen.reading->peer);
      return;
    }
  }

  // From the nodes that are still there outwards, so that nothing stays behind a part that was replaced. Returns the
  // absent nodes that these links lead to.
  std::set<join::NodeId> keep_lost_links() {
    std::vector<join::NodeId> queue;
    for (const join::Node& node : before_.nodes()) {
      if (now_[node.id] != nullptr) queue.push_back(node.id);
    }
    std::set<join::NodeId> cut_off;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const join::Port& port : before_.node(queue[next]).ports) {
        if (!is_lost(port)) continue;
        keep_link(port);
        const join::NodeId far = before_.peer(port)->node;
        if (now_[far] == nullptr && cut_off.insert(far).second) queue.push_back(far);
      }
    }
    return cut_off;
  }

  // Errors that earlier runs have judged must not look new after a run that could not read them.
  void keep_error_counts(const join::Port& port) {
    const join::Node& node = before_.node(port.id.node);
    for (const join::Signal& signal : node.signals_of(port.id.number)) {
      const SignalReading& read = *signal.reading;
      if (read.symbol_errors.value_or(0) == 0 && read.effective_errors.value_or(0) == 0) continue;
      const auto seen = std::ranges::find(node.sightings, signal.view, &join::NodeSighting::view);
      const auto index = static_cast<std::uint32_t>(seen->reading - signal.view->nodes.data());
      excerpt_of(signal.view).add_error_counts({index, port.id.number}, read);
      return;
    }
  }

  void keep_readings(const join::Port& port) {
    const join::Port* now = port_now(port.id);
    if (now == nullptr || !now->aspects.has(Aspect::Signal)) keep_error_counts(port);
    if (port.aspects.has(Aspect::Counters) && (now == nullptr || !now->aspects.has(Aspect::Counters))) {
      const join::Sighting& seen = *port.newest(Aspect::Counters);
      excerpt_of(seen.view).add_port(place_of(port, seen)).counters = seen.reading->counters;
    }
    // After a boot, nothing else tells a host's dead port from one that was never cabled.
    if ((now != nullptr && now->status.state > PortState::Down) || port.link) return;
    const auto seen = std::ranges::find_if(port.sightings, was_up);
    if (seen != port.sightings.end() && !before_.node(port.id.node).is_switch())
      excerpt_of(seen->view).add_port(place_of(port, *seen));
  }

  const Context& context_;
  const join::Cluster& before_;
  std::vector<const join::Node*> now_;  // for each node of the earlier reading
  std::set<const View*> whole_;
  std::map<const View*, Excerpt> excerpts_;
};

}  // namespace

std::vector<View> unseen_readings(const Context& context) { return Keeper(context).run(); }

}  // namespace ibwhy::diagnose

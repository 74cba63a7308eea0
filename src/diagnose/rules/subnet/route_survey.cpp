#include "diagnose/rules/subnet/route_survey.hpp"

#include <algorithm>
#include <span>

#include "join/routes.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::uint32_t kNone = UINT32_MAX;

constexpr std::size_t kMostGoalsInBatch = 128;
constexpr std::size_t kMostVisitsInBatch = 250'000;

struct RouteGoal {
  std::uint32_t subnet = 0;
  Lid lid;
  join::LinkId link = 0;  // of the port that owns the LID
};

// A large fabric has ten million routes, so the walk runs on arrays of its own and visits a switch once for each LID.
// It takes each leaf to a whole batch of neighbouring LIDs, whose table entries and links then stay in the cache.
class Surveyor {
 public:
  explicit Surveyor(const join::Cluster& cluster) : cluster_(cluster) {
    survey_.onward_ports.resize(2 * cluster.links().size());
    std::vector<std::uint32_t> index_of(cluster.nodes().size(), kNone);
    for (const join::Node& node : cluster.nodes()) {
      if (!node.is_switch()) continue;
      index_of[node.id] = static_cast<std::uint32_t>(switches_.size());
      switches_.push_back({.node = &node, .table = &node.newest_table()});
    }
    for (Switch& entry : switches_) wire(entry, index_of);
    batch_size_ = std::clamp<std::size_t>(kMostVisitsInBatch / (switches_.size() + 1), 1, kMostGoalsInBatch);
    visits_.resize(switches_.size() * batch_size_);
  }

  std::size_t batch_size() const { return batch_size_; }

  // The goals are of one subnet.
  void follow_routes_to(std::span<const RouteGoal> batch) {
    ++round_;
    for (const std::uint32_t leaf : leaves_[batch.front().subnet]) {
      for (std::size_t slot = 0; slot < batch.size(); ++slot) follow(leaf, batch[slot], slot);
    }
  }

  RouteSurvey result() && {
    for (auto& [node, dead_end] : survey_.dead_ends) std::ranges::sort(dead_end.destinations);
    for (auto& [links, lids] : survey_.loops) std::ranges::sort(lids);
    return std::move(survey_);
  }

 private:
  enum class Fate : std::uint8_t { Walking, Arrives, Fails };

  struct Exit {
    std::uint32_t next = kNone;  // the switch behind it
    Channel channel = kNone;
  };

  struct Switch {
    const join::Node* node;
    const ForwardingTable* table;
    std::vector<Exit> exits;  // by port
  };

  // What one switch does with one LID.
  struct Visit {
    std::uint32_t round = 0;  // in which the rest was set
    Fate fate = Fate::Fails;
    std::uint8_t exit = 0;
    bool goes_to_switch = false;
  };

  struct Passage {
    Visit* visit;
    const Exit* way;
  };

  Visit& visit_of(std::uint32_t index, std::size_t slot) { return visits_[index * batch_size_ + slot]; }

  void wire(Switch& entry, const std::vector<std::uint32_t>& index_of) {
    bool has_hosts = false;
    for (const join::Port& port : entry.node->ports) {
      const auto peer = cluster_.peer(port);
      if (!peer || port.status.state == PortState::Down) continue;
      entry.exits.resize(port.id.number + 1);
      entry.exits.back() = {index_of[peer->node], channel_from(cluster_, port)};
      has_hosts |= cluster_.node(peer->node).is_host_adapter();
    }
    if (has_hosts) leaves_[entry.node->subnet].push_back(index_of[entry.node->id]);
  }

  // Takes one step. Where the route ends here, that sets the visit's fate.
  void step(const Switch& here, const RouteGoal& goal, Visit& visit) {
    std::optional<std::uint8_t> exit = here.table->exit_port(goal.lid);
    if (!exit) exit = here.node->exit_port(goal.lid);
    const Exit way = exit && *exit < here.exits.size() ? here.exits[*exit] : Exit{};
    visit.round = round_;
    visit.exit = exit.value_or(0);
    visit.goes_to_switch = way.next != kNone;
    visit.fate = visit.goes_to_switch ? Fate::Walking : Fate::Fails;
    if (visit.goes_to_switch) return;
    if (way.channel != kNone && way.channel / 2 == goal.link) {
      visit.fate = Fate::Arrives;
    } else if (exit && (way.channel != kNone || join::leads_nowhere(*here.node, *exit))) {
      RouteSurvey::DeadEnd& dead_end = survey_.dead_ends[here.node->id];
      dead_end.destinations.push_back(goal.lid);
      dead_end.exits.insert(*exit);
    } else {
      ++survey_.unread_entries;
    }
  }

  void follow(std::uint32_t start, const RouteGoal& goal, std::size_t slot) {
    path_.clear();
    Visit* last = &visit_of(start, slot);
    for (std::uint32_t here = start; last->round != round_; last = &visit_of(here, slot)) {
      step(switches_[here], goal, *last);
      if (!last->goes_to_switch) break;
      const Exit& way = switches_[here].exits[last->exit];
      path_.push_back({last, &way});
      here = way.next;
    }
    if (last->fate == Fate::Walking) note_loop(last, goal.lid);
    const bool arrives = last->fate == Fate::Arrives;
    for (const auto& [visit, way] : path_) {
      visit->fate = arrives ? Fate::Arrives : Fate::Fails;
      const Visit& next = visit_of(way->next, slot);
      if (arrives && next.goes_to_switch) survey_.onward_ports[way->channel].set(next.exit);
    }
  }

  void note_loop(const Visit* again, Lid lid) {
    std::set<join::LinkId> links;
    for (auto passed = std::ranges::find(path_, again, &Passage::visit); passed != path_.end(); ++passed) {
      links.insert(passed->way->channel / 2);
    }
    survey_.loops[links].push_back(lid);
  }

  const join::Cluster& cluster_;
  std::vector<Switch> switches_;
  std::map<std::uint32_t, std::vector<std::uint32_t>> leaves_;  // by subnet
  std::size_t batch_size_ = 1;
  std::vector<Visit> visits_;  // for each switch, one for each goal of the batch
  std::vector<Passage> path_;
  std::uint32_t round_ = 0;
  RouteSurvey survey_;
};

// Every LID that a port claims. Only those of hosts in use have a link.
std::vector<RouteGoal> claimed_lids(const join::Cluster& cluster) {
  std::vector<RouteGoal> claims;
  for (const join::Node& node : cluster.nodes()) {
    for (const join::Port& port : node.ports) {
      const bool is_in_use = port.status.state == PortState::Active || port.status.state == PortState::Unknown;
      const join::LinkId link = node.is_host_adapter() && is_in_use ? port.link.value_or(kNone) : kNone;
      const int count = port.lid_count();
      for (int offset = 0; offset < count; ++offset) {
        claims.push_back({port.subnet, {static_cast<std::uint16_t>(port.status.lid->value + offset)}, link});
      }
      if (count > 0 && node.is_switch()) break;  // tools repeat a switch's one LID on each of its ports
    }
  }
  return claims;
}

// By subnet, and then by LID. A LID that two ports claim is a finding of its own, and its routes can be right for only
// one of them.
std::vector<RouteGoal> route_goals(const join::Cluster& cluster) {
  const auto address = [](const RouteGoal& goal) { return std::pair{goal.subnet, goal.lid}; };
  std::vector<RouteGoal> goals = claimed_lids(cluster);
  std::ranges::sort(goals, {}, address);
  for (std::size_t index = 1; index < goals.size(); ++index) {
    if (address(goals[index - 1]) == address(goals[index])) goals[index - 1].link = goals[index].link = kNone;
  }
  std::erase_if(goals, [](const RouteGoal& goal) { return goal.link == kNone; });
  return goals;
}

}  // namespace

RouteSurvey survey_routes(const join::Cluster& cluster) {
  const std::vector<RouteGoal> goals = route_goals(cluster);
  Surveyor surveyor(cluster);
  for (std::span<const RouteGoal> rest = goals; !rest.empty();) {
    std::size_t size = std::min(rest.size(), surveyor.batch_size());
    while (rest[size - 1].subnet != rest.front().subnet) --size;
    surveyor.follow_routes_to(rest.first(size));
    rest = rest.subspan(size);
  }
  return std::move(surveyor).result();
}

}  // namespace ibwhy::diagnose

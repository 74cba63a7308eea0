// Locates packet loss. Probing spreads outwards from the local port over links that it has found clean, so that a lost
// probe was lost on its last link. Where a probe is lost, the way up to that link is measured too.
#include <algorithm>
#include <map>
#include <set>

#include "model/devices.hpp"
#include "model/gap_kinds.hpp"
#include "scan/steps/steps.hpp"

namespace ibwhy::scan {
namespace {

// A link that loses 1% of round trips passes 500 probes once in 150 times; one that loses 1% each way, once in 20,000.
constexpr std::uint32_t kFirstProbes = 500;
constexpr std::uint32_t kProbesAfterLoss = 3000;
// Each loss costs a timeout. These many give the rate well enough, and tell it from a lossy approach's.
constexpr std::uint32_t kEnoughLost = 30;
constexpr std::uint32_t kEnoughLostBehindLoss = 120;
constexpr Duration kLongestWaitForLost = std::chrono::seconds(120) * Engine::kSmpWindow;

// Probes along one route, sent one after the other so that they never crowd each other out.
struct Series {
  std::uint32_t node = 0;  // at its end
  DirectedRoute route;
  Duration timeout{};
  std::uint32_t enough_lost = kEnoughLost;
  std::uint32_t sent = 0;
  std::uint32_t lost = 0;
};

struct LinkTrial {
  PortRef near;
  Series series;
};

struct Approach {
  DirectedRoute route;
  bool is_lossy = false;
};

class Prober {
 public:
  Prober(Survey& survey, std::optional<std::uint32_t> count) : survey_(survey), count_(count) {}

  void run() {
    reached_[0] = {};
    std::vector<std::uint32_t> frontier{0};
    while (!frontier.empty() && may_go_on()) {
      std::vector<LinkTrial> trials = trials_from(frontier);
      for (LinkTrial& trial : trials) send_next(trial.series);
      survey_.engine.run();
      record(trials, measure_approaches(trials));
      frontier = advance(trials);
    }
    if (!survey_.engine.is_interrupted()) note_unprobed_links();
  }

 private:
  bool may_go_on() const { return waited_ < kLongestWaitForLost && !survey_.engine.is_interrupted(); }

  bool is_cable(std::uint32_t node, const PortReading& port) {
    return port.peer && !is_aggregation_node(survey_.node(port.peer->node).identity) &&
           !is_aggregation_node(survey_.node(node).identity);
  }

  Series series_to(std::uint32_t node, const Approach& approach) {
    if (!approach.is_lossy) return {node, approach.route, survey_.courier.timeout_for(node)};
    return {node, approach.route, survey_.courier.quick_timeout_for(node), kEnoughLostBehindLoss};
  }

  std::vector<LinkTrial> trials_from(const std::vector<std::uint32_t>& frontier) {
    std::vector<LinkTrial> trials;
    for (const std::uint32_t node : frontier) {
      const Approach& approach = reached_.at(node);
      for (const PortReading& port : survey_.node(node).ports) {
        const PortRef near{node, port.number};
        const bool can_leave = is_switch(survey_.node(node)) || near == survey_.view.origin;
        if (!can_leave || !is_cable(node, port) || approach.route.size() >= kMostHops) continue;
        if (!tried_.insert(std::min(near, *port.peer)).second) continue;
        trials.push_back({near, series_to(port.peer->node, approach)});
        trials.back().series.route.push_back(static_cast<std::uint8_t>(port.number));
      }
    }
    return trials;
  }

  void send_next(Series& series, std::uint32_t at_least = 0) {
    const std::uint32_t wanted = count_.value_or(series.lost == 0 ? kFirstProbes : kProbesAfterLoss);
    if (series.sent >= std::max(wanted, at_least) || series.lost >= series.enough_lost || !may_go_on()) {
      if (at_least == 0) survey_.engine.count_done();
      return;
    }
    const auto tally = [this, &series, at_least](const Reply& reply) {
      has_port_failed_ |= reply.outcome == Outcome::Unsent;
      if (reply.outcome == Outcome::Unsent) return;
      ++series.sent;
      if (reply.outcome == Outcome::Silent) {
        ++series.lost;
        waited_ += reply.delay;
      }
      send_next(series, at_least);
    };
    survey_.engine.ask({kNodeInfo}, {series.route}, {series.timeout}, tally, Recipient{series.node});
  }

  // Even an approach that seemed clean: a slight loss can slip through, and must not be laid on the links behind it.
  std::map<std::uint32_t, Series> measure_approaches(const std::vector<LinkTrial>& trials) {
    std::map<std::uint32_t, Series> approaches;
    for (const LinkTrial& trial : trials) {
      const std::uint32_t node = trial.near.node;
      if (trial.series.lost == 0 || node == 0) continue;
      const auto [entry, is_new] = approaches.try_emplace(node, series_to(node, reached_.at(node)));
      if (is_new) send_next(entry->second, kProbesAfterLoss);
    }
    survey_.engine.run();
    return approaches;
  }

  void record(const std::vector<LinkTrial>& trials, const std::map<std::uint32_t, Series>& approaches) {
    for (const LinkTrial& trial : trials) {
      ProbeReading reading{trial.near.port, trial.series.sent, trial.series.lost};
      if (const auto approach = approaches.find(trial.near.node); approach != approaches.end()) {
        if (reading.lost != 0 && !may_go_on()) continue;  // its approach was not measured in full
        reading.approach_lost = approach->second.lost;
        reading.approach_sent = approach->second.lost != 0 ? approach->second.sent : 0;
      }
      if (reading.sent == 0) continue;
      survey_.node(trial.near.node).probes.push_back(reading);
      if (reading.lost != 0 || reading.sent >= count_.value_or(kFirstProbes)) {
        measured_.insert(std::min(trial.near, *survey_.port(trial.near).peer));
      }
    }
  }

  // A switch behind a lossy link waits until no cleaner way to any switch is left.
  std::vector<std::uint32_t> advance(const std::vector<LinkTrial>& trials) {
    std::vector<std::uint32_t> frontier;
    for (const LinkTrial& trial : trials) {
      const Series& series = trial.series;
      if (!is_switch(survey_.node(series.node)) || series.lost == series.sent) continue;
      if (series.lost != 0) {
        lossy_ways_.emplace(static_cast<double>(series.lost) / series.sent, series);
      } else if (reached_.try_emplace(series.node, Approach{series.route, reached_.at(trial.near.node).is_lossy})
                     .second) {
        frontier.push_back(series.node);
      }
    }
    while (frontier.empty() && !lossy_ways_.empty()) {
      const Series series = std::move(lossy_ways_.extract(lossy_ways_.begin()).mapped());
      if (reached_.try_emplace(series.node, Approach{series.route, true}).second) frontier.push_back(series.node);
    }
    return frontier;
  }

  void note_unprobed_links() {
    for (std::uint32_t node = 0; node < survey_.node_count(); ++node) {
      for (const PortReading& port : survey_.node(node).ports) {
        const PortRef near{node, port.number};
        if (!is_cable(node, port) || *port.peer < near || measured_.contains(near)) continue;
        survey_.miss(has_port_failed_ ? GapKind::ProbesPortFailed : GapKind::ProbesLostElsewhere, near);
      }
    }
  }

  Survey& survey_;
  std::optional<std::uint32_t> count_;
  std::map<std::uint32_t, Approach> reached_;
  std::multimap<double, Series> lossy_ways_;
  std::set<PortRef> tried_;  // links, by their lesser end
  std::set<PortRef> measured_;
  Duration waited_{};
  bool has_port_failed_ = false;
};

}  // namespace

void probe_links(Survey& survey, std::optional<std::uint32_t> count) {
  if (survey.view.nodes.empty()) return;
  std::size_t ends = 0;
  for (const NodeReading& node : survey.view.nodes) {
    ends += std::ranges::count_if(node.ports, [](const PortReading& port) { return port.peer.has_value(); });
  }
  survey.engine.begin_stage("Probing links", ends / 2);
  Prober(survey, count).run();
}

}  // namespace ibwhy::scan

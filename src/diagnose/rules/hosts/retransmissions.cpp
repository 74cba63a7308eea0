// What a host's connections had to send again since the earlier reading, and the congestion notices that they got.
// These count trouble anywhere on the way to any peer, so they never drain the host.
#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/history/tally.hpp"
#include "diagnose/rules/machines.hpp"
#include "diagnose/suspects.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose {
namespace {

struct PortGrowth {
  const HostPort* port = nullptr;
  Counters rise;
  std::optional<double> seconds;
  double packets = 0;  // that it sent; zero if that is not known

  std::uint64_t of(Counter counter) const { return rise.get(counter).value_or(0); }
  std::uint64_t lost() const {
    return std::max(
        {of(Counter::SequenceErrorsSent), of(Counter::SequenceErrorsReceived), of(Counter::EarlyRetransmissions)});
  }
  std::uint64_t resent() const { return std::max(lost(), of(Counter::AckTimeouts)); }
  bool has_share(std::uint64_t count, double share) const { return static_cast<double>(count) >= share * packets; }
};

constexpr auto kLossCounters = {Counter::AckTimeouts, Counter::RetriesExceeded, Counter::SequenceErrorsSent,
                                Counter::SequenceErrorsReceived, Counter::EarlyRetransmissions};
constexpr auto kNoticeCounters = {Counter::CongestionNotices, Counter::IgnoredCongestionNotices};

PortGrowth growth_of(const HostPort& port, const Context& context) {
  constexpr double kWordsInAPacket = 1024;
  PortGrowth own{.port = &port};
  for (const auto& counters : {kLossCounters, kNoticeCounters}) {
    for (const Counter counter : counters) {
      const std::optional<join::Growth> growth = context.earlier().growth(*port.port, counter);
      if (!growth) continue;
      own.rise.set(counter, growth->rise);
      own.seconds = growth->seconds;
    }
  }
  const auto sent = [&](Counter counter) {
    return static_cast<double>(context.earlier().growth(*port.port, counter).value_or(join::Growth{}).rise);
  };
  own.packets = std::max(sent(Counter::RdmaPacketsSent), sent(Counter::XmitData) / kWordsInAPacket);
  return own;
}

std::string words_for(const Counters& rise, std::initializer_list<Counter> counters) {
  std::vector<std::string> texts;
  for (const Counter counter : counters) {
    const std::uint64_t count = rise.get(counter).value_or(0);
    const std::string_view noun = quantity_of(counter).noun;
    const std::size_t end = std::min(noun.find(" in "), noun.size());  // the plural is of what stands before that
    if (count > 0) texts.push_back(counted(count, noun.substr(0, end)) + std::string(noun.substr(end)));
  }
  return listed(texts);
}

class TransportJudge {
 public:
  TransportJudge(const Machine& machine, std::vector<PortGrowth> ports, const Tally& tally, const Context& context,
                 Results& results)
      : machine_(machine), ports_(std::move(ports)), tally_(tally), context_(context), results_(results) {}

  void run() {
    for (const PortGrowth& own : ports_) {
      judge_losses(own);
      judge_notices(own);
    }
  }

 private:
  std::uint64_t limit_for(const PortGrowth& own) const {
    const double days = std::max(1.0, own.seconds.value_or(0) / kDaySeconds);
    return static_cast<std::uint64_t>(days * static_cast<double>(context_.settings.thresholds.new_retransmissions));
  }

  Candidate about(const char* symptom, const PortGrowth& own, std::initializer_list<Counter> counters) const {
    Candidate candidate = about_port(symptom, machine_, *own.port, context_.cluster);
    std::string text = "counted " + words_for(own.rise, counters) + since_earlier_reading(own.seconds);
    if (own.packets >= 1) text += ", and sent about " + counted(static_cast<std::uint64_t>(own.packets), "packet");
    candidate.facts = {fact_about(*own.port, text)};
    return candidate;
  }

  // Rails carry like shares of every job. So where most of the others were in use and lost little, the fault is on this
  // one.
  std::optional<Fact> contrast_to(const PortGrowth& own) const {
    constexpr std::uint64_t kTimesAsMany = 10;
    const std::size_t calm = std::ranges::count_if(ports_, [&](const PortGrowth& other) {
      return other.port->is_up() && other.resent() * kTimesAsMany <= own.resent() &&
             other.packets * kTimesAsMany >= own.packets;
    });
    if (2 * calm < ports_.size()) return std::nullopt;
    return Fact{fmt::format("{} of the host counted a tenth of that or less", counted(calm, "other port")), ""};
  }

  // One lost packet has a whole window sent again, so a rail is slowed at a far lower share than TCP would be. Ethernet
  // without PFC is meant to lose a few.
  bool loses_too_many(const PortGrowth& own, bool stands_out) const {
    constexpr double kShareOnOneRail = 1e-6;
    constexpr double kShareEverywhere = 1e-4;
    return own.lost() >= limit_for(own) && own.has_share(own.lost(), stands_out ? kShareOnOneRail : kShareEverywhere);
  }

  void judge_losses(const PortGrowth& own) {
    if (own.resent() == 0 && own.of(Counter::RetriesExceeded) == 0) return;
    const std::optional<Fact> contrast = own.resent() > 0 ? contrast_to(own) : std::nullopt;
    Candidate candidate = about(contrast ? "rail_retransmits" : "host_retransmits", own, kLossCounters);
    bool is_alarm = own.of(Counter::AckTimeouts) >= limit_for(own) || loses_too_many(own, contrast.has_value());
    if (contrast) {
      candidate.facts.push_back(*contrast);
      is_alarm |= add_earlier_timeouts(own, candidate);
    } else {
      candidate.suspects.erase(candidate.suspects.begin());  // its cable is no more suspect than any other on the way
    }
    if (!is_alarm) candidate.symptom = "connections_gave_up";
    if (is_alarm || own.of(Counter::RetriesExceeded) > 0) results_.add(std::move(candidate));
  }

  // Timeouts that are too few in each run add up, if it is always this rail that has them. Returns whether they do.
  bool add_earlier_timeouts(const PortGrowth& own, Candidate& candidate) {
    if (own.of(Counter::AckTimeouts) == 0) return false;
    PartEvent event = new_event(Happening::Retransmissions, candidate.suspects.front(), own.seconds, context_);
    event.rise.set(Counter::AckTimeouts, own.of(Counter::AckTimeouts));
    const PartEvent day = tally_.sum(event, kDaySeconds);
    results_.events.push_back(event);
    if (day.rise == event.rise || day.rise.get(Counter::AckTimeouts) < limit_for(own)) return false;
    candidate.facts.push_back(
        {"with those of earlier runs, " + words_for(day.rise, kLossCounters) + within(day.when), kHistorySource});
    return true;
  }

  // Notices are how a busy network is meant to work. A few go unheeded because their connection has just closed.
  void judge_notices(const PortGrowth& own) {
    constexpr double kBusyShare = 0.01;
    const std::uint64_t heeded = own.of(Counter::CongestionNotices);
    if (own.of(Counter::IgnoredCongestionNotices) >= std::max(limit_for(own), heeded)) {
      Candidate candidate = about("roce_congestion_ignored", own, kNoticeCounters);
      candidate.suspects.erase(candidate.suspects.begin());
      results_.add(std::move(candidate));
    } else if (heeded >= limit_for(own) && own.has_share(heeded, kBusyShare)) {
      results_.add(about("rail_is_told_to_slow_down", own, kNoticeCounters));
    }
  }

  const Machine& machine_;
  std::vector<PortGrowth> ports_;
  const Tally& tally_;
  const Context& context_;
  Results& results_;
};

bool has_counted_losses(const HostPort& port) {
  return std::ranges::any_of(kLossCounters,
                             [&](Counter counter) { return port.port->counter(counter).value_or(0) > 0; });
}

std::string rail_of(const Candidate& candidate) { return candidate.suspects.back().device; }

// Jobs keep traffic on its rail. So a port that is down explains the losses of that rail on other hosts, and where
// several hosts have them, no one cable of theirs is suspect.
void compare_across_hosts(const Context& context, std::vector<Candidate>& candidates) {
  constexpr std::size_t kMostDownPorts = 16;
  std::map<std::string, std::vector<Suspect>> down;
  for (const Machine& machine : context.cluster.machines()) {
    for (const HostPort& port : machine.rdma_ports()) {
      std::vector<Suspect>& on_rail = down[port.node->identity.device];
      if (port.is_down() && on_rail.size() < kMostDownPorts) on_rail.push_back(node_suspect(*port.node));
    }
  }
  std::map<std::string, std::size_t> hosts;
  for (const Candidate& candidate : candidates)
    hosts[rail_of(candidate)] += candidate.symptom == "rail_retransmits" ? 1 : 0;
  for (Candidate& candidate : candidates) {
    if (candidate.symptom != "rail_retransmits") continue;
    candidate.relies_on = down[rail_of(candidate)];
    if (hosts[rail_of(candidate)] == 1) continue;
    candidate.symptom = "shared_rail_retransmits";
    candidate.suspects.erase(candidate.suspects.begin());
  }
}

}  // namespace

void find_retransmissions(const Context& context, Results& results) {
  const Tally tally(Happening::Retransmissions, context);
  for (const Machine& machine : context.cluster.machines()) {
    const std::vector<HostPort> ports = machine.rdma_ports();
    std::vector<PortGrowth> grown;
    for (const HostPort& port : ports) {
      if (!port.port->aspects.has(Aspect::Transport)) continue;
      if (PortGrowth own = growth_of(port, context); !own.rise.empty()) {
        grown.push_back(std::move(own));
        results.compared.emplace_back(Aspect::Transport, port.node->id);
      } else if (has_counted_losses(port)) {
        results.not_checked.push_back(make_gap<GapKind::TransportCountersUndated>());
      }
    }
    TransportJudge(machine, std::move(grown), tally, context, results).run();
  }
  if (!results.candidates.empty()) compare_across_hosts(context, results.candidates);
}

}  // namespace ibwhy::diagnose

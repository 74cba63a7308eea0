// A job that fails on a seeded fabric for a known reason, among noise. It shares no code with the diagnosis.
#pragma once

#include <array>
#include <cmath>
#include <set>
#include <string_view>

#include "model/report.hpp"
#include "model/settings.hpp"
#include "support/random_fabric.hpp"

namespace ibwhy::test {

enum class Trouble : std::uint8_t { DeadHost, DeadHosts, HostCable, SwitchCable, Switch, HostAndCable, None };
inline constexpr std::array<std::string_view, 7> kTroubleNames{
    "a host dies", "2 to 10 hosts die",  "a host's cable", "a cable between switches",
    "a switch",    "a host and a cable", "random pairs"};

class RandomIncident {
 public:
  RandomIncident(std::uint64_t seed, Trouble trouble)
      : dice_(seed), fabric_(dice_, seed % 2 == 1, seed / 2 % 2 == 1), is_adaptive_(dice_.chance(25)) {
    start_job();
    plant(trouble);
    add_noise();
    const View before = fabric_.view;
    for (const PortRef cable : bad_cables_) leave_traces(cable);
    if (!bad_nodes_.empty() && dice_.chance(50)) restart(*bad_nodes_.begin());
    collect(before);
  }

  const Case& evidence() const { return evidence_; }
  Settings settings() const { return {.adaptive_routing = is_adaptive_}; }

  std::string circumstances() const {
    const std::vector<View>& views = evidence_.now.views;
    const char* of_fabric = !views.empty() && views.front().nodes[fabric_.far_end(fabric_.cables[0]).node].table.empty()
                                ? "no tables"
                                : "tables";
    return fmt::format(
        "{} pairs; {}; {}", std::ranges::count(evidence_.now.observations, "completion.error", &Observation::kind),
        is_ring_ ? "ring" : "all to all", views.empty() ? "log alone" : (is_adaptive_ ? "adaptive" : of_fabric));
  }

  bool is_guilty(const Suspect& suspect) const {
    const auto has_guid = [&](std::uint32_t node, Guid guid) { return fabric_.view.nodes[node].identity.guid == guid; };
    const auto is_bad_end = [&](const LinkEnd& end) {
      return std::ranges::any_of(guilty_ends_,
                                 [&](PortRef bad) { return has_guid(bad.node, end.guid) && bad.port == end.port; });
    };
    if (suspect.type == SuspectType::Link) return std::ranges::any_of(suspect.ends, is_bad_end);
    if (suspect.type == SuspectType::Switch)
      return std::ranges::any_of(bad_nodes_, [&](std::uint32_t node) { return has_guid(node, suspect.guid); });
    return std::ranges::any_of(guilty_ends_, [&](PortRef bad) {
      return (descriptions_[bad.node] + " ").starts_with(suspect.host + " " + suspect.device);
    });
  }

 private:
  struct Connection {
    std::size_t from = 0;  // hosts
    std::size_t to = 0;
    std::size_t rail = 0;
    std::vector<PortRef> exits;  // there and back
  };

  void connect(std::size_t from, std::size_t to, std::size_t rail) {
    const std::uint32_t one = fabric_.hosts[from].adapters[rail];
    const std::uint32_t other = fabric_.hosts[to].adapters[rail];
    Connection connection{from, to, rail, fabric_.way(one, other, is_adaptive_ ? &dice_ : nullptr)};
    for (const PortRef exit : fabric_.way(other, one, is_adaptive_ ? &dice_ : nullptr))
      connection.exits.push_back(exit);
    connections_.push_back(std::move(connection));
  }

  // On a block of hosts or on scattered ones; a ring on each rail, or anyone to anyone.
  void start_job() {
    const std::size_t size = dice_.between(8, std::min<std::size_t>(96, fabric_.hosts.size()));
    for (std::size_t host = 0; host < fabric_.hosts.size(); ++host) job_.push_back(host);
    if (dice_.chance(50)) {
      job_ = dice_.some_of(job_, size);
      std::ranges::sort(job_);
    } else {
      job_.erase(job_.begin(), job_.begin() + static_cast<std::ptrdiff_t>(dice_.below(job_.size() - size + 1)));
      job_.resize(size);
    }
    is_ring_ = dice_.chance(fabric_.rails() > 1 ? 65 : 25);
    for (std::size_t index = 0; index < size; ++index) {
      for (std::size_t rail = 0; is_ring_ && rail < fabric_.rails(); ++rail)
        connect(job_[index], job_[(index + 1) % size], rail);
      for (std::size_t other = 0; !is_ring_ && other < size; ++other) {
        if (other != index) connect(job_[index], job_[other], dice_.below(fabric_.rails()));
      }
    }
    for (const NodeReading& node : fabric_.view.nodes) descriptions_.push_back(node.identity.description);
  }

  void fail(const Connection& connection) {
    Fields fields{{"host", fabric_.hosts[connection.from].name},
                  {"peer", fabric_.hosts[connection.to].name},
                  {"status", std::uint64_t{12}}};
    if (fabric_.rails() > 1) fields.set("device", RandomFabric::device_of(connection.rail));
    log({.kind = "completion.error", .symptom = "completion_error", .fields = std::move(fields)});
  }

  void log(Observation message) {
    message.source = {"job.out", evidence_.now.observations.size() + 1};
    message.excerpt = "a line of the job";
    evidence_.now.observations.push_back(std::move(message));
  }

  // The job is killed before all that will fail have said so.
  template <typename Fails>
  void fail_some(Fails fails) {
    std::vector<const Connection*> failing;
    for (const Connection& connection : connections_) {
      if (fails(connection)) failing.push_back(&connection);
    }
    const std::size_t count = dice_.one_of<std::size_t>({1, 2, 4, 6, 10, 15, 25, 40});
    for (const Connection* connection : dice_.some_of(failing, count)) fail(*connection);
  }

  void blame_cable(PortRef end) { guilty_ends_.insert({end, fabric_.far_end(end)}); }

  void kill_host(std::size_t host) {
    for (const std::uint32_t adapter : fabric_.hosts[host].adapters) blame_cable({adapter, 1});
    // Its process may be stuck and not dead, and then its own sends fail too.
    const bool complains = dice_.chance(20);
    fail_some([&](const Connection& one) { return one.to == host || (complains && one.from == host); });
  }

  // One that the job uses, or a host's if it uses no other.
  PortRef used_exit(bool is_between_switches) {
    std::vector<PortRef> exits;
    for (const Connection& connection : connections_) {
      for (const PortRef exit : connection.exits) {
        const bool is_between = fabric_.is_switch(exit.node) && fabric_.is_switch(fabric_.far_end(exit).node);
        if (is_between_switches ? is_between : !fabric_.is_switch(exit.node)) exits.push_back(exit);
      }
    }
    return exits.empty() ? connections_.front().exits.front() : dice_.one_of(exits);
  }

  void break_cable(PortRef end) {
    blame_cable(end);
    bad_cables_.push_back(end);
    const PortRef far = fabric_.far_end(end);
    fail_some([&](const Connection& one) {
      return std::ranges::count(one.exits, end) + std::ranges::count(one.exits, far) > 0;
    });
  }

  void break_switch(std::uint32_t node) {
    bad_nodes_.insert(node);
    fail_some([&](const Connection& one) { return std::ranges::count(one.exits, node, &PortRef::node) > 0; });
  }

  void plant(Trouble trouble) {
    const bool has_one_host = trouble == Trouble::DeadHost || trouble == Trouble::HostAndCable;
    const std::size_t dead =
        trouble == Trouble::DeadHosts ? dice_.between(2, std::min<std::size_t>(10, job_.size() / 4)) : 0;
    for (const std::size_t host : dice_.some_of(job_, has_one_host ? 1 : dead)) kill_host(host);
    if (trouble == Trouble::HostCable) break_cable(used_exit(false));
    if (trouble == Trouble::SwitchCable || trouble == Trouble::HostAndCable) break_cable(used_exit(true));
    if (trouble == Trouble::Switch) break_switch(fabric_.far_end(used_exit(true)).node);
    std::size_t strays = dice_.chance(35) ? dice_.between(1, 3) : 0;
    if (trouble == Trouble::None) strays = dice_.one_of<std::size_t>({2, 3, 5, 10, 20, 50, 100, 200});
    for (const Connection& connection : dice_.some_of(connections_, strays)) fail(connection);
  }

  // From 100 to 25,000, as often in each decade.
  std::uint64_t error_count() { return std::lround(100 * std::pow(250, static_cast<double>(dice_.below(100)) / 100)); }

  void count(PortRef end, Counter counter, std::uint64_t more) {
    Counters& counters = fabric_.port(end).counters;
    counters.set(counter, counters.get(counter).value_or(0) + more);
  }

  void bounce(PortRef cable) {
    for (const PortRef end : {cable, fabric_.far_end(cable)}) count(end, Counter::LinkDowned, 1);
  }

  // Old counts on sound cables, half of them in the job's own way.
  void add_noise() {
    const auto any_cable = [&] {
      return dice_.chance(50) ? dice_.one_of(fabric_.cables) : used_exit(dice_.chance(50));
    };
    for (std::size_t left = dice_.below(5); left > 0; --left) {
      const PortRef cable = any_cable();  // compilers differ in the order of a call's arguments
      count(cable, Counter::SymbolErrors, error_count());
    }
    for (std::size_t left = dice_.one_of<std::size_t>({0, 0, 1, 3, 12}); left > 0; --left) bounce(any_cable());
  }

  // A quarter of the bad cables leave none.
  void leave_traces(PortRef cable) {
    const std::size_t trace = dice_.below(4);
    if (trace == 0) count(cable, Counter::SymbolErrors, 10 * error_count() % 60'000);
    if (trace == 1 || trace == 2) bounce(cable);
    if (trace != 2 || fabric_.is_switch(cable.node)) return;
    const std::string& description = descriptions_[cable.node];
    const std::size_t space = description.find(' ');
    log({.kind = "async.error",
         .symptom = "port_error_event",
         .fields = {{"host", description.substr(0, space)},
                    {"device", description.substr(space + 1)},
                    {"port", std::uint64_t{1}}}});
  }

  void restart(std::uint32_t node) {
    for (PortReading& port : fabric_.view.nodes[node].ports) {
      if (!port.peer) continue;
      count(*port.peer, Counter::LinkDowned, 1);
      for (const Counter counter : {Counter::SymbolErrors, Counter::LinkDowned}) port.counters.set(counter, 0);
    }
  }

  // The log alone, or with a scan, which may lack the tables and may have an earlier one beside it.
  void collect(View before) {
    for (const std::size_t host : is_ring_ ? job_ : std::vector<std::size_t>())
      log({.fields = {{"host", fabric_.hosts[host].name}}});
    evidence_.time = *fabric_.view.time;
    if (dice_.chance(15)) return;
    const bool has_tables = !dice_.chance(15);
    for (View* view : {&fabric_.view, &before}) {
      for (NodeReading& node : view->nodes) node.table = has_tables && view != &before ? node.table : ForwardingTable();
    }
    evidence_.now.views = {fabric_.view};
    before.time->seconds -= 600;
    if (dice_.chance(50)) evidence_.before.views = {std::move(before)};
  }

  Dice dice_;
  RandomFabric fabric_;
  bool is_adaptive_;
  bool is_ring_ = false;
  std::vector<std::size_t> job_;
  std::vector<Connection> connections_;
  std::vector<std::string> descriptions_;
  std::set<PortRef> guilty_ends_;
  std::set<std::uint32_t> bad_nodes_;
  std::vector<PortRef> bad_cables_;
  Case evidence_;
};

// The findings that say why the job failed, as against those that only report the noise.
inline std::vector<const Finding*> blames_in(const Report& report) {
  std::vector<const Finding*> blames;
  for (const Finding& finding : report.findings) {
    const auto is_retry = [](const std::string& victim) { return victim.find("retry-exceeded") != std::string::npos; };
    if (finding.id == "transport.retry_exceeded" || std::ranges::any_of(finding.explains, is_retry))
      blames.push_back(&finding);
  }
  return blames;
}

}  // namespace ibwhy::test

// A host's port that is slower than similar ones: the same port on hosts of its family, or else its twins in the host.
// Where a topology shows the link, the fabric's rules know more and judge it instead.
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/majority.hpp"
#include "base/strings.hpp"
#include "diagnose/rates.hpp"
#include "diagnose/rules/hosts/rail_count.hpp"

namespace ibwhy::diagnose {
namespace {

bool has_rate(const HostPort& port) { return port.is_up() && port.status.rate.is_known(); }

// An Ethernet port's lanes are made up from its total, and one lane is as good as four.
bool has_exact_rate(const HostPort& port) { return !port.status.is_rate_total_only && !port.is_ethernet(); }

bool has_fallen_back(const HostPort& port) { return !port.is_ethernet() && is_fallback(port.status.rate); }

std::string rate_text(const HostPort& port) {
  const int gigabits = port.gigabits();
  return !has_exact_rate(port) ? fmt::format("{} Gb/s", gigabits)
                               : fmt::format("{} Gb/s ({})", gigabits, to_string(port.status.rate));
}

// The port is among them. Ports that answer to different managers are on different fabrics, and need not be alike;
// unless each of many has a manager of its own, as where every rail is a subnet.
std::vector<HostPort> twins_of(const Machine& machine, const HostPort& port) {
  constexpr std::size_t kManySubnets = 4;
  const auto manager_of = [](const HostPort& one) { return one.status.sm_lid.value_or(Lid{}); };
  const auto is_bond = [&](const HostPort& one) { return machine.wires_of(one).size() > 1; };
  std::vector<HostPort> twins;
  std::set<Lid> managers;
  for (const HostPort& other : port.is_ethernet() ? machine.roce_ports : machine.ports) {
    if (!has_rate(other) || other.model() != port.model() || is_bond(other) != is_bond(port)) continue;
    twins.push_back(other);
    managers.insert(manager_of(other));
  }
  if (managers.size() < std::max(twins.size(), kManySubnets))
    std::erase_if(twins, [&](const HostPort& other) { return manager_of(other) != manager_of(port); });
  return twins;
}

Candidate slow_port(const Machine& machine, const HostPort& port, const std::string& comparison, Severity severity,
                    const Context& context) {
  Candidate candidate = about_port("host_port_slow", machine, port, context.cluster);
  candidate.severity = severity;
  candidate.details.set("rate", rate_text(port));
  candidate.facts = {fact_about(port, fmt::format("runs at {}; {}", rate_text(port), comparison))};
  return candidate;
}

std::string votes_text(const Majority<int>& rates, int gigabits, const char* whom) {
  return fmt::format("{} of {} {} at {} Gb/s", with_commas(rates.votes(gigabits)), with_commas(rates.total()), whom,
                     gigabits);
}

// Whether --expect-ports is met without this port, which is then no rail.
bool is_beyond_expectation(const Machine& machine, const HostPort& port, const Context& context) {
  const std::size_t wanted = context.settings.expected_ports.count;
  const std::size_t faster =
      std::ranges::count_if(machine.rails(), [&](const HostPort& other) { return other.gigabits() > port.gigabits(); });
  return !port.is_rail() || (wanted > 0 && faster >= wanted);
}

// How grave it is that twins run twice as fast. Without the board, they may be other cards with the same chip.
Severity halving_severity(const Machine& machine, const HostPort& port, const Context& context) {
  std::vector<HostPort> faster = twins_of(machine, port);
  const std::size_t others =
      std::erase_if(faster, [&](const HostPort& twin) { return twin.gigabits() < 2 * port.gigabits(); });
  if (faster.empty() || port.model().second.empty() || is_beyond_expectation(machine, port, context))
    return Severity::Info;
  // The second port of each card may be cabled to something slower.
  if (std::ranges::count(faster, port.position(), &HostPort::position) == 0) return Severity::Info;
  if (faster.size() > others) return Severity::Critical;
  // So may one card of two. Among more, the operator's word that they are all rails settles it.
  const bool is_a_rail = context.settings.expected_ports.is_given() && faster.size() + others > 2;
  return is_a_rail ? Severity::Critical : Severity::Warning;
}

void judge_by_configuration(const Machine& machine, const HostPort& port, Rate expected, const Context& context,
                            Results& results) {
  if (!below_expected(port.status.rate, !has_exact_rate(port), expected)) return;
  const Severity severity = std::max(Severity::Warning, halving_severity(machine, port, context));
  results.add(slow_port(machine, port, "the configuration expects " + to_string(expected), severity, context));
}

void judge_by_twins(const Machine& machine, const HostPort& port, const Context& context, Results& results) {
  const std::vector<HostPort> twins = twins_of(machine, port);
  Majority<int> rates;
  for (const HostPort& twin : twins) rates.add(twin.gigabits());
  Severity severity = halving_severity(machine, port, context);
  if (port.gigabits() >= rates.leader() && severity == Severity::Info) {
    if (has_lost_lanes(port.status.rate) && has_exact_rate(port))
      results.add(slow_port(machine, port, "cables have four lanes, or two if split", Severity::Warning, context));
    return;
  }
  // Hosts often have a slower rail or two for storage, and some tools do not show that those are other cards.
  const bool stands_out = port.model() != join::CardModel{} && rates.is_clear() && rates.votes(port.gigabits()) == 1;
  if (stands_out || has_fallen_back(port)) severity = std::max(severity, Severity::Warning);
  const int usual =
      port.gigabits() < rates.leader() ? rates.leader() : std::ranges::max(twins, {}, &HostPort::gigabits).gigabits();
  results.add(slow_port(machine, port, votes_text(rates, usual, "similar ports in the host run"), severity, context));
}

void judge_port(const Machine& machine, const HostPort& port, const Majority<int>& rail, const Context& context,
                Results& results) {
  // The configuration names rates of InfiniBand.
  if (const ExpectedRate* expected = port.is_ethernet() ? nullptr : expected_rate({port.node}, context.settings)) {
    judge_by_configuration(machine, port, expected->rate, context, results);
  } else if (rail.is_clear() && port.gigabits() < rail.leader()) {
    const bool is_halved = 2 * port.gigabits() <= rail.leader() && !is_beyond_expectation(machine, port, context);
    results.add(slow_port(machine, port, votes_text(rail, rail.leader(), "similar hosts run that port"),
                          is_halved ? Severity::Critical : Severity::Warning, context));
  } else if (!rail.is_clear() || has_fallen_back(port)) {
    judge_by_twins(machine, port, context, results);
  }
}

// Returns the ports that it has accused.
std::vector<HostPort> judge_by_expected_ports(const Machine& machine, const Context& context, Results& results) {
  const RailCount count = count_rails(machine, context);
  if (count.lacking <= count.down.size()) return {};
  const std::string why = fmt::format("--expect-ports asks for {} Gb/s", context.settings.expected_ports.gigabits);
  for (const HostPort& port : count.slow) results.add(slow_port(machine, port, why, Severity::Critical, context));
  return count.slow;
}

}  // namespace

void find_slow_host_ports(const Context& context, Results& results) {
  const std::vector<Machine>& machines = context.cluster.machines();
  SimilarHosts<std::pair<join::Rail, join::CardModel>, int> rates;
  for (const Machine& machine : machines) {
    for (const HostPort& port : machine.rdma_ports()) {
      if (has_rate(port)) rates.add(machine, {port.rail(), port.model()}, port.gigabits());
    }
  }
  for (const Machine& machine : machines) {
    const std::vector<HostPort> accused = judge_by_expected_ports(machine, context, results);
    for (const HostPort& port : machine.rdma_ports()) {
      if (!machine.has_settled(port, context.settings.thresholds)) continue;
      if (!has_rate(port) || port.port->link || std::ranges::count(accused, port.port, &HostPort::port) > 0) continue;
      judge_port(machine, port, rates.at(machine, {port.rail(), port.model()}), context, results);
    }
  }
}

}  // namespace ibwhy::diagnose

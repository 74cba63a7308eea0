// A host's port that is slower than its like: the same port on hosts of its family, or else its twins in the host.
// Where a topology shows the link, the fabric's rules know more and judge it instead.
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/strings.hpp"
#include "diagnose/rules/hosts/rails.hpp"
#include "diagnose/rules/majority.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose {
namespace {

bool has_rate(const HostPort& port) { return port.is_up() && port.status.rate.is_known(); }
bool is_total_only(const HostPort& port) { return port.sighting.view->tool == "ibstat"; }

std::string rate_text(const HostPort& port) {
  const int gigabits = port.gigabits();
  return is_total_only(port) ? fmt::format("{} Gb/s", gigabits)
                             : fmt::format("{} Gb/s ({})", gigabits, to_string(port.status.rate));
}

// No one designs for these: a link falls back to one lane, or to the speed at which training starts.
bool is_fallback(Rate rate) { return (rate.lanes == 1 && rate.speed < Speed::NDR) || rate.speed == Speed::SDR; }

using Rail = std::tuple<std::string, CardModel, std::string, int>;  // family of hosts, model, device and port
Rail rail_of(const Machine& machine, const HostPort& port) {
  return {name_family(machine.name), model_of(port), port.node->identity.device, port.port->id.number};
}

// The port is among them. Ports that answer to different managers are on different fabrics, and need not be alike;
// unless each of many has a manager of its own, as where every rail is a subnet.
std::vector<HostPort> twins_of(const Machine& machine, const HostPort& port) {
  constexpr std::size_t kManySubnets = 4;
  const auto manager_of = [](const HostPort& one) { return one.status.sm_lid.value_or(Lid{}); };
  std::vector<HostPort> twins;
  std::set<Lid> managers;
  for (const HostPort& other : machine.ports) {
    if (!has_rate(other) || model_of(other) != model_of(port)) continue;
    twins.push_back(other);
    managers.insert(manager_of(other));
  }
  if (managers.size() < std::max(twins.size(), kManySubnets))
    std::erase_if(twins, [&](const HostPort& other) { return manager_of(other) != manager_of(port); });
  return twins;
}

Candidate slow_port(const HostPort& port, const std::string& comparison, Severity severity, const Context& context) {
  Candidate candidate = about_port("host_port_slow", port, context.cluster);
  candidate.severity = severity;
  candidate.details.set("rate", rate_text(port));
  candidate.facts = {port.fact(fmt::format("runs at {}; {}", rate_text(port), comparison))};
  return candidate;
}

std::string like_text(const Majority<int>& like, int gigabits, const char* whom) {
  return fmt::format("{} of {} {} at {} Gb/s", with_commas(like.votes(gigabits)), with_commas(like.total()), whom,
                     gigabits);
}

// Whether --expect-ports is met without this port, which is then no rail.
bool is_beyond_expectation(const Machine& machine, const HostPort& port, const Context& context) {
  const std::size_t wanted = context.settings.expected_ports.count;
  const RailCount count = count_rails(machine, context);
  const std::size_t faster =
      std::ranges::count_if(count.rails, [&](const HostPort& other) { return other.gigabits() > port.gigabits(); });
  return !may_be_a_rail(port, count, context.settings) || (wanted > 0 && faster >= wanted);
}

// How grave it is that twins run twice as fast. Without the board, they may be other cards with the same chip.
Severity halving_severity(const Machine& machine, const HostPort& port, const Context& context) {
  std::vector<HostPort> faster = twins_of(machine, port);
  const std::size_t others =
      std::erase_if(faster, [&](const HostPort& twin) { return twin.gigabits() < 2 * port.gigabits(); });
  if (faster.empty() || model_of(port).second.empty() || is_beyond_expectation(machine, port, context))
    return Severity::Info;
  // The second port of each card may be cabled to something slower.
  if (std::ranges::count(faster, position_of(port), position_of) == 0) return Severity::Info;
  if (faster.size() > others) return Severity::Critical;
  // So may one card of two. Among more, the operator's word that they are all rails settles it.
  const bool is_a_rail = context.settings.expected_ports.is_given() && faster.size() + others > 2;
  return is_a_rail ? Severity::Critical : Severity::Warning;
}

const ExpectedRate* configured_rate(const HostPort& port, const Settings& settings) {
  const auto found = std::ranges::find_if(settings.expected_rates,
                                          [&](const ExpectedRate& entry) { return port.node->is_called(entry.nodes); });
  return found == settings.expected_rates.end() ? nullptr : &*found;
}

void judge_by_configuration(const Machine& machine, const HostPort& port, Rate expected, const Context& context,
                            Results& results) {
  const Rate rate = port.status.rate;
  const bool is_slow = is_total_only(port) ? expected.is_known() && port.gigabits() < nominal_gigabits(expected)
                                           : rate.lanes < expected.lanes || rate.speed < expected.speed;
  if (!is_slow) return;
  const Severity severity = std::max(Severity::Warning, halving_severity(machine, port, context));
  results.add(slow_port(port, "the configuration expects " + to_string(expected), severity, context));
}

void judge_by_twins(const Machine& machine, const HostPort& port, const Context& context, Results& results) {
  const Rate rate = port.status.rate;
  const std::vector<HostPort> twins = twins_of(machine, port);
  Majority<int> rates;
  for (const HostPort& twin : twins) rates.add(twin.gigabits());
  Severity severity = halving_severity(machine, port, context);
  if (port.gigabits() >= rates.leader() && severity == Severity::Info) {
    if (rate.lanes == 1 && is_fallback(rate) && !is_total_only(port))
      results.add(slow_port(port, "cables have four lanes, or two if split", Severity::Warning, context));
    return;
  }
  // Hosts often have a slower rail or two for storage, and some tools do not show that those are other cards.
  const bool stands_out = model_of(port) != CardModel{} && rates.is_clear() && rates.votes(port.gigabits()) == 1;
  if (stands_out || is_fallback(rate)) severity = std::max(severity, Severity::Warning);
  const int usual =
      port.gigabits() < rates.leader() ? rates.leader() : std::ranges::max(twins, {}, &HostPort::gigabits).gigabits();
  results.add(slow_port(port, like_text(rates, usual, "like ports in the host run"), severity, context));
}

void judge_port(const Machine& machine, const HostPort& port, const Majority<int>& rail, const Context& context,
                Results& results) {
  if (const ExpectedRate* expected = configured_rate(port, context.settings)) {
    judge_by_configuration(machine, port, expected->rate, context, results);
  } else if (rail.is_clear() && port.gigabits() < rail.leader()) {
    const bool is_halved = 2 * port.gigabits() <= rail.leader() && !is_beyond_expectation(machine, port, context);
    results.add(slow_port(port, like_text(rail, rail.leader(), "like hosts run that port"),
                          is_halved ? Severity::Critical : Severity::Warning, context));
  } else if (!rail.is_clear() || is_fallback(port.status.rate)) {
    judge_by_twins(machine, port, context, results);
  }
}

// Returns the ports that it has accused.
std::vector<HostPort> judge_by_expected_ports(const Machine& machine, const Context& context, Results& results) {
  const RailCount count = count_rails(machine, context);
  if (count.lacking <= count.down.size()) return {};
  const std::string why = fmt::format("--expect-ports asks for {} Gb/s", context.settings.expected_ports.gigabits);
  for (const HostPort& port : count.slow) results.add(slow_port(port, why, Severity::Critical, context));
  return count.slow;
}

}  // namespace

void find_slow_host_ports(const Context& context, Results& results) {
  const std::vector<Machine> machines = machines_of(context.cluster);
  std::map<Rail, Majority<int>> rails;
  for (const Machine& machine : machines) {
    for (const HostPort& port : machine.ports) {
      if (has_rate(port) && !machine.name.empty()) rails[rail_of(machine, port)].add(port.gigabits());
    }
  }
  for (const Machine& machine : machines) {
    const std::vector<HostPort> accused = judge_by_expected_ports(machine, context, results);
    for (const HostPort& port : machine.ports) {
      if (!machine.has_settled(port, context.settings.thresholds)) continue;
      if (!has_rate(port) || port.port->link || std::ranges::count(accused, port.port, &HostPort::port) > 0) continue;
      judge_port(machine, port, rails[rail_of(machine, port)], context, results);
    }
  }
}

}  // namespace ibwhy::diagnose

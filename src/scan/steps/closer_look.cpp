// What else a port's firmware knows: its diagnosis, its module, its FEC histogram, and why its link last went down.
#include "model/panel.hpp"
#include "scan/steps/port_numbers.hpp"
#include "scan/steps/steps.hpp"
#include "scan/wire/register_layouts.hpp"

namespace ibwhy::scan {
namespace {

using SignalDecoder = std::function<bool(const std::uint8_t* read, SignalReading& signal)>;

bool decode_into(Survey& survey, PortRef port, const std::uint8_t* read, const SignalDecoder& decode) {
  const SignalReading* known = survey.node(port.node).find_signal(port.port);
  SignalReading signal = known != nullptr ? *known : SignalReading{.port = port.port};
  if (!decode(read, signal)) return false;
  survey.node(port.node).signal_of(port.port) = std::move(signal);
  return true;
}

// Older firmware lacks some pages, which is not worth a word.
void read_page(Survey& survey, PortRef port, const RegisterRequest& request, SignalDecoder decode) {
  ask_register(survey, port, request, [&survey, port, decode = std::move(decode)](const RegisterReply& reply) {
    if (reply.data != nullptr && !decode_into(survey, port, reply.data, decode))
      survey.skip(GapKind::RegistersSenseless, port);
    if (reply.trouble == Trouble::Unanswered) survey.skip(GapKind::RegistersUnanswered, port);
  });
}

void read_module_page(Survey& survey, PortRef port, PortAddress address, ModuleLanes lanes, bool asks_for_microwatts) {
  const RegisterRequest request = asks_for_microwatts ? RegisterRequest::module_in_microwatts(address)
                                                      : RegisterRequest::page(address, Page::Module);
  ask_register(survey, port, request, [=, &survey](const RegisterReply& reply) {
    if (reply.trouble == Trouble::BadParameter && asks_for_microwatts) {
      read_module_page(survey, port, address, lanes, false);
      return;
    }
    survey.engine.count_done();
    const auto decode = [&](const std::uint8_t* read, SignalReading& signal) {
      return decode_module(read, lanes, signal);
    };
    const bool is_read = reply.data != nullptr && decode_into(survey, port, reply.data, decode);
    if (!is_read && has_link(survey.port(port).status)) survey.skip(GapKind::ModulesUnread, port);
  });
}

// A module's page shows all of its lanes, and several ports may share it: a switch's two, or two adapters of a host.
void read_module(Survey& survey, PortRef port, PortAddress address) {
  const NodeReading& node = survey.node(port.node);
  const PortStatus& status = survey.port(port).status;
  const int count = has_link(status) ? status.rate.lanes : 0;
  if (is_switch(node)) {
    const std::optional<int> first = first_module_lane(node.identity, port.port);
    read_module_page(survey, port, address, first ? ModuleLanes{*first, count} : ModuleLanes{}, true);
    return;
  }
  ask_register(survey, port, RegisterRequest::module_lanes(address.number), [=, &survey](const RegisterReply& reply) {
    const std::optional<int> first = reply.data != nullptr ? decode_first_lane(reply.data) : std::nullopt;
    read_module_page(survey, port, address, {first.value_or(0), count, !first}, true);
  });
}

void read_histogram(Survey& survey, PortRef port, PortAddress address) {
  ask_register(survey, port, RegisterRequest::histogram_bins(address), [=, &survey](const RegisterReply& reply) {
    const auto bins = reply.data != nullptr ? decode_histogram_bins(reply.data) : std::nullopt;
    if (!bins) return;
    read_page(
        survey, port, RegisterRequest::counters(address, CounterGroup::Histogram),
        [bins](const std::uint8_t* read, SignalReading& signal) { return decode_histogram(read, *bins, signal); });
  });
}

bool has_module_reading(const Survey& survey, PortRef port) {
  const SignalReading* signal = survey.view.nodes[port.node].find_signal(port.port);
  return signal != nullptr && signal->medium != Medium::Unknown;
}

}  // namespace

void look_closer(Survey& survey, const std::set<PortRef>& ports) {
  survey.engine.begin_stage("Looking closer at some ports", 0);
  for (const PortRef port : ports) {
    const std::optional<PortAddress> address = register_address(survey, port);
    if (!address || survey.node(port.node).find_port(port.port) == nullptr) continue;
    read_page(survey, port, RegisterRequest::page(*address, Page::LinkDown), decode_link_down);
    read_page(survey, port, RegisterRequest::page(*address, Page::Diagnosis), decode_diagnosis);
    if (!has_module_reading(survey, port)) read_module(survey, port, *address);
    if (!has_link(survey.port(port).status)) continue;
    read_page(survey, port, RegisterRequest::page(*address, Page::State), decode_correction);
    read_histogram(survey, port, *address);
  }
  survey.registers.work();
}

void read_modules(Survey& survey) {
  std::size_t total = 0;
  for (std::uint32_t node = 0; node < survey.node_count(); ++node) {
    for (const PortReading& port : survey.node(node).ports) {
      const std::optional<PortAddress> address = register_address(survey, {node, port.number});
      if (!address || port.number == 0 || survey.is_internal(port)) continue;
      read_module(survey, {node, port.number}, *address);
      ++total;
    }
  }
  survey.engine.begin_stage("Reading modules", total);
  survey.registers.work();
}

}  // namespace ibwhy::scan

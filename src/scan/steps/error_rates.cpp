// The bit error rates of every port that has link: one request for each. This also settles how each switch numbers its
// ports. Firmware that ignored the kind of number would answer about other ports. So one reply about a port that does
// not exist or has no link casts doubt on all of that switch's, and so does the same reply to both kinds of number.
#include <algorithm>
#include <memory>

#include "scan/steps/port_numbers.hpp"
#include "scan/steps/steps.hpp"
#include "scan/wire/register_layouts.hpp"

namespace ibwhy::scan {
namespace {

constexpr std::size_t kPortsForOneDoubt = 8;  // a link may have gone down since it was found

// Whether the second reading can be the first one a moment later. Two ports differ in how many errors they have had.
bool may_be_same_port(const SignalReading& first, const SignalReading& second) {
  constexpr double kLongestPause = 30;
  constexpr double kSlack = 100;
  const double pause = *second.seconds - *first.seconds;
  const auto before = static_cast<double>(first.raw_errors.value_or(0));
  const double more = static_cast<double>(second.raw_errors.value_or(0)) - before;
  return pause >= 0 && pause < kLongestPause && more >= 0 &&
         more <= kSlack * (1 + (before * (pause + 1e-3) / *first.seconds));
}

class RateReader : public std::enable_shared_from_this<RateReader> {
 public:
  RateReader(Survey& survey, std::uint32_t node, std::vector<int> ports)
      : survey_(survey), node_(node), ports_(std::move(ports)) {}

  void ask_next() {
    for (; next_ < ports_.size(); ++next_) {
      const std::optional<PortAddress> address = register_address(survey_, port());
      if (!address) {
        unread_.emplace_back(GapKind::RegistersRefused, port());
        continue;
      }
      ask_register(survey_, port(), RegisterRequest::counters(*address, CounterGroup::ErrorRates),
                   [self = shared_from_this()](const RegisterReply& reply) { self->take(reply); });
      return;
    }
    if (is_switch(node()) && !node().signals.empty() && !std::exchange(has_sought_map_, true)) {
      cross_check();
    } else {
      finish();
    }
  }

 private:
  PortRef port() const { return {node_, ports_[next_]}; }
  NodeReading& node() { return survey_.node(node_); }

  void take(const RegisterReply& reply) {
    survey_.engine.count_done();
    const bool is_doubtful =
        reply.data != nullptr ? !has_received_bits(reply.data) : reply.trouble != Trouble::Unanswered;
    if (is_doubtful && is_switch(node()) && !std::exchange(has_sought_map_, true)) {
      read_local_ports(survey_, node_, [self = shared_from_this()] { self->go_on_after_map(); });
      return;
    }
    if (reply.trouble == Trouble::Unsupported) {
      abandon();
      return;
    }
    note(reply);
    if (is_doubtful && is_switch(node()) && ++doubts_ * kPortsForOneDoubt > ports_.size()) {
      abandon();
      return;
    }
    ++next_;
    ask_next();
  }

  void note(const RegisterReply& reply) {
    SignalReading signal{.port = port().port};
    if (reply.data != nullptr && decode_error_rates(reply.data, signal)) {
      node().signals.push_back(std::move(signal));
    } else if (reply.trouble == Trouble::Unanswered) {
      unread_.emplace_back(GapKind::RegistersUnanswered, port());
    } else {
      unread_.emplace_back(
          reply.trouble == Trouble::BadParameter ? GapKind::RegistersRefused : GapKind::RegistersSenseless, port());
    }
  }

  void cross_check() {
    const RegisterRequest as_local = RegisterRequest::counters({node().signals.back().port}, CounterGroup::ErrorRates);
    ask_register(survey_, {node_, 0}, as_local, [self = shared_from_this()](const RegisterReply& reply) {
      SignalReading local;
      const bool is_same = reply.data != nullptr && decode_error_rates(reply.data, local) &&
                           may_be_same_port(self->node().signals.back(), local);
      if (is_same) {
        read_local_ports(self->survey_, self->node_, [self] { self->start_again_or_abandon(); });
      } else {
        self->finish();
      }
    });
  }

  void start_again_or_abandon() {
    if (survey_.notes[node_].local_ports.empty()) {
      abandon();
    } else {
      go_on_after_map();
    }
  }

  void go_on_after_map() {
    if (!survey_.notes[node_].local_ports.empty()) {
      node().signals.clear();
      unread_.clear();
      next_ = 0;
    }
    ask_next();
  }

  void abandon() {
    node().signals.clear();
    survey_.notes[node_].registers = Registers::NotByPort;
    survey_.skip(GapKind::RegistersRefused, {node_, Survey::kWholeNode});
  }

  void finish() {
    const bool is_all = unread_.size() == ports_.size();
    for (const auto& [reason, part] : unread_) survey_.skip(reason, is_all ? PortRef{node_, Survey::kWholeNode} : part);
    // Nothing has shown that its ports are numbered as they would be asked for.
    if (is_all && is_switch(node())) survey_.notes[node_].registers = Registers::NotByPort;
  }

  Survey& survey_;
  std::uint32_t node_;
  std::vector<int> ports_;
  std::size_t next_ = 0;
  std::size_t doubts_ = 0;
  bool has_sought_map_ = false;
  std::vector<std::pair<GapKind, PortRef>> unread_;
};

std::vector<int> cabled_ports(const Survey& survey, std::uint32_t node) {
  std::vector<int> ports;
  for (const PortReading& port : survey.view.nodes[node].ports) {
    if (port.number != 0 && has_link(port.status) && !survey.is_internal(port)) ports.push_back(port.number);
  }
  return ports;
}

bool has_fec(const NodeReading& node) {
  return std::ranges::any_of(node.ports, [](const PortReading& port) {
    return port.number != 0 && has_link(port.status) && may_use_fec(port.status.rate.speed);
  });
}

}  // namespace

void read_error_rates(Survey& survey) {
  std::size_t total = 0;
  for (std::uint32_t node = 0; node < survey.node_count(); ++node) {
    const Registers registers = survey.notes[node].registers;
    const PortRef whole{node, Survey::kWholeNode};
    if (registers == Registers::Unanswered && has_fec(survey.node(node)))
      survey.skip(GapKind::RegistersUnanswered, whole);
    if (registers == Registers::Refused && has_fec(survey.node(node))) survey.skip(GapKind::RegistersRefused, whole);
    if (registers != Registers::Offered) continue;
    std::vector<int> ports = cabled_ports(survey, node);
    total += ports.size();
    survey.node(node).signals.reserve(ports.size());
    std::make_shared<RateReader>(survey, node, std::move(ports))->ask_next();
  }
  survey.engine.begin_stage("Reading bit error rates", total);
  survey.registers.work();
}

}  // namespace ibwhy::scan

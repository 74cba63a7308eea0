#include "diagnose/signal/meter.hpp"

#include <algorithm>

#include "diagnose/history/replaced_cables.hpp"
#include "diagnose/place.hpp"
#include "diagnose/signal/why_down.hpp"
#include "diagnose/suspects.hpp"
#include "model/devices.hpp"
#include "model/measured.hpp"

namespace ibwhy::diagnose {
namespace {

// Had the old rate held, this many times as many errors would have come.
constexpr double kToDisprove = 30;
// So many errors at the limit give a rate one good digit.
constexpr double kToResolve = 10;
constexpr std::uint64_t kLargestBurst = 1'000'000;

std::optional<double> stated_rate(const SignalReading& signal, Gauge gauge) {
  return gauge == Gauge::RawBer ? signal.raw_ber
                                : (gauge == Gauge::EffectiveBer ? signal.effective_ber : signal.symbol_ber);
}

std::optional<std::uint64_t> errors_of(const SignalReading& signal, Gauge gauge) {
  if (gauge == Gauge::RawBer) return signal.raw_errors;
  return gauge == Gauge::EffectiveBer ? signal.effective_errors : signal.symbol_errors;
}

bool has_rates(const join::Signal& signal) { return aspects_of(*signal.reading, signal.status).has(Aspect::Signal); }

const join::Signal* newest_with_rates(const join::Node* node, int port) {
  if (node == nullptr) return nullptr;
  const std::span<const join::Signal> signals = node->signals_of(port);
  const auto found = std::ranges::find_if(signals, has_rates);
  return found != signals.end() ? &*found : nullptr;
}

bool was_cleared(const SignalReading& now, const SignalReading& then) {
  return (now.seconds && now.seconds < then.seconds) || std::ranges::any_of(kErrorRateGauges, [&](Gauge gauge) {
           return errors_of(now, gauge) && errors_of(now, gauge) < errors_of(then, gauge);
         });
}

KindOfLink kind_of_link(const join::Node& node, const SignalReading& signal, const PortStatus& status) {
  KindOfLink link{.speed = status.layer == LinkLayer::Ethernet ? Speed::Unknown : status.rate.speed,
                  .has_symbol_rate = signal.symbol_ber || signal.symbol_errors,
                  .has_ndr_receiver = is_ndr_generation(node.identity)};
  for (const join::Signal& other : node.signals_of(signal.port)) {
    if (link.medium == Medium::Unknown) link.medium = other.reading->medium;
    if (link.correction == Correction::Unknown) link.correction = other.reading->correction;
  }
  if (signal.correction != Correction::Unknown) link.correction = signal.correction;
  return link;
}

}  // namespace

class ErrorMeter::PortMeter {
 public:
  PortMeter(const ErrorMeter& meter, const join::Node& node, const join::Signal& signal)
      : meter_(meter), context_(meter.context_), id_{node.id, signal.reading->port}, now_(*signal.reading) {
    const PortStatus status = status_at(node, signal);
    result_.link = kind_of_link(node, now_, status);
    bits_per_second_ = gigabits(status.rate) * 1e9;
    if (!signal.superseded.has(Aspect::Signal)) compare_with_earlier(node, signal);
  }

  Measurement measure() && {
    for (const Gauge gauge : kErrorRateGauges) {
      const std::optional<Measured> total = since_clearing(gauge);
      result_.each.at(static_cast<std::size_t>(gauge)) =
          gauge == Gauge::RawBer ? raw_now(total) : rate_now(gauge, total);
    }
    return std::move(result_);
  }

 private:
  void compare_with_earlier(const join::Node& node, const join::Signal& signal) {
    const join::Node* earlier = context_.before.nodes().empty() ? nullptr : context_.earlier().node(node);
    const join::Signal* then = newest_with_rates(earlier, id_.number);
    const join::Port* port_then = earlier != nullptr ? earlier->find_port(id_.number) : nullptr;
    const bool was_down = port_then != nullptr && port_then->status.state == PortState::Down;
    const bool is_cleared = then != nullptr && was_cleared(now_, *then->reading);
    const std::optional<double> old_cable_seen = seconds_since_old_cable(context_, id_);
    is_of_two_cables_ = old_cable_seen && !is_cleared && now_.seconds.value_or(*old_cable_seen) >= *old_cable_seen;
    find_open_fault();
    is_past_judged_ = context_.history.is_kept() && !context_.history.is_new && then != nullptr && !is_cleared &&
                      open_fault_ == nullptr;
    has_gone_down_ = was_down || has_counted_link_down(node);
    if (then == nullptr) return;
    has_stood_still_ = now_.symbol_errors == then->reading->symbol_errors &&
                       now_.effective_errors == then->reading->effective_errors && now_.bits == then->reading->bits &&
                       now_.bits;
    if (!old_cable_seen) note_raw_before(*then->reading);
    if (!is_cleared) measure_stretch(signal, *then);
  }

  void find_open_fault() {
    if (meter_.open_faults_.empty()) return;
    const auto found = meter_.open_faults_.find(part_key(link_end(context_.cluster, id_)));
    if (found != meter_.open_faults_.end()) open_fault_ = found->second;
  }

  bool has_counted_link_down(const join::Node& node) const {
    const join::Port* port = context_.before.nodes().empty() ? nullptr : node.find_port(id_.number);
    return port != nullptr && context_.earlier().growth(*port, Counter::LinkDowned).value_or(join::Growth{}).rise > 0;
  }

  // The average since the clearing catches up with a rate that has risen, so an open alarm keeps its first figure.
  void note_raw_before(const SignalReading& then) {
    const bool is_own = open_fault_ != nullptr && part_key(open_fault_->suspects.front().ends.front()) ==
                                                      part_key(link_end(context_.cluster, id_));
    if (is_own) result_.raw_before = open_fault_->details.real(kRawBeforeDetail);
    if (!result_.raw_before) result_.raw_before = then.raw_ber;
    if (!result_.raw_before && then.raw_errors && then.bits > 0U)
      result_.raw_before = static_cast<double>(*then.raw_errors) / static_cast<double>(*then.bits);
  }

  void measure_stretch(const join::Signal& signal, const join::Signal& earlier) {
    const SignalReading& then = *earlier.reading;
    if (now_.seconds && then.seconds) {
      seconds_ = *now_.seconds - *then.seconds;
    } else if (signal.view->time && earlier.view->time) {
      seconds_ = seconds_between(*earlier.view->time, *signal.view->time);
    }
    // The count of bits wraps within two years, which a difference survives.
    bits_ =
        now_.bits && then.bits ? static_cast<double>(*now_.bits - *then.bits) : seconds_.value_or(0) * bits_per_second_;
    const bool has_fallen = now_.bits && then.bits && *now_.bits - *then.bits > UINT64_MAX / 2;
    if (bits_ > 0 && !has_fallen) then_ = &then;
  }

  double limit(Gauge gauge) const { return limit_of(gauge, result_.link, context_.settings.thresholds); }

  std::optional<Measured> since_clearing(Gauge gauge) const {
    Measured total{.rate = {.limit = limit(gauge)}, .errors = errors_of(now_, gauge), .seconds = now_.seconds};
    const double bits = now_.bits ? static_cast<double>(*now_.bits) : now_.seconds.value_or(0) * bits_per_second_;
    if (const std::optional<double> stated = stated_rate(now_, gauge)) {
      total.rate.value = *stated;
      if (*stated > 0 && total.errors == 0U) total.errors.reset();  // it was not counted
    } else if (total.errors && bits > 0) {
      total.rate.value = static_cast<double>(*total.errors) / bits;
      total.is_estimate = !now_.bits;
    } else {
      return std::nullopt;
    }
    // Raw errors never stop, so a count of them that is older than the host's start could look like any rate.
    const bool is_doubtful = gauge == Gauge::RawBer ? total.is_estimate : is_past_judged_ && has_stood_still_;
    total.is_excused = is_of_two_cables_ || is_doubtful;
    return total;
  }

  std::optional<Measured> since_earlier(Gauge gauge) const {
    if (then_ == nullptr || !errors_of(now_, gauge) || !errors_of(*then_, gauge)) return std::nullopt;
    const std::uint64_t errors = *errors_of(now_, gauge) - *errors_of(*then_, gauge);
    return Measured{.rate = {static_cast<double>(errors) / bits_, limit(gauge), true},
                    .errors = errors,
                    .seconds = seconds_,
                    .is_excused = is_of_two_cables_ || (gauge == Gauge::RawBer ? has_gone_down_ : is_burst(errors))};
  }

  // A link makes errors for some milliseconds as it goes down. But errors may be why it did.
  bool is_burst(std::uint64_t errors) const {
    return has_gone_down_ && errors <= kLargestBurst && open_fault_ == nullptr && !went_down_for_errors(now_);
  }

  std::optional<Measured> raw_now(const std::optional<Measured>& total) const {
    const std::optional<Measured> recent = since_earlier(Gauge::RawBer);
    return recent && bits_ * recent->rate.limit >= kToResolve ? recent : total;
  }

  bool is_proven_over(const Measured& measured) const {
    return measured.is_over() && measured.errors >= context_.settings.thresholds.new_errors;
  }

  std::optional<Measured> rate_now(Gauge gauge, const std::optional<Measured>& total) {
    std::optional<Measured> recent = since_earlier(gauge);
    if (!recent) return total;
    if (recent->is_excused && recent->errors > 0U)
      return is_of_two_cables_ || is_past_judged_ || !total ? recent : total;
    recent->is_excused = false;
    const std::optional<Measured> summed = add_to_history(gauge, *recent);
    if (is_proven_over(*recent)) return recent;
    if (summed) return summed;
    if (!total || !total->is_over()) return !total || bits_ * recent->rate.limit >= kToResolve ? recent : total;
    if (!is_disproved(*total, *recent)) return total;
    // A history says that the alarm has ended instead.
    if (!context_.history.is_kept() && !is_of_two_cables_) recent->old_rate = total->rate.value;
    return recent;
  }

  bool is_disproved(const Measured& total, const Measured& recent) const {
    const double open_seconds =
        open_fault_ != nullptr ? context_.time.seconds - open_fault_->spells.back().first.seconds : 0;
    const double expected = std::max(bits_, open_seconds * bits_per_second_) * total.rate.value;
    return is_of_two_cables_ || is_past_judged_ ||
           expected >= kToDisprove * std::max(1.0, static_cast<double>(*recent.errors));
  }

  // Errors that are too few in each run add up. Returns their rate if that is over the limit.
  std::optional<Measured> add_to_history(Gauge gauge, const Measured& recent) {
    if (!context_.history.is_kept() || recent.rate.share() < 0.5) return std::nullopt;
    const bool is_symbol = gauge == Gauge::SymbolBer;
    PartEvent event =
        new_event(is_symbol ? Happening::SymbolErrors : Happening::EffectiveErrors,
                  {.type = SuspectType::Link, .ends = {link_end(context_.cluster, id_)}}, seconds_, context_);
    event.count = *recent.errors;
    result_.events.push_back(event);
    for (const double window : {kHourSeconds, kDaySeconds}) {
      const PartEvent sum = (is_symbol ? meter_.symbol_errors_ : meter_.effective_errors_).sum(event, window);
      const double bits = std::max(bits_, length_of(sum.when) * bits_per_second_);
      const Measured summed{.rate = {static_cast<double>(sum.count) / bits, recent.rate.limit, true},
                            .errors = sum.count,
                            .seconds = length_of(sum.when)};
      if (bits_per_second_ > 0 && is_proven_over(summed)) return summed;
    }
    return std::nullopt;
  }

  const ErrorMeter& meter_;
  const Context& context_;
  join::PortId id_;
  const SignalReading& now_;
  double bits_per_second_ = 0;
  const SignalReading* then_ = nullptr;  // if the counters have run on since
  double bits_ = 0;                      // since then
  std::optional<double> seconds_;
  const FaultRecord* open_fault_ = nullptr;
  bool is_of_two_cables_ = false;
  bool has_gone_down_ = false;
  bool has_stood_still_ = false;
  bool is_past_judged_ = false;  // earlier runs have seen what it had counted, and left no alarm open
  Measurement result_;
};

ErrorRates Measurement::rates() const {
  ErrorRates rates;
  for (const Gauge gauge : kErrorRateGauges) {
    if (of(gauge)) rates.of(gauge) = of(gauge)->rate;
  }
  return rates;
}

ErrorMeter::ErrorMeter(const Context& context)
    : context_(context),
      effective_errors_(Happening::EffectiveErrors, context),
      symbol_errors_(Happening::SymbolErrors, context) {
  for (const FaultRecord& record : context.history.faults) {
    if (record.mended || record.aspect != Aspect::Signal || record.suspects.empty()) continue;
    for (const LinkEnd& end : record.suspects.front().ends) open_faults_.emplace(part_key(end), &record);
  }
}

Measurement ErrorMeter::measure(const join::Node& node, const join::Signal& signal) const {
  if (status_at(node, signal).state == PortState::Down) return {};
  return PortMeter(*this, node, signal).measure();
}

ErrorRates ErrorMeter::rates_at(const join::Node& node, int port) const {
  const join::Signal* signal = newest_with_rates(&node, port);
  return signal != nullptr ? measure(node, *signal).rates() : ErrorRates{};
}

PortStatus status_at(const join::Node& node, const join::Signal& signal) {
  const bool is_unread = signal.status.state == PortState::Unknown && signal.status.physical == PhysicalState::Unknown;
  const join::Port* port = is_unread ? node.find_port(signal.reading->port) : nullptr;
  return port != nullptr ? port->status : signal.status;
}

}  // namespace ibwhy::diagnose

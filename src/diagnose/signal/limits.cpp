// The limits for EDR, HDR and NDR are those that NVIDIA published with UFM's plugin for isolating ports
// (Field_BER_Thresholds.csv in Mellanox/ufm_sdk_3.0 at 0eea373b). docs/signal.md says where these depart from them.
#include "diagnose/signal/limits.hpp"

#include <algorithm>

namespace ibwhy::diagnose {
namespace {

// The strongest correction, RS(544,514), gives up at about 2e-4.
constexpr double kHighestRawRate = 1e-4;
// Retransmission hides this many times as many errors as may reach applications.
constexpr double kRetransmissionGain = 1e4;

bool has_vendor_limits(Speed speed) { return speed >= Speed::EDR && speed <= Speed::NDR; }
bool may_retransmit(const KindOfLink& link) {
  return link.correction == Correction::Retransmission || link.correction == Correction::Unknown;
}

double raw_limit(const KindOfLink& link) {
  if (!has_vendor_limits(link.speed)) return kHighestRawRate;
  if (link.speed == Speed::EDR) return 1e-7;
  if (link.speed == Speed::HDR) return link.has_ndr_receiver ? 1e-7 : 1e-5;
  if (link.medium != Medium::PassiveCopper) return 1e-5;
  return may_retransmit(link) ? 1e-6 : 1e-7;
}

double effective_limit(const KindOfLink& link) {
  const bool is_hidden = !is_felt(Gauge::EffectiveBer, link);
  if (!has_vendor_limits(link.speed)) return kInfiniBandErrorRate * (is_hidden ? 1e3 : 1);
  if (link.speed != Speed::NDR || !may_retransmit(link)) return 1e-13;
  return is_hidden ? 1e-11 : kInfiniBandErrorRate;
}

double symbol_limit(const KindOfLink& link) {
  if (!has_vendor_limits(link.speed)) return kInfiniBandErrorRate;
  const bool is_strict = link.speed == Speed::NDR || (link.speed == Speed::HDR && link.has_ndr_receiver);
  return is_strict && link.correction == Correction::Retransmission ? 1e-14 : 1e-13;
}

}  // namespace

double allowed_error_rate(const Thresholds& thresholds) {
  return thresholds.bit_error_rate.value_or(kInfiniBandErrorRate);
}

bool is_felt(Gauge rate, const KindOfLink& link) {
  if (rate != Gauge::EffectiveBer) return rate == Gauge::SymbolBer;
  return link.correction != Correction::Retransmission &&
         (link.correction != Correction::Unknown || !link.has_symbol_rate);
}

double limit_of(Gauge rate, const KindOfLink& link, const Thresholds& thresholds) {
  if (rate == Gauge::RawBer) return raw_limit(link);
  if (const std::optional<double> sites = thresholds.bit_error_rate)
    return is_felt(rate, link) ? *sites : *sites * kRetransmissionGain;
  return rate == Gauge::SymbolBer ? symbol_limit(link) : effective_limit(link);
}

}  // namespace ibwhy::diagnose

#pragma once

#include <array>

#include "model/error_rates.hpp"
#include "model/port.hpp"
#include "model/settings.hpp"
#include "model/signal.hpp"

namespace ibwhy::diagnose {

// What its limits depend on.
struct KindOfLink {
  Speed speed = Speed::Unknown;  // stays so on Ethernet
  Medium medium = Medium::Unknown;
  Correction correction = Correction::Unknown;
  bool has_symbol_rate = false;
  bool has_ndr_receiver = false;  // which does better at HDR than the chips that were made for it
};

// Of errors that reach applications, at any speed: the site's limit, or else the standard's.
double allowed_error_rate(const Thresholds& thresholds);
// Whether errors of this kind reach applications.
bool is_felt(Gauge rate, const KindOfLink& link);
// The loosest that fits what is known of the link.
double limit_of(Gauge rate, const KindOfLink& link, const Thresholds& thresholds);

}  // namespace ibwhy::diagnose

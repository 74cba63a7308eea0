// Bit error rates. Those that reach applications are a fault once they are over the limit. The others only use up a
// link's margin, and healthy links differ in them by several powers of ten, so they must be far over it or stand out
// too.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/strings.hpp"
#include "diagnose/rules/signal/similar_links.hpp"
#include "diagnose/signal/weak_part.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr double kGraveFactor = 1e4;  // of the standard's limit: applications see retries and timeouts
constexpr double kClearFactor = 10;   // the firmware gives one digit, and rates move with temperature
constexpr double kFarFactor = 100;
// Whatever similar links have, little is left to spare at these.
constexpr double kThinEffectiveFactor = 1000;  // of its limit
constexpr double kThinEffectiveRate = 1e-8;
constexpr double kThinRawRate = 1e-4;

std::string in_how_long(const Measured& measured) {
  if (measured.rate.is_recent) return since_earlier_reading(measured.seconds);
  if (!measured.seconds) return "";
  return fmt::format(" in the {} since {}", describe_duration(*measured.seconds),
                     measured.is_estimate ? "the host started" : "its counters were cleared");
}

// "the symbol BER is 4e-10, and the limit 1e-14 (3,100 errors in 5 min)"
std::string describe_rate(Gauge gauge, const Measured& measured) {
  std::string text = fmt::format("the {} is {}{:.0e}, and the limit {:.0e}", to_string(gauge),
                                 measured.is_estimate ? "about " : "", measured.rate.value, measured.rate.limit);
  const std::string span = in_how_long(measured);
  if (span.empty()) return text;
  const bool is_worth_counting = measured.errors && gauge != Gauge::RawBer;
  return fmt::format("{} ({}{})", text, is_worth_counting ? counted(*measured.errors, "error") : "measured", span);
}

// The most bad symbols that any block has had, and the most that FEC mends.
std::optional<std::pair<int, int>> deepest_block(const SignalReading& signal) {
  const auto last = std::find_if(signal.histogram.rbegin(), signal.histogram.rend(),
                                 [](const FecBin& bin) { return bin.blocks > 0; });
  if (last == signal.histogram.rend()) return std::nullopt;
  return std::pair(last->most_errors, signal.histogram.back().most_errors);
}

bool is_in_doubt(const Measurement& measured) {
  return std::ranges::any_of(std::array{Gauge::EffectiveBer, Gauge::SymbolBer}, [&](Gauge gauge) {
    const std::optional<Measured>& rate = measured.of(gauge);
    return rate && rate->is_excused && rate->rate.is_recent && rate->is_over();
  });
}

class RateJudge {
 public:
  RateJudge(const SignalSubject& subject, const Measurement& measured, const SimilarLinks& similar,
            const Context& context)
      : subject_(subject), measured_(measured), similar_(similar), context_(context) {}

  // One for each end: the gravest.
  std::optional<Candidate> judge() const {
    for (const auto find : {&RateJudge::felt_errors, &RateJudge::shrinking_margin, &RateJudge::thin_margin,
                            &RateJudge::old_errors, &RateJudge::few_errors, &RateJudge::oddity}) {
      if (std::optional<Candidate> found = (this->*find)()) return found;
    }
    return std::nullopt;
  }

 private:
  // A few errors say nothing of a rate, and a link makes some as it comes up.
  const Measured* over_limit(Gauge gauge) const {
    const std::optional<Measured>& measured = measured_.of(gauge);
    if (!measured || !measured->is_over() || measured->is_excused) return nullptr;
    const Thresholds& limits = context_.settings.thresholds;
    const std::uint64_t fewest = measured->rate.is_recent ? limits.new_errors : limits.undated_errors;
    const bool are_enough = measured->errors
                                ? *measured->errors >= fewest
                                : measured->rate.value > standard_limit() || !is_felt(gauge, measured_.link);
    return are_enough ? &*measured : nullptr;
  }

  double standard_limit() const { return allowed_error_rate(context_.settings.thresholds); }
  std::optional<double> usual(Gauge gauge) const { return similar_.usual(gauge, subject_, measured_.link); }
  bool is_usual(Gauge gauge) const {
    return usual(gauge) && measured_.of(gauge)->rate.value < kClearFactor * *usual(gauge);
  }

  Candidate about(const char* symptom, Gauge gauge) const {
    Candidate candidate = subject_.candidate(symptom, describe_rate(gauge, *measured_.of(gauge)), context_);
    const std::optional<double> others = gauge == Gauge::SymbolBer ? std::nullopt : usual(gauge);
    if (others)
      candidate.facts.front().text +=
          *others > 0 ? fmt::format("; similar links have {:.0e}", *others) : "; most similar links have none";
    return candidate;
  }

  Candidate alarm(const char* symptom, Gauge gauge) const {
    Candidate candidate = about(symptom, gauge);
    note_lanes_and_blocks(candidate);
    find_weak_part(subject_, context_, candidate);
    return candidate;
  }

  void note_lanes_and_blocks(Candidate& candidate) const {
    constexpr double kMostOfThem = 0.9;
    const std::vector<std::uint64_t>& lanes = subject_.reading.lane_errors;
    const auto worst = std::ranges::max_element(lanes);
    const double all = std::reduce(lanes.begin(), lanes.end(), 0.0);
    if (all > 0 && subject_.status.rate.lanes > 1 && static_cast<double>(*worst) >= kMostOfThem * all) {
      candidate.facts.push_back(
          subject_.fact(fmt::format("lane {} has {:.0f}% of its raw errors", worst - lanes.begin() + 1,
                                    100 * static_cast<double>(*worst) / all)));
    }
    if (const auto deepest = deepest_block(subject_.reading)) {
      candidate.facts.push_back(subject_.fact(fmt::format(
          "blocks have come with up to {} of the {} bad symbols that FEC can mend", deepest->first, deepest->second)));
    }
  }

  std::optional<Candidate> felt_errors() const {
    for (const Gauge gauge : {Gauge::SymbolBer, Gauge::EffectiveBer}) {
      const Measured* bad = is_felt(gauge, measured_.link) ? over_limit(gauge) : nullptr;
      if (bad == nullptr) continue;
      Candidate candidate = alarm(bad->rate.is_recent ? "signal_bit_errors_now" : "signal_bit_errors", gauge);
      // An average over weeks can be lifted that far by the bursts with which a link goes down.
      if (!bad->rate.is_recent && (bad->is_estimate || bad->rate.value <= standard_limit()))
        candidate.confidence = Confidence::Likely;
      if (!bad->is_estimate && bad->rate.value >= standard_limit() * kGraveFactor)
        candidate.severity = Severity::Critical;
      return candidate;
    }
    return std::nullopt;
  }

  // A link that trains anew may settle at ten times its last rate, so the rise must also lead near the limit.
  std::optional<Candidate> shrinking_margin() const {
    const std::optional<Measured>& raw = measured_.of(Gauge::RawBer);
    if (!raw || raw->is_excused || measured_.raw_before.value_or(0) <= 0) return std::nullopt;
    const double rise = raw->rate.value / *measured_.raw_before;
    const bool is_shrinking =
        (rise >= kClearFactor && raw->rate.share() >= 0.5) || (rise >= kFarFactor && raw->rate.share() >= 0.1);
    if (!is_shrinking) return std::nullopt;
    Candidate candidate = alarm("signal_margin_shrinking", Gauge::RawBer);
    candidate.facts.insert(candidate.facts.begin() + 1,
                           {fmt::format("before, it was {:.0e}", *measured_.raw_before), ""});
    candidate.details.set(kRawBeforeDetail, *measured_.raw_before);
    return candidate;
  }

  bool is_effective_rate_thin() const {
    const Measured* over = over_limit(Gauge::EffectiveBer);
    if (over == nullptr) return false;
    const bool is_sites_limit = context_.settings.thresholds.bit_error_rate.has_value();
    return is_sites_limit || over->rate.value >= kThinEffectiveRate || over->rate.share() >= kThinEffectiveFactor ||
           (over->rate.share() >= kClearFactor && !is_usual(Gauge::EffectiveBer));
  }

  // The histogram shows the margin itself. Without one, it takes more.
  bool is_raw_rate_thin() const {
    const std::optional<Measured>& raw = measured_.of(Gauge::RawBer);
    if (!raw || raw->is_excused) return false;
    if (raw->rate.value >= std::min(kThinRawRate, raw->rate.limit * kFarFactor)) return true;
    if (!raw->is_over() || !usual(Gauge::RawBer) || is_usual(Gauge::RawBer)) return false;
    const auto deepest = deepest_block(subject_.reading);
    return deepest ? 2 * deepest->first > deepest->second : raw->rate.share() >= kClearFactor;
  }

  std::optional<Candidate> thin_margin() const {
    if (is_effective_rate_thin()) {
      const bool is_recent = measured_.of(Gauge::EffectiveBer)->rate.is_recent;
      return alarm(is_recent ? "signal_thin_margin_now" : "signal_thin_margin", Gauge::EffectiveBer);
    }
    return is_raw_rate_thin() ? std::optional(alarm("signal_thin_margin", Gauge::RawBer)) : std::nullopt;
  }

  std::optional<Candidate> old_errors() const {
    for (const Gauge gauge : {Gauge::SymbolBer, Gauge::EffectiveBer}) {
      const std::optional<Measured>& measured = measured_.of(gauge);
      if (!measured || !measured->old_rate) continue;
      return subject_.candidate(
          "signal_old_errors",
          fmt::format("the {} since its counters were cleared is {:.0e}, but it had {}{}", to_string(gauge),
                      *measured->old_rate, counted(*measured->errors, "error"), in_how_long(*measured)),
          context_);
    }
    return std::nullopt;
  }

  std::optional<Candidate> few_errors() const {
    for (const Gauge gauge : {Gauge::SymbolBer, Gauge::EffectiveBer}) {
      const std::optional<Measured>& measured = measured_.of(gauge);
      if (measured && is_felt(gauge, measured_.link) && !measured->is_excused &&
          measured->rate.value > standard_limit())
        return about("signal_few_errors", gauge);
    }
    return std::nullopt;
  }

  // Its medium and its kind of FEC may bring a lower limit, so a scan should read them.
  std::optional<Candidate> oddity() const {
    for (const Gauge gauge : {Gauge::SymbolBer, Gauge::EffectiveBer, Gauge::RawBer}) {
      const std::optional<Measured>& measured = measured_.of(gauge);
      if (!measured || measured->is_excused || measured->rate.share() < 0.1) continue;
      const bool has_enough = measured->errors.value_or(UINT64_MAX) >= context_.settings.thresholds.undated_errors;
      const bool stands_out = gauge == Gauge::SymbolBer
                                  ? measured_.link.correction == Correction::Unknown
                                  : usual(gauge) && measured->rate.value >= kFarFactor * *usual(gauge);
      if (!has_enough || (!measured->is_over() && !stands_out)) continue;
      Candidate candidate = about(measured->is_over() ? "signal_above_limit" : "signal_near_limit", gauge);
      candidate.wants_closer_look = gauge == Gauge::SymbolBer || !is_usual(gauge);
      return candidate;
    }
    return std::nullopt;
  }

  const SignalSubject& subject_;
  const Measurement& measured_;
  const SimilarLinks& similar_;
  const Context& context_;
};

}  // namespace

void find_bit_errors(const Context& context, Results& results) {
  const ErrorMeter meter(context);
  const SimilarLinks similar(context.cluster, meter);
  std::size_t in_doubt = 0;
  for_each_signal(context.cluster, [&](const SignalSubject& subject) {
    const Measurement measured = meter.measure(subject.node, subject.signal);
    in_doubt += is_in_doubt(measured) ? 1 : 0;
    std::ranges::copy(measured.events, std::back_inserter(results.events));
    if (std::optional<Candidate> found = RateJudge(subject, measured, similar, context).judge())
      subject.report(std::move(*found), Aspect::Signal, results);
  });
  if (in_doubt > 0) results.not_checked.push_back(make_gap<GapKind::ErrorsInDoubt>({}, in_doubt));
}

}  // namespace ibwhy::diagnose

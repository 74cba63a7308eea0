// Links that lose probes.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "diagnose/rule.hpp"
#include "diagnose/suspects.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose {
namespace {

// Management packets have no flow control, so a busy but sound switch may drop one or two.
constexpr std::uint32_t kFewestLosses = 3;

struct Bounds {
  double low = 0;
  double high = 0;
};

// Wilson's interval at 95%, which holds for small counts too.
Bounds loss_bounds(std::uint32_t lost, std::uint32_t sent) {
  if (sent == 0) return {};
  constexpr double kZ = 1.96;
  const double tries = sent;
  const double rate = std::min<double>(lost, sent) / tries;
  const double centre = rate + kZ * kZ / (2 * tries);
  const double margin = kZ * std::sqrt(rate * (1 - rate) / tries + kZ * kZ / (4 * tries * tries));
  const double scale = 1 + kZ * kZ / tries;
  return {std::max(0.0, (centre - margin) / scale), std::min(1.0, (centre + margin) / scale)};
}

// The share lost on the link itself, among the probes that got as far.
double beyond(double total, double approach) {
  return approach >= 1 ? 0 : std::max(0.0, 1 - (1 - total) / (1 - approach));
}

// Many links can lie behind one lossy approach, so the excess must be far beyond chance: four standard errors.
bool exceeds_approach(const ProbeReading& probe) {
  if (probe.approach_sent == 0) return true;
  const double sent = probe.sent;
  const double approach_sent = probe.approach_sent;
  const double pooled = (static_cast<double>(probe.lost) + probe.approach_lost) / (sent + approach_sent);
  const double error = std::sqrt(pooled * (1 - pooled) * (1 / sent + 1 / approach_sent));
  return probe.lost / sent - probe.approach_lost / approach_sent > 4 * error;
}

Candidate lossy_link(const join::Cluster& cluster, join::PortId port, const ProbeReading& probe,
                     const std::string& source) {
  const Bounds total = loss_bounds(probe.lost, probe.sent);
  const Bounds approach = loss_bounds(probe.approach_lost, probe.approach_sent);
  const double approach_rate =
      probe.approach_sent == 0 ? 0 : static_cast<double>(probe.approach_lost) / probe.approach_sent;
  const std::string rate =
      fmt::format("{:.1f}%", 100 * beyond(static_cast<double>(probe.lost) / probe.sent, approach_rate));
  Candidate candidate{.symptom = "link_lossy", .suspects = {link_suspect(cluster, port)}, .details = {{"rate", rate}}};
  candidate.facts = {
      {fmt::format("{} of {} across it and back were lost: {}, between {:.1f}% and {:.1f}% at 95% confidence",
                   with_commas(probe.lost), counted(probe.sent, "probe"), rate, 100 * beyond(total.low, approach.high),
                   100 * beyond(total.high, approach.low)),
       source}};
  if (probe.approach_lost > 0) {
    candidate.facts.push_back(
        {fmt::format("that is beyond the {:.1f}% lost on the way there", 100 * approach_rate), source});
    candidate.confidence = Confidence::Likely;
  }
  return candidate;
}

}  // namespace

void find_lossy_links(const Context& context, Results& results) {
  std::uint32_t fewest_sent = UINT32_MAX;
  std::size_t masked = 0;
  for (const join::Node& node : context.cluster.nodes()) {
    for (const auto& [port, seen] : node.probes) {
      const ProbeReading& probe = *seen.reading;
      if (probe.lost >= kFewestLosses && exceeds_approach(probe)) {
        results.add(lossy_link(context.cluster, {node.id, port}, probe, seen.view->source));
      } else if (probe.approach_lost >= kFewestLosses) {
        ++masked;
      } else if (probe.lost == 0) {
        fewest_sent = std::min(fewest_sent, probe.sent);
      }
    }
  }
  if (masked > 0) results.not_checked.push_back(make_gap<GapKind::LossBehindLossyLink>({}, masked));
  if (fewest_sent == UINT32_MAX) return;
  // The rule of three: no loss in n tries rules out, at 95%, only rates above 3/n.
  const std::string percent = fmt::format("{:.1f}", std::min(100.0, 300.0 / fewest_sent));
  results.not_checked.push_back(make_gap<GapKind::LossBelowResolution>({}, percent, fewest_sent));
}

}  // namespace ibwhy::diagnose

#include "diagnose/rules/signal/similar_links.hpp"

#include <algorithm>

namespace ibwhy::diagnose {
namespace {

constexpr std::size_t kFewestSimilarPorts = 6;

template <typename Group>
Group of_any_medium(Group group) {
  std::get<Medium>(group) = Medium::Unknown;
  return group;
}

// Whether the medium of most links of its speed and kind is known.
template <typename Group>
bool is_mostly_known(const std::map<Group, std::vector<double>>& rates, const Group& group) {
  std::size_t known = 0;
  for (const auto& [other, values] : rates) {
    if (other != of_any_medium(other) && of_any_medium(other) == of_any_medium(group)) known += values.size();
  }
  return 2 * known > rates.at(of_any_medium(group)).size();
}

}  // namespace

SimilarLinks::SimilarLinks(const join::Cluster& cluster, const ErrorMeter& meter) : cluster_(cluster) {
  std::map<Group, std::vector<double>> rates;
  for_each_signal(cluster, [&](const SignalSubject& subject) {
    if (subject.signal.superseded.has(Aspect::Signal)) return;
    const Measurement measured = meter.measure(subject.node, subject.signal);
    for (const Gauge gauge : {Gauge::RawBer, Gauge::EffectiveBer}) {
      if (!measured.of(gauge)) continue;
      const Group group = group_of(gauge, subject, measured.link);
      rates[of_any_medium(group)].push_back(measured.of(gauge)->rate.value);
      if (group != of_any_medium(group)) rates[group].push_back(measured.of(gauge)->rate.value);
    }
  });
  for (auto& [group, values] : rates) {
    // A default scan reads the cages of bad links only, and those are no measure for each other.
    const bool is_picked = group != of_any_medium(group) && !is_mostly_known(rates, group);
    if (values.size() < kFewestSimilarPorts || is_picked) continue;
    const auto middle = values.begin() + ((std::ssize(values) - 1) / 2);
    std::ranges::nth_element(values, middle);
    medians_[group] = *middle;
  }
}

SimilarLinks::Group SimilarLinks::group_of(Gauge gauge, const SignalSubject& subject, const KindOfLink& link) const {
  const std::optional<join::PortId> peer = subject.peer(cluster_);
  return {gauge, link.speed, peer && subject.node.is_switch() && cluster_.node(peer->node).is_switch(), link.medium};
}

std::optional<double> SimilarLinks::usual(Gauge gauge, const SignalSubject& subject, const KindOfLink& link) const {
  const Group group = group_of(gauge, subject, link);
  auto found = medians_.find(group);
  if (found == medians_.end()) found = medians_.find(of_any_medium(group));
  return found != medians_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace ibwhy::diagnose

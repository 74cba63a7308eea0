// What error rates are usual among the links of one kind.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "diagnose/signal/meter.hpp"
#include "diagnose/signal/subject.hpp"

namespace ibwhy::diagnose {

// Links are similar if they have one speed and join the same kinds of node, as those mostly have one kind of cable.
// Where enough cages were read, they must have one medium too.
class SimilarLinks {
 public:
  SimilarLinks(const join::Cluster& cluster, const ErrorMeter& meter);

  // The median. Nothing if there are too few.
  std::optional<double> usual(Gauge gauge, const SignalSubject& subject, const KindOfLink& link) const;

 private:
  using Group = std::tuple<Gauge, Speed, bool, Medium>;

  Group group_of(Gauge gauge, const SignalSubject& subject, const KindOfLink& link) const;

  const join::Cluster& cluster_;
  std::map<Group, double> medians_;
};

}  // namespace ibwhy::diagnose

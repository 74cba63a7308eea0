#pragma once

#include <optional>

#include "diagnose/history/replaced_cables.hpp"
#include "diagnose/place.hpp"
#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

// A case made ready for the rules. It is valid only as long as its arguments are.
class JoinedCase {
 public:
  JoinedCase(const Case& evidence, const History& history, const Settings& settings, const knowledge::Catalog& catalog);

  const Context& context() const { return context_; }
  const PlaceFinder& places() const { return places_; }

 private:
  struct Clusters {
    Clusters(const Case& evidence, const Settings& settings);

    join::Cluster now;
    join::Cluster before;
    join::Cluster baseline;
  };

  Clusters clusters_;
  PlaceFinder places_;
  Context as_saved_;
  ReplacedCables replaced_;
  std::optional<History> mended_;  // the history, if cables were replaced
  Context context_;
};

}  // namespace ibwhy::diagnose

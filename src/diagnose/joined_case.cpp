#include "diagnose/joined_case.hpp"

#include "diagnose/rules/cabling/plan_devices.hpp"

namespace ibwhy::diagnose {

JoinedCase::Clusters::Clusters(const Case& evidence, const Settings& settings)
    : now(evidence.now, settings), before(evidence.before, settings), baseline(evidence.baseline, settings) {
  cabling::share_device_names(now, before, baseline);
}

JoinedCase::JoinedCase(const Case& evidence, const History& history, const Settings& settings,
                       const knowledge::Catalog& catalog)
    : clusters_(evidence, settings),
      places_(clusters_.now),
      as_saved_{clusters_.now, clusters_.before, clusters_.baseline, settings, catalog, evidence.time, history},
      replaced_(as_saved_, places_),
      mended_(replaced_.history_after()),
      context_{clusters_.now, clusters_.before, clusters_.baseline,           settings,
               catalog,       evidence.time,    mended_ ? *mended_ : history, &replaced_} {}

}  // namespace ibwhy::diagnose

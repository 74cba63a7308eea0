#include "diagnose/recurrence/tallies.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "diagnose/incident.hpp"

namespace ibwhy::diagnose {

// Dates, uptimes and jobs with no time cannot be laid side by side, and may all tell of the same incidents. The kind
// that shows most is counted.
std::vector<ChargeList> incidents_among(const ChargeList& charges) {
  Timescale timescale;
  std::vector<std::pair<double, const Charge*>> dated;
  ChargeList uptimes;
  std::map<std::string, ChargeList> by_job;
  for (const Charge* charge : charges) {
    if (!charge->when) {
      by_job[charge->job].push_back(charge);
    } else if (const std::optional<double> at = timescale.place(charge->when->first)) {
      dated.emplace_back(*at, charge);
    } else {
      uptimes.push_back(charge);
    }
  }
  std::ranges::stable_sort(dated, {}, &decltype(dated)::value_type::first);
  std::vector<ChargeList> incidents;
  double end = 0;  // of the last incident, with the pause that must follow it
  for (const auto& [at, charge] : dated) {
    if (incidents.empty() || at > end) incidents.emplace_back();
    end = std::max(incidents.back().empty() ? at : end, at + length_of(charge->when) + charge->lasts);
    incidents.back().push_back(charge);
  }
  auto since_boot = split_into_incidents(std::move(uptimes), [](const Charge* charge) { return charge->when; });
  if (since_boot.size() > incidents.size()) incidents = std::move(since_boot);
  if (by_job.size() > 1) by_job.erase("");
  if (by_job.size() <= incidents.size()) return incidents;
  incidents.clear();
  for (auto& [job, own] : by_job) incidents.push_back(std::move(own));
  return incidents;
}

std::vector<PartTally> tallies_of(const Charges& charges) {
  std::vector<PartTally> tallies(charges.parts.size());
  for (const Charge& charge : charges.all) tallies[charge.part].charges.push_back(&charge);
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    tallies[index].part = charges.parts[index];
    tallies[index].count = incidents_among(tallies[index].charges).size();
    tallies[index].lead = index;
  }
  std::erase_if(tallies, [](const PartTally& tally) { return tally.count == 0; });
  return tallies;
}

}  // namespace ibwhy::diagnose

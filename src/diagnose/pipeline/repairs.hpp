// What became of the faults of the earlier reading.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {

// A reading that a newer one of the same run has replaced, and whose alarm that one lacks, gets a note.
void note_superseded_faults(const Context& context, const PlaceFinder& places, Results& results);
// Where no history is kept: an alarm of the earlier reading that no rule finds any more becomes a note if the same
// aspect of the same part was read again, and otherwise stays open.
void follow_up_earlier_faults(const Context& context, const PlaceFinder& places, Results& results);

// What the rules find now.
class Present {
 public:
  Present(const std::vector<Candidate>& candidates, const knowledge::Catalog& catalog);

  bool has(const Candidate& earlier, const knowledge::Symptom& symptom) const;  // the same finding, if only as a note
  bool accuses_part_of(const Candidate& earlier) const;

 private:
  std::set<std::pair<std::string, std::string>> findings_;  // the id and a part's key
  std::set<std::string> faulty_parts_;
};

std::vector<Fault> alarms_of_earlier_reading(const Context& context, const PlaceFinder& places);
bool is_host_check(const Context& context);
Candidate as_mended(const Candidate& earlier, const knowledge::Symptom& symptom);
Candidate as_still_open(Candidate earlier, const knowledge::Symptom& symptom, const Context& context);

}  // namespace ibwhy::diagnose

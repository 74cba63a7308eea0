// The history's records of faults, as one run changes them.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {

class Ledger {
 public:
  // Leaves out a record whose symptom this catalog lacks.
  explicit Ledger(const Context& context);

  std::vector<FaultRecord>& records() { return records_; }
  const knowledge::Symptom& symptom_of(const FaultRecord& record) const;
  FaultRecord* find(const Candidate& candidate, const knowledge::Symptom& symptom);

  // An alarm of a reading that was saved before there was a history.
  void adopt(const Fault& fault, Moment seen);
  // Takes its open spell back, as if that had never been.
  static void withdraw(FaultRecord& record);
  // Records the alarms that this run has measured, and tells each since when it has been seen.
  void note(std::vector<Fault>& faults);
  void note(const Candidate& candidate, const knowledge::Symptom& symptom);

  std::vector<FaultRecord> finish() &&;

 private:
  using Key = std::tuple<std::string, bool, std::string>;  // the finding, whether it lingers, and a name of the part

  void index(std::size_t place);
  FaultRecord& record(const Fault& fault, Moment seen);
  void note_one(Fault& fault, bool is_explained);

  const Context& context_;
  std::vector<FaultRecord> records_;
  std::map<Key, std::size_t> places_;
};

// As the rule gave it, with the time over which it was last seen.
Candidate candidate_of(const FaultRecord& record);
bool is_measured_alarm(const Candidate& candidate, const knowledge::Symptom& symptom);
// Whether a quiet time has passed since then.
bool is_long_ago(Moment moment, const Context& context);

}  // namespace ibwhy::diagnose

// Gives a finding its title, its meaning and its next steps.
#pragma once

#include <string>
#include <vector>

#include "diagnose/advice/host_names.hpp"
#include "diagnose/advice/steps.hpp"
#include "diagnose/pipeline/fault.hpp"
#include "diagnose/recurrence/groups.hpp"

namespace ibwhy::diagnose {

class Adviser {
 public:
  Adviser(const Context& context, const PlaceFinder& places);

  // The finding's other fields must be set.
  void advise(const std::vector<Fault>& group, Finding& finding) const;
  // After `advise`, for the one fault that speaks for an offender.
  void advise_on_repeats(const Fault& voice, const Offender& offender, Finding& finding) const;
  // In place of `advise`, for so many incidents that are over.
  void advise_on_past(const std::vector<Fault>& group, std::size_t incidents, Finding& finding) const;
  std::vector<Cause> causes_of(const std::vector<Fault>& group) const;  // those that its parts can have

  // For parts that keep failing though none of them stands out.
  void advise_on_group(const std::vector<Fault>& faults, const PartGroup& group, Finding& finding) const;

 private:
  void advise_on_whole_host(const Fault& voice, const Suspect& host, Fields values, Finding& finding) const;
  Fields values_for(const Fault& fault, const Fields& shared) const;
  StepsOfFault steps_of(const knowledge::Symptom& symptom, const Fields& values, const std::string& hostlist) const;
  std::vector<Step> reword(const knowledge::Symptom& wording, Fields values, Finding& finding) const;
  void add_drain(const std::vector<Fault>& group, const Fields& values, Finding& finding) const;

  const Context& context_;
  const PlaceFinder& places_;
  HostNames names_;
  std::string manager_log_;  // the input that tells of links, if any
};

}  // namespace ibwhy::diagnose

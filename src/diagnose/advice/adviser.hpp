// Gives a finding its title, its meaning and its next steps.
#pragma once

#include <string>
#include <vector>

#include "diagnose/advice/host_names.hpp"
#include "diagnose/pipeline/fault.hpp"

namespace ibwhy::diagnose {

class Adviser {
 public:
  Adviser(const Context& context, const PlaceFinder& places) : context_(context), places_(places), names_(context) {}

  // The finding's other fields must be set.
  void advise(const std::vector<Fault>& group, Finding& finding) const;
  std::vector<Cause> causes_of(const std::vector<Fault>& group) const;  // those that its parts can have

 private:
  Fields values_for(const std::vector<Fault>& group, const Finding& finding) const;
  void add_steps(const knowledge::Symptom& symptom, const Fields& values, const std::vector<std::string>& hosts,
                 Finding& finding) const;

  const Context& context_;
  const PlaceFinder& places_;
  HostNames names_;
};

}  // namespace ibwhy::diagnose

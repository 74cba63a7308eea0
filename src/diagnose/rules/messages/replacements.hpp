// A new serial number at one end of a link shows that its cable or module was replaced.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "diagnose/rules/messages/outages.hpp"

namespace ibwhy::diagnose {

struct Replacement {
  double at = 0;  // when the new one was first logged
  std::string old_serial;
  std::string new_serial;
  const Observation* message = nullptr;
};

class Replacements {
 public:
  Replacements() = default;
  Replacements(std::vector<const Observation*> messages, const Timeline& timeline, const LoggedCables& cables);

  const Replacement* first_after(LoggedCables::Id cable, double at) const;

 private:
  std::map<LoggedCables::Id, std::vector<Replacement>> by_cable_;  // in order of time
};

}  // namespace ibwhy::diagnose

// What was at the far end of a port that leads nowhere now.
#pragma once

#include <optional>
#include <string>

#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

struct FarEnd {
  LinkEnd end;
  Suspect node;
  std::string witness;
};

std::optional<FarEnd> far_end_in(const join::Cluster& known, const join::Port* port, const std::string& witness);
// As another input or the earlier reading shows it.
std::optional<FarEnd> far_end_in_use(const join::Port& port, const Context& context);
// Of a switch's port that is down and was in use. By itself, a switch cannot tell down from unused.
std::optional<FarEnd> lost_far_end(const join::Port& port, const Context& context);

}  // namespace ibwhy::diagnose

// Says what was judged and what was left open, so that "healthy" is not taken for more than it is.
#pragma once

#include <map>

#include "diagnose/pipeline/scope.hpp"
#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

std::map<Aspect, std::size_t> count_checked(const Context& context, const Scope& scope, const Results& results);
void note_unchecked(const Context& context, Results& results);

}  // namespace ibwhy::diagnose

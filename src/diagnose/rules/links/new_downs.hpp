// Sorts the link-downs since the earlier reading into those of a cable and those of a restart.
#pragma once

#include <set>
#include <vector>

#include "diagnose/rules/links/link_downs.hpp"

namespace ibwhy::diagnose {

struct Drop {
  Bounce bounce;
  std::vector<Suspect> cable;  // with its adapter, if that is known
  std::uint64_t count = 0;
  bool may_be_restarts = false;  // no other link of its host shows that the host stayed up
};

struct Restart {
  std::vector<Bounce> bounces;
  Suspect part;  // a switch, a host, or the only cable of a host
  std::uint64_t count = 0;
  bool is_no_boot = false;  // the host's adapters have kept their counts
};

struct NewDowns {
  std::vector<Drop> drops;
  std::vector<Restart> restarts;
  std::set<const join::Port*> retrained;  // in a restart, or as their link went or came back
};

NewDowns sort_new_downs(const Context& context);

}  // namespace ibwhy::diagnose

// Finds what failed pairs of hosts have in common, beyond what chance would give them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "join/endpoints.hpp"

namespace ibwhy::diagnose {

struct FailedPair {
  join::Endpoint sender;
  join::Endpoint peer;
  std::vector<const Observation*> messages;  // from either side
  std::vector<join::LinkId> route;           // there and back, as far as the tables are known, without repeats
  bool is_route_whole = false;
};

struct SharedPart {
  enum class Kind : std::uint8_t { Endpoint, Link, Switch };

  Kind kind = Kind::Endpoint;
  std::string endpoint;  // its `endpoint_key`
  std::uint32_t id = 0;  // of the link or the switch

  auto operator<=>(const SharedPart&) const = default;
};

struct Accusation {
  SharedPart part;
  std::vector<SharedPart> rivals;  // links that the same pairs cross as well, or all but one of them
  std::vector<const FailedPair*> pairs;
  bool is_convincing = false;
};

struct Intersection {
  std::vector<Accusation> accusations;
  std::vector<const FailedPair*> unexplained;
};

std::string endpoint_key(const join::Endpoint& endpoint);
Intersection intersect(const std::vector<FailedPair>& pairs, const join::Cluster& cluster);

}  // namespace ibwhy::diagnose

// Two endpoints that gave up on each other, and the way between them.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/rule.hpp"
#include "join/endpoints.hpp"

namespace ibwhy::diagnose {

struct PairEnd : join::Endpoint {
  std::string host;  // the key of its name; empty if the message gives none
  std::string rail;  // what similar hosts call this place; empty if that is not known
  std::string port;  // what tells it from its host's other ports; likewise
  // It as narrowly as it is known, so that the fault of another rail does not explain it.
  std::vector<Suspect> parts;
};

struct FailedPair {
  PairEnd sender;
  PairEnd peer;
  std::vector<const Observation*> messages;
  bool is_mutual = false;  // the peer complained too
  std::optional<TimeSpan> when;
  // Between which it failed, for messages that have no time.
  std::optional<Moment> job_start;
  std::optional<Moment> job_end;
  std::vector<std::pair<join::PortId, join::PortId>> ports;  // between which it may have run
  std::vector<join::LinkId> route;  // there and back, as far as the tables are known, without repeats
  bool is_route_whole = false;

  bool is_whole() const { return !sender.host.empty() && !peer.host.empty(); }
  std::pair<std::string, std::string> hosts() const { return std::minmax(sender.host, peer.host); }
};

// One for each two endpoints that the messages name, whichever of them complained.
std::vector<FailedPair> failed_pairs(const std::vector<const Observation*>& messages, const Context& context);

// The finding for a pair whose ports share no partition in which one of them is a full member, if that is so.
std::optional<Candidate> partition_mismatch(const FailedPair& pair, const join::Cluster& cluster);

}  // namespace ibwhy::diagnose

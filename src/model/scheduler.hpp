// What a job scheduler says of its nodes and jobs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/moment.hpp"
#include "model/observation.hpp"

namespace ibwhy {

// Only `InService` means that the node should be running. `Silent` does not answer, and nobody has acted on that yet.
enum class NodeState : std::uint8_t { InService, Silent, Draining, Drained, Down, Asleep, Rebooting };

struct ScheduledNodes {
  std::string hosts;  // a hostlist
  NodeState state = NodeState::InService;
  std::string reason;
  std::optional<Moment> since;  // when the reason was set
  Source source;

  bool operator==(const ScheduledNodes&) const = default;
};

// `Other` says nothing of the job's hosts: it was cancelled, ran out of time or memory, or has not ended.
enum class JobOutcome : std::uint8_t { Other, Completed, Failed, NodeFailed };

struct JobRecord {
  std::string id;
  std::string hosts;  // a hostlist
  JobOutcome outcome = JobOutcome::Other;
  std::optional<Moment> start;
  std::optional<Moment> end;
  Source source;

  bool operator==(const JobRecord&) const = default;
};

}  // namespace ibwhy

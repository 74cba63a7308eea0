// What a job scheduler says of its nodes and jobs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/moment.hpp"
#include "model/observation.hpp"

namespace ibwhy {

// Only `InService` means that the node should be running. `Silent` does not answer, and nobody has acted on that yet.
// `Rebooting` includes powering up or down. `Listed` is down, drained or draining, and the output does not say which.
enum class NodeState : std::uint8_t { InService, Silent, Draining, Drained, Down, Asleep, Rebooting, Listed };

// What a reason says of its author. It outlasts the reason's text, which an anonymised snapshot lacks.
enum class ReasonKind : std::uint8_t { Other, NotResponding, IbwhyHook, IbwhyAdvice };

struct ScheduledNodes {
  std::string hosts;  // a hostlist
  std::string node;   // of one host: the scheduler's name for it, where that is another
  NodeState state = NodeState::InService;
  std::string reason;
  ReasonKind reason_kind = ReasonKind::Other;
  std::optional<Moment> since;  // when the reason was set
  Source source;

  bool operator==(const ScheduledNodes&) const = default;
};

// `Other` says nothing of the job's hosts: it was cancelled, ran out of time or memory, or has not ended.
enum class JobOutcome : std::uint8_t { Other, Completed, Failed, NodeFailed };

struct JobRecord {
  std::string id;
  std::string hosts;         // a hostlist
  std::string failed_hosts;  // those whose failure ended it, where the scheduler says so
  std::string owner;         // what tells jobs that may share a mistake: their user, or else their name or array
  std::string queue;         // the partition
  JobOutcome outcome = JobOutcome::Other;
  std::optional<Moment> start;
  std::optional<Moment> end;
  Source source;

  bool operator==(const JobRecord&) const = default;
};

}  // namespace ibwhy

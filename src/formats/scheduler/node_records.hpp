// What sinfo and scontrol both say of a node.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/evidence.hpp"

namespace ibwhy::formats::scheduler {

// "idle~", "drng", "drained*", "IDLE+CLOUD+POWERED_DOWN".
std::optional<NodeState> parse_node_state(std::string_view text);

class NodeRecords {
 public:
  // `nodes.hosts` holds the scheduler's names. `host` is that of the machine, if it was printed.
  void add(ScheduledNodes nodes, std::string_view host);
  void note_unreadable(std::uint64_t line);
  void note_output(std::uint64_t line) { output_line_ = line; }
  bool is_full() const;
  void finish(const std::string& source, Evidence& evidence);

 private:
  std::vector<ScheduledNodes> records_;
  std::size_t placements_ = 0;
  std::size_t unreadable_ = 0;
  std::uint64_t first_unreadable_ = 0;
  std::uint64_t output_line_ = 0;
};

}  // namespace ibwhy::formats::scheduler

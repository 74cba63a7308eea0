// What a scheduler's output adds to the lists of what was and was not checked.
#include <algorithm>

#include "diagnose/pipeline/scheduler_steps.hpp"
#include "diagnose/scheduler/ledger.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::diagnose {
namespace {

// Takes the hosts that are off out of a gap about hosts that gave no answer.
std::vector<std::string> take_hosts_that_are_off(Gap& gap, const NodeStates& states) {
  const auto hosts = std::ranges::find(gap.arguments, "hosts", &GapArgument::name);
  const auto count = std::ranges::find(gap.arguments, "count", &GapArgument::name);
  std::vector<std::string> off;
  if (hosts == gap.arguments.end() || count == gap.arguments.end()) return off;
  std::erase_if(hosts->items, [&](const GapItem& host) {
    const ScheduledNode* node = states.find(host.text);
    const bool is_off = node != nullptr && node->is_out_of_service();
    if (is_off) off.push_back(host.text);
    return is_off;
  });
  count->number -= std::min<std::uint64_t>(count->number, off.size());
  return off;
}

void excuse_silent_hosts(Report& report, const NodeStates& states) {
  std::vector<Gap> kept;
  for (Gap& gap : report.gaps) {
    const bool is_of_silence = gap.kind == GapKind::NodesDidNotAnswer || gap.kind == GapKind::ExpectedHostsUnseen;
    const std::vector<std::string> off =
        is_of_silence ? take_hosts_that_are_off(gap, states) : std::vector<std::string>();
    if (!off.empty()) report.not_checked.push_back(make_gap<GapKind::HostsOutOfService>({}, off));
    if (off.empty() || gap.find("count")->number > 0) kept.push_back(std::move(gap));
  }
  report.gaps = std::move(kept);
}

bool has_only_scheduler_output(const Evidence& evidence) {
  std::set<std::string_view> sources;
  for (const ScheduledNodes& nodes : evidence.scheduled_nodes) sources.insert(origin_of(nodes.source.name));
  for (const JobRecord& job : evidence.jobs) sources.insert(origin_of(job.source.name));
  return !sources.empty() && evidence.empty() &&
         std::ranges::all_of(evidence.logs, [&](const std::string& log) { return sources.contains(origin_of(log)); });
}

}  // namespace

void account_for_scheduler(Report& report, const NodeStates& states, const Context& context) {
  const Evidence& evidence = context.cluster.evidence();
  if (const std::size_t jobs = ended_jobs(evidence).size(); jobs > 0) report.checked[Aspect::Jobs] = jobs;
  if (!evidence.views.empty()) excuse_silent_hosts(report, states);
  if (has_only_scheduler_output(evidence)) report.gaps.push_back(make_gap<GapKind::SchedulerOutputAlone>());
}

}  // namespace ibwhy::diagnose

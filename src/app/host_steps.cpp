#include "app/host_steps.hpp"

#include "app/fleet.hpp"
#include "app/own_registers.hpp"
#include "host/kernel_log.hpp"
#include "host/live.hpp"

namespace ibwhy::app {
namespace {

// Shares of the deadline, from its start. The rest is for starting up, the kernel log and the report.
constexpr double kReadingShare = 0.75;
constexpr double kRegistersShare = 0.85;

}  // namespace

void check_hosts(const HostOptions& options, logs::LogReader& log_reader, Evidence& evidence) {
  if (!options.nodes.empty()) {
    check_fleet(options, evidence);
    return;
  }
  const host::Deadline start = std::chrono::steady_clock::now();
  host::read_live_machine(
      {.root = options.root, .seconds = options.deadline_seconds * kReadingShare, .excluded = options.excluded},
      evidence);
  View& view = evidence.views.back();
  if (options.reads_registers) {
    read_own_registers(scan::umad_adapters, host::after(start, options.deadline_seconds * kRegistersShare), view,
                       evidence.not_checked);
  }
  view.machine.has_read_kernel_log = host::read_kernel_log(options.root + "/dev/kmsg", view.host, log_reader, evidence);
}

}  // namespace ibwhy::app

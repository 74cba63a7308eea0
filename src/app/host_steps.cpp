#include "app/host_steps.hpp"

#include "app/fleet.hpp"
#include "host/kernel_log.hpp"
#include "host/live.hpp"

namespace ibwhy::app {
namespace {

constexpr double kReadingShare = 0.75;  // of the deadline; the rest is for starting up, the kernel log and the report

}  // namespace

void check_hosts(const HostOptions& options, logs::LogReader& log_reader, Evidence& evidence) {
  if (!options.nodes.empty()) {
    check_fleet(options, evidence);
    return;
  }
  host::read_live_machine(
      {.root = options.root, .seconds = options.deadline_seconds * kReadingShare, .excluded = options.excluded},
      evidence);
  View& view = evidence.views.back();
  view.machine.has_read_kernel_log = host::read_kernel_log(options.root + "/dev/kmsg", view.host, log_reader, evidence);
}

}  // namespace ibwhy::app

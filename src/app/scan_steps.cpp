#include "app/scan_steps.hpp"

#include "app/scan_run.hpp"
#include "base/error.hpp"
#include "model/gap_kinds.hpp"
#include "os/output.hpp"
#include "scan/wire/recording.hpp"

namespace ibwhy::app {

bool scan_fabric(const ScanOptions& options, const Settings& settings, const scan::Monitor& monitor,
                 const FindParts& find_parts, Evidence& evidence) {
  const auto scan_through = [&](scan::Adapters& adapters) {
    const Moment now{Clock::Utc,
                     std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count()};
    return scan_fabric(options, settings, monitor,
                       {adapters, os::ask_system_resolver, settings.workplace.host, now, find_parts}, evidence);
  };
  const std::unique_ptr<scan::Adapters> adapters = scan::umad_adapters();
  if (options.record.empty()) return scan_through(*adapters);

  bool has_scanned = false;
  try {
    os::write_file(options.record, [&](std::ostream& out) {
      has_scanned = scan_through(*scan::record_adapters(*adapters, out));
      if (!has_scanned) throw UserError("nothing was scanned");
    });
  } catch (const UserError& error) {
    evidence.gaps.push_back(make_gap<GapKind::RecordingNotSaved>({}, error.what()));
  }
  return has_scanned;
}

}  // namespace ibwhy::app

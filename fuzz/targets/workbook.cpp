// The parts of an .xlsx or .ods file. They come unpacked, since few changes to a zip file get past its checksums.
#include "app/collect.hpp"
#include "base/strings.hpp"
#include "formats/plans/formats.hpp"
#include "input/workbooks/package.hpp"
#include "targets/pipeline.hpp"
#include "targets/targets.hpp"

namespace ibwhy::fuzz {

// Each part is a line: its path, a space, and its content.
void fuzz_workbook(std::string_view bytes) {
  input::Package package("plan");
  for (const std::string_view line : split(bytes, '\n')) {
    const std::string path(line.substr(0, line.find(' ')));
    input::MemoryStream content(path, std::string(trim(line.substr(path.size()))));
    package.take(path, content);
  }
  if (!package.is_workbook()) return;
  const input::Package::Content content = package.read_workbook();
  Case evidence;
  if (!formats::read_plan_workbook(content.workbook, evidence.now)) return;
  require(!evidence.now.views.empty() || !evidence.now.gaps.empty(), "a plan gives cables or a gap");
  app::read_baselines({}, built_in_log_reader(), evidence);
  judge(evidence);
  save_and_replay(evidence);
}

}  // namespace ibwhy::fuzz

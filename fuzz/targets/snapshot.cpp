// A snapshot can hold any value of the model, so this reaches states that no other reader gives.
#include "snapshot/snapshot.hpp"

#include "anonymize/anonymize.hpp"
#include "diagnose/history/history.hpp"
#include "targets/pipeline.hpp"
#include "targets/targets.hpp"

namespace ibwhy::fuzz {

void fuzz_snapshot(std::string_view bytes) {
  input::MemoryStream stream("snapshot", std::string(bytes));
  if (!snapshot::starts_with_snapshot(stream)) return;
  Case evidence;
  snapshot::read_snapshots(stream, evidence);
  if (evidence.now.empty()) return;
  judge(evidence);
  const Case anonymous = anonymize::anonymized(evidence);
  save_and_replay(anonymous);
  judge(anonymous);
  if (!evidence.history.is_kept()) return;
  Case next{.time = evidence.time, .now = evidence.before, .before = evidence.now, .history = evidence.history};
  diagnose::roll_history(next, {});
  judge(next);
}

}  // namespace ibwhy::fuzz

// Any file that an operator names: archives, mail, HTML, logs, tool output and plans.
#include "app/collect.hpp"
#include "base/limits.hpp"
#include "targets/pipeline.hpp"
#include "targets/targets.hpp"

namespace ibwhy::fuzz {
namespace {

// A large file is filtered by anchors rather than read line by line. That is slow to set up, so few inputs go there.
std::string sometimes_large(std::string_view bytes) {
  constexpr std::size_t kRarity = 64;
  if (bytes.size() % kRarity != 1) return std::string(bytes);
  return std::string(300, '\n').append(bytes).append(1, '\n').append(limits::kMebibyte, '\0');
}

}  // namespace

// What follows a line "BASELINE" is both the baseline and the earlier reading.
void fuzz_input(std::string_view bytes) {
  constexpr std::string_view kDivider = "\nBASELINE\n";
  const std::size_t divider = bytes.find(kDivider);
  Case evidence{.time = {Clock::Utc, 1.75e9}};
  app::read_inputs({as_file(sometimes_large(bytes.substr(0, divider)))}, built_in_log_reader(), evidence);
  std::vector<std::string> baselines;
  if (divider != std::string_view::npos) baselines.push_back(as_file(bytes.substr(divider + kDivider.size())));
  app::read_baselines(baselines, built_in_log_reader(), evidence);
  for (const std::string& path : baselines) app::read_earlier(path, built_in_log_reader(), evidence);
  judge(evidence);
  save_and_replay(evidence);
}

}  // namespace ibwhy::fuzz

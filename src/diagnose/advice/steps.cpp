#include "diagnose/advice/steps.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ibwhy::diagnose {
namespace {

constexpr std::size_t kMostSpeltOut = 4;

// It stops at one more than can be spelt out.
std::vector<Step> versions_of(std::size_t step, const std::vector<StepsOfFault>& faults) {
  std::vector<Step> versions;
  for (const StepsOfFault& steps : faults) {
    const std::optional<Step>& own = steps[step];
    if (own && std::ranges::count(versions, *own) == 0) versions.push_back(*own);
    if (versions.size() > kMostSpeltOut) break;
  }
  return versions;
}

Step step_for_the_rest(bool is_of_commands, const Members& members) {
  return {fmt::format("The {} above cover only one of the {}. Do the same for the {}, listed under {}.",
                      is_of_commands ? "commands" : "steps", members.count, members.count == 2 ? "other" : "others",
                      members.heading),
          ""};
}

}  // namespace

std::vector<Step> merged_steps(const std::vector<StepsOfFault>& faults, const Members& members) {
  std::vector<Step> steps;
  bool omits_commands = false;
  bool omits_sentences = false;
  for (std::size_t step = 0; step < faults.front().size(); ++step) {
    std::vector<Step> versions = versions_of(step, faults);
    const bool has_command = !versions.empty() && !versions.front().command.empty();
    if (versions.size() > (has_command || members.count == 1 ? 1 : kMostSpeltOut)) {
      (has_command ? omits_commands : omits_sentences) = true;
      versions.resize(1);
    }
    steps.insert(steps.end(), versions.begin(), versions.end());
  }
  if (members.count > 1 && (omits_commands || omits_sentences))
    steps.push_back(step_for_the_rest(!omits_sentences, members));
  return steps;
}

}  // namespace ibwhy::diagnose

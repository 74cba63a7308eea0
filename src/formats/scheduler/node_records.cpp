#include "formats/scheduler/node_records.hpp"

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "base/vectors.hpp"
#include "formats/scheduler/cells.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::formats::scheduler {
namespace {

// What one word or mark of a state says.
enum Trait : unsigned {
  kPlain = 0,
  kBusy = 1U << 0U,
  kDrain = 1U << 1U,
  kDown = 1U << 2U,
  kSilent = 1U << 3U,
  kAsleep = 1U << 4U,
  kInTransit = 1U << 5U,  // it is rebooting, or powering up or down
  kRebootAsked = 1U << 6U,
  kMaintenance = 1U << 7U,
};

struct StateWords {
  std::string_view words;
  unsigned traits = kPlain;
};

// The names that Slurm's slurm_protocol_defs.c gives to states and flags, long and short, and some of older releases.
// A node that is asked to power down, or to reboot, first finishes its jobs.
constexpr auto kStateWords = std::to_array<StateWords>({
    {"idle planned plnd reserved resv blocked block cloud external ext dynamic dynamic_norm dynamic_future resume resm "
     "undrain cancel_reboot canc_r perfctrs npc power_down pow_dn - !",
     kPlain},
    {"allocated alloc mixed mix completing comp", kBusy},
    {"drain drained fail inval invalid_reg error err", kDrain},
    {"draining drng failing failg", kDrain | kBusy},
    {"down future futr", kDown},
    {"not_responding no_respond unknown unk *", kSilent},
    {"powered_down powered_dn power ~", kAsleep},
    {"reboot_issued powering_up power_up pow_up powering_down powring_dn ^ # %", kInTransit},
    {"reboot boot reboot_requested @", kRebootAsked},
    {"maint maintenance $", kMaintenance},
});
constexpr std::string_view kStateMarks = "*~#!%$@^-";

// A narrow column cuts a long name short. That does no harm while all that it may stand for mean the same.
std::optional<unsigned> traits_of_word(std::string_view word) {
  constexpr std::size_t kShortestCut = 6;
  static const auto kKnown = [] {
    std::vector<StateWords> known;
    for (const auto& [words, traits] : kStateWords) {
      for (const std::string_view one : split_words(words)) known.push_back({one, traits});
    }
    return known;
  }();
  if (const auto exact = std::ranges::find(kKnown, word, &StateWords::words); exact != kKnown.end())
    return exact->traits;
  std::optional<unsigned> found;
  for (const auto& [name, traits] : kKnown) {
    if (word.size() < kShortestCut || !name.starts_with(word)) continue;
    if (found && *found != traits) return std::nullopt;
    found = traits;
  }
  return found;
}

NodeState state_with(unsigned traits) {
  const auto has = [&](unsigned trait) { return (traits & trait) != 0; };
  if (has(kInTransit) || (has(kRebootAsked) && !has(kBusy | kDown | kAsleep))) return NodeState::Rebooting;
  if (has(kDown)) return NodeState::Down;
  if (has(kDrain)) return has(kBusy) ? NodeState::Draining : NodeState::Drained;
  if (has(kAsleep)) return NodeState::Asleep;
  if (has(kSilent)) return has(kMaintenance) && !has(kBusy) ? NodeState::Down : NodeState::Silent;
  return NodeState::InService;
}

ReasonKind kind_of_reason(std::string_view reason) {
  const std::string lower = to_lower(reason);
  if (lower.starts_with("not responding")) return ReasonKind::NotResponding;
  if (lower.starts_with("ibwhy: ") || lower.starts_with("nhc: check_ibwhy")) return ReasonKind::IbwhyHook;
  return lower.starts_with("ibwhy:") ? ReasonKind::IbwhyAdvice : ReasonKind::Other;
}

}  // namespace

std::optional<NodeState> parse_node_state(std::string_view text) {
  constexpr std::size_t kLongestState = 200;
  if (text.size() > kLongestState) return std::nullopt;
  if (text.ends_with('+')) text.remove_suffix(1);  // some of its jobs are completing
  const std::string lower = to_lower(text);
  unsigned traits = kPlain;
  for (const std::string_view part : split(lower, '+')) {
    const std::size_t marks = part.find_last_not_of(kStateMarks) + 1;
    const std::optional<unsigned> own = traits_of_word(part.substr(0, marks));
    if (!own) return std::nullopt;
    traits |= *own;
    for (std::size_t at = marks; at < part.size(); ++at) traits |= *traits_of_word(part.substr(at, 1));
  }
  return state_with(traits);
}

void NodeRecords::add(ScheduledNodes nodes, std::string_view host) {
  constexpr std::size_t kLongestReason = 300;
  const std::size_t count = count_hosts(nodes.hosts).value_or(0);
  if (is_full()) return;
  placements_ += count;
  if (count == 1 && count_hosts(host) == 1U && !is_placeholder(host) && host != nodes.hosts)
    nodes.node = std::exchange(nodes.hosts, host);
  nodes.reason = is_placeholder(nodes.reason) ? "" : nodes.reason.substr(0, kLongestReason);
  nodes.reason_kind = kind_of_reason(nodes.reason);
  if (!is_full()) records_.push_back(std::move(nodes));
}

void NodeRecords::note_unreadable(std::uint64_t line) {
  if (unreadable_++ == 0) first_unreadable_ = line;
}

bool NodeRecords::is_full() const { return placements_ > limits::kScheduledHosts; }

void NodeRecords::finish(const std::string& source, Evidence& evidence) {
  if (is_full())
    return evidence.gaps.push_back(make_gap<GapKind::TooManyPlacements>({source}, limits::kScheduledHosts));
  // `sinfo -R` lists no node when all are in service. That too is the scheduler's word, and no sign of health.
  if (records_.empty() && output_line_ != 0) records_.push_back({.source = {.line = output_line_}});
  if (unreadable_ > 0)
    evidence.gaps.push_back(make_gap<GapKind::NodeRowsUnreadable>({source, first_unreadable_}, unreadable_));
  for (ScheduledNodes& nodes : records_) nodes.source.name = source;
  move_to_end(records_, evidence.scheduled_nodes);
}

}  // namespace ibwhy::formats::scheduler

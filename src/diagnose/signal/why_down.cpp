// The codes are those of the PDDR register's page on the last link-down, in mstflint's register_access_table.adb.
#include "diagnose/signal/why_down.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "diagnose/signal/subject.hpp"

namespace ibwhy::diagnose {
namespace {

// Where the two ends of a cable differ, the earlier of these explains the later.
enum class DownCause : std::uint8_t {
  Unplugged,
  TooHot,
  Module,
  Power,
  Closed,
  Restart,
  PeerOff,
  BadSignal,
  LostSignal,
  Other
};

constexpr auto kCauseNames = std::to_array<std::string_view>(
    {"unplugged", "too_hot", "module", "power", "closed", "restart", "peer_off", "bad_signal", "lost_signal", "other"});

struct DownReason {
  int first;
  int last;
  DownCause cause;
  std::string_view words;
};

constexpr int kOwnReset = 38;

using enum DownCause;
constexpr auto kDownReasons = std::to_array<DownReason>({
    {2, 2, BadSignal, "too many bit errors"},
    {3, 6, LostSignal, "the receiver lost its lock on the signal"},
    {9, 9, BadSignal, "too many minor errors"},
    {10, 10, BadSignal, "retransmissions on the link timed out"},
    {11, 11, LostSignal, "the far end's heartbeats stopped"},
    {12, 12, Other, "the far end stopped giving credits"},
    {13, 13, BadSignal, "too many damaged packets"},
    {15, 15, Closed, "a command closed the port"},
    {16, 16, BadSignal, "a command closed the port for its bit errors"},
    {17, 17, Closed, "a command over the fabric closed the port"},
    {18, 18, BadSignal, "a command over the fabric closed the port for its bit errors"},
    {20, 20, LostSignal, "the far end reported a fault"},
    {21, 21, LostSignal, "the far end began to train again"},
    {22, 22, Closed, "a command closed the port"},
    {23, 23, Unplugged, "the cable was unplugged"},
    {24, 24, Module, "the module could not be read"},
    {25, 25, TooHot, "the module was too hot"},
    {26, 26, Power, "the module drew too much current"},
    {27, 27, Power, "the module needed more power than the port gives"},
    {28, 30, BadSignal, "the bit error rate passed the firmware's limit"},
    {31, 31, Other, "the far end stopped giving credits"},
    {32, 32, PeerOff, "the far end went to sleep"},
    {33, 34, PeerOff, "the far end was disabled"},
    {35, 35, TooHot, "the far end was too hot"},
    {36, 36, PeerOff, "the far end was forced down"},
    {37, 37, Restart, "the far end was reset"},
    {kOwnReset, kOwnReset, Restart, "this end was reset"},
    {39, 39, BadSignal, "too many retransmissions on the link"},
    {43, 43, BadSignal, "the link had to recover too often"},
    {45, 45, BadSignal, "retransmissions took too much of the bandwidth"},
    {47, 47, BadSignal, "too many symbol errors"},
    {60, 60, Module, "the module reset itself"},
});

const DownReason* find_reason(int code) {
  const auto* const found = std::ranges::find_if(
      kDownReasons, [&](const DownReason& reason) { return reason.first <= code && code <= reason.last; });
  return found != kDownReasons.end() ? found : nullptr;
}

struct Account {
  DownCause cause = Other;
  Fact fact;
  bool is_switchs_doing = false;  // it closed its own port, or was reset
};

std::optional<Account> account_of(const SignalSubject& subject, std::optional<int> code, std::string_view teller) {
  constexpr int kUnknownReason = 1;
  if (code.value_or(0) <= kUnknownReason) return std::nullopt;
  const DownReason* known = find_reason(*code);
  if (known == nullptr)
    return Account{Other, subject.fact(fmt::format("{} gives reason {} for the last link-down", teller, *code))};
  return Account{known->cause, subject.fact(fmt::format("{} says of the last link-down: {} (reason {})", teller,
                                                        known->words, *code))};
}

void add_accounts(const SignalSubject& subject, std::vector<Account>& accounts) {
  const SignalReading& reading = subject.reading;
  if (subject.is_down() && (reading.medium == Medium::Empty || reading.status_opcode == SignalReading::kUnplugged))
    accounts.push_back({Unplugged, subject.fact("nothing is plugged in")});
  if (auto own = account_of(subject, reading.down_reason, "its firmware")) {
    own->is_switchs_doing = subject.node.is_switch() && (own->cause == Closed || reading.down_reason == kOwnReset);
    accounts.push_back(*own);
  }
  if (auto told = account_of(subject, reading.peer_down_reason, "the far end")) {
    // A host closes its ports as it shuts down.
    if (told->cause == Closed) told->cause = PeerOff;
    // The two ends compare notes only once the link is back, so until then this may be of the time before.
    if (!subject.is_down()) accounts.push_back(*told);
  }
}

struct CableStory {
  std::vector<Account> accounts;
  bool is_down = false;
  std::size_t ends_seen = 0;
  std::size_t switch_ends = 0;

  DownCause cause() const { return std::ranges::min(accounts, {}, &Account::cause).cause; }
};

CableStory story_of(const Suspect& cable, const Context& context, const PlaceFinder& places) {
  CableStory story;
  for (const LinkEnd& end : cable.ends) {
    const join::Port* port = places.port_at(end);
    if (port == nullptr) continue;
    const join::Node& node = context.cluster.node(port->id.node);
    ++story.ends_seen;
    story.switch_ends += node.is_switch() ? 1 : 0;
    story.is_down = story.is_down || port->status.state == PortState::Down;
    const std::span<const join::Signal> signals = node.signals_of(port->id.number);
    const auto newest = std::ranges::find_if(
        signals, [](const join::Signal& signal) { return signal.reading->down_reason.has_value(); });
    if (newest != signals.end()) add_accounts(SignalSubject(node, *newest), story.accounts);
  }
  return story;
}

std::vector<CableStory> stories_of(const Candidate& candidate, const Context& context, const PlaceFinder& places) {
  std::vector<CableStory> stories;
  for (const std::vector<Suspect>* parts : {&candidate.suspects, &candidate.impairs}) {
    for (const Suspect& part : *parts) {
      CableStory story = story_of(part, context, places);
      if (!story.accounts.empty()) stories.push_back(std::move(story));
    }
    if (!stories.empty()) break;
  }
  return stories;
}

// A far end that loses its power looks like a signal that fades, and separate cables do not fail together.
DownCause cause_of(const std::vector<CableStory>& stories, const Candidate& candidate) {
  const DownCause cause = stories.front().cause();
  if (std::ranges::any_of(stories, [&](const CableStory& story) { return story.cause() != cause; })) return Other;
  const bool is_one_cable = stories.size() == 1 && !candidate.details.has("part_of");
  const bool is_far_end_running =
      !stories.front().is_down || stories.front().ends_seen == 2 || candidate.details.has("far_host_is_up");
  if (cause == LostSignal) return is_one_cable && is_far_end_running ? BadSignal : Other;
  return cause == BadSignal && !is_one_cable ? Other : cause;
}

}  // namespace

bool went_down_for_errors(const SignalReading& signal) {
  const DownReason* reason = find_reason(signal.down_reason.value_or(0));
  return reason != nullptr && reason->cause == BadSignal;
}

void note_why_down(Candidate& candidate, const knowledge::Symptom& symptom, const Context& context,
                   const PlaceFinder& places) {
  constexpr std::size_t kMostTold = 2;
  if (candidate.is_remembered || candidate.details.has(kWhyDownDetail) ||
      !context.cluster.aspects().has(Aspect::LinkDown))
    return;
  const std::vector<CableStory> stories = stories_of(candidate, context, places);
  if (stories.empty()) return;
  const bool is_of_switches = stories.front().switch_ends == 2 || candidate.details.text("far_type") == "switch" ||
                              std::ranges::any_of(stories.front().accounts, &Account::is_switchs_doing) ||
                              (!candidate.suspects.empty() && candidate.suspects.front().type == SuspectType::Switch);
  const Fields question{
      {"finding", symptom.finding},
      {"logged", std::string(candidate.aspect == Aspect::Messages ? "yes" : "no")},
      {"link", std::string(stories.front().is_down ? "down" : "up")},
      {"doer", std::string(is_of_switches ? "switch" : "host")},
      {"down_cause", std::string(kCauseNames.at(static_cast<std::size_t>(cause_of(stories, candidate))))}};
  constexpr const char* kNoBearing = "last_link_down";
  const knowledge::Symptom& wording = *context.catalog.refine(kNoBearing, question);
  if (wording.id == kNoBearing) return;
  candidate.details.set(kWhyDownDetail, wording.id);
  for (const CableStory& story : std::span(stories).first(std::min(stories.size(), kMostTold))) {
    for (const Account& account : story.accounts) candidate.facts.push_back(account.fact);
  }
}

}  // namespace ibwhy::diagnose

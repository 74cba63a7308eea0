// What OpenSM and UFM logged about links: outages, flapping, and the counters and error rates of single ports.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/strings.hpp"
#include "diagnose/incident.hpp"
#include "diagnose/messages.hpp"
#include "diagnose/place.hpp"
#include "diagnose/rules/messages/joint_outages.hpp"
#include "diagnose/rules/messages/lockstep.hpp"
#include "diagnose/rules/messages/replacements.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::size_t kMostQuotedLines = 24;
constexpr double kHarmUntilReroutedSeconds = 3600;
constexpr double kHarmWithNoEndSeconds = 24 * 3600;

using Incident = std::vector<const JointOutage*>;  // of one part, in order of time

std::vector<const Outage*> outages_of(const Incident& incident) {
  std::vector<const Outage*> outages;
  for (const JointOutage* joint : incident) outages.insert(outages.end(), joint->outages.begin(), joint->outages.end());
  return outages;
}

bool is_true_of_most(const JointOutage& joint, auto holds) {
  return 2 * std::ranges::count_if(joint.outages, holds) >= std::ssize(joint.outages);
}

struct History {
  std::uint64_t drops = 0;
  bool is_named = false;
  bool has_ended = false;
  bool is_seen_active = false;
};

History history_of(const Incident& incident) {
  const std::vector<const Outage*> outages = outages_of(incident);
  const JointOutage& last = *incident.back();
  return {.drops = last.is_one_cable ? drops_in(outages) : incident.size(),
          .is_named = std::ranges::any_of(outages, &Outage::is_named),
          .has_ended = is_true_of_most(last, &Outage::has_ended),
          .is_seen_active = is_true_of_most(last, &Outage::is_seen_active)};
}

// Routes lead around a switch or a link between switches. Nothing leads around a host's own cable.
double seconds_of_harm(const Outage& outage, bool is_routed_around) {
  const double lasted = outage.back_at ? *outage.back_at - outage.at : kHarmWithNoEndSeconds;
  // No line tells of the return of a port that was only logged as removed, as in every restart.
  if (is_routed_around || (!outage.is_named && !outage.is_of_whole_node))
    return std::min(lasted, kHarmUntilReroutedSeconds);
  return outage.return_message != nullptr ? lasted : std::min(lasted, kHarmWithNoEndSeconds);
}

std::optional<TimeSpan> time_out(const Outage& outage, bool is_routed_around) {
  std::optional<TimeSpan> span = outage.messages.front()->when;
  if (span) span->last.seconds += seconds_of_harm(outage, is_routed_around);
  return span;
}

DropTimes drop_times_of(const Incident& incident) {
  DropTimes times;
  for (const JointOutage* joint : incident) {
    if (!joint->outages.front()->is_only_counted) times.push_back(joint->outages.front()->at);
  }
  return times;
}

// What was logged before then is about a part that is no longer there.
void close_by(const Replacement& replacement, Candidate& candidate) {
  candidate.severity = Severity::Info;
  candidate.has_ended = true;
  candidate.details.set("old_serial", replacement.old_serial);
  candidate.details.set("new_serial", replacement.new_serial);
  candidate.facts.insert(candidate.facts.begin(), {fmt::format("{} has since been replaced by {}",
                                                               replacement.old_serial, replacement.new_serial),
                                                   to_string(replacement.message->source)});
}

Fact summary_of(const Incident& incident, const History& history) {
  const JointOutage& last = *incident.back();
  const Outage& outage = *last.outages.front();
  std::string text = last.is_one_cable || last.links == 0 ? "it went down" : counted(last.links, "link") + " went down";
  if (last.is_one_cable && !history.is_named) text = "it left the fabric";
  text += history.drops == 1 ? " once" : " " + counted(history.drops, "time");
  const double seconds = outage.back_at.value_or(outage.at) - outage.at;
  if (history.has_ended && seconds >= 1 && outage.messages.front()->when)
    text += fmt::format(", {}for {}", history.drops == 1 ? "" : "last ", describe_duration(seconds));
  if (history.is_seen_active) text += "; a later reading shows it active";
  if (!history.has_ended) text += ", and the log does not show it come back";
  return {text, ""};
}

// Advice then runs on the adapter's host, since no switch is known to ask.
void name_adapter_if_only_end(const LoggedCable& cable, Fields& details) {
  if (!cable.lacks_switch_end()) return;
  details.set("host", cable.ends.front().host);
  details.set("device", cable.ends.front().device);
}

class RecordJudge {
 public:
  RecordJudge(const std::vector<const Observation*>& messages, const Context& context)
      : context_(context), timeline_(messages), cables_(messages, context) {
    for (const Observation* message : messages) {
      const std::optional<Change> change = change_told_by(symptom_of(*message));
      if (!change) others_.push_back(message);
      if (change && cables_.of(*message)) events_.push_back({message, *change, timeline_.start_of(*message)});
    }
    std::ranges::stable_sort(events_, {},
                             [](const LinkEvent& event) { return std::tie(event.at, event.message->source); });
    unite_ends_that_fell_together(events_, cables_);
    outages_ = outages_in(events_, cables_, context);
    replacements_ = Replacements(messages, timeline_, cables_);
    for (const Observation* message : others_) note_complaint(*message);
  }

  std::vector<Candidate> judge() {
    const std::vector<JointOutage> joints = join_outages(outages_, cables_, context_);
    add_incidents(incidents_in(joints));
    for (const Observation* message : others_) {
      if (const auto cable = cables_.of(*message)) {
        add_message_on(*cable, *message);
      } else if (message->fields.has("trap")) {
        add_trap(*message);
      }
    }
    return std::move(candidates_);
  }

 private:
  const knowledge::Symptom& symptom_of(const Observation& message) const {
    return *context_.catalog.refine(message.symptom, message.fields);
  }

  void note_complaint(const Observation& message) {
    const std::optional<LoggedCables::Id> cable = cables_.of(message);
    if (!cable) return;
    const double at = timeline_.end_of(message);
    double& last = last_complaints_.try_emplace({*cable, message.symptom}, at).first->second;
    last = std::max(last, at);
  }

  static std::vector<Incident> incidents_in(const std::vector<JointOutage>& joints) {
    std::map<std::string, Incident> by_part;
    for (const JointOutage& joint : joints) {
      by_part[joint.is_one_cable ? fmt::format("cable {:9}", joint.outages.front()->cable) : part_key(joint.node)]
          .push_back(&joint);
    }
    const auto start_of = [](const JointOutage* joint) { return joint->outages.front()->at; };
    std::vector<Incident> incidents;
    for (auto& [part, all] : by_part) {
      std::ranges::stable_sort(all, {}, start_of);
      incidents.emplace_back();
      for (const JointOutage* joint : all) {
        if (!incidents.back().empty() && start_of(joint) - start_of(incidents.back().back()) > kIncidentGapSeconds)
          incidents.emplace_back();
        incidents.back().push_back(joint);
      }
    }
    return incidents;
  }

  bool is_flapping(const Incident& incident, const History& history) const {
    const std::uint64_t too_many = context_.settings.thresholds.new_link_downs;
    // A host that is restarted twice has done nothing wrong.
    return history.drops >= (incident.back()->is_one_cable ? too_many : 2 * too_many);
  }

  const char* symptom_of_cable(const LoggedCable& cable, const History& history, bool flaps) const {
    if (!history.is_named) return flaps ? "port_keeps_leaving" : "manager_saw_port_leave";
    if (cable.joins_switches()) {
      if (flaps) return "logged_trunk_flapping";
      return history.has_ended ? "logged_trunk_outage" : "logged_trunk_stays_down";
    }
    if (flaps) return "logged_link_flapping";
    if (!history.has_ended) return "logged_link_stays_down";
    return cable.lacks_far_end() ? "logged_port_outage" : "manager_saw_link_down";
  }

  static const char* symptom_of_node(const JointOutage& joint, const History& history, bool flaps) {
    if (joint.node.type == SuspectType::Host) {
      if (flaps) return "logged_host_keeps_dropping";
      if (history.has_ended) return "logged_host_outage";
      const bool is_only_removed = !history.is_named && joint.links > 0;
      return is_only_removed ? "logged_host_left" : "logged_host_stays_down";
    }
    if (!joint.is_sure) return joint.may_be_restarts ? "logged_hosts_of_switch_dropped" : "logged_switch_links_dropped";
    if (joint.is_cut_off) return history.has_ended ? "logged_switch_was_cut_off" : "logged_switch_stays_cut_off";
    return history.has_ended ? "logged_switch_outage" : "logged_switch_stays_down";
  }

  const Replacement* replacement_after(const Incident& incident) const {
    const Outage& last = *incident.back()->outages.front();
    return incident.back()->is_one_cable ? replacements_.first_after(last.cable, last.at) : nullptr;
  }

  void add_incidents(const std::vector<Incident>& incidents) {
    std::vector<const Incident*> flapping;
    std::vector<DropTimes> drops;
    for (const Incident& incident : incidents) {
      if (incident.back()->is_one_cable && is_flapping(incident, history_of(incident)) &&
          replacement_after(incident) == nullptr) {
        flapping.push_back(&incident);
        drops.push_back(drop_times_of(incident));
      } else {
        add_incident(incident);
      }
    }
    for (const std::vector<std::size_t>& group : groups_in_lockstep(drops)) {
      add_incident(*flapping[group.front()]);
      for (const std::size_t index : std::span(group).subspan(1)) add_to_last_as_companion(*flapping[index]);
    }
  }

  void add_incident(const Incident& incident) {
    const History history = history_of(incident);
    const bool flaps = is_flapping(incident, history);
    Candidate candidate{.facts = {summary_of(incident, history)}, .count = history.drops};
    candidate.has_ended = history.has_ended && !flaps;
    const std::vector<const Observation*> messages = add_outages(incident, candidate);
    if (incident.back()->is_one_cable) {
      blame_cable(incident, history, flaps, candidate);
    } else {
      blame_node(*incident.back(), history, flaps, candidate);
    }
    if (history.is_seen_active && !flaps) candidate.severity = Severity::Info;
    for (const Observation* message : messages) candidate_of_[message] = candidates_.size();
    if (flaps) flapping_.insert(candidates_.size());
    candidates_.push_back(std::move(candidate));
  }

  // The cable that fell with those of the last candidate each time.
  void add_to_last_as_companion(const Incident& incident) {
    Candidate& candidate = candidates_.back();
    for (const Observation* message : add_outages(incident, candidate)) candidate_of_[message] = candidates_.size() - 1;
    candidate.symptom = "logged_links_flap_together";
    candidate.suspects.push_back(fallen_cable(incident));
    candidate.relies_on = candidate.impairs;
    candidate.details.set("links", std::uint64_t{candidate.suspects.size()});
    candidate.facts.front().text =
        fmt::format("{} links went down together {}", candidate.suspects.size(), counted(candidate.count, "time"));
  }

  // With the serial number of what went down, which may not be what came back.
  Suspect fallen_cable(const Incident& incident) const {
    const Replacement* replacement = replacement_after(incident);
    std::vector<const Observation*> messages;
    for (const Outage* outage : outages_of(incident)) {
      std::ranges::copy_if(outage->messages, std::back_inserter(messages), [&](const Observation* message) {
        return replacement == nullptr || timeline_.start_of(*message) < replacement->at;
      });
    }
    return cables_.suspect(incident.back()->outages.front()->cable, messages);
  }

  void blame_cable(const Incident& incident, const History& history, bool flaps, Candidate& candidate) const {
    const LoggedCable& cable = cables_[incident.back()->outages.front()->cable];
    candidate.symptom = symptom_of_cable(cable, history, flaps);
    candidate.suspects = {fallen_cable(incident)};
    name_adapter_if_only_end(cable, candidate.details);
    if (cable.joins_switches()) candidate.details.set("far_type", "switch");
    candidate.relies_on = candidate.impairs;  // a card that fails takes its link down
    candidate.details.set("node", describe(cable.ends.back().end));
    if (const Replacement* replacement = replacement_after(incident)) {
      candidate.symptom = flaps ? "logged_flapping_cable_replaced" : "logged_cable_replaced";
      close_by(*replacement, candidate);
    }
  }

  static void blame_node(const JointOutage& last, const History& history, bool flaps, Candidate& candidate) {
    candidate.symptom = symptom_of_node(last, history, flaps);
    candidate.suspects = {last.node};
    candidate.details.set("links", std::uint64_t{last.links});
    if (!last.is_sure) candidate.confidence = Confidence::Possible;
    if (last.may_be_restarts && history.is_named && (flaps || !history.has_ended))
      candidate.severity = Severity::Warning;
  }

  // Returns their messages.
  std::vector<const Observation*> add_outages(const Incident& incident, Candidate& candidate) const {
    const JointOutage& last = *incident.back();
    const bool is_of_a_switch = !last.is_one_cable && last.node.type == SuspectType::Switch;
    std::vector<const Observation*> messages;
    std::set<LoggedCables::Id> cables;
    for (const Outage* outage : outages_of(incident)) {
      messages.insert(messages.end(), outage->messages.begin(), outage->messages.end());
      if (const auto span = time_out(*outage, is_of_a_switch || cables_[outage->cable].joins_switches()))
        candidate.spells.push_back(*span);
      if (!cables.insert(outage->cable).second) continue;
      std::ranges::move(cables_.unseen_adapter(outage->cable), std::back_inserter(candidate.impairs));
    }
    const bool is_first = candidate.observation == nullptr;
    if (is_first) candidate.observation = messages.front();
    for (const Observation* message : messages) {
      widen(candidate.when, message->when);
      if (candidate.facts.size() < kMostQuotedLines || (is_first && message == messages.back()))
        candidate.facts.push_back(fact_of(*message));
    }
    return messages;
  }

  void add_message_on(LoggedCables::Id cable, const Observation& message) {
    Candidate candidate = candidate_for(message, symptom_of(message), context_.cluster);
    candidate.suspects = {cables_.suspect(cable, {&message})};
    candidate.impairs = cables_.unseen_adapter(cable);
    candidate.relies_on.clear();
    // These are the suspect's to give, and the host that logged the message is not the one that it is about.
    for (const char* field : {"part", "host", "name", "guid", "port"}) candidate.details.erase(field);
    name_adapter_if_only_end(cables_[cable], candidate.details);
    if (cables_[cable].joins_switches()) candidate.details.set("far_type", "switch");
    // A port that the manager has isolated stays so with a new cable.
    const Replacement* replacement = replacements_.first_after(cable, last_complaints_.at({cable, message.symptom}));
    if (replacement != nullptr && symptom_of(message).family == "signal") close_by(*replacement, candidate);
    candidates_.push_back(std::move(candidate));
  }

  bool may_send_trap(const LinkEvent& event, std::uint64_t lid) const {
    const LoggedCable& cable = cables_[*cables_.of(*event.message)];
    return cable.lacks_switch_end() || cable.is_whole_switch() ||
           std::ranges::any_of(cable.ends, [&](const LoggedEnd& end) {
             return end.is_switch() && (!end.end.lid.is_assigned() || end.end.lid.value == lid);
           });
  }

  // Trap 128 names only the switch. It counts by itself only as far as no named change of that time accounts for it.
  void add_trap(const Observation& trap) {
    using knowledge::kSweepDelaySeconds;
    std::uint64_t left = trap.count;
    std::optional<std::size_t> cause;
    for (const LinkEvent& event :
         between(events_, timeline_.start_of(trap) - kSweepDelaySeconds, timeline_.end_of(trap) + kSweepDelaySeconds)) {
      if (!may_send_trap(event, trap.fields.number("lid").value_or(0))) continue;
      left -= std::min(left, knowledge::kTrapsOfOneChange * event.message->count);
      if (const auto found = candidate_of_.find(event.message); found != candidate_of_.end()) {
        if (!cause) cause = found->second;
        if (flapping_.contains(found->second)) left = 0;  // it changes faster than the manager sweeps
      }
      if (left == 0 && cause) break;
    }
    if (left == 0 && cause) candidates_[*cause].facts.push_back(fact_of(trap));
    if (left == 0) return;
    candidates_.push_back(candidate_for(trap, symptom_of(trap), context_.cluster));
    candidates_.back().count = left;
  }

  const Context& context_;
  Timeline timeline_;
  LoggedCables cables_;
  std::vector<LinkEvent> events_;  // in order of time
  std::vector<const Observation*> others_;
  std::vector<Outage> outages_;
  Replacements replacements_;
  std::map<std::pair<LoggedCables::Id, std::string>, double> last_complaints_;  // by cable and symptom
  std::vector<Candidate> candidates_;
  std::map<const Observation*, std::size_t> candidate_of_;
  std::set<std::size_t> flapping_;
};

}  // namespace

void judge_managers_record(const Context& context, Results& results) {
  std::vector<const Observation*> messages;
  for (const Observation* message : context.cluster.observations()) {
    const knowledge::Symptom* symptom = context.catalog.refine(message->symptom, message->fields);
    if (symptom != nullptr && symptom->blames == knowledge::Blames::LoggedLink) messages.push_back(message);
  }
  if (!messages.empty()) results.candidates = RecordJudge(messages, context).judge();
}

}  // namespace ibwhy::diagnose

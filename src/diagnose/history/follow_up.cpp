#include "diagnose/history/follow_up.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/vectors.hpp"
#include "diagnose/history/replaced_cables.hpp"
#include "diagnose/history/tally.hpp"
#include "diagnose/pipeline/recheck.hpp"
#include "diagnose/pipeline/repairs.hpp"

namespace ibwhy::diagnose {
namespace {

class FollowUp {
 public:
  FollowUp(Ledger& ledger, const Context& context, const PlaceFinder& places, Results& results)
      : ledger_(ledger), context_(context), places_(places), results_(results) {}

  void run() {
    if (context_.history.is_new) adopt_earlier_faults();
    const std::set<const FaultRecord*> found = found_again();
    const Present present(results_.candidates, context_.catalog);
    const std::size_t found_by_rules = results_.candidates.size();
    for (FaultRecord& record : ledger_.records()) {
      if (found.contains(&record)) continue;
      if (!record.mended) follow(record, present);
      if (record.mended) note_repair(record, present);
    }
    if (!down_ports_.empty()) fold_counts_into_outages(found_by_rules);
  }

 private:
  void adopt_earlier_faults() {
    if (context_.before.views().empty()) return;
    const View& newest = *context_.before.views().front();
    const Moment seen = newest.is_live && newest.time ? *newest.time : context_.time;
    for (const Fault& fault : alarms_of_earlier_reading(context_, places_)) ledger_.adopt(fault, seen);
  }

  std::set<const FaultRecord*> found_again() {
    std::set<const FaultRecord*> found;
    for (Candidate& candidate : results_.candidates) {
      const knowledge::Symptom* symptom = context_.catalog.refine(candidate.symptom, candidate.details);
      if (symptom == nullptr || !is_measured_alarm(candidate, *symptom)) continue;
      const FaultRecord* record = ledger_.find(candidate, *symptom);
      const bool is_open = record != nullptr && !record->mended;
      candidate.seen = TimeSpan{is_open ? record->spells.back().first : context_.time, context_.time};
      found.insert(record);
      note_if_down(candidate, *symptom);
    }
    return found;
  }

  void note_if_down(const Candidate& candidate, const knowledge::Symptom& symptom) {
    const knowledge::Family* family = context_.catalog.find_family(symptom.family);
    const bool is_down = family != nullptr && family->effect == knowledge::Effect::PortDown;
    if (!is_down || candidate.aspect != Aspect::PortState || candidate.suspects.empty()) return;
    hosts_with_down_ports_.insert(host_key(candidate.details.text("far_host")));
    if (may_be_off(candidate, symptom)) return;  // which may be no alarm, and must not end one
    for (const LinkEnd& end : candidate.suspects.front().ends)
      down_ports_.emplace(part_key(end), static_cast<std::size_t>(&candidate - results_.candidates.data()));
  }

  Candidate lingering(const FaultRecord& record) const {
    Candidate candidate = candidate_of(record);
    candidate.symptom = ledger_.symptom_of(record).lingers_as;
    // From a host check, critical means "drain this node now", which takes a fault that is seen to be present.
    if (is_host_check(context_)) candidate.severity = std::min(record.severity, Severity::Warning);
    const Moment last = record.spells.back().last;
    const auto quiet = static_cast<double>(context_.settings.thresholds.quiet_seconds);
    candidate.facts.push_back({fmt::format("that was at {}; if no more follows, the alarm ends at {}", to_string(last),
                                           to_string(Moment{last.clock, last.seconds + quiet, last.zone})),
                               ""});
    return candidate;
  }

  // That a cable is down now says more than what it has counted. Returns whether it is.
  bool tell_as_part_of_outage(const std::vector<Suspect>& suspects, const Fact& fact) {
    for (const Suspect& part : suspects) {
      for (const LinkEnd& end : part.ends) {
        const auto down = down_ports_.find(part_key(end));
        if (down == down_ports_.end()) continue;
        results_.candidates[down->second].facts.push_back(fact);
        return true;
      }
    }
    return false;
  }

  void linger(const FaultRecord& record) {
    const Fact& first = record.facts.front();
    const Fact before{fmt::format("before, at {}: {}", to_string(record.spells.back().last), first.text), first.source};
    if (!tell_as_part_of_outage(record.suspects, before)) results_.add(lingering(record));
  }

  // They are recorded all the same, for when the link is back.
  void fold_counts_into_outages(std::size_t found_by_rules) {
    std::vector<bool> is_folded(results_.candidates.size());
    for (std::size_t index = 0; index < found_by_rules; ++index) {
      const Candidate& candidate = results_.candidates[index];
      const knowledge::Symptom* symptom = context_.catalog.refine(candidate.symptom, candidate.details);
      if (candidate.aspect != Aspect::Counters || symptom == nullptr || !is_measured_alarm(candidate, *symptom))
        continue;
      is_folded[index] = tell_as_part_of_outage(candidate.suspects, candidate.facts.front());
      if (is_folded[index]) ledger_.note(candidate, *symptom);
    }
    remove_marked(is_folded, results_.candidates);
  }

  void follow(FaultRecord& record, const Present& present) {
    const knowledge::Symptom& symptom = ledger_.symptom_of(record);
    if (!symptom.lingers_as.empty() && !is_long_ago(record.spells.back().last, context_)) {
      linger(record);
      return;
    }
    // A replay may lack the options with which this very reading was judged.
    if (record.runs_ago == 0) {
      results_.add(candidate_of(record));
      return;
    }
    if (record.aspect == Aspect::Cabling && record.had_baseline && context_.baseline.views().empty()) return;
    if (!rechecker_) rechecker_.emplace(context_, places_);
    const Candidate candidate = candidate_of(record);
    const Recheck result = rechecker_->recheck(candidate);
    if (result == Recheck::Sound) {
      record.mended = context_.time;
      // Counts of no date that have stood still were never seen to be a fault. Their own note says so.
      if (symptom.lingers_as.empty() && record.aspect == Aspect::Counters && present.has(candidate, symptom))
        Ledger::withdraw(record);
    } else if (result == Recheck::Irrelevant) {
      // Its part has left, or has another fault. It keeps its first time in case it shows again, but not for ever.
      const double longest = history_seconds(context_.settings);
      if (context_.time.seconds - record.spells.back().last.seconds > longest) Ledger::withdraw(record);
    } else if (is_no_fault_today(record)) {
      Ledger::withdraw(record);
    } else if (!present.accuses_part_of(candidate)) {
      results_.add(as_still_open(candidate, symptom, context_));
    }
  }

  // What is expected may have changed, as when a mistake in --expect-ports is put right. The last reading, which
  // showed the fault, then no longer does.
  bool is_no_fault_today(const FaultRecord& record) {
    const bool can_tell = record.runs_ago == 1 && ledger_.symptom_of(record).lingers_as.empty() &&
                          !context_.before.views().empty() && context_.cluster.aspects().has(record.aspect);
    if (!can_tell) return false;
    if (!shown_earlier_) {
      shown_earlier_.emplace();
      for (const Fault& fault : alarms_of_earlier_reading(context_, places_))
        shown_earlier_->insert(ledger_.find(fault.candidate, *fault.symptom));
    }
    return !shown_earlier_->contains(&record);
  }

  void note_repair(const FaultRecord& record, const Present& present) {
    if (record.spells.empty() || record.is_explained || is_long_ago(*record.mended, context_)) return;
    const Candidate candidate = candidate_of(record);
    const knowledge::Symptom& symptom = ledger_.symptom_of(record);
    const bool is_partly_back =
        record.details.has("part_of") && hosts_with_down_ports_.contains(record.details.text("part_of"));
    const bool is_replaced = record.details.has(kReplacedDetail);
    const bool has_own_note = is_replaced && record.mended == context_.time;
    if (is_partly_back || has_own_note || present.accuses_part_of(candidate)) return;
    Candidate note = as_mended(candidate, symptom);
    note.symptom = is_replaced ? "fault_gone_with_cable" : "fault_gone_lately";
    note.details.set("gone_at", to_string(*record.mended));
    note.is_remembered = true;
    note.facts.push_back({fmt::format("it was first seen at {}, and was gone at {}",
                                      to_string(record.spells.back().first), to_string(*record.mended)),
                          ""});
    results_.add(std::move(note));
  }

  Ledger& ledger_;
  const Context& context_;
  const PlaceFinder& places_;
  Results& results_;
  std::map<std::string, std::size_t> down_ports_;  // with the place of each one's candidate
  std::set<std::string> hosts_with_down_ports_;
  std::optional<Rechecker> rechecker_;
  std::optional<std::set<const FaultRecord*>> shown_earlier_;
};

}  // namespace

void follow_up_records(Ledger& ledger, const Context& context, const PlaceFinder& places, Results& results) {
  FollowUp(ledger, context, places, results).run();
}

}  // namespace ibwhy::diagnose

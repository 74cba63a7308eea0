#include "diagnose/rules/scheduler/job_odds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

namespace ibwhy::diagnose {
namespace {

using Job = JobLedger::Job;

constexpr std::size_t kFewestFailures = 3;
constexpr double kLeastRatio = 2;             // of failures to those expected
constexpr double kBorrowedJobs = 8;           // so many jobs of a group weigh as much as the rate of the wider one
constexpr double kHopelessChance = 0.9;       // such a job tests no host
constexpr double kSameCrashSeconds = 120;     // one crash ends all the jobs on a host
constexpr double kSameMistakeSeconds = 3600;  // people submit a broken script again and again
constexpr std::size_t kFewestWitnesses = 3;

bool is_lost(const Job& job, Loss loss) {
  return loss == Loss::Any ? job.has_failed() : job.record->outcome == JobOutcome::NodeFailed;
}

// Moves each job's chance towards the rate among the other jobs of its group, as far as their number warrants.
template <typename GroupOf>
void refine_chances(const std::vector<Job>& jobs, Loss loss, GroupOf group_of, std::vector<double>& chances) {
  std::map<decltype(group_of(jobs.front())), std::pair<double, double>> groups;
  for (const Job& job : jobs) {
    auto& [count, lost] = groups[group_of(job)];
    ++count;
    lost += is_lost(job, loss) ? 1 : 0;
  }
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const auto [count, lost] = groups.at(group_of(jobs[index]));
    const double others_lost = lost - (is_lost(jobs[index], loss) ? 1 : 0);
    chances[index] = (others_lost + kBorrowedJobs * chances[index]) / (count - 1 + kBorrowedJobs);
  }
}

// Large jobs fail more often than small ones, and some partitions' and users' more often than others'.
std::vector<double> chances_of(const std::vector<Job>& jobs, Loss loss) {
  const auto lost = std::ranges::count_if(jobs, [&](const Job& job) { return is_lost(job, loss); });
  std::vector<double> chances(jobs.size(), (static_cast<double>(lost) + 0.5) / (static_cast<double>(jobs.size()) + 1));
  refine_chances(jobs, loss, [](const Job& job) { return std::bit_width(job.size); }, chances);
  refine_chances(jobs, loss, [](const Job& job) { return job.kind; }, chances);
  if (loss == Loss::OfANode) return chances;  // a script seldom takes a node down
  refine_chances(
      jobs, loss, [](const Job& job) { return std::pair(job.kind, std::string_view(job.record->owner)); }, chances);
  return chances;
}

// By the binomial tail at the mean chance, which overstates that of unequal chances. `failed` is above the mean.
double surprise_at(std::size_t failed, std::size_t trials, double chance) {
  const auto all = static_cast<double>(trials);
  const auto lost = static_cast<double>(failed);
  const double log_of_first = std::lgamma(all + 1) - std::lgamma(lost + 1) - std::lgamma(all - lost + 1) +
                              lost * std::log(chance) + (all - lost) * std::log1p(-chance);
  double sum = 1;
  double term = 1;
  for (std::size_t more = failed; more < trials && term > 1e-9; ++more) {
    term *= static_cast<double>(trials - more) / static_cast<double>(more + 1) * chance / (1 - chance);
    sum += term;
  }
  return -(log_of_first + std::log(sum));
}

// Tells a host's separate failures from those that only repeat an earlier one. It is shown them in order.
class Repeats {
 public:
  bool is_repeat(const JobRecord& job) {
    const bool may_be_a_mistake = job.outcome == JobOutcome::Failed && !job.owner.empty();
    const std::optional<Moment>& time = job.end ? job.end : job.start;
    if (!time) return may_be_a_mistake && !undated_.emplace(job.owner, job.hosts).second;
    const auto earlier = by_owner_.find(job.owner);
    if (may_be_a_mistake && earlier != by_owner_.end() && time->seconds - earlier->second < kSameMistakeSeconds)
      return true;
    // A job that began after the last one failed has met a failure of its own.
    const bool was_running = last_ && (!job.start || job.start->seconds < *last_);
    if (was_running && time->seconds - *last_ < kSameCrashSeconds) return true;
    last_ = by_owner_[job.owner] = time->seconds;
    return false;
  }

 private:
  std::optional<double> last_;
  std::map<std::string_view, double> by_owner_;
  std::set<std::pair<std::string_view, std::string_view>> undated_;
};

}  // namespace

JobOdds::JobOdds(const JobLedger& ledger) : ledger_(ledger), is_set_aside_(ledger.jobs().size()) {
  for (const Loss loss : kLosses) chances_.at(static_cast<std::size_t>(loss)) = chances_of(ledger.jobs(), loss);
}

void JobOdds::set_aside(const std::string& key) {
  for (const std::uint32_t job : ledger_.hosts().at(key).jobs) is_set_aside_[job] = true;
}

std::vector<JobOdds::Trial> JobOdds::trials_of(const std::string& key, Loss loss) const {
  const std::vector<double>& chances = chances_.at(static_cast<std::size_t>(loss));
  std::vector<Trial> trials;
  Repeats repeats;
  for (const std::uint32_t index : ledger_.hosts().at(key).jobs) {
    if (is_set_aside_[index] || chances[index] > kHopelessChance) continue;
    const Job& job = ledger_.jobs()[index];
    const bool has_failed = is_lost(job, loss) && job.has_failed_on(key);
    if (!has_failed || !repeats.is_repeat(*job.record)) trials.push_back({index, has_failed});
  }
  return trials;
}

// One owner has most of the failures, and the jobs of others have fared more as they would on a sound host.
bool JobOdds::is_one_owners_doing(const std::vector<Trial>& trials) const {
  const std::vector<Job>& jobs = ledger_.jobs();
  std::map<std::string_view, std::size_t> by_owner;
  std::size_t failed = 0;
  std::size_t on_one_host = 0;
  for (const Trial& trial : trials) {
    const Job& job = jobs[trial.job];
    if (!trial.has_failed) continue;
    ++failed;
    on_one_host += job.size == 1 ? 1 : 0;
    if (job.record->outcome == JobOutcome::Failed && !job.record->owner.empty()) ++by_owner[job.record->owner];
  }
  const auto most = std::ranges::max_element(by_owner, {}, &decltype(by_owner)::value_type::second);
  if (most == by_owner.end() || 2 * most->second <= failed) return false;
  std::size_t witnesses = 0;
  double lost = 0;
  double if_sound = 0;
  for (const Trial& trial : trials) {
    const Job& job = jobs[trial.job];
    // A job on one host does not need the fabric, so it cannot vouch for a host that fails the larger ones.
    if (job.record->owner == most->first || (job.size == 1 && 2 * on_one_host < failed)) continue;
    ++witnesses;
    lost += trial.has_failed ? 1 : 0;
    if_sound += chances_.front()[trial.job];
  }
  const double if_faulty = static_cast<double>(witnesses * failed) / static_cast<double>(trials.size());
  return witnesses >= kFewestWitnesses && 2 * lost <= if_sound + if_faulty;
}

ExcessLosses JobOdds::excess_of(const std::string& key, Loss loss) const {
  const std::vector<Trial> trials = trials_of(key, loss);
  ExcessLosses excess{.loss = loss};
  double expected = 0;
  for (const Trial& trial : trials) {
    expected += chances_.at(static_cast<std::size_t>(loss))[trial.job];
    if (trial.has_failed) excess.failures.push_back(trial.job);
  }
  const std::size_t failed = excess.failures.size();
  // The chances include this host's own failures. In a small cluster they are most of them, so ask the other hosts.
  const auto is_clear = [&] {
    const Usage usage = *ledger_.usage_of(key);
    return loss == Loss::OfANode ? static_cast<double>(failed) >= kLeastRatio * expected
                                 : static_cast<double>(usage.failed) >= kLeastRatio * usage.expected;
  };
  if (failed >= kFewestFailures && static_cast<double>(failed) > expected + 1 && is_clear() &&
      !is_one_owners_doing(trials))
    excess.surprise = surprise_at(failed, trials.size(), expected / static_cast<double>(trials.size()));
  return excess;
}

ExcessLosses JobOdds::excess_of(const std::string& key) const {
  return std::max(excess_of(key, Loss::Any), excess_of(key, Loss::OfANode),
                  [](const ExcessLosses& one, const ExcessLosses& other) { return one.surprise < other.surprise; });
}

}  // namespace ibwhy::diagnose

#include "diagnose/jobs/odds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

namespace ibwhy::diagnose {
namespace {

constexpr double kStrayWeight = 0.5;  // in the Dirichlet prior, where each culprit has 1
constexpr double kCoincidence = 0.1;  // that one more thing went wrong at the same time
constexpr std::size_t kMostCulprits = 64;
constexpr std::size_t kMostStandIns = 6;  // culprits that are tried together in the place of one
// Of many culprits that each take a few failures, the first ones do not pay until the others follow.
constexpr double kHopeless = -16;
constexpr double kImpossible = -std::numeric_limits<double>::infinity();
constexpr std::size_t kStray = std::numeric_limits<std::size_t>::max();

using Ids = std::vector<std::size_t>;

// Who took each failure.
struct Account {
  Ids takers;
  std::map<std::size_t, std::size_t> counts;  // by culprit
  std::size_t in_numbers = 0;                 // culprits that come so
  std::size_t strays = 0;
  double log_odds = 0;
};

struct Move {
  std::size_t hypothesis = 0;
  std::size_t count = 0;  // of the strays that meet it most
  double gain = kImpossible;
};

class Search {
 public:
  Search(std::size_t failures, std::vector<Hypothesis> hypotheses)
      : hypotheses_(std::move(hypotheses)), meeting_(failures), logs_(failures + 2), stray_logs_(failures + 1) {
    for (std::size_t id = 0; id < hypotheses_.size(); ++id) {
      std::ranges::stable_sort(hypotheses_[id].meetings, std::greater(), &Hypothesis::Meeting::log_ratio);
      for (const Hypothesis::Meeting& meeting : hypotheses_[id].meetings) meeting_[meeting.failure].push_back(id);
    }
    for (std::size_t count = 1; count <= failures; ++count) {
      logs_[count] = std::log(static_cast<double>(count));
      stray_logs_[count] = std::log(static_cast<double>(count) - 1 + kStrayWeight);
    }
  }

  Explanation run() const {
    const Account account = improved(best_start());
    Explanation explanation{.log_odds = account.log_odds};
    for (const auto& [id, count] : account.counts) explanation.culprits.push_back(weigh(id, account));
    std::ranges::stable_sort(explanation.culprits, std::greater(),
                             [](const Culprit& culprit) { return culprit.failures.size(); });
    for (std::size_t id = 0; id < hypotheses_.size(); ++id)
      explanation.leftover.push_back(best_move(id, account, 1).gain);
    return explanation;
  }

 private:
  double cost_of_joining(std::size_t id, const Account& others) const {
    const Hypothesis& hypothesis = hypotheses_[id];
    const double weight = kStrayWeight + static_cast<double>(others.counts.size());
    const bool is_coincidence = !others.counts.empty() && (!hypothesis.comes_in_numbers || others.in_numbers == 0);
    return std::log(hypothesis.prior * (is_coincidence ? kCoincidence : 1) * weight /
                    (weight + static_cast<double>(meeting_.size())));
  }

  Move best_move(std::size_t id, const Account& account, std::size_t fewest) const {
    const auto own = account.counts.find(id);
    const std::size_t held = own == account.counts.end() ? 0 : own->second;
    Move best{id};
    double gain = 0;
    std::size_t count = 0;
    for (const Hypothesis::Meeting& meeting : hypotheses_[id].meetings) {
      if (account.takers[meeting.failure] != kStray) continue;
      gain += meeting.log_ratio + logs_[held + count + 1] - stray_logs_[account.strays - count];
      ++count;
      if (gain > best.gain && held + count >= fewest) best = {id, count, gain};
    }
    if (held == 0 && best.count > 0) best.gain += cost_of_joining(id, account);
    return best;
  }

  void make(const Move& move, Account& account) const {
    std::size_t left = move.count;
    for (const Hypothesis::Meeting& meeting : hypotheses_[move.hypothesis].meetings) {
      if (left == 0) break;
      if (account.takers[meeting.failure] != kStray) continue;
      account.takers[meeting.failure] = move.hypothesis;
      --left;
    }
    const bool is_new = !account.counts.contains(move.hypothesis);
    account.in_numbers += is_new && hypotheses_[move.hypothesis].comes_in_numbers ? 1 : 0;
    account.counts[move.hypothesis] += move.count;
    account.strays -= move.count;
    account.log_odds += move.gain;
  }

  Account without(std::size_t id, Account account) const {
    std::size_t count = 0;
    for (const Hypothesis::Meeting& meeting : hypotheses_[id].meetings) {
      if (account.takers[meeting.failure] != id) continue;
      account.takers[meeting.failure] = kStray;
      account.log_odds -= meeting.log_ratio + logs_[++count] - stray_logs_[++account.strays];
    }
    account.counts.erase(id);
    account.in_numbers -= hypotheses_[id].comes_in_numbers ? 1 : 0;
    account.log_odds -= cost_of_joining(id, account);
    return account;
  }

  // Makes the best move again and again, and returns the best account on the way.
  Account extended(Account account, const Ids& allowed, std::size_t most_moves) const {
    Account best = account;
    for (std::size_t moves = 0; moves < most_moves && account.strays > 0; ++moves) {
      Move next;
      for (const std::size_t id : allowed) {
        const Move move = best_move(id, account, hypotheses_[id].fewest);
        if (move.gain > next.gain) next = move;
      }
      if (next.gain < kHopeless) break;
      make(next, account);
      if (account.log_odds > best.log_odds) best = account;
    }
    return best;
  }

  // A busy link or switch carries the failures of several dead hosts, and so outnumbers each of them.
  Account best_start() const {
    const Account empty{.takers = Ids(meeting_.size(), kStray), .strays = meeting_.size()};
    Ids all(hypotheses_.size());
    std::iota(all.begin(), all.end(), 0);
    Ids hosts = all;
    std::erase_if(hosts, [&](std::size_t id) { return !hypotheses_[id].is_at_host; });
    Account hosts_first = extended(extended(empty, hosts, kMostCulprits), all, kMostCulprits);
    Account free = hosts.size() < all.size() ? extended(empty, all, kMostCulprits) : empty;
    return free.log_odds > hosts_first.log_odds ? std::move(free) : std::move(hosts_first);
  }

  // All that meet one of this culprit's failures, itself too.
  Ids neighbours_of(std::size_t id, const Account& account) const {
    std::vector<bool> is_neighbour(hypotheses_.size());
    for (const Hypothesis::Meeting& meeting : hypotheses_[id].meetings) {
      if (account.takers[meeting.failure] != id) continue;
      for (const std::size_t other : meeting_[meeting.failure]) is_neighbour[other] = true;
    }
    Ids ids;
    for (std::size_t other = 0; other < is_neighbour.size(); ++other) {
      if (is_neighbour[other]) ids.push_back(other);
    }
    return ids;
  }

  // Not those that take just the same failures in its place: each of those is weighed by itself.
  Account best_by_several(std::size_t id, const Account& account, const Account& rest) const {
    Ids others = neighbours_of(id, account);
    std::erase_if(others, [&](std::size_t other) {
      return !rest.counts.contains(other) && best_move(other, rest, 1).count >= account.counts.at(id);
    });
    std::erase(others, id);
    return extended(rest, others, kMostStandIns);
  }

  // An early choice may not stand once the later ones have taken their failures.
  Account improved(Account account) const {
    constexpr int kRounds = 2;
    constexpr double kRounding = 1e-6;
    for (int round = 0; round < kRounds; ++round) {
      const auto culprits = account.counts;
      for (const auto& [id, count] : culprits) {
        const Account rest = without(id, account);
        Account by_any = extended(rest, neighbours_of(id, account), kMostStandIns);
        Account by_several = best_by_several(id, account, rest);
        Account& other = by_several.log_odds > by_any.log_odds ? by_several : by_any;
        if (other.log_odds > account.log_odds + kRounding) account = std::move(other);
      }
    }
    return account;
  }

  Culprit weigh(std::size_t id, const Account& account) const {
    Culprit culprit{id};
    for (std::uint32_t failure = 0; failure < account.takers.size(); ++failure) {
      if (account.takers[failure] == id) culprit.failures.push_back(failure);
    }
    const Account rest = without(id, account);
    const auto relative = [&](double log_odds) { return std::exp(std::min(log_odds - account.log_odds, 50.0)); };
    double total = relative(rest.log_odds);
    for (const std::size_t other : neighbours_of(id, account)) {
      culprit.options.push_back({other, relative(rest.log_odds + best_move(other, rest, 1).gain)});
      total += culprit.options.back().chance;
    }
    const Account several = best_by_several(id, account, rest);
    const auto changed = std::ranges::count_if(several.counts, [&](const auto& entry) {
      return !rest.counts.contains(entry.first) || rest.counts.at(entry.first) != entry.second;
    });
    if (changed > 1) total += relative(several.log_odds);
    for (Culprit::Option& option : culprit.options) option.chance /= total;
    std::ranges::stable_sort(culprit.options, std::greater(), &Culprit::Option::chance);
    return culprit;
  }

  std::vector<Hypothesis> hypotheses_;
  std::vector<Ids> meeting_;        // the hypotheses that each failure meets
  std::vector<double> logs_;        // of each count
  std::vector<double> stray_logs_;  // of the weight that the last of so many strays adds
};

}  // namespace

Explanation explain_failures(std::size_t failures, std::vector<Hypothesis> hypotheses) {
  return Search(failures, std::move(hypotheses)).run();
}

std::vector<bool> taken_by(const Explanation& explanation, std::size_t failures) {
  std::vector<bool> is_taken(failures);
  for (const Culprit& culprit : explanation.culprits) {
    for (const std::uint32_t failure : culprit.failures) is_taken[failure] = true;
  }
  return is_taken;
}

}  // namespace ibwhy::diagnose

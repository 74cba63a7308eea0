#include "diagnose/recurrence/guesses.hpp"

#include <algorithm>
#include <map>

#include "diagnose/recurrence/tallies.hpp"

namespace ibwhy::diagnose {
namespace {

bool is_guess_at_sender(const Charge& charge) { return charge.is_guess && charge.is_doubtful; }

// A sender is to blame only for pairs whose peers seldom fail, and only if it has far more of those than other senders.
void drop_usual_complaints(Charges& charges, const Yardstick& yardstick) {
  std::map<std::size_t, ChargeList> against;  // by part
  for (const Charge& charge : charges.all) {
    if (!is_guess_at_sender(charge)) against[charge.part].push_back(&charge);
  }
  std::vector<std::size_t> explained;  // faults
  for (const auto& [part, own] : against) {
    if (incidents_among(own).size() < yardstick.repeated) continue;
    for (const Charge* charge : own) explained.push_back(charge->root);
  }
  std::ranges::sort(explained);
  std::erase_if(charges.all, [&](const Charge& charge) {
    return is_guess_at_sender(charge) && std::ranges::binary_search(explained, charge.root);
  });
  std::map<std::size_t, ChargeList> complaints;
  for (const Charge& charge : charges.all) {
    if (is_guess_at_sender(charge)) complaints[charge.part].push_back(&charge);
  }
  std::map<std::size_t, std::size_t> count_of;
  std::vector<std::size_t> counts;
  counts.reserve(complaints.size());
  for (const auto& [part, own] : complaints) counts.push_back(count_of[part] = incidents_among(own).size());
  const Bar bar = bar_among(std::move(counts), yardstick);
  std::erase_if(charges.all, [&](const Charge& charge) {
    return is_guess_at_sender(charge) && bar.excess_of(count_of[charge.part]) != Excess::Sure;
  });
}

// It counts against neither end if the one that complained keeps failing itself.
void keep_likelier_ends(Charges& charges, std::size_t repeated) {
  std::map<std::string, std::size_t> firm;  // by host
  std::map<std::size_t, std::size_t> all;   // by part
  for (const PartTally& tally : tallies_of(charges)) {
    ChargeList sure = tally.charges;
    std::erase_if(sure, [](const Charge* charge) { return charge->is_guess; });
    std::size_t& most = firm[host_key(tally.part.host)];
    most = std::max(most, incidents_among(sure).size());
    all[tally.lead] = tally.count;
  }
  firm.erase("");
  std::map<std::size_t, std::size_t> likelier;  // by fault
  for (const Charge& charge : charges.all) {
    std::size_t& part = likelier.try_emplace(charge.root, charge.part).first->second;
    if (all[charge.part] > all[part]) part = charge.part;
  }
  std::erase_if(charges.all, [&](const Charge& charge) {
    if (!charge.is_guess) return false;
    const std::string sender = host_key(charge.fault->candidate.details.text("host"));
    const bool is_its_victim = sender != host_key(charges.parts[charge.part].host) && firm[sender] >= repeated;
    return is_its_victim || likelier[charge.root] != charge.part;
  });
}

}  // namespace

void settle_guesses(Charges& charges, const Yardstick& yardstick) {
  drop_usual_complaints(charges, yardstick);
  keep_likelier_ends(charges, yardstick.repeated);
}

}  // namespace ibwhy::diagnose

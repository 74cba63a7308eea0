// PCIe links that are narrower or slower than they could be.
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/majority.hpp"
#include "base/strings.hpp"
#include "diagnose/rules/machines.hpp"
#include "model/pci.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr int kDeepestTree = 16;

bool is_known(const PciLink& link) { return link.width != 0 && link.gigatransfers != 0; }

double gigabits_of(const PciLink& link) {
  constexpr double kFirstEfficient = 8;  // from 8 GT/s on, 128 of 130 bits are data; before, 8 of 10
  return link.width * link.gigatransfers * (link.gigatransfers < kFirstEfficient ? 0.8 : 128.0 / 130);
}

PciLink best_of_both(const PciLink& one, const PciLink& other) {
  return {std::min(one.gigatransfers, other.gigatransfers), std::min(one.width, other.width)};
}

Candidate about_link(const std::string& symptom, const Machine& machine, const PciFunction& card,
                     const PciFunction& end, const PciLink& best) {
  return {.symptom = symptom,
          .suspects = {card_suspect(machine, card)},
          .details = {{"link", to_string(end.link)}, {"best", to_string(best)}, {"link_end", end.address}},
          .facts = {fact_about(
              machine, end,
              fmt::format("runs at {} and is capable of {}", to_string(end.link), to_string(end.best_link)))}};
}

// One generation back gives a little more than half where the coding changes.
bool is_half_or_less(double gigabits, double of) { return gigabits > 0 && gigabits <= 0.51 * of; }

// The links of the other cards of the same board.
std::vector<PciLink> links_of_twins(const Machine& machine, const PciFunction& card) {
  const auto board_of = [&](const PciFunction& function) {
    const auto adapter = machine.adapter_at.find(function.address);
    return adapter == machine.adapter_at.end() ? "" : adapter->second->identity.board;
  };
  const std::string board = board_of(card);
  if (board.empty()) return {};
  std::vector<PciLink> links;
  for (const PciFunction* other : machine.cards()) {
    if (other != &card && is_known(other->link) && board_of(*other) == board) links.push_back(other->link);
  }
  return links;
}

// Whether a link is too slow for the card's port, and half of `usual` or less.
bool is_halved(const Machine& machine, const PciFunction& card, const PciLink& link, double usual) {
  return is_half_or_less(gigabits_of(link), usual) && gigabits_of(link) < machine.port_gigabits(pci_card(card.address));
}

// A link that has trained down is held against its twins' links and its own port.
Candidate with_gravity(Candidate candidate, const Machine& machine, const PciFunction& card, const PciLink& link) {
  double usual = machine.port_gigabits(pci_card(card.address));
  for (const PciLink& twin : links_of_twins(machine, card)) usual = std::max(usual, gigabits_of(twin));
  if (is_halved(machine, card, link, usual)) candidate.severity = Severity::Critical;
  return candidate;
}

std::optional<Candidate> judge_own_link(const Machine& machine, const PciFunction& card) {
  if (!is_below(card.link, card.best_link)) return std::nullopt;
  Candidate candidate = about_link("host_pcie_degraded", machine, card, card, card.best_link);
  if (card.address.empty()) candidate.confidence = Confidence::Likely;  // we only suppose that it is the adapter's
  const PciFunction* slot = machine.bridge_above(card);
  if (slot == nullptr || !is_known(slot->best_link)) return candidate;
  candidate.facts.push_back(fact_about(machine, *slot, "above it is capable of " + to_string(slot->best_link)));
  if (is_below(card.link, best_of_both(card.best_link, slot->best_link)))
    return with_gravity(std::move(candidate), machine, card, card.link);
  candidate.symptom = "host_pcie_slot_limits";
  const double needed = machine.port_gigabits(pci_card(card.address));
  if (needed > 0 && is_known(card.link)) {
    candidate.facts.push_back(fact_about(
        machine, card,
        fmt::format("can move {:.0f} Gb/s over PCIe, and {:.0f} over its port", gigabits_of(card.link), needed)));
    if (gigabits_of(card.link) >= needed) candidate.severity = Severity::Info;
  }
  if (needed == 0 && machine.is_live()) candidate.severity = Severity::Info;  // no port is up to be held back
  return candidate;
}

// Behind PCIe switches, bridges pair up: a downstream port, then the upstream port whose link leads further up.
std::optional<Candidate> judge_links_above(const Machine& machine, const PciFunction& card) {
  const PciFunction* downstream = machine.bridge_above(card);
  for (int depth = 0; downstream != nullptr && depth < kDeepestTree; ++depth) {
    const PciFunction* upstream = machine.bridge_above(*downstream);
    downstream = upstream == nullptr ? nullptr : machine.bridge_above(*upstream);
    if (downstream == nullptr || !is_known(upstream->link)) break;
    const PciLink best = best_of_both(upstream->best_link, downstream->best_link);
    if (is_below(upstream->link, best) && gigabits_of(upstream->link) < gigabits_of(card.link)) {
      return with_gravity(about_link("host_pcie_degraded_above", machine, card, *upstream, best), machine, card,
                          upstream->link);
    }
  }
  return std::nullopt;
}

// Whatever the card and its slot say that they can do.
std::optional<Candidate> judge_link_by_twins(const Machine& machine, const PciFunction& card) {
  std::vector<PciLink> twins = links_of_twins(machine, card);
  const std::size_t others = std::erase_if(
      twins, [&](const PciLink& twin) { return !is_halved(machine, card, card.link, gigabits_of(twin)); });
  if (twins.size() <= others + 1) return std::nullopt;
  Candidate candidate = about_link("host_pcie_odd", machine, card, card, twins.front());
  candidate.facts.push_back({fmt::format("{} of {} similar cards in the host run at {}", twins.size(),
                                         twins.size() + others + 1, to_string(twins.front())),
                             machine.source_of(card).name});
  return candidate;
}

using Slot = std::pair<std::uint32_t, std::string>;  // the card's device id and address
using Width = std::pair<int, double>;                // and speed

// A slot that the BIOS has split or slowed down reports the lesser link as its best.
std::optional<Candidate> judge_by_fleet(const Machine& machine, const PciFunction& card,
                                        const Majority<Width>& similar) {
  const PciLink usual{similar.leader().second, similar.leader().first};
  if (!similar.is_clear() || !is_below(card.link, usual)) return std::nullopt;
  Candidate candidate = about_link("fleet_pcie_odd", machine, card, card, usual);
  candidate.facts.push_back(
      {fmt::format("{} of {} similar hosts run that card at {}", with_commas(similar.leading_votes()),
                   with_commas(similar.total()), to_string(usual)),
       ""});
  if (is_halved(machine, card, card.link, gigabits_of(usual))) candidate.severity = Severity::Critical;
  return candidate;
}

// Where more similar ports are up than were asked for, one in a lesser slot is taken to be for something else.
bool carries_a_rail(const Machine& machine, const PciFunction& card, const Context& context) {
  const auto is_here = [&](const HostPort& port) {
    return pci_card(port.node->identity.pci) == pci_card(card.address);
  };
  const auto is_up_elsewhere = [&](const HostPort& port) { return port.is_up() && !is_here(port); };
  const std::size_t wanted = context.settings.expected_ports.count;
  const std::vector<HostPort> rails = machine.rails();
  const std::size_t others = std::ranges::count_if(rails, is_up_elsewhere);
  const PciFunction* slot = machine.bridge_above(card);
  const bool is_in_a_lesser_slot = slot != nullptr && !is_below(card.link, slot->best_link);
  if (wanted > 0 && others >= wanted && is_in_a_lesser_slot) return false;
  return std::ranges::any_of(rails, [&](const HostPort& port) { return port.is_up() && is_here(port); });
}

// The gravest that any comparison finds; of equals, the one nearest to the card.
std::optional<Candidate> judge_link(const Machine& machine, const PciFunction& card, const Majority<Width>& similar,
                                    const Context& context) {
  const auto severity_of = [&](const Candidate& candidate) {
    return own_severity(candidate, *context.catalog.find_symptom(candidate.symptom));
  };
  // A slot that is the same on similar hosts was built so.
  const bool is_usual = similar.is_clear() && !is_below(card.link, {similar.leader().second, similar.leader().first});
  std::optional<Candidate> gravest;
  for (const std::optional<Candidate>& found :
       {judge_own_link(machine, card), judge_links_above(machine, card), judge_by_fleet(machine, card, similar),
        is_usual ? std::nullopt : judge_link_by_twins(machine, card)}) {
    if (found && (!gravest || severity_of(*found) > severity_of(*gravest))) gravest = found;
  }
  if (gravest && severity_of(*gravest) == Severity::Critical && !carries_a_rail(machine, card, context))
    gravest->severity = Severity::Warning;
  return gravest;
}

}  // namespace

void find_degraded_pcie_links(const Context& context, Results& results) {
  const std::vector<Machine>& machines = context.cluster.machines();
  SimilarHosts<Slot, Width> slots;
  for (const Machine& machine : machines) {
    for (const PciFunction* card : machine.cards()) {
      if (is_known(card->link))
        slots.add(machine, {card->device_id, card->address}, {card->link.width, card->link.gigatransfers});
    }
  }
  for (const Machine& machine : machines) {
    for (const PciFunction* card : machine.cards()) {
      // The card that manages NVSwitches is given two slow lanes on purpose.
      if (card->reads_all_ones || machine.management_cards.contains(std::string(pci_card(card->address)))) continue;
      if (auto found = judge_link(machine, *card, slots.at(machine, {card->device_id, card->address}), context))
        results.add(std::move(*found));
    }
  }
}

}  // namespace ibwhy::diagnose

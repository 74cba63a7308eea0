#include "diagnose/rules/cabling/rail_survey.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "model/description.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

using join::HostFamily;
using join::Plug;
using join::WiredHost;
using Places = std::set<std::string>;

// The hosts that have one set of places, by their indexes in the family, which is in the order of names.
struct HostKind {
  Places places;
  std::vector<std::size_t> hosts;

  bool is_a_run() const { return hosts.back() - hosts.front() + 1 == hosts.size(); }
  bool is_within(const HostKind& other) const {
    return places.size() < other.places.size() && std::ranges::includes(other.places, places);
  }
};

std::vector<HostKind> kinds_of(const HostFamily& family) {
  std::map<Places, std::vector<std::size_t>> hosts;
  for (std::size_t index = 0; index < family.hosts.size(); ++index) {
    Places places;
    for (const Plug& plug : family.hosts[index].plugs) places.insert(plug.place);
    hosts[std::move(places)].push_back(index);
  }
  std::vector<HostKind> kinds;
  kinds.reserve(hosts.size());
  for (auto& [places, indexes] : hosts) kinds.push_back({places, std::move(indexes)});
  return kinds;
}

// Rails come in powers of two. Seven of eight are no design however many hosts have them, and four of eight are, as are
// eight without a ninth for storage, unless a few scattered hosts lack just that one.
bool falls_short_of(const HostKind& kind, const HostKind& fuller) {
  if (!kind.is_within(fuller)) return false;
  const bool lacks_one = kind.places.size() + 1 == fuller.places.size();
  if (std::has_single_bit(kind.places.size()))
    return lacks_one && !kind.is_a_run() && 4 * kind.hosts.size() < fuller.hosts.size();
  if (lacks_one && std::has_single_bit(fuller.places.size())) return true;
  return 2 * kind.places.size() > fuller.places.size() && 2 * fuller.hosts.size() >= kind.hosts.size();
}

std::vector<const HostKind*> designed_kinds(const std::vector<HostKind>& kinds, std::size_t hosts) {
  constexpr std::size_t kFewestOfAKind = 3;
  std::vector<const HostKind*> shared;
  for (const HostKind& kind : kinds) {
    const std::size_t count = kind.hosts.size();
    if (count >= kFewestOfAKind || (count == 2 && hosts == kFewestOfAKind)) shared.push_back(&kind);
  }
  std::vector<const HostKind*> designed = shared;
  std::erase_if(designed, [&](const HostKind* kind) {
    return std::ranges::any_of(shared, [&](const HostKind* other) { return falls_short_of(*kind, *other); });
  });
  return designed;
}

// The one with the most places in common, and of those the smallest.
const HostKind* nearest_kind(const HostKind& kind, const std::vector<const HostKind*>& others) {
  const HostKind* nearest = nullptr;
  std::pair<std::ptrdiff_t, std::ptrdiff_t> best;
  for (const HostKind* other : others) {
    const auto is_shared = [&](const std::string& place) { return other->places.contains(place); };
    const std::pair rank(std::ranges::count_if(kind.places, is_shared), -std::ssize(other->places));
    if (nearest == nullptr || rank > best) std::tie(nearest, best) = std::pair(other, rank);
  }
  return nearest;
}

Intent intent_of(const HostKind& kind, const HostKind& usual, const HostFamily& family) {
  constexpr std::size_t kManyRails = 4;
  const std::size_t has = kind.places.size();
  const auto is_lacking_rail = [&](const std::string& place) {
    return !kind.places.contains(place) && family.rails.contains(place);
  };
  // A login node, a server or a host with four rails may be numbered along with the others.
  const bool is_small_machine = std::has_single_bit(has) && is_half_or_less(has, usual.places.size());
  const bool is_a_pair = kind.hosts.size() == 2 && 2 * has <= usual.places.size() && usual.places.size() > 2;
  const bool lacks_only_extras = family.is_wired_by_rail() && has >= kManyRails && std::has_single_bit(has) &&
                                 std::ranges::none_of(usual.places, is_lacking_rail);
  return is_small_machine || is_a_pair || lacks_only_extras ? Intent::Possible : Intent::Unlikely;
}

class HostComparison {
 public:
  HostComparison(const HostFamily& family, const WiredHost& host, const Places& usual)
      : family_(family), host_(host), usual_(usual.begin(), usual.end()) {
    std::ranges::sort(usual_, is_before_by_number);
    for (const std::string& place : usual_) {
      if (plug_at(host, place) == nullptr) missing_.push_back(place);
    }
    for (const Plug& plug : host.plugs) {
      if (!usual.contains(plug.place)) foreign_.push_back(&plug);
    }
  }

  void run(OddHost& odd) {
    if (!family_.is_wired_by_rail()) {
      compare_counts(odd);
      return;
    }
    for (const Plug& plug : host_.plugs) {
      const std::optional<join::NodeId> leaf = leaf_of(plug.place);
      if (leaf && *leaf != plug.leaf.node && family_.rails.contains(plug.place))
        odd.strays.push_back({&plug, plug.place, *leaf});
    }
    if (missing_.empty() || take_as_renumbered(odd)) return;
    let_foreign_adapters_stand_in(odd);
    for (const std::string& place : missing_) odd.lacks.push_back({place, leaf_of(place)});
  }

 private:
  std::optional<join::NodeId> leaf_of(const std::string& place) const {
    const auto found = host_.usual_leaves.find(place);
    return found == host_.usual_leaves.end() ? std::nullopt : std::optional(found->second);
  }

  // With no rails, servers differ too much for one cable of two or three to tell anything.
  void compare_counts(OddHost& odd) const {
    constexpr std::size_t kFewestToCompare = 4;
    if (usual_.size() < kFewestToCompare) return;
    for (std::size_t index = foreign_.size(); index < missing_.size(); ++index) {
      const std::string place = foreign_.empty() ? missing_[index] : "";
      odd.lacks.push_back({place, leaf_of(place) ? leaf_of(place) : sole_leaf(host_)});
    }
  }

  // The kernel numbers the cards that it finds, so one more or less shifts the names of those behind it.
  bool take_as_renumbered(OddHost& odd) const {
    const bool lacks_the_last = std::equal(missing_.rbegin(), missing_.rend(), usual_.rbegin());
    if (foreign_.empty() && (odd.strays.empty() || !lacks_the_last)) return false;
    if (join::is_named_by_leaf(usual_.front())) return false;
    std::vector<Plug> plugs = host_.plugs;
    std::ranges::sort(plugs, is_before_by_number, &Plug::place);
    std::vector<Lack> lacks;
    auto next = plugs.begin();
    for (const std::string& place : usual_) {
      if (next != plugs.end() && leaf_of(place) == next->leaf.node) {
        ++next;
      } else {
        lacks.push_back({place, leaf_of(place)});
      }
    }
    if (next != plugs.end()) return false;
    odd.lacks = std::move(lacks);
    odd.strays.clear();
    odd.is_renumbered = true;
    return true;
  }

  void let_foreign_adapters_stand_in(OddHost& odd) {
    std::erase_if(foreign_, [&](const Plug* plug) {
      const auto place = std::ranges::find(missing_, plug->leaf.node, [&](const auto& name) { return leaf_of(name); });
      if (place == missing_.end()) return false;
      missing_.erase(place);
      return true;
    });
    // Where only leaves tell adapters apart, a cable too many on one is the cable that another lacks.
    while (!foreign_.empty() && !missing_.empty() && join::is_named_by_leaf(missing_.back())) {
      const std::optional<join::NodeId> leaf = leaf_of(missing_.back());
      if (leaf && family_.rails.contains(missing_.back()))
        odd.strays.push_back({foreign_.back(), missing_.back(), *leaf});
      foreign_.pop_back();
      missing_.pop_back();
    }
  }

  const HostFamily& family_;
  const WiredHost& host_;
  std::vector<std::string> usual_;  // as a host numbers them
  std::vector<std::string> missing_;
  std::vector<const Plug*> foreign_;
};

}  // namespace

std::vector<OddHost> find_odd_hosts(const HostFamily& family) {
  const std::vector<HostKind> kinds = kinds_of(family);
  const std::vector<const HostKind*> designed = designed_kinds(kinds, family.hosts.size());
  std::vector<OddHost> odd_hosts;
  for (const HostKind& kind : kinds) {
    const bool is_designed = std::ranges::count(designed, &kind) > 0;
    std::vector<const HostKind*> others = designed;
    if (is_designed) std::erase_if(others, [&](const HostKind* other) { return !kind.is_within(*other); });
    const HostKind& usual = others.empty() ? kind : *nearest_kind(kind, others);
    const Intent intent = is_designed ? Intent::Likely : intent_of(kind, usual, family);
    for (const std::size_t index : kind.hosts) {
      OddHost odd{.host = &family.hosts[index],
                  .model = &family.hosts[usual.hosts.front()],
                  .complete_hosts = usual.hosts.size(),
                  .alike_hosts = kind.hosts.size(),
                  .intent = intent,
                  .is_at_an_end = index < usual.hosts.front() || index > usual.hosts.back()};
      HostComparison(family, *odd.host, usual.places).run(odd);
      if (!odd.lacks.empty() || !odd.strays.empty()) odd_hosts.push_back(std::move(odd));
    }
  }
  return odd_hosts;
}

bool is_nearly_whole(std::size_t rails) { return !std::has_single_bit(rails) && 4 * rails >= 3 * std::bit_ceil(rails); }

bool is_half_or_less(std::size_t adapters, std::size_t usual) {
  return 2 * adapters <= (is_nearly_whole(usual) ? std::bit_ceil(usual) : usual);
}

std::optional<join::NodeId> sole_leaf(const WiredHost& host) {
  const join::NodeId leaf = host.plugs.front().leaf.node;
  const bool has_one = std::ranges::all_of(host.plugs, [&](const Plug& plug) { return plug.leaf.node == leaf; });
  return has_one ? std::optional(leaf) : std::nullopt;
}

std::string device_at(const HostFamily& family, const std::string& place) {
  const auto device = family.devices.find(place);
  return device == family.devices.end() ? "" : device->second;
}

std::string rail_name(const HostFamily& family, const std::string& place) {
  if (const auto rail = family.rails.find(place); rail != family.rails.end()) return rail->second;
  return join::is_named_by_leaf(place) ? device_at(family, place) : place;
}

const Plug* plug_at(const WiredHost& host, const std::string& place) {
  const auto plug = std::ranges::find(host.plugs, place, &Plug::place);
  return plug == host.plugs.end() ? nullptr : &*plug;
}

}  // namespace ibwhy::diagnose::cabling

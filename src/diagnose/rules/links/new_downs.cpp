#include "diagnose/rules/links/new_downs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/history/tally.hpp"
#include "diagnose/rules/cables.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

enum class Phase : std::uint8_t {
  Steady,
  Lost,      // it was up, and is down
  Silenced,  // its far end answered, and does not
  Back,      // its link-downs belong to the outage that an earlier run has counted
};

// A cable that has counted link-downs, or changed its state.
struct Upset {
  Bounce bounce;
  Phase phase = Phase::Steady;
  const join::Port* former_far = nullptr;  // in the earlier reading, if only one end is seen now
  const join::Node* adapter = nullptr;     // at its lower end, now or in the earlier reading
  bool is_trunk = false;
  std::optional<std::uint64_t> at_adapter;  // none if it was not read twice, or is full
  std::uint64_t at_switch = 0;

  std::uint64_t most() const { return std::max<std::uint64_t>(bounce.most(), phase == Phase::Lost ? 1 : 0); }
};

bool is_in_use(const join::Port& port) {
  return port.status.layer != LinkLayer::Ethernet && !port.status.is_silent && has_link(port.status);
}

Phase phase_of(const join::Port& near, const join::Port* far, const Context& context) {
  const auto was_out = [&](const join::Port* port) {
    const join::Port* earlier = port != nullptr ? context.earlier().port(*port) : nullptr;
    return earlier != nullptr && (earlier->status.state == PortState::Down || earlier->status.is_silent);
  };
  if (is_in_use(near)) return was_out(&near) || was_out(far) ? Phase::Back : Phase::Steady;
  const join::Port* earlier = context.earlier().port(near);
  if (earlier == nullptr || !is_in_use(*earlier)) return Phase::Steady;
  if (near.status.is_silent) return Phase::Silenced;
  return near.status.state == PortState::Down ? Phase::Lost : Phase::Steady;
}

void find_ends(Upset& upset, const Context& context) {
  const Bounce& bounce = upset.bounce;
  const join::Node& node = context.cluster.node(bounce.near->id.node);
  const join::Port* earlier = bounce.far == nullptr ? context.earlier().port(*bounce.near) : nullptr;
  if (earlier != nullptr && earlier->link) upset.former_far = &context.before.port(*context.before.peer(*earlier));
  if (!node.is_switch()) {
    upset.adapter = &node;
    if (bounce.lower.total != saturation_value(Counter::LinkDowned)) upset.at_adapter = bounce.lower.fresh;
    upset.at_switch = bounce.upper.fresh.value_or(0);
    return;
  }
  const join::Node* former = upset.former_far != nullptr ? &context.before.node(upset.former_far->id.node) : nullptr;
  upset.is_trunk = bounce.far != nullptr || (former != nullptr && former->is_switch());
  upset.adapter = upset.is_trunk ? nullptr : former;
  upset.at_switch = upset.most();
}

std::vector<Upset> upsets_in(const Context& context) {
  std::vector<Upset> upsets;
  for_each_cable(context.cluster, [&](const join::Port& near, const join::Port* far) {
    Upset upset{.bounce = {&near, far}, .phase = phase_of(near, far, context)};
    if (upset.phase == Phase::Steady && !near.has_counted() && (far == nullptr || !far->has_counted())) return;
    upset.bounce = {&near, far, downs_at(&near, context), downs_at(far, context)};
    if (!upset.bounce.is_dated()) upset.bounce = {&near, far};
    if (upset.phase == Phase::Steady && upset.most() == 0) return;
    find_ends(upset, context);
    upsets.push_back(upset);
  });
  return upsets;
}

std::size_t cables_of(const std::string& name, const join::Cluster& cluster) {
  const join::Host* host = cluster.find_host(name);
  if (host == nullptr) return 0;
  std::size_t cables = 0;
  for (const join::NodeId id : host->adapters) {
    const join::Node& adapter = cluster.node(id);
    if (!adapter.identity.is_virtual_function) cables += std::ranges::count_if(adapter.ports, is_in_use);
  }
  return cables;
}

class Sorter {
 public:
  explicit Sorter(const Context& context)
      : context_(context),
        too_many_(context.settings.thresholds.new_link_downs),
        restarting_(restarting_parts(context.history.events, context)) {}

  NewDowns run() && {
    std::vector<Upset> upsets = upsets_in(context_);
    for (const Upset& upset : upsets) {
      if (upset.phase != Phase::Steady) sorted_.retrained.insert({upset.bounce.near, upset.bounce.far});
    }
    take_switches(upsets);
    std::map<std::string, std::vector<Upset>> by_host;
    for (const Upset& upset : upsets) {
      if (upset.is_trunk) {
        sort_trunk(upset);
      } else if (upset.adapter == nullptr || upset.adapter->identity.host.empty()) {
        sort_only_link(upset);
      } else {
        by_host[host_key(upset.adapter->identity.host)].push_back(upset);
      }
    }
    for (const auto& [key, own] : by_host) sort_host(own);
    return std::move(sorted_);
  }

 private:
  // A restart leaves a few more on some cables than on others.
  std::uint64_t beyond_allowance(std::uint64_t count, std::uint64_t shared = 0) const {
    return count >= shared + too_many_ ? count - shared : 0;
  }

  std::uint64_t unexplained(const Upset& upset) const {
    return upset.phase == Phase::Back || upset.phase == Phase::Silenced ? beyond_allowance(upset.most()) : upset.most();
  }

  std::vector<Suspect> cable_of(const Upset& upset) const {
    std::vector<Suspect> cable = cable_and_adapter(context_.cluster, upset.bounce.near->id);
    if (upset.former_far == nullptr) return cable;
    std::vector<LinkEnd>& ends = cable.front().ends;
    ends.insert(upset.adapter != nullptr && context_.cluster.node(upset.bounce.near->id.node).is_switch() ? ends.begin()
                                                                                                          : ends.end(),
                link_end(context_.before, upset.former_far->id));
    return cable;
  }

  void add_drop(const Upset& upset, std::uint64_t count, bool may_be_restarts = false) {
    if (count > 0) sorted_.drops.push_back({upset.bounce, cable_of(upset), count, may_be_restarts});
  }

  void add_restart(const std::vector<Upset>& upsets, Suspect part, std::uint64_t count, bool is_no_boot = false) {
    Restart& restart = sorted_.restarts.emplace_back(Restart{{}, std::move(part), count, is_no_boot});
    for (const Upset& upset : upsets) {
      restart.bounces.push_back(upset.bounce);
      if (!is_no_boot) sorted_.retrained.insert({upset.bounce.near, upset.bounce.far});
    }
  }

  void take_switches(std::vector<Upset>& upsets) {
    std::vector<Bounce> bounces(upsets.size());
    std::ranges::transform(upsets, bounces.begin(), &Upset::bounce);
    std::map<const join::Port*, const Upset*> untaken;
    for (const Upset& upset : upsets) untaken.emplace(upset.bounce.near, &upset);
    for (const auto& [id, counted] : restarted_switches(bounces, context_.cluster)) {
      std::vector<Upset> own;
      for (const Bounce& bounce : counted) {
        if (const auto entry = untaken.extract(bounce.near)) own.push_back(*entry.mapped());
      }
      if (own.empty()) continue;
      const std::uint64_t shared = shared_by_most(own, own.size(), &Upset::most);
      for (const Upset& upset : own) add_drop(upset, beyond_allowance(upset.most(), shared));
      add_restart(own, node_suspect(context_.cluster.node(id)), shared);
    }
    std::erase_if(upsets, [&](const Upset& upset) { return !untaken.contains(upset.bounce.near); });
  }

  // A link that is down shows at each of its ends, unless the switch at the other has gone.
  void sort_trunk(const Upset& upset) {
    if (upset.former_far != nullptr) {
      const bool is_lower_end = context_.before.link(*upset.former_far->link).ends[1] == upset.former_far->id;
      if (!is_lower_end || join::Earlier(context_.before, context_.cluster).port(*upset.former_far) == nullptr) return;
    }
    add_drop(upset, unexplained(upset));
  }

  // From its own check, a host is known to have booted, or not.
  std::optional<bool> has_booted(const Upset& upset) const {
    const join::Node& node = context_.cluster.node(upset.bounce.near->id.node);
    const join::Machine* machine = context_.cluster.machine_of(node);
    if (machine == nullptr || machine->reading().boot_id.empty()) return std::nullopt;
    return context_.earlier().machine_in_same_boot(*machine) == nullptr;
  }

  bool has_kept_its_count(const Upset& upset) const {
    if (const std::optional<bool> booted = has_booted(upset)) return !*booted;
    return upset.at_adapter > 0U && upset.bounce.lower.total > upset.at_adapter;
  }

  // An adapter forgets its count when its host restarts, and may count one as it starts. A cable that drops is
  // counted at both ends.
  std::uint64_t own_drops_of_only_link(const Upset& upset) const {
    // While it was down, the switch alone could not tell why.
    if (upset.phase == Phase::Back && !has_booted(upset) && has_kept_its_count(upset))
      return std::max<std::uint64_t>(1, beyond_allowance(*upset.at_adapter));
    if (upset.phase == Phase::Back || has_booted(upset) == true) return beyond_allowance(upset.at_adapter.value_or(0));
    if (has_booted(upset) == false) return upset.most();
    if (!upset.at_adapter) return upset.former_far != nullptr ? 0 : beyond_allowance(upset.most());
    return *upset.at_adapter > 1 || *upset.at_adapter >= upset.at_switch ? *upset.at_adapter : 0;
  }

  void sort_only_link(const Upset& upset) {
    const std::uint64_t own = own_drops_of_only_link(upset);
    if (own > 0) {
      add_drop(upset, own, has_booted(upset) != false);
    } else {
      add_restart({upset}, cable_of(upset).front(), upset.most());
    }
  }

  bool is_no_boot(const std::vector<Upset>& upsets) const {
    const auto kept = std::ranges::count_if(upsets, [&](const Upset& upset) { return has_kept_its_count(upset); });
    return 2 * kept > std::ssize(upsets);
  }

  // A restart takes all of a host's links down together, though a scan may come when only some have gone or are back.
  bool are_together(const std::vector<Upset>& upsets, std::size_t cables, std::size_t up_now) const {
    if (has_booted(upsets.front()) == true) return true;
    if (is_no_boot(upsets)) return upsets.size() == cables;
    const auto in = [&](Phase phase) {
      return static_cast<std::size_t>(std::ranges::count(upsets, phase, &Upset::phase));
    };
    return 2 * upsets.size() > cables || (in(Phase::Lost) > 1 && 2 * in(Phase::Lost) >= cables) ||
           (up_now > 0 && in(Phase::Back) == up_now);
  }

  void sort_host(const std::vector<Upset>& upsets) {
    const std::string& name = upsets.front().adapter->identity.host;
    const std::size_t up_now = cables_of(name, context_.cluster);
    const std::size_t cables = std::max({up_now, cables_of(name, context_.before), upsets.size()});
    if (cables == 1) {
      sort_only_link(upsets.front());
    } else if (are_together(upsets, cables, up_now)) {
      sort_restarted_host(upsets, cables, name);
    } else {
      // The last link-downs of a restart may fall into the next run.
      const bool is_restarting = restarting_.contains(host_key(name));
      for (const Upset& upset : upsets)
        add_drop(upset, is_restarting ? beyond_allowance(upset.most()) : unexplained(upset));
    }
  }

  void sort_restarted_host(const std::vector<Upset>& upsets, std::size_t cables, const std::string& name) {
    const auto at_adapter = [](const Upset& upset) { return upset.at_adapter.value_or(0); };
    const std::uint64_t at_adapters = shared_by_most(upsets, cables, at_adapter);
    const std::uint64_t at_switches = shared_by_most(upsets, cables, &Upset::at_switch);
    // No restart leaves so many on the adapters themselves.
    const std::uint64_t excused = at_adapters < too_many_ ? at_adapters : 0;
    for (const Upset& upset : upsets) {
      const std::uint64_t more = at_adapter(upset) - std::min(excused, at_adapter(upset));
      const bool may_be_the_boots = upset.phase != Phase::Steady || more == 1;
      add_drop(upset, std::max(may_be_the_boots ? beyond_allowance(more) : more,
                               beyond_allowance(upset.at_switch, at_switches)));
    }
    if (at_adapters >= too_many_) return;
    const bool is_return =
        upsets.front().phase == Phase::Back && has_booted(upsets.front()) == false;  // counted already
    add_restart(upsets, host_suspect(name), is_return ? 0 : shared_by_most(upsets, cables, &Upset::most),
                is_no_boot(upsets));
  }

  const Context& context_;
  std::uint64_t too_many_;  // for one restart
  std::set<std::string> restarting_;
  NewDowns sorted_;
};

}  // namespace

NewDowns sort_new_downs(const Context& context) {
  return context.before.nodes().empty() ? NewDowns{} : Sorter(context).run();
}

}  // namespace ibwhy::diagnose

#include "diagnose/rules/messages/outages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ibwhy::diagnose {
namespace {

// The two ends of a link, or OpenSM and UFM, tell of one outage within this time. Counters are polled more rarely.
constexpr double kEchoSeconds = 60;
constexpr double kPollingSeconds = 600;

std::string reporter_of(const Observation& message) {
  const Fields& fields = message.fields;
  return fmt::format("{} {} {} {} {} {}", message.source.name, message.symptom, fields.text("guid"),
                     fields.text("name"), fields.text("port"), fields.has("peer_guid"));
}

// Whoever tells of a link going down a second time has seen it come back in between.
bool is_echo(const LinkEvent& event, const Outage& outage) {
  const double delay = event.at - outage.at;
  if (event.change == Change::Counted) return delay <= kPollingSeconds;
  return !outage.reporters.contains(reporter_of(*event.message)) &&
         delay <= (outage.back_at ? kEchoSeconds : kPollingSeconds);
}

void add_going_down(const LinkEvent& event, Outage& outage) {
  outage.messages.push_back(event.message);
  outage.reporters.insert(reporter_of(*event.message));
  outage.is_named |= event.change != Change::Left && event.change != Change::NodeLeft;
  outage.is_of_whole_node |= event.change == Change::NodeLeft;
  if (event.change != Change::Counted) outage.drops = std::max(outage.drops, event.message->count);
  // A counter says nothing of coming back, unless it is all that is known.
  outage.is_only_counted = event.change == Change::Counted && (outage.messages.size() == 1 || outage.is_only_counted);
  if (!outage.back_at && (event.change == Change::Bounce || outage.is_only_counted)) outage.back_at = event.at;
}

bool was_taken_after(const View& view, const Observation& message, Moment now) {
  constexpr double kDay = 24 * 3600;
  if (!view.may_overrule(message)) return false;
  if (!message.when || !view.time) return view.is_live;
  const Moment logged = message.when->last;
  // No log is from the future: a date with no year that seems to be is last year's.
  if (logged.clock == Clock::Yearless && seconds_between(now, logged).value_or(0) > kDay) return view.is_live;
  return seconds_between(logged, *view.time).value_or(0) >= (view.is_live ? 0 : kDay);
}

bool is_active_since(const Outage& outage, const LoggedCables& cables, const Context& context) {
  return std::ranges::any_of(cables[outage.cable].ends, [&](const LoggedEnd& end) {
    const std::optional<join::NodeId> id = cables.node_of(end);
    if (!id) return false;
    const join::Node& node = context.cluster.node(*id);
    const Observation& message = *outage.messages.front();
    if (end.is_switch() && end.end.port == 0) return was_taken_after(node.newest_view(), message, context.time);
    const join::Port* port = node.find_port(end.end.port);
    const join::Sighting* state = port != nullptr ? port->newest(Aspect::PortState) : nullptr;
    return state != nullptr && port->status.state == PortState::Active &&
           was_taken_after(*state->view, message, context.time);
  });
}

}  // namespace

Timeline::Timeline(const std::vector<const Observation*>& messages) {
  for (const Observation* message : messages) {
    if (message->when && (!origin_ || message->when->first.clock < origin_->clock)) origin_ = message->when->first;
  }
}

double Timeline::place(const Observation& message, Moment TimeSpan::* end) const {
  constexpr double kUndated = 1e12;
  const auto seconds = message.when && origin_ ? seconds_between(*origin_, (*message.when).*end) : std::nullopt;
  return seconds.value_or(kUndated + static_cast<double>(message.source.line));
}

double Timeline::start_of(const Observation& message) const { return place(message, &TimeSpan::first); }
double Timeline::end_of(const Observation& message) const { return place(message, &TimeSpan::last); }

void unite_ends_that_fell_together(const std::vector<LinkEvent>& events, LoggedCables& cables) {
  struct Loose {
    double at;
    LoggedCables::Id cable;
  };
  std::vector<Loose> loose;
  for (const LinkEvent& event : events) {
    const LoggedCables::Id id = *cables.of(*event.message);
    if (event.change != Change::Up && cables[id].ends.size() == 1) loose.push_back({event.at, id});
  }
  std::map<LoggedCables::Id, std::set<LoggedCables::Id>> partners;
  for (const Loose& port : loose) {
    if (!cables[port.cable].lacks_far_end()) continue;
    std::set<LoggedCables::Id> others;
    for (const Loose& other : between(loose, port.at - kSweepSeconds, port.at + kSweepSeconds)) {
      if (other.cable != port.cable) others.insert(other.cable);
      if (others.size() > 1) break;
    }
    if (others.size() != 1 || !cables[*others.begin()].lacks_switch_end()) continue;
    partners[port.cable].insert(*others.begin());
    partners[*others.begin()].insert(port.cable);
  }
  for (const auto& [id, others] : partners) {
    const LoggedCables::Id other = *others.begin();
    if (cables[id].lacks_far_end() && others.size() == 1 && partners.at(other).size() == 1) cables.unite(id, other);
  }
}

std::vector<Outage> outages_in(const std::vector<LinkEvent>& events, const LoggedCables& cables,
                               const Context& context) {
  std::vector<Outage> outages;
  std::map<LoggedCables::Id, std::size_t> latest;
  for (const LinkEvent& event : events) {
    const LoggedCables::Id cable = *cables.of(*event.message);
    Outage* last = latest.contains(cable) ? &outages[latest[cable]] : nullptr;
    if (event.change != Change::Up && last != nullptr && is_echo(event, *last)) {
      add_going_down(event, *last);
      continue;
    }
    if (last != nullptr && !last->back_at) {
      last->back_at = event.at;
      if (event.change == Change::Up) last->return_message = last->messages.emplace_back(event.message);
    }
    if (event.change == Change::Up) continue;
    latest[cable] = outages.size();
    add_going_down(event, outages.emplace_back(Outage{.cable = cable, .at = event.at}));
  }
  for (Outage& outage : outages) outage.is_seen_active = is_active_since(outage, cables, context);
  return outages;
}

std::uint64_t drops_in(const std::vector<const Outage*>& outages) {
  constexpr std::uint64_t kFullCounter = 255;
  std::uint64_t drops = 0;
  std::map<std::string, std::uint64_t> counted;  // by reporter
  for (const Outage* outage : outages) {
    if (outage->cable == outages.front()->cable) drops += outage->drops;
    for (const Observation* message : outage->messages) {
      if (const auto rise = message->fields.number("value"))
        counted[reporter_of(*message)] += std::min(*rise, kFullCounter) * message->count;
    }
  }
  for (const auto& [reporter, count] : counted) drops = std::max(drops, count);
  return drops;
}

}  // namespace ibwhy::diagnose

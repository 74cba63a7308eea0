#include "diagnose/history/replaced_cables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

std::string serial_at(const join::Node& node, int port) {
  const join::Signal* plug = node.plug_of(port);
  return plug != nullptr ? plug->reading->serial : "";
}

}  // namespace

ReplacedCables::ReplacedCables(const Context& context, const PlaceFinder& places) : context_(context), places_(places) {
  if (!context.cluster.aspects().has(Aspect::Serial)) return;
  compare_with_earlier_reading();
  for (const FaultRecord& record : context.history.faults) {
    // A replay finds the history as its run left it.
    const bool is_known = record.details.has(kReplacedDetail) && record.mended != context.time;
    if (!is_known && !record.suspects.empty()) compare(record.suspects.front(), record.spells.back().last);
  }
  for (const PartEvent& event : context.history.events) compare(event.part, event.when.last);
}

void ReplacedCables::compare_with_earlier_reading() {
  if (!context_.before.aspects().has(Aspect::Serial)) return;
  for (const join::Node& node : context_.cluster.nodes()) {
    const join::Node* earlier = node.signals.empty() ? nullptr : context_.earlier().node(node);
    if (earlier == nullptr) continue;
    for (const join::Port& port : node.ports) {
      if (const join::Signal* old = earlier->plug_of(port.id.number))
        add(port.id, old->reading->serial, old->view->time);
    }
  }
}

void ReplacedCables::compare(const Suspect& cable, Moment seen) {
  for (const LinkEnd& end : cable.ends) {
    const join::Port* port = end.serial.empty() ? nullptr : places_.port_at(end);
    if (port != nullptr) add(port->id, end.serial, seen);
  }
}

void ReplacedCables::add(join::PortId port, const std::string& old_serial, std::optional<Moment> seen) {
  const std::string serial = serial_at(context_.cluster.node(port.node), port.number);
  if (old_serial.empty() || serial.empty() || serial == old_serial || by_end_.contains(port)) return;
  const Replacement replacement{port, old_serial, seen ? seconds_between(*seen, context_.time).value_or(0) : 0};
  by_end_.emplace(port, replacement);
  if (const auto peer = context_.cluster.peer(context_.cluster.port(port))) by_end_.emplace(*peer, replacement);
}

bool ReplacedCables::has(const Suspect& part) const {
  return !by_end_.empty() && std::ranges::any_of(part.ends, [&](const LinkEnd& end) {
    const join::Port* port = places_.port_at(end);
    return port != nullptr && by_end_.contains(port->id);
  });
}

std::optional<double> ReplacedCables::seconds_since_old(join::PortId port) const {
  const auto found = by_end_.find(port);
  return found != by_end_.end() ? std::optional(found->second.seconds_ago) : std::nullopt;
}

std::optional<History> ReplacedCables::history_after() const {
  if (by_end_.empty()) return std::nullopt;
  History history = context_.history;
  std::erase_if(history.events, [&](const PartEvent& event) { return has(event.part); });
  for (FaultRecord& record : history.faults) {
    const bool is_of_a_cable =
        record.aspect != Aspect::Cabling && !record.suspects.empty() && has(record.suspects.front());
    if (!is_of_a_cable || record.details.has(kReplacedDetail)) continue;
    record.details.set(kReplacedDetail, "yes");
    if (!record.mended) record.mended = context_.time;
  }
  return history;
}

Candidate ReplacedCables::note_on(const Replacement& replacement) const {
  const Suspect cable = link_suspect(context_.cluster, replacement.port);
  const LinkEnd& end = cable.ends.front();
  const join::Signal& plug = *context_.cluster.node(replacement.port.node).plug_of(end.port);
  return {
      .symptom = "cable_replaced",
      .suspects = {cable},
      .details = {{"old_serial", replacement.old_serial},
                  {"new_serial", end.serial},
                  {"read_by", std::string(plug.view->is_live && plug.view->coverage != Coverage::Host ? "scan" : "")}},
      .facts = {{fmt::format("{} had serial number {}, and has {}", describe(end), replacement.old_serial, end.serial),
                 to_string(plug.source())}},
      .aspect = Aspect::Serial};
}

void ReplacedCables::excuse(Results& results) const {
  if (by_end_.empty()) return;
  std::erase_if(results.events, [&](const PartEvent& event) { return has(event.part); });
  std::erase_if(results.candidates, [&](const Candidate& candidate) {
    return candidate.aspect == Aspect::Counters && !candidate.suspects.empty() && has(candidate.suspects.front());
  });
  for (const auto& [end, replacement] : by_end_) {
    if (end == replacement.port) results.add(note_on(replacement));
  }
}

}  // namespace ibwhy::diagnose

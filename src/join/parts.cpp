#include "join/parts.hpp"

#include <algorithm>

#include "join/ordering.hpp"
#include "model/measured.hpp"

namespace ibwhy::join {

std::optional<Reading> Port::reading(Counter which) const {
  std::optional<Reading> best;
  for (const Sighting& seen : sightings) {
    const std::optional<std::uint64_t> value = seen.reading->counters.get(which);
    if (!value) continue;
    if (best && seen.view->is_hearsay && !best->seen.view->is_hearsay) break;
    if (seen.view->time) return Reading{which, *value, seen};
    if (!best || *value > best->value) best = {which, *value, seen};
  }
  return best;
}

std::optional<std::uint64_t> Port::counter(Counter which) const {
  const std::optional<Reading> found = reading(which);
  return found ? std::optional(found->value) : std::nullopt;
}

bool Port::has_counted() const {
  return std::ranges::any_of(sightings,
                             [](const Sighting& seen) { return !seen.reading->counters.non_zero().empty(); });
}

const Sighting* Port::newest(Aspect aspect) const {
  const auto found =
      std::ranges::find_if(sightings, [&](const Sighting& seen) { return aspects_of(*seen.reading).has(aspect); });
  return found == sightings.end() ? nullptr : &*found;
}

const Sighting* Port::worse_before() const {
  const Sighting& newest = sightings.front();
  const auto found = std::ranges::find_if(sightings, [&](const Sighting& seen) {
    return is_one_text(*newest.view, *seen.view) && supersedes(newest, seen) && is_worse(seen.reading->status, status);
  });
  return found == sightings.end() ? nullptr : &*found;
}

Source Port::source(Aspect aspect) const {
  const Sighting* seen = newest(aspect);
  return (seen != nullptr ? *seen : sightings.front()).source();
}

int Port::lid_count() const {
  return status.lid && status.lid->is_assigned() ? 1 << std::min<int>(status.lmc, kMostLidBits) : 0;
}

bool Port::owns(Lid lid) const {
  return lid_count() > 0 && lid >= *status.lid && lid.value - status.lid->value < lid_count();
}

Guid Node::any_guid() const {
  if (identity.guid) return identity.guid;
  for (const Port& port : ports) {
    if (port.status.guid) return port.status.guid;
  }
  return {};
}

const Port* Node::find_port(int number) const {
  const auto place = std::ranges::lower_bound(ports, number, {}, [](const Port& port) { return port.id.number; });
  return place != ports.end() && place->id.number == number ? &*place : nullptr;
}

std::span<const Signal> Node::signals_of(int number) const {
  return std::ranges::equal_range(signals, number, {}, [](const Signal& signal) { return signal.reading->port; });
}

const Signal* Node::plug_of(int number) const {
  for (const Signal& signal : signals_of(number)) {
    const SignalReading& read = *signal.reading;
    if (read.medium != Medium::Unknown || !read.part.empty() || !read.serial.empty()) return &signal;
  }
  return nullptr;
}

Lid Node::lid() const {
  for (const Port& port : ports) {
    if (port.status.lid && port.status.lid->is_assigned()) return *port.status.lid;
  }
  return {};
}

std::optional<std::uint8_t> Node::exit_port(Lid destination) const {
  for (const NodeSighting& sighting : sightings) {
    if (const auto exit = sighting.reading->table.exit_port(destination)) return exit;
  }
  return std::nullopt;
}

}  // namespace ibwhy::join

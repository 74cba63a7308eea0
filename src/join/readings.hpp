// Decides what is believed of a node that several views show, so that no rule has to choose among them.
#pragma once

#include <string>

#include "join/parts.hpp"

namespace ibwhy::join {

// Takes `read` where nothing is known yet.
template <typename Value>
void fill(Value& merged, const Value& read) {
  if (merged == Value{}) merged = read;
}

bool names_a_host(const std::string& name);                             // one in particular
std::string stated_host(const View& view, const NodeReading& reading);  // as against one in a description

void note_aspects(Node& node, int number, Aspects aspects);  // as measured on that port

// Gives a node its identity, ports, signals, probes and partitions, from its sightings in the order of their views.
void merge_sightings(Node& node);

}  // namespace ibwhy::join

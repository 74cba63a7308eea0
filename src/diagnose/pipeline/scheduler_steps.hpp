// The steps that draw on what the scheduler says of its nodes. All three follow folding.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "diagnose/pipeline/fault.hpp"
#include "diagnose/scheduler/node_states.hpp"
#include "model/report.hpp"

namespace ibwhy::diagnose {

// Adds a note for each node that ibwhy had drained, and on which nothing is found now. `gaps` are the rules' own.
void offer_to_resume(std::vector<Fault>& faults, const std::vector<Gap>& gaps, const NodeStates& states,
                     const Context& context, const PlaceFinder& places);
// Makes notes of the faults that a host shows because it is off, where the scheduler knows that it is.
void excuse_hosts_that_are_off(std::vector<Fault>& faults, const NodeStates& states, const Context& context);
// Counts the jobs as checked, excuses the silence of hosts that are off, and keeps the scheduler's word alone from
// passing for health.
void account_for_scheduler(Report& report, const NodeStates& states, const Context& context);

// By host_key: those that a fault is on, or cuts off.
std::set<std::string> hosts_touched_by(const Fault& fault);
// Whether a link of the host is active, or the host has told of itself.
bool is_seen_running(const std::string& host, const join::Cluster& cluster);

}  // namespace ibwhy::diagnose

// What the host and PCIe rules say of a machine's parts.
#pragma once

#include <map>
#include <string>

#include "base/majority.hpp"
#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

using join::HostPort;
using join::Machine;

Fact fact_about(const HostPort& port, const std::string& text);  // "mlx5_0 port 1 of cn012 TEXT", with its source
Fact fact_about(const Machine& machine, const PciFunction& function, const std::string& text);
Suspect card_suspect(const Machine& machine, const PciFunction& function);
// A candidate about a port's cable, with the adapter beside it.
Candidate about_port(const std::string& symptom, const Machine& machine, const HostPort& port,
                     const join::Cluster& cluster);
// The same without the cable.
Candidate about_adapter(const std::string& symptom, const Machine& machine, const HostPort& port,
                        const join::Cluster& cluster);
std::string name_with_interface(const HostPort& port, const std::string& interface);  // "mlx5_0 port 1 of cn012 (eth0)"

// What shows that a port which is down was up before; empty if it looks unused.
std::string sign_of_use(const HostPort& port, const Context& context);

// What the hosts of each family show at one place, such as a rail or a slot. A host with no name has no family.
template <typename Where, typename Value>
class SimilarHosts {
 public:
  void add(const Machine& machine, const Where& where, const Value& value) {
    if (!machine.name.empty()) votes_[{machine.family, where}].add(value);
  }

  const Majority<Value>& at(const Machine& machine, const Where& where) const {
    static const Majority<Value> kNone;
    const auto found = votes_.find({machine.family, where});
    return found == votes_.end() ? kNone : found->second;
  }

 private:
  std::map<std::pair<std::string, Where>, Majority<Value>> votes_;
};

inline bool was_up(const join::Sighting& seen) { return seen.reading->status.state > PortState::Down; }
// Of the earlier reading: those that were in use, that this check of the host lacks, and that no new ones replace.
std::vector<const join::Node*> lost_adapters(const Machine& machine, const Context& context);

}  // namespace ibwhy::diagnose

// The cables that a manager's log speaks of. A message may name one end or both, by GUID or by name; other messages,
// a topology, the earlier reading and the baseline give the rest.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

struct LoggedEnd {
  LinkEnd end;  // with no port where the message is about a whole node, or gives only the port's GUID
  NodeType type = NodeType::Unknown;
  std::string host;
  std::string device;

  bool is_switch() const { return type == NodeType::Switch; }
  std::string node_key() const { return end.guid ? to_string(end.guid) : end.name; }
};

struct LoggedCable {
  std::vector<LoggedEnd> ends;  // one or two, a switch's first

  bool joins_switches() const { return ends.size() == 2 && ends.back().is_switch(); }
  bool lacks_far_end() const { return ends.size() == 1 && ends.front().is_switch() && ends.front().end.port != 0; }
  bool lacks_switch_end() const { return !ends.front().is_switch(); }
  bool is_whole_switch() const { return ends.front().is_switch() && ends.front().end.port == 0; }
  const std::string& host() const { return ends.back().host; }
};

class LoggedCables {
 public:
  using Id = std::size_t;

  LoggedCables(const std::vector<const Observation*>& messages, const Context& context);

  // Nothing for a message that names no part, or a switch's inner link to its aggregation node.
  std::optional<Id> of(const Observation& message) const;
  const LoggedCable& operator[](Id id) const { return cables_[id]; }
  // Two that were each known by one end are one cable.
  void unite(Id at_switch, Id at_adapter);
  // With the serial number from the last of these messages that gives one.
  Suspect suspect(Id id, const std::vector<const Observation*>& messages) const;
  std::size_t end_with_serial(Id id, const Observation& message) const;
  // The adapter at its end, where no reading shows it and the cable therefore leads to no host.
  std::vector<Suspect> unseen_adapter(Id id) const;
  std::optional<join::NodeId> node_of(const LoggedEnd& end) const;  // in the present readings

 private:
  using Names = std::multimap<std::string, join::NodeId>;
  struct Reference {
    const join::Cluster* cluster;
    Names names;
  };

  std::optional<LoggedEnd> read_end(const Fields& fields, const std::string& prefix) const;
  static std::optional<join::NodeId> find_node(const LoggedEnd& end, const Reference& reference);
  void complete(std::vector<LoggedEnd>& ends) const;
  std::optional<Id> find_cable(const LoggedEnd& end) const;
  Id add(std::vector<LoggedEnd> ends);

  const Context& context_;
  std::vector<Reference> references_;  // the present readings first
  std::vector<LoggedCable> cables_;
  std::map<Id, Id> united_;
  std::map<std::string, Id> by_end_;
  std::map<Guid, std::string> switch_names_;    // as the log gives them
  std::map<std::string, std::string> devices_;  // by family and label: what "HCA-3" is on similar hosts
  std::map<const Observation*, Id> by_message_;
};

}  // namespace ibwhy::diagnose

#include "diagnose/rules/messages/logged_cables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "diagnose/messages.hpp"
#include "diagnose/suspects.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose {
namespace {

// "1/7" is port 7. "1/18/1" and "18/1" are the first of two ports in cage 18.
int port_of_label(const std::string& label) {
  constexpr std::uint64_t kMostCages = 127;
  const std::vector<std::string_view> parts = split(label, '/');
  if (parts.size() < 2) return 0;
  const std::uint64_t cage = parse_number(parts[parts.size() - 2]).value_or(0);
  const std::uint64_t port = parse_number(parts.back()).value_or(0);
  if (cage == 0 || cage > kMostCages || port > kMostCages) return 0;
  return static_cast<int>((2 * (cage - 1)) + port);
}

// A host's name alone fits each of its adapters.
bool is_named_uniquely(const LoggedEnd& end) {
  return !is_factory_description(end.end.name) && (end.is_switch() || contains(end.end.name, " "));
}

std::vector<std::string> keys_of_end(const LoggedEnd& end) {
  const int port = end.is_switch() ? end.end.port : std::max(end.end.port, 1);
  std::vector<std::string> keys;
  if (end.end.guid) keys.push_back(fmt::format("{}/{}", to_string(end.end.guid), port));
  if (is_named_uniquely(end) || !end.end.guid) keys.push_back(fmt::format("{}/{}", end.end.name, port));
  return keys;
}

bool have_other_guids(const LoggedEnd& one, const LoggedEnd& other) {
  return one.end.guid && other.end.guid && one.end.guid != other.end.guid;
}

bool is_same_end(const LoggedEnd& one, const LoggedEnd& other) {
  const std::vector<std::string> keys = keys_of_end(one);
  return !have_other_guids(one, other) && std::ranges::find_first_of(keys, keys_of_end(other)) != keys.end();
}

void fill_in(LoggedEnd& end, const LoggedEnd& more) {
  if (!end.end.guid) end.end.guid = more.end.guid;
  if (end.end.port == 0) end.end.port = more.end.port;
  if (end.end.name.empty() || (!is_named_uniquely(end) && is_named_uniquely(more))) end.end.name = more.end.name;
  if (!end.end.lid.is_assigned()) end.end.lid = more.end.lid;
  if (end.end.label.empty()) end.end.label = more.end.label;
  if (end.host.empty()) end.host = more.host;
  if (end.device.empty()) end.device = more.device;
}

LoggedEnd known_end(const join::Cluster& cluster, join::PortId port) {
  const NodeIdentity& identity = cluster.node(port.node).identity;
  return {link_end(cluster, port), identity.type, identity.host, identity.device};
}

int port_on(const join::Node& node, const LinkEnd& end) {
  if (end.port != 0 || node.is_switch()) return end.port;
  const auto has_guid = [&](const join::Port& port) { return end.guid && port.status.guid == end.guid; };
  const auto found = std::ranges::find_if(node.ports, has_guid);
  if (found != node.ports.end()) return found->id.number;
  return node.ports.size() == 1 ? node.ports.front().id.number : 0;
}

bool names_aggregation_node(const Fields& fields) {
  return contains(to_lower(fields.text("name") + fields.text("peer_name")), "aggregation node");
}

}  // namespace

LoggedCables::LoggedCables(const std::vector<const Observation*>& messages, const Context& context)
    : context_(context) {
  for (const join::Cluster* cluster : {&context.cluster, &context.before, &context.baseline}) {
    Reference& reference = references_.emplace_back(Reference{cluster, {}});
    for (const join::Node& node : cluster->nodes()) {
      reference.names.emplace(node.name, node.id);
      if (!node.label.empty() && !node.identity.device.empty())
        devices_.emplace(name_family(node.identity.host) + " " + node.label, node.identity.device);
      if (node.identity.description != node.name) reference.names.emplace(node.identity.description, node.id);
    }
  }
  for (const Observation* message : messages) {
    for (const std::string prefix : {"", "peer_"}) {
      const std::optional<LoggedEnd> end = read_end(message->fields, prefix);
      if (end && end->is_switch() && end->end.guid) switch_names_.emplace(end->end.guid, end->end.name);
    }
  }
  // Messages that name both ends come first, so that the others find their cable.
  for (const bool names_both : {true, false}) {
    for (const Observation* message : messages) {
      const std::optional<LoggedEnd> near = read_end(message->fields, "");
      const std::optional<LoggedEnd> far = read_end(message->fields, "peer_");
      if (!near || far.has_value() != names_both || names_aggregation_node(message->fields)) continue;
      by_message_[message] = add(far ? std::vector{*near, *far} : std::vector{*near});
    }
  }
}

std::optional<LoggedEnd> LoggedCables::read_end(const Fields& fields, const std::string& prefix) const {
  LoggedEnd read{.end = logged_end(fields, prefix)};
  LinkEnd& end = read.end;
  if (!end.guid && end.name.empty()) return std::nullopt;
  const std::string type = to_lower(fields.text(prefix + "type"));
  const bool is_described_as_switch = switch_name_in_description(end.name) != trim(end.name);
  if (type == "switch" || is_described_as_switch || fields.has(prefix + "label") || switch_names_.contains(end.guid)) {
    read.type = NodeType::Switch;
    end.name = switch_name_in_description(end.name);
    end.label = fields.text(prefix + "label");
    if (end.port == 0) end.port = port_of_label(end.label);
    if (end.label == fmt::format("1/{}", end.port)) end.label.clear();
  } else {
    read.type = NodeType::Adapter;
    // Beside an adapter's name, UFM's GUID is the device's, which on a host with several cards may be another's.
    if (fields.has(prefix + "adapter")) {
      end.name += " " + fields.text(prefix + "adapter");
      end.guid = {};
    }
    read.host = host_in_description(end.name);
    read.device = device_in_description(end.name);
    const auto alike = devices_.find(name_family(read.host) + " " + label_in_description(end.name));
    if (alike != devices_.end()) read.device = alike->second;
  }
  if (end.guid && is_factory_description(end.name)) end.name.clear();
  const auto& site_names = context_.settings.node_names;
  if (const auto named = site_names.find(end.guid); named != site_names.end()) end.name = named->second;
  return read;
}

std::optional<join::NodeId> LoggedCables::find_node(const LoggedEnd& end, const Reference& reference) {
  const std::vector<join::NodeId> nodes = reference.cluster->nodes_with_guid(end.end.guid);
  if (nodes.size() == 1) return nodes.front();
  if (reference.names.count(end.end.name) != 1) return std::nullopt;
  const join::Node& named = reference.cluster->node(reference.names.find(end.end.name)->second);
  // With another GUID it is a part that has since been replaced, or one of another fabric.
  return end.end.guid && named.any_guid() ? std::nullopt : std::optional(named.id);
}

std::optional<join::NodeId> LoggedCables::node_of(const LoggedEnd& end) const {
  return find_node(end, references_.front());
}

void LoggedCables::complete(std::vector<LoggedEnd>& ends) const {
  for (std::size_t index = 0; index < ends.size(); ++index) {
    bool is_known = false;
    for (const Reference& reference : references_) {
      const std::optional<join::NodeId> id = find_node(ends[index], reference);
      if (!id) continue;
      const join::Node& node = reference.cluster->node(*id);
      const join::PortId at{*id, port_on(node, ends[index].end)};
      if (!std::exchange(is_known, true)) {
        LoggedEnd known = known_end(*reference.cluster, at);
        fill_in(known, ends[index]);
        ends[index] = std::move(known);
      }
      const join::Port* port = node.find_port(at.number);
      if (ends.size() == 1 && port != nullptr && port->link)
        ends.push_back(known_end(*reference.cluster, *reference.cluster->peer(*port)));
    }
  }
}

std::optional<LoggedCables::Id> LoggedCables::find_cable(const LoggedEnd& end) const {
  const auto is_it = [&](const LoggedEnd& other) { return is_same_end(end, other); };
  for (const std::string& key : keys_of_end(end)) {
    const auto found = by_end_.find(key);
    if (found != by_end_.end() && std::ranges::any_of(cables_[found->second].ends, is_it)) return found->second;
  }
  return std::nullopt;
}

LoggedCables::Id LoggedCables::add(std::vector<LoggedEnd> ends) {
  // What the log itself says of a cable was true at that time, so it outranks a topology.
  std::optional<Id> id = ends.size() == 1 ? find_cable(ends.front()) : std::nullopt;
  if (!id) complete(ends);
  std::ranges::stable_partition(ends, &LoggedEnd::is_switch);
  if (!id) id = find_cable(ends.front());
  if (!id) id = find_cable(ends.back());
  if (!id) {
    id = cables_.size();
    cables_.emplace_back();
  }
  std::vector<LoggedEnd>& known = cables_[*id].ends;
  for (const LoggedEnd& end : ends) {
    const auto same = std::ranges::find_if(known, [&](const LoggedEnd& other) {
      const bool is_on_that_host = !end.host.empty() && host_key(end.host) == host_key(other.host);
      return is_same_end(end, other) || (is_on_that_host && !have_other_guids(end, other));
    });
    if (same != known.end()) {
      fill_in(*same, end);
    } else if (known.size() < 2) {
      known.push_back(end);
    } else {
      // The cable was moved, or its card replaced.
      id = cables_.size();
      cables_.push_back({ends});
      break;
    }
  }
  std::ranges::stable_partition(cables_[*id].ends, &LoggedEnd::is_switch);
  for (const LoggedEnd& end : cables_[*id].ends) {
    for (const std::string& key : keys_of_end(end)) by_end_[key] = *id;
  }
  return *id;
}

std::optional<LoggedCables::Id> LoggedCables::of(const Observation& message) const {
  const auto found = by_message_.find(&message);
  if (found == by_message_.end()) return std::nullopt;
  const auto united = united_.find(found->second);
  return united != united_.end() ? united->second : found->second;
}

void LoggedCables::unite(Id at_switch, Id at_adapter) {
  cables_[at_switch].ends.push_back(cables_[at_adapter].ends.front());
  united_[at_adapter] = at_switch;
}

Suspect LoggedCables::suspect(Id id, const std::vector<const Observation*>& messages) const {
  const std::vector<LoggedEnd>& ends = cables_[id].ends;
  Suspect link{.type = SuspectType::Link};
  for (const LoggedEnd& end : ends) link.ends.push_back(end.end);
  for (const Observation* message : messages) {
    if (message->fields.has("serial")) link.ends[end_with_serial(id, *message)].serial = message->fields.text("serial");
  }
  return link;
}

// A message gives one number. It is put with the end that the message names first.
std::size_t LoggedCables::end_with_serial(Id id, const Observation& message) const {
  const std::vector<LoggedEnd>& ends = cables_[id].ends;
  const std::optional<LoggedEnd> first = read_end(message.fields, "");
  const bool is_last = first && (first->is_switch() != ends.front().is_switch() || is_same_end(*first, ends.back()));
  return is_last ? ends.size() - 1 : 0;
}

std::vector<Suspect> LoggedCables::unseen_adapter(Id id) const {
  const LoggedEnd& end = cables_[id].ends.back();
  if (end.host.empty()) return {};
  const std::optional<join::NodeId> node = node_of(end);
  if (node && !context_.cluster.node(*node).identity.host.empty()) return {};
  return {{.type = SuspectType::Adapter, .guid = end.end.guid, .host = end.host, .device = end.device}};
}

}  // namespace ibwhy::diagnose

#include "diagnose/rules/cabling/plan_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "diagnose/rules/cabling/name_key.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

std::string family_key(std::string_view name) { return name_family(name_key(name)); }

// A name that is absent may still be spelled like those that are there.
class FabricNames {
 public:
  explicit FabricNames(const join::Cluster& cluster) {
    for (const join::Node& node : cluster.nodes()) {
      for (const std::string& name : {node.name, node.identity.description, node.identity.host}) {
        if (!name.empty()) (node.is_switch() ? switches_ : hosts_).insert(family_key(name));
      }
    }
  }

  bool has_like(std::string_view name) const { return has_switch_like(name) || hosts_.contains(family_key(name)); }
  bool has_switch_like(std::string_view name) const { return switches_.contains(family_key(name)); }
  bool has_only_hosts_like(std::string_view name) const { return has_like(name) && !has_switch_like(name); }

 private:
  std::unordered_set<std::string> switches_;
  std::unordered_set<std::string> hosts_;
};

// One end of a planned cable as it was meant.
struct Respelled {
  std::string name;
  std::string device;
  int port = 0;
  bool is_switch = false;
};

std::optional<Respelled> without_ending(const ExpectedNode& node, int port, const FabricNames& names) {
  const std::string_view name = node.identity.description;
  const std::size_t cut = name.ends_with(')') ? name.find('(') : name.find_last_of("-_.");
  if (cut == std::string_view::npos || names.has_like(name)) return std::nullopt;
  const std::string stem(trim(name.substr(0, cut)));
  if (!names.has_like(stem)) return std::nullopt;
  Respelled meant{stem, node.identity.device, port, names.has_switch_like(stem)};
  const std::string ending = to_lower(name.substr(cut + 1));
  const bool is_interface = ending.starts_with("ib") && (ending == "ib" || parse_number(ending.substr(2)));
  if (name[cut] == '(' || (is_interface && !meant.is_switch)) return meant;
  // A port has one cable, unlike a switch that is called "leaf1-2".
  const std::uint64_t number = parse_number(ending).value_or(0);
  if (port != 0 || node.cables.size() != 1 || number == 0 || std::cmp_greater(number, limits::kPorts))
    return std::nullopt;
  meant.port = static_cast<int>(number);
  return meant;
}

// Their ports start at 0, or go higher than any adapter's.
std::set<std::string> families_that_count_adapters(const Layout& layout, const FabricNames& names) {
  std::set<std::string> families;
  for (const ExpectedCable& cable : layout.cables) {
    for (const ExpectedEnd& end : cable.ends) {
      const ExpectedNode& node = layout.nodes[end.node];
      const bool counts = node.identity.device.empty() ? end.port > limits::kAdapterPorts : node.identity.device == "0";
      if (node.is_planned && counts && names.has_only_hosts_like(node.identity.description))
        families.insert(family_key(node.identity.description));
    }
  }
  return families;
}

ExpectedNode node_called(const Respelled& meant, const Source& source) {
  return {.identity = {.type = meant.is_switch ? NodeType::Switch : NodeType::Unknown,
                       .description = meant.name,
                       .device = meant.device},
          .name = meant.device.empty() ? meant.name : meant.name + " " + meant.device,
          .source = source,
          .is_planned = true};
}

// Also lists each node's cables anew.
void drop_nodes_without_cables(Layout& layout) {
  std::vector<std::vector<std::size_t>> cables(layout.nodes.size());
  for (std::size_t cable = 0; cable < layout.cables.size(); ++cable) {
    for (const ExpectedEnd& end : layout.cables[cable].ends) cables[end.node].push_back(cable);
  }
  std::vector<ExpectedNode> kept;
  std::vector<std::size_t> places(layout.nodes.size());
  for (std::size_t index = 0; index < layout.nodes.size(); ++index) {
    places[index] = kept.size();
    if (!cables[index].empty()) kept.emplace_back(std::move(layout.nodes[index])).cables = std::move(cables[index]);
  }
  layout.nodes = std::move(kept);
  for (ExpectedCable& cable : layout.cables) {
    for (ExpectedEnd& end : cable.ends) end.node = places[end.node];
  }
}

// Ends at one switch or device come to share a node. Those at a host that may be different adapters do not.
template <typename Respell>
void respell_ends(Layout& layout, const Respell& respell) {
  std::map<std::string, std::size_t> places;
  for (std::size_t index = 0; index < layout.nodes.size(); ++index) {
    const ExpectedNode& node = layout.nodes[index];
    if (node.is_planned && node.is_switch()) places.emplace(to_lower(node.name), index);
  }
  bool has_changed = false;
  for (ExpectedCable& cable : layout.cables) {
    for (ExpectedEnd& end : cable.ends) {
      const ExpectedNode& written = layout.nodes[end.node];
      const std::optional<Respelled> meant = written.is_planned ? respell(written, end.port) : std::nullopt;
      if (!meant) continue;
      ExpectedNode node = node_called(*meant, written.source);
      const bool is_one_node = meant->is_switch || !meant->device.empty();
      const auto [place, is_new] =
          places.try_emplace(is_one_node ? to_lower(node.name) : fmt::format("\n{}", end.node), layout.nodes.size());
      if (is_new) layout.nodes.push_back(std::move(node));
      end = {place->second, meant->port};
      has_changed = true;
    }
  }
  if (has_changed) drop_nodes_without_cables(layout);
}

}  // namespace

void respell_planned_names(Layout& layout, const join::Cluster& cluster) {
  if (std::ranges::none_of(layout.nodes, &ExpectedNode::is_planned)) return;
  const FabricNames names(cluster);
  respell_ends(layout, [&](const ExpectedNode& node, int port) { return without_ending(node, port, names); });
  const std::set<std::string> families = families_that_count_adapters(layout, names);
  if (families.empty()) return;
  respell_ends(layout, [&](const ExpectedNode& node, int port) -> std::optional<Respelled> {
    const NodeIdentity& identity = node.identity;
    if (port == 0 || !identity.device.empty() || !families.contains(family_key(identity.description)))
      return std::nullopt;
    return Respelled{.name = identity.description, .device = fmt::format("port {}", port)};
  });
}

}  // namespace ibwhy::diagnose::cabling

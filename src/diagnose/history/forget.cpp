#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "diagnose/history/history.hpp"
#include "diagnose/place.hpp"
#include "diagnose/suspects.hpp"

namespace ibwhy::diagnose {
namespace {

// The names by which the operator may mean parts, in lower case.
class Chosen {
 public:
  void add(const std::string& name) {
    if (name.empty()) return;
    names_.insert(to_lower(name));
    if (!contains(name, "/")) hosts_.insert(host_key(name));
  }

  // A lost switch or host comes with all that hung on it, and a cable with its two ends.
  void add(const Suspect& part) {
    for (const LinkEnd& end : part.ends) add(part_key(end));
    if (part.ends.empty()) add(part_key(part));
    if (part.ends.empty() && part.guid) add(to_string(part.guid));
  }

  bool has(const LinkEnd& end) const {
    const std::string host = end.name.substr(0, end.name.find(' '));
    return has_name(part_key(end)) || (end.guid && has_name(to_string(end.guid))) || has_name(end.name) ||
           has_name(fmt::format("{}/{}", end.name, end.port)) || (host != end.name && has_host(host));
  }

  bool has(const Suspect& part) const {
    return std::ranges::any_of(part.ends, [&](const LinkEnd& end) { return has(end); }) || has_name(part_key(part)) ||
           has_name(part.name) || has_host(part.host) || (part.guid && has_name(to_string(part.guid)));
  }

 private:
  bool has_name(const std::string& name) const { return names_.contains(to_lower(name)); }
  bool has_host(const std::string& host) const { return !host.empty() && hosts_.contains(host_key(host)); }

  std::set<std::string> names_;
  std::set<std::string> hosts_;
};

// "link.down:0x0002c90300a1b2c0/31". The name of a card has colons too.
std::pair<std::string, std::string> id_and_part(const std::string& name, const knowledge::Catalog& catalog) {
  const std::size_t colon = std::min(name.find(':'), name.size());
  const std::string id = to_lower(name.substr(0, colon));
  if (catalog.find_guide(id) == nullptr) return {"", name};
  return {id, name.substr(std::min(colon + 1, name.size()))};
}

std::string finding_of(const FaultRecord& record, const knowledge::Catalog& catalog) {
  const knowledge::Symptom* symptom = catalog.find_symptom(record.symptom);
  return symptom != nullptr ? symptom->finding : record.symptom;
}

// One end stands for its cable. That stands for its whole host, where the report has given them as one fault.
void add_what_goes_with_them(const History& history, Chosen& chosen) {
  Chosen more = chosen;
  for (const FaultRecord& record : history.faults) {
    if (record.suspects.empty() || !chosen.has(record.suspects.front())) continue;
    if (!record.suspects.front().ends.empty()) more.add(record.suspects.front());
    if (record.mended) continue;
    more.add(record.details.text("part_of"));
    if (record.suspects.front().type != SuspectType::Switch) continue;
    more.add(record.suspects.front());
    for (const Suspect& behind : record.impairs) more.add(behind);
  }
  chosen = std::move(more);
}

// Takes the links at the chosen ports out of `views`, and what else shows that those ports were in use.
std::size_t unlink_ports(std::vector<View>& views, const Chosen& chosen, const Settings& settings) {
  const Evidence copy{.views = views};
  const join::Cluster cluster(copy, settings);
  std::size_t ports = 0;
  for (const View* read : cluster.views()) {
    View& view = views[static_cast<std::size_t>(read - copy.views.data())];
    const auto is_chosen = [&](PortRef place) {
      return place.port != 0 && chosen.has(link_end(cluster, {cluster.node_of(*read, place.node), place.port}));
    };
    for (std::uint32_t index = 0; index < view.nodes.size(); ++index) {
      for (PortReading& port : view.nodes[index].ports) {
        if (!is_chosen({index, port.number}) && !(port.peer && is_chosen(*port.peer))) continue;
        port.peer.reset();
        port.status.state = PortState::Unknown;
        port.status.physical = PhysicalState::Unknown;
        ++ports;
      }
    }
  }
  return ports;
}

}  // namespace

Forgotten forget(Case& saved, const std::vector<std::string>& names, const Settings& settings,
                 const knowledge::Catalog& catalog) {
  Chosen chosen;
  std::set<std::string> whole_findings;
  for (const std::string& name : names) {
    const auto [id, part] = id_and_part(name, catalog);
    chosen.add(part);
    if (part.empty()) whole_findings.insert(id);
  }
  History& history = saved.history;
  for (const FaultRecord& record : history.faults) {
    if (whole_findings.contains(finding_of(record, catalog)) && !record.suspects.empty())
      chosen.add(record.suspects.front());
  }
  add_what_goes_with_them(history, chosen);

  Forgotten gone;
  std::erase_if(history.faults, [&](const FaultRecord& record) {
    const std::string finding = finding_of(record, catalog);
    if (record.suspects.empty() ? !whole_findings.contains(finding) : !chosen.has(record.suspects.front()))
      return false;
    gone.faults.push_back(record.suspects.empty() ? finding : finding + " on " + describe(record.suspects.front()));
    return true;
  });
  for (std::vector<PartEvent>* events : {&history.events, &history.latest})
    gone.events += std::erase_if(*events, [&](const PartEvent& event) { return chosen.has(event.part); });
  gone.ports = unlink_ports(history.unseen, chosen, settings);
  unlink_ports(saved.before.views, chosen, settings);  // which a replay compares with
  return gone;
}

void offer_to_forget(std::vector<Finding>& findings, const std::string& file) {
  constexpr std::size_t kMostSpeltOut = 4;
  for (Finding& finding : findings) {
    std::vector<std::string> keys;
    for (const FaultyPart& part : finding.parts) {
      if (part.rests_on_history) keys.push_back(shell_quoted(part.key));
    }
    if (keys.empty() || !finding.is_alarm()) continue;
    if (keys.size() > kMostSpeltOut) keys = {"NAME..."};
    finding.next_steps.push_back(
        {"If it has been replaced, or is out of use for good, end the alarm:",
         fmt::format("sudo ibwhy forget {} {}", file.empty() ? "FILE" : shell_quoted(file), fmt::join(keys, " "))});
  }
}

}  // namespace ibwhy::diagnose

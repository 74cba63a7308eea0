#include "join/unnamed_hosts.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "base/strings.hpp"
#include "base/vectors.hpp"
#include "join/disjoint_sets.hpp"
#include "join/file_names.hpp"
#include "join/interface_files.hpp"
#include "join/readings.hpp"

namespace ibwhy::join {
namespace {

// Sets of files, each of one machine. The first of a set leads it.
class FileSets {
 public:
  explicit FileSets(const std::vector<HostlessFile>& files) : leaders_(files.size()) {
    for (const HostlessFile& file : files) sets_.push_back({telling_words(file.name), file.claims});
  }

  std::size_t leader_of(std::size_t file) { return leaders_.find(static_cast<std::uint32_t>(file)); }

  void unite(std::size_t one, std::size_t other) {
    const std::size_t first = std::min(leader_of(one), leader_of(other));
    const std::size_t second = std::max(leader_of(one), leader_of(other));
    if (first == second) return;
    leaders_.unite(static_cast<std::uint32_t>(second), static_cast<std::uint32_t>(first));
    sets_[first].claims.merge(sets_[second].claims);
    if (sets_[first].words.empty()) sets_[first].words = sets_[second].words;
  }

  void add_claim(std::size_t file, const std::string& claim) { sets_[leader_of(file)].claims.insert(claim); }

  bool are_named_apart(std::size_t one, std::size_t other) {
    return name_sibling_hosts(sets_[leader_of(one)].words, sets_[leader_of(other)].words);
  }

  // Among the files with one key, unites those that have no rival, as one dmesg and one ibstat have not.
  void unite_unrivalled(const std::function<std::optional<std::string>(std::size_t)>& key_of) {
    std::map<std::string, std::set<std::size_t>> neighbours;
    for (std::size_t file = 0; file < sets_.size(); ++file) {
      if (const auto key = key_of(file)) neighbours[*key].insert(leader_of(file));
    }
    for (const auto& [key, leaders] : neighbours) {
      const std::vector<std::size_t> alone = unrivalled(leaders);
      for (const std::size_t leader : alone) unite(alone.front(), leader);
    }
  }

 private:
  struct Set {
    NameWords words;
    std::set<std::string> claims;
  };

  std::vector<std::size_t> unrivalled(const std::set<std::size_t>& members) {
    std::set<std::size_t> leaders;
    for (const std::size_t member : members) leaders.insert(leader_of(member));
    std::map<std::string_view, int> claimants;
    for (const std::size_t leader : leaders) {
      for (const std::string& claim : sets_[leader].claims) ++claimants[claim];
    }
    std::vector<std::size_t> alone;
    for (const std::size_t leader : leaders) {
      const auto is_disputed = [&](const std::string& claim) { return claimants[claim] > 1; };
      const auto is_sibling = [&](std::size_t other) { return are_named_apart(leader, other); };
      if (std::ranges::none_of(sets_[leader].claims, is_disputed) && std::ranges::none_of(leaders, is_sibling))
        alone.push_back(leader);
    }
    return alone;
  }

  DisjointSets leaders_;
  std::vector<Set> sets_;
};

void unite_by_adapters(const std::vector<HostlessFile>& files, const MergedNodes& merged, FileSets& sets) {
  std::map<NodeId, std::size_t> first_shown;
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (const NodeId adapter : files[file].adapters) {
      if (merged.nodes[adapter].any_guid()) sets.unite(first_shown.try_emplace(adapter, file).first->second, file);
    }
  }
}

// One message in the same microsecond shows one machine. In the same second, a switch may have told many hosts the
// same, so that takes several such times, or two files that agree in all.
void unite_by_messages(const std::vector<HostlessFile>& files, const std::vector<const Observation*>& observations,
                       FileSets& sets) {
  constexpr std::size_t kConvincingSeconds = 4;
  constexpr std::size_t kMostCompared = 8;  // files with one message; all pairs of thousands would take too long
  using Event = std::pair<double, std::string_view>;
  std::map<Event, std::vector<std::size_t>> witnesses;
  std::map<std::set<Event>, std::size_t> by_all_events;
  const auto unite = [&](std::size_t one, std::size_t other) {
    if (!sets.are_named_apart(one, other)) sets.unite(one, other);
  };
  for (std::size_t file = 0; file < files.size(); ++file) {
    std::set<Event> events;
    for (const std::size_t index : files[file].messages) {
      const Observation& message = *observations[index];
      if (message.when) events.emplace(message.when->first.seconds, message.excerpt);
    }
    std::map<std::size_t, std::set<double>> shared;
    for (const Event& event : events) {
      std::vector<std::size_t>& earlier = witnesses[event];
      for (const std::size_t other : earlier) shared[other].insert(event.first);
      if (earlier.size() < kMostCompared) earlier.push_back(file);
    }
    for (const auto& [other, times] : shared) {
      const auto is_exact = [](double time) { return time != std::floor(time); };
      if (times.size() >= kConvincingSeconds || std::ranges::any_of(times, is_exact)) unite(other, file);
    }
    if (!events.empty()) unite(by_all_events.try_emplace(std::move(events), file).first->second, file);
  }
}

// "dmesg.0" and "dmesg.1.gz" beside "dmesg". Without that, the numbers may be those of hosts.
void unite_rotated(const std::vector<HostlessFile>& files, FileSets& sets) {
  std::map<std::string_view, std::size_t> by_name;
  for (std::size_t file = 0; file < files.size(); ++file) by_name.emplace(files[file].name, file);
  for (std::size_t file = 0; file < files.size(); ++file) {
    std::string_view name = files[file].name;
    if (name.ends_with(".gz")) name.remove_suffix(3);
    const std::size_t mark = name.find_last_not_of("0123456789");
    if (mark == std::string_view::npos || mark + 1 == name.size() || name[mark] != '.') continue;
    if (const auto newest = by_name.find(name.substr(0, mark)); newest != by_name.end())
      sets.unite(newest->second, file);
  }
}

// A log with nothing to report is no file of ours, but the tool output that bears its name has its kernel's log
// already.
void note_quiet_logs(const std::vector<HostlessFile>& files, const std::vector<std::string>& logs, FileSets& sets) {
  std::set<std::string> quiet(logs.begin(), logs.end());
  for (const HostlessFile& file : files) quiet.erase(file.source);
  std::set<NameWords> names;
  for (const std::string& log : quiet) names.insert(telling_words(log));
  for (std::size_t file = 0; file < files.size(); ++file) {
    if (!telling_words(files[file].name).empty() && names.contains(telling_words(files[file].source)))
      sets.add_claim(file, std::string(kKernelLog));
  }
}

// By `as_host_name`.
std::map<std::string, std::string> known_hosts(const std::vector<const Observation*>& observations,
                                               const MergedNodes& merged, const std::vector<HostAlias>& aliases) {
  std::set<std::string> names;
  for (const Observation* message : observations) names.insert(message->fields.text("host"));
  for (const Node& node : merged.nodes) names.insert(node.identity.host);
  for (const HostAlias& alias : aliases) names.insert(alias.host);
  std::map<std::string, std::string> hosts;
  for (const std::string& name : names) {
    const NameWords words = telling_words(host_key(name));
    if (!names_a_host(name) || words.empty() || as_host_name(words) != host_key(name)) continue;
    hosts.emplace(as_host_name(words), name);
  }
  return hosts;
}

// A guess could have the wrong node drained. So the file or its folder must bear just the name of a known host.
std::string host_in_name_of(const HostlessFile& file, const std::map<std::string, std::string>& known) {
  if (!file.is_of_one_host || file.names_other_hosts) return {};
  std::string_view path = file.name;
  path.remove_prefix(contains(path, kLabelled) ? path.find(kLabelled) + kLabelled.size() : 0);
  for (; !path.empty(); path = folder_of(path), path.remove_suffix(path.empty() ? 0 : 1)) {
    const NameWords words = telling_words(path.substr(folder_of(path).size()));
    if (words.empty()) continue;
    const auto found = known.find(as_host_name(words));
    return found != known.end() ? found->second : "";
  }
  return {};
}

// Nothing if they give different names.
std::string name_of(const UnnamedHost& host, const MergedNodes& merged,
                    const std::map<std::string, std::string>& known) {
  std::map<std::string, std::string> names;
  const auto add = [&](const std::string& name) {
    if (!name.empty()) names.emplace(host_key(name), name);
  };
  for (const HostlessFile& file : host.files) {
    add(host_in_name_of(file, known));
    for (const NodeId adapter : file.adapters) add(merged.nodes[adapter].identity.host);
  }
  return names.size() == 1 ? names.begin()->second : "";
}

std::vector<UnnamedHost> hosts_of_sets(std::vector<HostlessFile> files, FileSets& sets) {
  std::map<std::size_t, UnnamedHost> by_leader;
  for (std::size_t file = 0; file < files.size(); ++file)
    by_leader[sets.leader_of(file)].files.push_back(std::move(files[file]));
  std::vector<UnnamedHost> hosts;
  hosts.reserve(by_leader.size());
  for (auto& [leader, host] : by_leader) hosts.push_back(std::move(host));
  return hosts;
}

std::vector<UnnamedHost> sort_into_hosts(std::vector<HostlessFile> files,
                                         const std::vector<const Observation*>& observations, const MergedNodes& merged,
                                         const Evidence& evidence) {
  FileSets sets(files);
  unite_by_adapters(files, merged, sets);
  unite_by_messages(files, observations, sets);
  unite_rotated(files, sets);
  sets.unite_unrivalled([&](std::size_t file) {
    const std::string name = as_host_name(telling_words(files[file].name));
    return name.empty() ? std::nullopt : std::optional(name);
  });
  note_quiet_logs(files, evidence.logs, sets);
  sets.unite_unrivalled([&](std::size_t file) { return std::string(folder_of(files[file].name)); });
  sets.unite_unrivalled([](std::size_t /*file*/) { return ""; });

  return hosts_of_sets(std::move(files), sets);
}

// They come last, so that they change nothing for the others. One that fits no host stands for its own.
void add_interface_files(std::vector<HostlessFile> files, const std::map<std::string, std::string>& known,
                         std::vector<UnnamedHost>& hosts) {
  std::vector<UnnamedHost> added;
  std::vector<HostlessFile> nameless;
  for (HostlessFile& file : files) {
    const std::string name = host_in_name_of(file, known);
    (name.empty() ? nameless : added.emplace_back(UnnamedHost{.name = name}).files).push_back(std::move(file));
  }
  std::vector<HostlessFile> unplaced = place_interface_files(std::move(nameless), hosts);
  const bool is_alone = hosts.size() + unplaced.size() == 1;
  for (HostlessFile& file : unplaced) added.push_back({.file = is_alone ? "" : file.name, .files = {std::move(file)}});
  move_to_end(added, hosts);
}

}  // namespace

std::vector<UnnamedHost> find_unnamed_hosts(const std::vector<const Observation*>& observations,
                                            const std::vector<const View*>& views, const MergedNodes& merged,
                                            const Evidence& evidence) {
  std::vector<HostlessFile> files = find_hostless_files(observations, views, merged);
  std::vector<HostlessFile> interface_files = find_interface_files(views);
  if (files.empty() && interface_files.empty()) return {};
  std::vector<UnnamedHost> hosts = sort_into_hosts(std::move(files), observations, merged, evidence);
  const std::map<std::string, std::string> known = known_hosts(observations, merged, evidence.aliases);
  for (UnnamedHost& host : hosts) {
    const auto bears_a_name = [&](const HostlessFile& file) { return !host_in_name_of(file, known).empty(); };
    if (hosts.size() == 1 && std::ranges::none_of(host.files, bears_a_name)) continue;
    host.name = name_of(host, merged, known);
    if (host.name.empty() && hosts.size() > 1) host.file = host.files.front().name;
  }
  add_interface_files(std::move(interface_files), known, hosts);
  return hosts;
}

MachinesOfViews machines_of_views(const std::vector<UnnamedHost>& hosts) {
  MachinesOfViews machines;
  for (const UnnamedHost& host : hosts) {
    if (std::ranges::count_if(host.files, [](const HostlessFile& file) { return !file.views.empty(); }) < 2) continue;
    for (const HostlessFile& file : host.files) {
      for (const View* view : file.views) machines.emplace(view, host.files.front().source);
    }
  }
  return machines;
}

}  // namespace ibwhy::join

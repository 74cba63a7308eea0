#include "join/host_names.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "base/strings.hpp"
#include "join/readings.hpp"
#include "model/interface_names.hpp"

namespace ibwhy::join {
namespace {

// Letter case and a final dot mean nothing. An address is one, whether a socket, a RoCE GID or a hosts file spelt it.
std::string normal_name(std::string_view name) {
  constexpr std::string_view kMappedIpv4 = "::ffff:";
  std::string text = to_lower(name.substr(0, name.find('%')));
  if (text.ends_with('.')) text.pop_back();
  in6_addr address{};
  std::array<char, INET6_ADDRSTRLEN> shortest{};
  if (inet_pton(AF_INET6, text.c_str(), &address) != 1) return text;
  text = inet_ntop(AF_INET6, &address, shortest.data(), shortest.size());
  return text.starts_with(kMappedIpv4) && contains(text, ".") ? text.substr(kMappedIpv4.size()) : text;
}

// Who used a name; the most trusted first.
enum class Witness : std::uint8_t { Fabric, Author, Other };

// Sets of names that stand for one host.
class NameSets {
 public:
  void add(const std::string& spelling, Witness witness) {
    if (!names_a_host(spelling)) return;
    const std::string normal = normal_name(spelling);
    Name& name = names_.try_emplace(normal, Name{.spelling = spelling, .key = host_key(normal)}).first->second;
    // Lower case sorts last.
    if (std::tie(witness, name.spelling) < std::tie(name.witness, spelling)) {
      name.spelling = spelling;
      name.witness = witness;
    }
  }

  void add(const HostAlias& alias) {
    if (!names_a_host(alias.alias) || !names_a_host(alias.host)) return;
    add(alias.alias, Witness::Other);
    add(alias.host, Witness::Other);
    claims_[normal_name(alias.alias)].insert(normal_name(alias.host));
    official_keys_.insert(host_key(alias.host));
  }

  HostSpellings spell() {
    add_ipoib_hosts();
    join_aliases();
    join_domains();
    join_interfaces();
    join_aliases();  // those whose several hosts have turned out to be one
    HostSpellings spellings;
    for (auto& [normal, name] : names_) {
      if (const Name& best = best_of(name); !is_ip_address(best.key)) spellings.emplace(normal, best.spelling);
    }
    for (const auto& [key, name] : by_key_) spellings.emplace(key, best_of(*name).spelling);
    return spellings;
  }

 private:
  struct Name {
    std::string spelling;
    std::string key;
    Witness witness = Witness::Other;
    Name* better = nullptr;  // of the same set

    bool has_domain() const { return spelling.size() > key.size(); }
  };

  static Name& best_of(Name& name) {
    Name* best = &name;
    while (best->better != nullptr) best = best->better;
    if (best != &name) name.better = best;
    return *best;
  }

  auto rank_of(const Name& name) const {
    const bool is_of_interface = without_interface(name.key) != name.key || is_interface_word(name.key);
    return std::tuple(is_ip_address(name.key), name.witness != Witness::Fabric, is_of_interface, name.witness,
                      !official_keys_.contains(name.key), name.has_domain(), std::string_view(name.spelling));
  }

  // Two hosts of the fabric stay two, whatever a file says.
  void join(Name& one, Name& other) const {
    Name* best = &best_of(one);
    Name* worse = &best_of(other);
    if (rank_of(*worse) < rank_of(*best)) std::swap(best, worse);
    if (best != worse && (worse->witness != Witness::Fabric || worse->key == best->key)) worse->better = best;
  }

  void add_ipoib_hosts() {
    for (const auto& [normal, name] : names_) {
      if (is_ipoib_name(name.key)) add(without_interface(name.key), Witness::Other);
    }
  }

  // An alias that several hosts have, such as a container bridge's address, stands for none of them.
  void join_aliases() {
    for (const auto& [alias, hosts] : claims_) {
      Name& first = best_of(names_.at(*hosts.begin()));
      const auto is_first = [&](const std::string& host) { return &best_of(names_.at(host)) == &first; };
      if (std::ranges::all_of(hosts, is_first)) join(names_.at(alias), first);
    }
  }

  // Names that differ only in their domain are one host on several networks, unless hosts go by two of the domains,
  // or there is no host or short name to tie them together.
  void join_domains() {
    std::map<std::string, std::vector<Name*>> namesakes;
    for (auto& [normal, name] : names_) {
      if (!is_ip_address(name.key)) namesakes[name.key].push_back(&name);
    }
    const auto is_tie = [](const Name* name) { return name->witness != Witness::Other || !name->has_domain(); };
    for (const auto& [key, names] : namesakes) {
      const auto has_two_domains = [&names = names](Witness witness) {
        return std::ranges::count_if(names,
                                     [&](Name* name) { return name->witness == witness && name->has_domain(); }) > 1;
      };
      if (has_two_domains(Witness::Fabric) || has_two_domains(Witness::Author)) continue;
      if (names.size() > 1 && std::ranges::none_of(names, is_tie)) continue;
      for (Name* name : names) join(*name, *names.front());
      by_key_.emplace(key, names.front());
    }
  }

  void join_interfaces() {
    for (auto& [normal, name] : names_) {
      const auto host = by_key_.find(without_interface(name.key));
      if (host == by_key_.end()) continue;
      // A machine that logs as "mgmt-node1" is more likely a management node than an interface of "node1".
      if (name.witness != Witness::Author || name.key.starts_with(host->first)) join(name, *host->second);
    }
  }

  std::map<std::string, Name> names_;                    // by normal_name
  std::map<std::string, std::set<std::string>> claims_;  // the hosts of each alias
  std::set<std::string> official_keys_;
  std::map<std::string, Name*> by_key_;  // where a key stands for one host
};

}  // namespace

HostSpellings spell_hosts(const std::vector<Node>& nodes, const std::map<std::string, Host>& hosts,
                          const std::vector<const Observation*>& observations, const std::vector<HostAlias>& aliases) {
  NameSets sets;
  for (const auto& [key, host] : hosts) {
    sets.add(host.name, Witness::Fabric);
    for (const NodeId adapter : host.adapters) {
      if (const std::string& name = nodes[adapter].identity.host; name != host.name) sets.add(name, Witness::Fabric);
    }
  }
  for (const Observation* seen : observations) {
    sets.add(seen->fields.text("host"), Witness::Author);
    if (const std::string peer = seen->fields.text("peer"); !is_ip_address(peer)) sets.add(peer, Witness::Other);
  }
  for (const HostAlias& alias : aliases) sets.add(alias);
  return sets.spell();
}

std::string spelling_of(const HostSpellings& spellings, std::string_view name_or_address) {
  const std::string normal = normal_name(name_or_address);
  const std::string key = host_key(normal);
  for (const std::string& name : {normal, key, without_interface(key)}) {
    if (const auto found = spellings.find(name); found != spellings.end()) return found->second;
  }
  return is_ipoib_name(key) ? without_interface(key) : std::string(name_or_address);
}

}  // namespace ibwhy::join

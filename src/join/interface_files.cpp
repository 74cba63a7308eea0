#include "join/interface_files.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "join/file_names.hpp"

namespace ibwhy::join {
namespace {

std::string_view folder_above(std::string_view folder) { return folder_of(folder.substr(0, folder.size() - 1)); }

// Hosts by the paths of their files.
class HostsByPath {
 public:
  explicit HostsByPath(const std::vector<UnnamedHost>& hosts) {
    for (std::size_t host = 0; host < hosts.size(); ++host) {
      for (const HostlessFile& file : hosts[host].files) {
        if (!file.views.empty()) add(file.source, host);
      }
    }
  }

  // The one that is in this very file or in one of the same name, or that alone shares a word with its path.
  std::optional<std::size_t> named_like(const std::string& source) const {
    if (const auto same = only_one(by_source_, source)) return same;
    const NameWords words = telling_words(source);
    if (const auto namesake = only_one(by_name_, as_host_name(words))) return namesake;
    if (only_one(by_folder_, "")) return std::nullopt;  // with no other host, any word would do
    std::set<std::size_t> bearers;
    for (const std::string& word : words) {
      if (const auto host = only_one(by_word_, word)) bearers.insert(*host);
    }
    return bearers.size() == 1 ? std::optional(*bearers.begin()) : std::nullopt;
  }

  // The only one in the nearest folder that holds any, as in a sosreport.
  std::optional<std::size_t> beside(const std::string& source) const {
    std::string_view folder = folder_of(source);
    while (!folder.empty() && !by_folder_.contains(folder)) folder = folder_above(folder);
    return only_one(by_folder_, folder);
  }

 private:
  using Index = std::map<std::string, std::set<std::size_t>, std::less<>>;

  static std::optional<std::size_t> only_one(const Index& index, std::string_view key) {
    const auto found = index.find(key);
    return found != index.end() && found->second.size() == 1 ? std::optional(*found->second.begin()) : std::nullopt;
  }

  void add(const std::string& source, std::size_t host) {
    by_source_[source].insert(host);
    by_name_[as_host_name(telling_words(source))].insert(host);
    for (const std::string& word : telling_words(source)) by_word_[word].insert(host);
    for (std::string_view folder = folder_of(source); !folder.empty(); folder = folder_above(folder))
      by_folder_[std::string(folder)].insert(host);
    by_folder_[""].insert(host);
  }

  Index by_source_;
  Index by_name_;
  Index by_word_;
  Index by_folder_;
};

bool are_of_sibling_hosts(const HostlessFile& one, const HostlessFile& other) {
  return name_sibling_hosts(telling_words(one.source), telling_words(other.source));
}

// "ip1.txt" and "ip2.txt" with the same interface are of two machines. One host's sosreport has several such files too,
// but under names that differ in other ways.
std::vector<bool> find_rivalled(const std::vector<HostlessFile>& files, const HostsByPath& hosts) {
  std::vector<bool> is_rivalled(files.size());
  std::map<std::pair<std::optional<std::size_t>, std::string_view>, std::size_t> claimants;
  for (std::size_t file = 0; file < files.size(); ++file) {
    const auto host = hosts.beside(files[file].source);
    std::set<std::size_t> others;
    for (const std::string& claim : files[file].claims)
      others.insert(claimants.try_emplace({host, claim}, file).first->second);
    for (const std::size_t other : others) {
      if (are_of_sibling_hosts(files[file], files[other])) is_rivalled[file] = is_rivalled[other] = true;
    }
  }
  return is_rivalled;
}

}  // namespace

std::vector<HostlessFile> place_interface_files(std::vector<HostlessFile> files, std::vector<UnnamedHost>& hosts) {
  const HostsByPath by_path(hosts);
  const std::vector<bool> is_rivalled = find_rivalled(files, by_path);
  std::vector<HostlessFile> others;
  for (std::size_t index = 0; index < files.size(); ++index) {
    HostlessFile& file = files[index];
    std::optional<std::size_t> host = by_path.beside(file.source);
    if (!host || is_rivalled[index]) host = by_path.named_like(file.source);
    const bool fits = host && !are_of_sibling_hosts(file, hosts[*host].files.front());
    (fits ? hosts[*host].files : others).push_back(std::move(file));
  }
  return others;
}

}  // namespace ibwhy::join

#include "diagnose/advice/host_names.hpp"

#include <algorithm>
#include <array>

#include "base/hostlist.hpp"
#include "base/strings.hpp"

namespace ibwhy::diagnose {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

bool consists_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

// Kubernetes adds five characters with no vowel, 0, 1 or 3 among them. "cn245" is a node's number, though.
bool is_generated_suffix(std::string_view word) {
  constexpr std::size_t kLength = 5;
  constexpr std::size_t kLongestPrefix = 3;
  if (word.size() != kLength || !consists_of(word, "bcdfghjklmnpqrstvwxz2456789")) return false;
  const std::size_t digit = word.find_first_of(kDecimalDigits);
  return digit > kLongestPrefix || !consists_of(word.substr(digit), kDecimalDigits);
}

// "3f9c2a71b0de" from Docker, "train-7d9f8b6c5d-x2x4z" from a controller, "llama-worker-3" from a training operator.
bool has_shape_of_a_pod(const std::string& name) {
  constexpr std::size_t kDockerIdLength = 12;
  constexpr std::array<std::string_view, 7> kRoles{"worker",  "master", "launcher", "chief",
                                                   "trainer", "leader", "head"};
  const std::string key = host_key(name);
  const std::vector<std::string_view> words = split(key, '-');
  if (contains(name, ".svc") || (key.size() == kDockerIdLength && consists_of(key, "0123456789abcdef"))) return true;
  if (words.size() < 2) return false;
  if (is_generated_suffix(words.back()) || words.back() == "launcher") return true;
  const auto role =
      std::find_if_not(words.rbegin(), words.rend(), [](auto word) { return consists_of(word, kDecimalDigits); });
  return role != words.rbegin() && words.rend() - role > 1 && std::ranges::count(kRoles, *role) > 0;
}

}  // namespace

bool is_plain_host(std::string_view name) {
  const bool has_plain_letters = consists_of(to_lower(name), "abcdefghijklmnopqrstuvwxyz0123456789_-.");
  return is_ip_address(name) || (has_plain_letters && !name.starts_with('-') && !name.starts_with('.'));
}

// A kernel, a baseline and the operator all name the machine itself.
HostNames::HostNames(const Context& context) : cluster_(context.cluster) {
  for (const Observation* message : cluster_.observations()) {
    if (message->fields.has("pci")) machines_.insert(host_key(message->fields.text("host")));
  }
  for (const auto& [key, host] : context.baseline.hosts()) machines_.insert(key);
  for (const std::string& name : context.settings.expected_hosts) machines_.insert(host_key(name));
}

bool HostNames::is_pod(const std::string& name) const {
  if (const View* check = cluster_.host_check_of(name)) return check->machine.is_container;
  const join::Host* host = cluster_.find_host(name);
  if (host != nullptr && host->views.empty()) return false;  // an adapter in the fabric bears this name
  return has_shape_of_a_pod(name) && !machines_.contains(host_key(name));
}

std::string HostNames::scheduler_hostlist(const std::vector<std::string>& hosts) const {
  // Slurm takes ALL, in any letter case, for every node.
  constexpr std::array<std::string_view, 3> kNoNode{"all", "default", "localhost"};
  std::vector<std::string> nodes;
  for (const std::string& host : hosts) {
    const bool is_a_node = is_plain_host(host) && !is_ip_address(host) &&
                           std::ranges::count(kNoNode, host_key(host)) == 0 && !is_pod(host);
    if (is_a_node) nodes.push_back(host.substr(0, host.find('.')));
  }
  return fold_hostlist(nodes);
}

}  // namespace ibwhy::diagnose

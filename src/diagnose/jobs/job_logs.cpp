#include "diagnose/jobs/job_logs.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace ibwhy::diagnose {

std::string job_id_in(std::string_view input) {
  std::string_view name = origin_of(input);
  name.remove_prefix(name.find_last_of("/:") + 1);
  constexpr std::string_view kSlurm = "slurm-";
  if (name.starts_with(kSlurm)) {
    name.remove_prefix(kSlurm.size());
    const std::string_view id = name.substr(0, name.find_first_not_of("0123456789_"));  // with its index in an array
    return std::string(id.substr(0, id.find_last_not_of('_') + 1));
  }
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return {};
  const std::string_view suffix = name.substr(dot + 1);
  const bool is_of_pbs = (suffix.starts_with('o') || suffix.starts_with('e')) && parse_number(suffix.substr(1));
  return is_of_pbs ? std::string(suffix.substr(1)) : "";
}

std::string number_in(std::string_view input) {
  constexpr std::string_view kDigits = "0123456789";
  std::string_view name = origin_of(input);
  name = name.substr(0, name.find_last_of(kDigits) + 1);
  name.remove_prefix(name.find_last_of("/:") + 1);
  std::string_view longest;
  while (!name.empty()) {
    const std::string_view number = name.substr(0, name.find_first_not_of(kDigits));
    if (number.size() > longest.size()) longest = number;
    name.remove_prefix(std::max<std::size_t>(number.size(), 1));
  }
  return std::string(longest);
}

JobLogs::JobLogs(const join::Cluster& cluster) {
  for (const Observation* message : cluster.observations()) {
    const std::string host = host_key(cluster.host_name(message->fields.text("host")));
    if (!host.empty()) writers_[message->source.name].insert(host);
  }
}

std::string JobLogs::job_of(const std::string& input) const {
  const std::string id = job_id_in(input);
  return id.empty() && writers_of(input).size() > 1 ? input : id;
}

const std::set<std::string>& JobLogs::writers_of(const std::string& input) const {
  static const std::set<std::string> nobody;
  const auto found = writers_.find(input);
  return found != writers_.end() ? found->second : nobody;
}

}  // namespace ibwhy::diagnose

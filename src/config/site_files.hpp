// The small files in which a site names its nodes.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/address.hpp"
#include "model/evidence.hpp"

namespace ibwhy::config {

// Throws UserError if it cannot be read or is too large.
std::string read_site_file(const std::string& path);

template <typename Entries>
struct SiteTable {
  Entries entries;
  std::vector<std::size_t> bad_lines;  // numbers of those that were passed over
};

// As infiniband-diags has it: a GUID and a quoted name on each line.
SiteTable<std::map<Guid, std::string>> parse_node_name_map(std::string_view text);

// As /etc/hosts has it: an address and the host's names on each line.
SiteTable<std::vector<HostAlias>> parse_hosts_file(std::string_view text);

}  // namespace ibwhy::config

// Decides which files that name no host are of one machine. They are of different ones unless something shows
// otherwise.
#pragma once

#include <string>
#include <vector>

#include "join/hostless_files.hpp"

namespace ibwhy::join {

// It has a name, or a file that stands for it, or neither if it is the only one.
struct UnnamedHost {
  std::string name;
  std::string file;
  std::vector<HostlessFile> files;
};

std::vector<UnnamedHost> find_unnamed_hosts(const std::vector<const Observation*>& observations,
                                            const std::vector<const View*>& views, const MergedNodes& merged,
                                            const Evidence& evidence);
// Empty unless some host has the output of tools in several files.
MachinesOfViews machines_of_views(const std::vector<UnnamedHost>& hosts);

}  // namespace ibwhy::join

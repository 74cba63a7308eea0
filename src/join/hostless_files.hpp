// Gathers what each file shows of a host that it does not name.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "join/identity.hpp"

namespace ibwhy::join {

inline constexpr std::string_view kKernelLog = "kernel";  // a claim

struct HostlessFile {
  std::string source;
  std::string name;                   // as its origin has it, or in full where two have one origin
  std::vector<std::size_t> messages;  // their places among all observations
  std::vector<const View*> views;
  std::vector<NodeId> adapters;
  // What a machine has only one of, such as its kernel's log. Two files with one claim are of two machines.
  std::set<std::string> claims;
  bool names_other_hosts = false;
  bool is_of_one_host = false;  // a kernel's log or a tool's output, as against a job's
};

// By name. A daemon's log and a job's output that names some hosts are left out: neither stands for a machine.
std::vector<HostlessFile> find_hostless_files(const std::vector<const Observation*>& observations,
                                              const std::vector<const View*>& views, const MergedNodes& merged);
// Views that show only network interfaces count for nothing above: they are in all sorts of files, and one host has
// many. These are their files.
std::vector<HostlessFile> find_interface_files(const std::vector<const View*>& views);

}  // namespace ibwhy::join

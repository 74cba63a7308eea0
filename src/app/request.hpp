// One invocation, as typed. Empty text means that the option was not given.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/options.hpp"

namespace ibwhy::app {

enum class Command : std::uint8_t { Explain, Scan, Host, Collect, Run, List, Trace, Forget, About };

struct Request {
  Command command = Command::Explain;
  std::vector<std::string> inputs;
  std::vector<std::string> job;    // run: the command line
  std::string subject;             // list: what to list; about: a finding's id
  std::vector<std::string> parts;  // forget: what to take out of the file that is the one input
  std::string trace_from;
  std::string trace_to;
  std::string version;  // of this program

  // What to read.
  std::vector<std::string> baselines;
  std::string since;
  std::optional<double> interval_seconds;
  std::string from;
  std::string until;
  std::vector<std::string> knowledge;
  std::string hosts_file;
  ScanOptions scan;
  HostOptions host;

  // What to expect.
  std::string config;
  std::string node_name_map;
  std::string expected_ports;
  std::string expected_nodes;
  std::string only_nodes;
  std::string link_width;
  std::string link_speed;

  // What to give back.
  std::string format = "text";
  std::string output;
  std::string save;
  bool fails_only_on_critical = false;
  bool is_verbose = false;
  bool is_anonymous = false;
};

}  // namespace ibwhy::app

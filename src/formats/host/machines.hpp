#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/evidence.hpp"

namespace ibwhy::formats {

// Gathers one view for each machine whose output a reader meets. Outputs often follow one another with no label, so
// the reader starts the next machine when something repeats.
class Machines {
 public:
  Machines(std::string tool, Coverage coverage) : tool_(std::move(tool)), coverage_(coverage) {}

  const std::string& tool() const { return tool_; }
  // A `node:` prefix, which is the same on all of one reader's lines, names every machine.
  void note_prefix(std::string_view host) { host_in_prefix_ = host; }
  // Whatever comes next belongs to another machine, of this name if it is known.
  void start_next(std::string host = "");
  // The same if a command line names another host than the one before; more output of one host stays together.
  void start_command(const std::string& host);
  // For an adapter that comes again: the same host's if a new command has named it, and otherwise another machine's.
  void start_repeat_of(std::string_view device);
  View& view();

  NodeReading* find_adapter(std::string_view device);  // on the current machine
  NodeReading& add_adapter(std::string_view device, std::uint64_t line);
  // Counts towards the limit on nodes. Once that is passed, the reader must add nothing more.
  bool has_room();

  void finish(const std::string& source, Evidence& evidence);

 private:
  std::string tool_;
  Coverage coverage_;
  std::vector<View> views_;
  std::map<std::string, std::size_t, std::less<>> adapters_;  // of the last view
  std::string host_in_prefix_;
  std::string host_;
  bool is_between_machines_ = true;
  std::size_t adapters_before_command_ = 0;  // in the last view
  std::size_t parts_ = 0;
};

}  // namespace ibwhy::formats

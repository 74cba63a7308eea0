#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/evidence.hpp"
#include "text/lines.hpp"

namespace ibwhy::formats {

// Gathers one view for each machine whose output a reader meets. Outputs often follow one another with no label, so
// the reader starts the next machine when something repeats.
class Machines {
 public:
  // `command` is a word of every command line that runs the tool.
  Machines(std::string tool, std::string command, Coverage coverage)
      : tool_(std::move(tool)), command_(std::move(command)), coverage_(coverage) {}

  const std::string& tool() const { return tool_; }
  // Whether the tool was run again since the last line that was noted. The reader must then end its record first.
  bool is_new_command(const text::Line& line) const;
  // For every line. A `node:` prefix, which is the same on all of one reader's lines, names every machine, and a prompt
  // names the next. More output of one host stays together.
  void note(const text::Line& line);
  // Starts the next view for output that comes again: the same host's if a new command asked for it, and otherwise
  // another machine's.
  void start_again(bool is_of_new_command);
  // The same, if the current machine has this adapter.
  void start_repeat_of(std::string_view device);
  bool is_on_host_of(const text::Line& line) const { return host_ == host_of_command(line); }
  View& view();

  NodeReading* find_adapter(std::string_view device);  // on the current machine
  NodeReading& add_adapter(std::string_view device, std::uint64_t line);
  // Counts towards the limit on nodes. Once that is passed, the reader must add nothing more.
  bool has_room();

  void finish(const std::string& source, Evidence& evidence);

 private:
  std::string_view host_of_command(const text::Line& line) const;
  void start_next(std::string host);

  std::string tool_;
  std::string command_;
  Coverage coverage_;
  std::vector<View> views_;
  std::map<std::string, std::size_t, std::less<>> adapters_;  // of the last view
  std::string host_in_prefix_;
  std::string host_;
  std::uint64_t prompt_serial_ = 0;
  bool is_between_machines_ = true;
  std::size_t adapters_before_command_ = 0;  // in the last view
  std::size_t parts_ = 0;
};

}  // namespace ibwhy::formats

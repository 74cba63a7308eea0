// The prefixes of the tools that run a command on many hosts: pdsh, clush, srun, mpirun and torchrun. Those of
// grep and of containers may stand among them in any order.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "text/clean/cursor.hpp"
#include "text/clean/grep_labels.hpp"
#include "text/lines.hpp"

namespace ibwhy::text {

// "n17: " looks like "State: " and "ib0: ". Most hosts are told by their names, and the rest by the lines around them.
class LauncherPrefixes {
 public:
  // Learns from the start of an input which other words are hosts.
  explicit LauncherPrefixes(std::string_view start_of_input);

  // Takes off all of them, and notes in `line` what they tell.
  void take(Cursor& cursor, Line& line) const;
  const GrepLabels& grep() const { return grep_; }

 private:
  void learn_containers(std::string_view start_of_input);
  bool take_container(Cursor& cursor, Line& line) const;
  bool take_host(Cursor& cursor, Line& line) const;

  std::set<std::string, std::less<>> learned_hosts_;
  std::set<std::string, std::less<>> learned_containers_;
  GrepLabels grep_;
};

// By its name alone, as "n17" does, and "ib0" and "stdout" do not.
bool looks_like_host(std::string_view name);

// Whether the text starts as a driver's message does: "mlx5_core 0000:02:00.0: ".
bool starts_with_pci_device(std::string_view text);

}  // namespace ibwhy::text

#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "input/stream.hpp"
#include "os/descriptor.hpp"
#include "os/signals.hpp"

namespace ibwhy::app {

// A running command. Reading it passes its standard output and error through to ours, and gives the lines of both.
// Signals sent to this process go on to it. There may be only one at a time.
class Job final : public input::Stream {
 public:
  explicit Job(std::vector<std::string> command);

  int start_error() const { return start_error_; }  // an errno, or zero
  // Passes through what is left, and gives the exit status as a shell would.
  int finish();

 private:
  struct Channel {
    int destination = -1;
    os::Descriptor pipe;
    std::string open_line;  // held back, so that the two channels do not mix within a line
  };

  void start(std::vector<std::string> command);
  std::size_t read_some(std::span<char> buffer) override;
  bool is_open() const;
  void pump();
  void pass_on(Channel& channel);
  void close(Channel& channel);
  void reap(int options);

  os::SignalScope forwarding_;
  std::array<Channel, 2> channels_;
  std::string lines_;
  pid_t process_ = 0;
  int start_error_ = 0;
  std::optional<int> status_;
  std::chrono::steady_clock::time_point last_read_;  // a deadline, once the job has exited
};

}  // namespace ibwhy::app

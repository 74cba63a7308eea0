#pragma once

#include <csignal>
#include <utility>
#include <vector>

namespace ibwhy::os {

// Handles signals for as long as it lives. One that was being ignored, as under nohup, stays ignored.
class SignalScope {
 public:
  using Handler = void (*)(int number, siginfo_t* details, void* context);

  SignalScope(const std::vector<int>& numbers, Handler handler);
  SignalScope(const SignalScope&) = delete;
  SignalScope& operator=(const SignalScope&) = delete;
  ~SignalScope();

 private:
  std::vector<std::pair<int, struct sigaction>> earlier_;
};

// Makes a closed pipe or a file size limit an error from `write`. Unlike ignoring them, it is not inherited.
SignalScope survive_failed_writes();

// For as long as it lives, a signal that ends the program removes a file first. There may be only one at a time.
class RemovalAtSignal {
 public:
  explicit RemovalAtSignal(const char* path);  // which must outlive it
  RemovalAtSignal(const RemovalAtSignal&) = delete;
  RemovalAtSignal& operator=(const RemovalAtSignal&) = delete;
  ~RemovalAtSignal();

 private:
  SignalScope scope_;
};

// Notes the first Ctrl-C, so that work can stop and report. The second ends the program.
class Interruption {
 public:
  Interruption();

  static bool has_come();
  // Returns false if it was cut short.
  static bool wait(double seconds);

 private:
  SignalScope scope_;
};

}  // namespace ibwhy::os

#include "os/signals.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

namespace ibwhy::os {
namespace {

std::atomic<bool> is_interrupted = false;
std::atomic<const char*> path_to_remove = nullptr;

void do_nothing(int /*number*/, siginfo_t* /*details*/, void* /*context*/) {}

void remove_and_end(int number, siginfo_t* /*details*/, void* /*context*/) {
  if (const char* path = path_to_remove) ::unlink(path);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void note_interruption(int number, siginfo_t* details, void* context) {
  if (is_interrupted.exchange(true)) remove_and_end(number, details, context);
}

// Those that would end the program as things stand.
std::vector<int> fatal_signals() {
  std::vector<int> numbers{SIGHUP, SIGINT, SIGQUIT, SIGTERM,   SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGXCPU, SIGXFSZ,
                           SIGPWR, SIGIO,  SIGPROF, SIGVTALRM, SIGABRT, SIGBUS,  SIGSEGV, SIGILL,  SIGFPE,  SIGSYS};
  for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) numbers.push_back(number);
  std::erase_if(numbers, [](int number) {
    struct sigaction action{};
    return ::sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL;
  });
  return numbers;
}

}  // namespace

SignalScope::SignalScope(const std::vector<int>& numbers, Handler handler) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int number : numbers) {
    struct sigaction earlier{};
    if (::sigaction(number, nullptr, &earlier) != 0 || earlier.sa_handler == SIG_IGN) continue;
    ::sigaction(number, &action, nullptr);
    earlier_.emplace_back(number, earlier);
  }
}

SignalScope::~SignalScope() {
  for (const auto& [number, action] : earlier_) ::sigaction(number, &action, nullptr);
}

SignalScope survive_failed_writes() { return {{SIGPIPE, SIGXFSZ}, do_nothing}; }

RemovalAtSignal::RemovalAtSignal(const char* path) : scope_(fatal_signals(), remove_and_end) { path_to_remove = path; }

RemovalAtSignal::~RemovalAtSignal() { path_to_remove = nullptr; }

Interruption::Interruption() : scope_({SIGINT}, note_interruption) {}

bool Interruption::has_come() { return is_interrupted; }

bool Interruption::wait(double seconds) {
  using Seconds = std::chrono::duration<double>;
  constexpr Seconds kStep(0.05);
  const auto end = std::chrono::steady_clock::now() + Seconds(seconds);
  for (Seconds left(seconds); left.count() > 0 && !has_come(); left = end - std::chrono::steady_clock::now()) {
    std::this_thread::sleep_for(std::min(left, kStep));
  }
  return !has_come();
}

}  // namespace ibwhy::os

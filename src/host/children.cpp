#include "host/children.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <optional>

#include "os/descriptor.hpp"

namespace ibwhy::host {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr std::size_t kMostChildren = 64;  // at once

struct Child {
  std::size_t task = 0;
  pid_t id = 0;
  os::Descriptor pipe;
  AnswerStream stream;
  SteadyClock::time_point last_heard;
};

// A child that kept our standard output open would hang whoever reads it, long after we have gone.
[[noreturn]] void live_as_child(const input::FileTree& tree, const Task& task, int pipe) {
  constexpr int kKept = 0;
  ::dup2(pipe, kKept);
  ::closefrom(kKept + 1);
  try {
    const ReportingTree reporting(tree, kKept);
    task(reporting);
    reporting.report_done();
  } catch (...) {
    ::_exit(1);  // never unwind into the parent's code
  }
  ::_exit(0);
}

std::optional<Child> start(const input::FileTree& tree, const std::vector<Task>& tasks, std::size_t task) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  os::Descriptor ours(ends[0]);
  const os::Descriptor theirs(ends[1]);
  const pid_t id = ::fork();
  if (id == 0) live_as_child(tree, tasks[task], theirs.get());
  if (id < 0) return std::nullopt;
  return Child{.task = task, .id = id, .pipe = std::move(ours), .stream = {}, .last_heard = SteadyClock::now()};
}

// Returns whether more may come.
bool read_answers(Child& child, RememberedTree& answers) {
  std::array<char, 65536> buffer;
  const ssize_t got = ::read(child.pipe.get(), buffer.data(), buffer.size());
  if (got <= 0) return got < 0 && errno == EINTR;
  child.last_heard = SteadyClock::now();
  child.stream.feed({buffer.data(), static_cast<std::size_t>(got)}, answers);
  return true;
}

void listen(std::vector<Child>& children, Deadline deadline, RememberedTree& answers, std::vector<Outcome>& outcomes) {
  std::vector<pollfd> pipes;
  pipes.reserve(children.size());
  for (const Child& child : children) pipes.push_back({.fd = child.pipe.get(), .events = POLLIN, .revents = 0});
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - SteadyClock::now()).count();
  if (::poll(pipes.data(), pipes.size(), static_cast<int>(std::max<long>(left, 0))) <= 0) return;
  for (std::size_t index = children.size(); index-- > 0;) {
    Child& child = children[index];
    if (pipes[index].revents == 0 || read_answers(child, answers)) continue;
    outcomes[child.task].is_done = child.stream.is_done();
    ::waitpid(child.id, nullptr, WNOHANG);
    children.erase(children.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

}  // namespace

Deadline after(Deadline start, double seconds) {
  constexpr double kLongest = 86'400;
  return start +
         std::chrono::duration_cast<Deadline::duration>(std::chrono::duration<double>(std::min(seconds, kLongest)));
}

std::vector<Outcome> run_in_children(const input::FileTree& tree, const std::vector<Task>& tasks, Deadline deadline,
                                     RememberedTree& answers) {
  std::vector<Outcome> outcomes(tasks.size());
  std::vector<Child> children;
  std::size_t next = 0;
  while ((next < tasks.size() || !children.empty()) && SteadyClock::now() < deadline) {
    for (; next < tasks.size() && children.size() < kMostChildren; ++next) {
      if (auto child = start(tree, tasks, next)) children.push_back(std::move(*child));
    }
    if (!children.empty()) listen(children, deadline, answers, outcomes);
  }
  for (const Child& child : children) {
    ::kill(child.id, SIGKILL);  // takes effect when its read returns
    outcomes[child.task] = {
        .is_done = child.stream.is_done(),
        .open_path = child.stream.open_path(),
        .open_seconds = std::chrono::duration<double>(SteadyClock::now() - child.last_heard).count()};
  }
  return outcomes;
}

}  // namespace ibwhy::host

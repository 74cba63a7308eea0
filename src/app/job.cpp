#include "app/job.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "app/terminal.hpp"
#include "base/limits.hpp"

namespace ibwhy::app {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{64} * 1024;
constexpr int kPollMilliseconds = 100;  // how late the job's end or a signal may be noticed

std::atomic<pid_t> running_job = 0;

void forward(int number, siginfo_t* details, void* /*context*/) {
  // The terminal has sent these to the job as well, and mpirun takes a second Ctrl-C as an order to skip its clean-up.
  const bool is_from_keyboard = details->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
  const int interrupted_errno = errno;
  if (const pid_t job = running_job; job > 0 && !is_from_keyboard) ::kill(job, number);
  errno = interrupted_errno;
}

// Returns an errno, or zero.
int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {  // launchers make a terminal that they share with us non-blocking
      pollfd room{.fd = descriptor, .events = POLLOUT};
      ::poll(&room, 1, kPollMilliseconds);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

}  // namespace

Job::Job(std::vector<std::string> command)
    : Stream("job output"),
      forwarding_({SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}, forward),
      channels_{Channel{STDOUT_FILENO}, Channel{STDERR_FILENO}} {
  start(std::move(command));
  if (start_error_ == 0) return;
  constexpr int kNotFound = 127;
  constexpr int kNotExecutable = 126;
  status_ = start_error_ == ENOENT ? kNotFound : kNotExecutable;
}

void Job::start(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1, nullptr);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  std::signal(SIGCHLD, SIG_DFL);  // if our parent ignored it, the exit status would be lost

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  std::vector<os::Descriptor> write_ends;
  for (Channel& channel : channels_) {
    std::array<int, 2> ends{-1, -1};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) start_error_ = errno;
    channel.pipe = os::Descriptor(ends[0]);
    write_ends.emplace_back(ends[1]);
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], channel.destination);
  }
  if (start_error_ == 0)
    start_error_ = ::posix_spawnp(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
  if (start_error_ == 0) running_job = process_;
  ::posix_spawn_file_actions_destroy(&actions);
}

std::size_t Job::read_some(std::span<char> buffer) {
  while (lines_.empty() && is_open()) pump();
  const std::size_t size = lines_.copy(buffer.data(), buffer.size());
  lines_.erase(0, size);
  return size;
}

int Job::finish() {
  while (is_open()) {
    pump();
    lines_.clear();
  }
  reap(0);
  return *status_;
}

bool Job::is_open() const {
  return std::ranges::any_of(channels_, [](const Channel& channel) { return channel.pipe.is_open(); });
}

void Job::pump() {
  reap(WNOHANG);
  std::array<pollfd, 2> polled{};
  std::ranges::transform(channels_, polled.begin(),
                         [](const Channel& channel) { return pollfd{channel.pipe.get(), POLLIN}; });
  const int ready = ::poll(polled.data(), polled.size(), kPollMilliseconds);
  // A daemon that the job left behind may hold the pipes for ever.
  const bool is_over = status_ && (ready == 0 || std::chrono::steady_clock::now() > last_read_);
  for (std::size_t index = 0; index < channels_.size(); ++index) {
    if (ready > 0 && polled[index].revents != 0) pass_on(channels_[index]);
    if (is_over) close(channels_[index]);
  }
}

void Job::pass_on(Channel& channel) {
  std::array<char, kBlockBytes> block;
  const ssize_t got = ::read(channel.pipe.get(), block.data(), block.size());
  if (got < 0 && errno == EINTR) return;
  if (got <= 0) return close(channel);

  const std::string_view bytes(block.data(), static_cast<std::size_t>(got));
  const std::size_t whole = bytes.rfind('\n') + 1;
  if (whole > 0 || channel.open_line.size() > limits::kLineBytes) lines_ += std::exchange(channel.open_line, {});
  lines_ += bytes.substr(0, whole);
  channel.open_line += bytes.substr(whole);

  const int error = channel.destination < 0 ? 0 : write_all(channel.destination, bytes);
  if (error == EPIPE) return close(channel);  // the job finds out as it would have without us
  if (error == 0) return;
  say(std::string("the job's output cannot be passed on: ") + std::strerror(error));
  channel.destination = -1;
}

void Job::close(Channel& channel) {
  if (!channel.open_line.empty()) lines_ += std::exchange(channel.open_line, {}) + '\n';
  channel.pipe = os::Descriptor();
}

void Job::reap(int options) {
  constexpr int kSignalBase = 128;
  int status = 0;
  if (status_ || ::waitpid(process_, &status, options) == 0) return;
  running_job = 0;
  status_ = WIFSIGNALED(status) ? kSignalBase + WTERMSIG(status) : WEXITSTATUS(status);
  last_read_ = std::chrono::steady_clock::now() + std::chrono::seconds(2);
}

}  // namespace ibwhy::app

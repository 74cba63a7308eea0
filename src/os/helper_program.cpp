#include "os/helper_program.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "os/descriptor.hpp"

namespace ibwhy::os {
namespace {

class LinePipe {
 public:
  explicit LinePipe(const LineHandler& handler) : handler_(handler) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
      throw UserError(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
    ours_ = Descriptor(ends[0]);
    theirs_ = Descriptor(ends[1]);
  }

  Descriptor take_far_end() { return std::move(theirs_); }
  bool is_open() const { return ours_.is_open(); }
  pollfd watch() const { return {.fd = ours_.get(), .events = POLLIN, .revents = 0}; }

  void read_some() {
    std::array<char, 65536> buffer;
    const ssize_t got = ::read(ours_.get(), buffer.data(), buffer.size());
    if (got < 0 && errno == EINTR) return;
    if (got <= 0) {
      ours_ = Descriptor();
      if (!line_.empty()) handler_(line_);
      return;
    }
    std::string_view rest(buffer.data(), static_cast<std::size_t>(got));
    for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      append(rest.substr(0, end));
      handler_(line_);
      line_.clear();
      rest.remove_prefix(end + 1);
    }
    append(rest);
  }

 private:
  void append(std::string_view text) { line_ += text.substr(0, limits::kDocumentBytes - line_.size()); }

  const LineHandler& handler_;
  Descriptor ours_;
  Descriptor theirs_;
  std::string line_;
};

// A socket, since writing to a pipe whose reader has left would raise a signal.
class InputFeed {
 public:
  explicit InputFeed(std::string_view input) : rest_(input) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw UserError(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
    ours_ = Descriptor(ends[0]);
    theirs_ = Descriptor(ends[1]);
  }

  Descriptor take_far_end() { return std::move(theirs_); }
  pollfd watch() const { return {.fd = ours_.get(), .events = POLLOUT, .revents = 0}; }

  void write_some() {
    const ssize_t sent = ::send(ours_.get(), rest_.data(), rest_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && (errno == EINTR || errno == EAGAIN)) return;
    rest_.remove_prefix(sent < 0 ? rest_.size() : static_cast<std::size_t>(sent));
    if (rest_.empty()) ours_ = Descriptor();
  }

 private:
  std::string_view rest_;
  Descriptor ours_;
  Descriptor theirs_;
};

pid_t spawn(std::vector<std::string> command, Descriptor input, Descriptor output, Descriptor errors) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  pid_t id = 0;
  const int error = ::posix_spawnp(&id, words[0], &actions, nullptr, words.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw UserError(fmt::format("cannot run {}: {}", command[0], std::strerror(error)));
  return id;
}

}  // namespace

bool run_helper(const std::vector<std::string>& command, double seconds, const LineHandler& on_output,
                const LineHandler& on_error, std::string_view input) {
  constexpr double kLongestPollMs = 60'000;
  const auto start = std::chrono::steady_clock::now();
  std::array pipes{LinePipe(on_output), LinePipe(on_error)};
  InputFeed feed(input);
  const pid_t id = spawn(command, feed.take_far_end(), pipes[0].take_far_end(), pipes[1].take_far_end());
  const auto is_speaking = [&] { return pipes[0].is_open() || pipes[1].is_open(); };
  while (is_speaking()) {
    const std::chrono::duration<double, std::milli> used = std::chrono::steady_clock::now() - start;
    const double left_ms = std::min(seconds * 1000 - used.count(), kLongestPollMs);
    if (left_ms <= 0) break;
    std::array watched{pipes[0].watch(), pipes[1].watch(), feed.watch()};
    ::poll(watched.data(), watched.size(), static_cast<int>(left_ms) + 1);
    for (std::size_t index = 0; index < pipes.size(); ++index) {
      if (watched[index].revents != 0) pipes[index].read_some();
    }
    if (watched.back().revents != 0) feed.write_some();
  }
  ::kill(id, SIGKILL);  // it has said all that we will hear
  ::waitpid(id, nullptr, 0);
  return !is_speaking();
}

}  // namespace ibwhy::os

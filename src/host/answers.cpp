#include "host/answers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/strings.hpp"

namespace ibwhy::host {
namespace {

// The first letter of a question.
constexpr char kRead = 'r';
constexpr char kList = 'l';
constexpr char kResolve = 'p';
constexpr char kLinkTarget = 't';

// A message is one of these, the size of its text, and the text.
constexpr char kQuestion = '?';
constexpr char kAnswer = '=';
constexpr char kNothing = '-';
constexpr char kDone = '.';
constexpr std::size_t kAnswerHeaderBytes = 1 + sizeof(std::size_t);

void append_message(std::string& bytes, char type, std::string_view text) {
  const std::size_t size = text.size();
  bytes += type;
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
  bytes += text;
}

std::optional<std::string> put_to(const input::FileTree& tree, const std::string& question) {
  const std::string path = question.substr(1);
  switch (question.front()) {
    case kRead: return tree.read(path);
    case kResolve: return tree.resolve(path);
    case kLinkTarget: return tree.link_target(path);
    default: return fmt::format("{}", fmt::join(tree.list(path), "/"));  // no name holds a slash
  }
}

}  // namespace

std::optional<std::string> QuestionedTree::read(const std::string& path) const { return ask(kRead + path); }

std::vector<std::string> QuestionedTree::list(const std::string& folder) const {
  const std::string joined = ask(kList + folder).value_or("");
  if (joined.empty()) return {};
  const std::vector<std::string_view> names = split(joined, '/');
  return {names.begin(), names.end()};
}

std::optional<std::string> QuestionedTree::resolve(const std::string& path) const { return ask(kResolve + path); }

std::optional<std::string> QuestionedTree::link_target(const std::string& path) const {
  return ask(kLinkTarget + path);
}

std::optional<std::string> ReportingTree::ask(const std::string& question) const {
  append_message(unsent_, kQuestion, question);
  flush();
  std::optional<std::string> answer = put_to(real_, question);
  append_message(unsent_, answer ? kAnswer : kNothing, answer.value_or(""));  // goes out with the next question
  return answer;
}

void ReportingTree::report_done() const {
  append_message(unsent_, kDone, "");
  flush();
}

void ReportingTree::flush() const {
  for (std::string_view rest = unsent_; !rest.empty();) {
    const ssize_t written = ::write(pipe_, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) ::_exit(1);  // the parent has given up on us
    if (written > 0) rest.remove_prefix(static_cast<std::size_t>(written));
  }
  unsent_.clear();
}

std::optional<std::string> RememberedTree::ask(const std::string& question) const {
  const auto found = answers_.find(question);
  return found == answers_.end() ? std::nullopt : std::optional(found->second);
}

void AnswerStream::feed(std::string_view bytes, RememberedTree& into) {
  unread_ += bytes;
  std::string_view rest = unread_;
  while (rest.size() >= kAnswerHeaderBytes) {
    std::size_t size = 0;
    std::memcpy(&size, rest.data() + 1, sizeof size);
    if (rest.size() - kAnswerHeaderBytes < size) break;
    const char type = rest.front();
    const std::string_view text = rest.substr(kAnswerHeaderBytes, size);
    if (type == kAnswer) into.remember(question_, text);
    question_ = type == kQuestion ? text : std::string_view();
    is_done_ = type == kDone;
    rest.remove_prefix(kAnswerHeaderBytes + size);
  }
  unread_.erase(0, unread_.size() - rest.size());
}

}  // namespace ibwhy::host

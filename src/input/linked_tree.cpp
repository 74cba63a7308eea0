#include "input/linked_tree.hpp"

#include <string_view>

#include "base/strings.hpp"

namespace ibwhy::input {
namespace {

constexpr int kMostLinks = 40;  // in one path, as Linux has it

void push_names(std::string_view path, std::vector<std::string>& stack) {
  const std::vector<std::string_view> names = split(path, '/');
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    if (!name->empty() && *name != ".") stack.emplace_back(*name);
  }
}

std::string parent_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, slash);
}

std::string child_of(const std::string& folder, const std::string& name) {
  return folder.empty() ? name : folder + "/" + name;
}

}  // namespace

std::optional<std::string> LinkedTree::resolve(const std::string& path) const {
  std::vector<std::string> remaining;
  push_names(path, remaining);
  std::string reached;
  int links = 0;
  while (!remaining.empty()) {
    const std::string name = std::move(remaining.back());
    remaining.pop_back();
    if (name == "..") {
      reached = parent_of(reached);
      continue;
    }
    std::string next = child_of(reached, name);
    const Entry entry = look_up(next);
    if (!entry.exists) return std::nullopt;
    if (!entry.link) {
      reached = std::move(next);
      continue;
    }
    if (++links > kMostLinks) return std::nullopt;
    if (entry.link->starts_with('/')) reached.clear();
    push_names(*entry.link, remaining);
  }
  return reached;
}

std::optional<std::string> LinkedTree::read(const std::string& path) const {
  const std::optional<std::string> resolved = resolve(path);
  return resolved ? read_resolved(*resolved) : std::nullopt;
}

std::vector<std::string> LinkedTree::list(const std::string& folder) const {
  const std::optional<std::string> resolved = resolve(folder);
  return resolved ? list_resolved(*resolved) : std::vector<std::string>{};
}

std::optional<std::string> LinkedTree::link_target(const std::string& path) const {
  const std::optional<std::string> folder = resolve(parent_of(path));
  const std::string name = path.substr(path.rfind('/') + 1);
  if (!folder || name.empty() || name == "..") return std::nullopt;
  return look_up(child_of(*folder, name)).link;
}

}  // namespace ibwhy::input

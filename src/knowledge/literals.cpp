#include "knowledge/literals.hpp"

#include <algorithm>
#include <cctype>

#include "base/strings.hpp"

namespace ibwhy::knowledge {
namespace {

constexpr std::size_t kShortestUseful = 3;   // nearly every line holds a shorter one
constexpr std::size_t kLongestGroup = 2000;  // which bounds the recursion

// One past the "]" of the class that starts at `at`.
std::size_t end_of_class(std::string_view expression, std::size_t at) {
  at += expression.substr(at).starts_with("[^") ? 2 : 1;
  for (const std::size_t first = at; at < expression.size(); ++at) {
    if (expression[at] == ']' && at > first) break;
    if (expression[at] == '\\') {
      ++at;
    } else if (expression.substr(at).starts_with("[:")) {
      at = std::min(expression.find(":]", at), expression.size()) + 1;
    }
  }
  return std::min(at + 1, expression.size());
}

// One past the letter, escape, class or group that starts at `at`.
std::size_t end_of_atom(std::string_view expression, std::size_t at) {
  int depth = 0;
  do {
    const char letter = expression[at];
    depth += letter == '(' ? 1 : 0;
    depth -= letter == ')' ? 1 : 0;
    at = letter == '[' ? end_of_class(expression, at) : at + (letter == '\\' ? 2 : 1);
  } while (depth > 0 && at < expression.size());
  return std::min(at, expression.size());
}

// Escapes that run on for several letters, and flags such as "(?i)", which change what the letters after them mean.
bool changes_meaning_of_later_letters(std::string_view atom) {
  if (atom.starts_with("(?") && atom.find_first_not_of("imsU-", 2) == atom.size() - 1) return true;
  return atom.size() == 2 && atom[0] == '\\' && contains("0123456789xpPQ", atom.substr(1));
}

// What is inside a plain or named group. Nothing for any other atom, or for a group with flags.
std::string_view inside_of_group(std::string_view atom) {
  if (!atom.starts_with('(') || !atom.ends_with(')') || atom.size() > kLongestGroup) return {};
  atom = atom.substr(1, atom.size() - 2);
  if (atom.starts_with("?:")) return atom.substr(2);
  if (atom.starts_with("?P<")) return atom.substr(atom.find('>') + 1);
  return atom.starts_with('?') ? std::string_view() : atom;
}

bool is_letter(std::string_view atom) {
  if (atom.size() == 1) return !contains(".^$?*+{}", atom);
  return atom[0] == '\\' && std::ispunct(static_cast<unsigned char>(atom[1])) != 0;
}

void keep_useful(std::vector<std::string>& literals) {
  std::erase_if(literals, [](const std::string& literal) { return literal.size() < kShortestUseful; });
  std::ranges::sort(literals, std::greater(), &std::string::size);
}

std::size_t shortest_of(const std::vector<std::string_view>& words) {
  return words.empty() ? 0 : std::ranges::min(words, {}, &std::string_view::size).size();
}

}  // namespace

RequiredLiterals::RequiredLiterals(std::string_view expression) {
  if (contains(expression, "\\Q")) return;
  std::vector<Branch> branches(1, {{""}});
  for (std::size_t at = 0; at < expression.size();) {
    const std::string_view atom = expression.substr(at, end_of_atom(expression, at) - at);
    if (changes_meaning_of_later_letters(atom)) return;
    at += atom.size();
    if (atom == "|") branches.emplace_back();
    Branch& branch = branches.back();
    const bool is_required = atom != "|" && (at == expression.size() || !contains("?*{", expression.substr(at, 1)));
    if (is_required && is_letter(atom)) {
      branch.literals.back() += atom.back();
    } else {
      branch.literals.emplace_back();
    }
    if (is_required && !inside_of_group(atom).empty()) branch.groups.emplace_back(inside_of_group(atom));
    if (atom == "{") at = std::min(expression.find_first_not_of("0123456789,", at), expression.size());
  }
  for (Branch& branch : branches) {
    keep_useful(branch.literals);
    std::erase_if(branch.groups, [](const RequiredLiterals& group) { return group.branches_.empty(); });
    if (branch.literals.empty() && branch.groups.empty()) return;
  }
  branches_ = std::move(branches);
}

bool RequiredLiterals::are_in(std::string_view text) const {
  return branches_.empty() || std::ranges::any_of(branches_, [&](const Branch& branch) {
           return std::ranges::all_of(branch.literals, [&](const std::string& word) { return contains(text, word); }) &&
                  std::ranges::all_of(branch.groups, [&](const RequiredLiterals& group) { return group.are_in(text); });
         });
}

std::vector<std::string_view> RequiredLiterals::clues() const {
  std::vector<std::string_view> all;
  for (const Branch& branch : branches_) {
    std::vector<std::string_view> best;
    if (!branch.literals.empty()) best = {branch.literals.front()};
    for (const RequiredLiterals& group : branch.groups) {
      if (auto inner = group.clues(); shortest_of(inner) > shortest_of(best)) best = std::move(inner);
    }
    all.insert(all.end(), best.begin(), best.end());
  }
  return all;
}

}  // namespace ibwhy::knowledge

#include "knowledge/pattern.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>

#include "base/lazy.hpp"
#include "knowledge/engines.hpp"
#include "knowledge/literals.hpp"

namespace ibwhy::knowledge {
namespace {

bool has_start_anchor(std::string_view expression) {
  for (std::size_t at = expression.find('^'); at != std::string_view::npos; at = expression.find('^', at + 1)) {
    if (at == 0 || expression[at - 1] != '[') return true;
  }
  return false;
}

}  // namespace

struct Compiled {
  explicit Compiled(const std::string& expression) : regex(expression), group_names(regex.group_names()) {
    for (std::string& name : group_names) name = name.substr(0, name.find("__"));
  }

  LinearRegex regex;
  std::vector<std::string> group_names;  // by group number, and empty for a group without a name
};

class Pattern::Expression {
 public:
  explicit Expression(std::string source) : source_(std::move(source)), is_anchored_(has_start_anchor(source_)) {}

  const std::string& source() const { return source_; }
  bool is_anchored() const { return is_anchored_; }
  const std::string& error() const { return compiled_.of(source_).regex.error(); }
  const std::vector<std::string>& group_names() const { return compiled_.of(source_).group_names; }

  std::vector<std::string_view> clues() const { return literals_.of(source_).clues(); }

  bool matches_whole(std::string_view text) const {
    return may_be_in(text) && compiled_.of(source_).regex.matches_whole(text);
  }

  bool is_found_in(std::string_view text) const {
    Groups none;
    return may_be_in(text) && find_groups(text, 0, none);
  }

  std::optional<Match> search(std::string_view text, std::size_t from) const {
    const bool is_quick = text.size() <= QuickRegex::kLongestText && uses_.load(std::memory_order_relaxed) >= kOften;
    if (!is_quick && !may_be_in(text.substr(from))) return std::nullopt;
    const std::vector<std::string>& names = group_names();
    thread_local Groups groups;
    groups.resize(names.size());
    if (!find_groups(text, from, groups)) return std::nullopt;
    Match match{.begin = static_cast<std::size_t>(groups[0].data() - text.data())};
    match.end = match.begin + groups[0].size();
    match.captures.reserve(groups.size() - 1);
    for (std::size_t group = 1; group < groups.size(); ++group) {
      if (!names[group].empty() && !groups[group].empty()) match.captures.push_back({names[group], groups[group]});
    }
    return match;
  }

 private:
  static constexpr unsigned kOften = 64;  // until then, making machine code would cost more than it saves

  bool may_be_in(std::string_view text) const { return literals_.of(source_).are_in(text); }

  bool find_groups(std::string_view text, std::size_t from, Groups& groups) const {
    if (is_used_often() && error().empty()) {
      const QuickRegex::Outcome outcome = quick_.of(source_).search(text, from, groups);
      if (outcome != QuickRegex::Outcome::GaveUp) return outcome == QuickRegex::Outcome::Found;
    }
    return compiled_.of(source_).regex.search(text, from, groups);
  }

  bool is_used_often() const {
    return uses_.load(std::memory_order_relaxed) >= kOften || uses_.fetch_add(1, std::memory_order_relaxed) >= kOften;
  }

  std::string source_;
  bool is_anchored_;
  Lazy<RequiredLiterals> literals_;
  Lazy<Compiled> compiled_;
  Lazy<QuickRegex> quick_;
  mutable std::atomic<unsigned> uses_ = 0;
};

Pattern::Pattern(std::string expression) : expressions_{std::make_shared<Expression>(std::move(expression))} {}

Pattern Pattern::any_of(const std::vector<Pattern>& choices) {
  Pattern any;
  for (const Pattern& choice : choices) std::ranges::copy(choice.expressions_, std::back_inserter(any.expressions_));
  return any;
}

std::vector<std::string> Pattern::expressions() const {
  std::vector<std::string> sources;
  sources.reserve(expressions_.size());
  for (const auto& expression : expressions_) sources.push_back(expression->source());
  return sources;
}

std::vector<std::string> Pattern::group_names() const {
  std::vector<std::string> names;
  for (const auto& expression : expressions_) std::ranges::copy(expression->group_names(), std::back_inserter(names));
  std::erase(names, "");
  return names;
}

std::string Pattern::error() const {
  for (const auto& expression : expressions_) {
    if (!expression->error().empty()) return expression->error();
  }
  return "";
}

std::vector<std::string_view> Pattern::clues() const {
  std::vector<std::string_view> all;
  for (const auto& expression : expressions_) {
    const std::vector<std::string_view> clues = expression->clues();
    if (clues.empty()) return {};
    all.insert(all.end(), clues.begin(), clues.end());
  }
  return all;
}

bool Pattern::may_match_only_at_start() const { return std::ranges::any_of(expressions_, &Expression::is_anchored); }

bool Pattern::is_found_in(std::string_view text) const {
  return std::ranges::any_of(expressions_, [&](const auto& one) { return one->is_found_in(text); });
}

bool Pattern::matches_whole(std::string_view text) const {
  return std::ranges::any_of(expressions_, [&](const auto& one) { return one->matches_whole(text); });
}

std::optional<Pattern::Match> Pattern::search(std::string_view text, std::size_t from) const {
  if (from > text.size()) return std::nullopt;
  std::optional<Match> leftmost;
  for (const auto& expression : expressions_) {
    std::optional<Match> match = expression->search(text, from);
    if (match && (!leftmost || match->begin < leftmost->begin)) leftmost = std::move(match);
  }
  return leftmost;
}

}  // namespace ibwhy::knowledge

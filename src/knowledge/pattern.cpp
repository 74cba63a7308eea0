#include "knowledge/pattern.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <iterator>

#include "knowledge/literals.hpp"

namespace ibwhy::knowledge {
namespace {

// For each expression, mostly for the states that RE2 caches. Its own default of 8 MB is meant for a few expressions.
constexpr std::int64_t kMostRegexBytes = 2 << 20;

re2::StringPiece piece(std::string_view text) { return {text.data(), text.size()}; }

bool has_start_anchor(std::string_view expression) {
  for (std::size_t at = expression.find('^'); at != std::string_view::npos; at = expression.find('^', at + 1)) {
    if (at == 0 || expression[at - 1] != '[') return true;
  }
  return false;
}

}  // namespace

class Pattern::Expression {
 public:
  explicit Expression(std::string source) : source_(std::move(source)), is_anchored_(has_start_anchor(source_)) {}

  const std::string& source() const { return source_; }
  bool is_anchored() const { return is_anchored_; }
  const std::string& error() { return regex().error(); }

  // By group number, and empty for a group without a name.
  const std::vector<std::string>& group_names() {
    regex();
    return group_names_;
  }

  bool matches(std::string_view text, RE2::Anchor anchor) {
    return may_be_in(text) && regex().Match(piece(text), 0, text.size(), anchor, nullptr, 0);
  }

  std::optional<Match> search(std::string_view text, std::size_t from) {
    if (!may_be_in(text.substr(from)) || !find_groups(text, from)) return std::nullopt;
    Match match{.begin = offset_of(groups_[0])};
    match.end = match.begin + groups_[0].size();
    match.captures.reserve(groups_.size() - 1);
    for (std::size_t group = 1; group < groups_.size(); ++group) {
      if (group_names_[group].empty() || groups_[group].empty()) continue;
      match.captures.push_back({group_names_[group], text.substr(offset_of(groups_[group]), groups_[group].size())});
    }
    return match;
  }

 private:
  // Finding groups is RE2's slowest work, and in a flood many hosts print the very same text in a row.
  bool find_groups(std::string_view text, std::size_t from) {
    if (from == last_from_ && text == last_text_) return has_last_matched_;
    last_text_ = text;
    last_from_ = from;
    const RE2& compiled = regex();
    const int count = static_cast<int>(groups_.size());
    has_last_matched_ = compiled.Match(last_text_, from, text.size(), RE2::UNANCHORED, groups_.data(), count);
    return has_last_matched_;
  }

  std::size_t offset_of(re2::StringPiece group) const {
    return static_cast<std::size_t>(group.data() - last_text_.data());
  }

  bool may_be_in(std::string_view text) {
    if (!literals_) literals_.emplace(source_);
    return literals_->are_in(text);
  }

  const RE2& regex() {
    if (!regex_) compile();
    return *regex_;
  }

  void compile() {
    RE2::Options options;
    options.set_encoding(RE2::Options::EncodingLatin1);  // so that `.` also crosses a stray byte
    options.set_log_errors(false);
    options.set_max_mem(kMostRegexBytes);
    regex_ = std::make_unique<RE2>(source_, options);
    group_names_.resize(1);
    for (const auto& [number, name] : regex_->CapturingGroupNames()) {
      group_names_.resize(static_cast<std::size_t>(number) + 1);
      group_names_.back() = name.substr(0, name.find("__"));
    }
    groups_.resize(group_names_.size());
  }

  std::string source_;
  bool is_anchored_;
  std::optional<RequiredLiterals> literals_;
  std::unique_ptr<RE2> regex_;
  std::vector<std::string> group_names_;

  // The last search, and its result.
  std::string last_text_;
  std::size_t last_from_ = std::string::npos;
  bool has_last_matched_ = false;
  std::vector<re2::StringPiece> groups_;  // within `last_text_`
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

bool Pattern::may_match_only_at_start() const { return std::ranges::any_of(expressions_, &Expression::is_anchored); }

bool Pattern::is_found_in(std::string_view text) const {
  return std::ranges::any_of(expressions_, [&](const auto& one) { return one->matches(text, RE2::UNANCHORED); });
}

bool Pattern::matches_whole(std::string_view text) const {
  return std::ranges::any_of(expressions_, [&](const auto& one) { return one->matches(text, RE2::ANCHOR_BOTH); });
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

#include "knowledge/pattern.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/strings.hpp"
#include "knowledge/capture_memo.hpp"
#include "knowledge/literals.hpp"

namespace ibwhy::knowledge {
namespace {

re2::StringPiece piece(std::string_view text) { return {text.data(), text.size()}; }

bool has_start_anchor(std::string_view expression) {
  for (std::size_t at = expression.find('^'); at != std::string_view::npos; at = expression.find('^', at + 1)) {
    if (at == 0 || expression[at - 1] != '[') return true;
  }
  return false;
}

}  // namespace

class Pattern::State {
 public:
  explicit State(std::string source) : expression(std::move(source)), is_anchored(has_start_anchor(expression)) {}

  const RE2& regex() {
    if (!regex_) compile();
    return *regex_;
  }

  bool may_be_in(std::string_view text) {
    if (!literals_) literals_.emplace(expression);
    return literals_->are_in(text);
  }

  // Fills `groups`.
  bool search(std::string_view text, std::size_t from) {
    if (++searches_ < kFlood) return run(text, from, true);
    constexpr std::size_t kRecentTexts = 512;
    constexpr std::size_t kLongestRecent = 256;
    if (!memo_) {
      memo_ = std::make_unique<CaptureMemo>();
      recent_.resize(kRecentTexts);
    }
    if (text.size() > kLongestRecent) return search_in_flood(text, from);
    // Many hosts print the very same text.
    Recent& recent = recent_[(std::hash<std::string_view>()(text) + from) % kRecentTexts];
    if (recent.from != from || recent.text != text) {
      recent.text = text;
      recent.from = from;
      recent.spans.clear();
      if (search_in_flood(text, from)) store_groups(text.data(), recent.spans);
    }
    return load_groups(text.data(), recent.spans);
  }

  const std::string expression;
  const bool is_anchored;
  std::vector<std::string> group_names;  // by group number
  std::vector<re2::StringPiece> groups;  // of the last search

 private:
  using Spans = std::vector<CaptureMemo::Span>;

  struct Recent {
    std::string text;
    std::size_t from = std::string::npos;
    Spans spans;  // none: it did not match
  };

  static constexpr std::uint64_t kFlood = 500;  // searches

  void store_groups(const char* origin, Spans& spans) const {
    for (const re2::StringPiece& group : groups) {
      spans.push_back({group.data() == nullptr ? 0 : static_cast<std::size_t>(group.data() - origin), group.size()});
    }
  }

  bool load_groups(const char* origin, const Spans& spans) {
    for (std::size_t group = 0; group < spans.size(); ++group)
      groups[group] = {origin + spans[group].offset, spans[group].size};
    return !spans.empty();
  }

  bool run(std::string_view text, std::size_t from, bool wants_groups) {
    const RE2& compiled = regex();
    const int count = wants_groups ? static_cast<int>(groups.size()) : 1;
    return compiled.Match(piece(text), from, text.size(), RE2::UNANCHORED, groups.data(), count);
  }

  bool search_in_flood(std::string_view text, std::size_t from) {
    if (!run(text, from, false)) return false;
    const char* const begin = groups[0].data();
    Spans& spans = memo_->spans_for({begin, groups[0].size()});
    if (spans.empty() && run(text, from, true)) store_groups(begin, spans);
    return load_groups(begin, spans);
  }

  void compile() {
    RE2::Options options;
    options.set_encoding(RE2::Options::EncodingLatin1);  // so that `.` also crosses a stray byte
    options.set_log_errors(false);
    options.set_max_mem(1 << 21);
    regex_ = std::make_unique<RE2>(expression, options);
    group_names.resize(1);
    for (const auto& [number, name] : regex_->CapturingGroupNames()) {
      group_names.resize(static_cast<std::size_t>(number) + 1);
      group_names.back() = name.substr(0, name.find("__"));
    }
    groups.resize(group_names.size());
  }

  std::unique_ptr<RE2> regex_;
  std::optional<RequiredLiterals> literals_;
  std::uint64_t searches_ = 0;
  std::vector<Recent> recent_;
  std::unique_ptr<CaptureMemo> memo_;
};

Pattern::Pattern(std::string expression) : state_(std::make_shared<State>(std::move(expression))) {}

const std::string& Pattern::expression() const { return state_->expression; }

std::string Pattern::error() const { return state_->regex().error(); }

bool Pattern::may_match_only_at_start() const { return state_->is_anchored; }

bool Pattern::is_found_in(std::string_view text) const {
  return state_->may_be_in(text) && state_->regex().Match(piece(text), 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

bool Pattern::matches_whole(std::string_view text) const {
  return state_->may_be_in(text) && state_->regex().Match(piece(text), 0, text.size(), RE2::ANCHOR_BOTH, nullptr, 0);
}

std::optional<Pattern::Match> Pattern::search(std::string_view text, std::size_t from) const {
  if (from > text.size() || !state_->may_be_in(text.substr(from)) || !state_->search(text, from)) return std::nullopt;
  const std::vector<re2::StringPiece>& groups = state_->groups;
  Match match{.begin = static_cast<std::size_t>(groups[0].data() - text.data())};
  match.end = match.begin + groups[0].size();
  match.captures.reserve(groups.size() - 1);
  for (std::size_t group = 1; group < groups.size(); ++group) {
    if (state_->group_names[group].empty() || groups[group].empty()) continue;
    match.captures.push_back({state_->group_names[group], {groups[group].data(), groups[group].size()}});
  }
  return match;
}

}  // namespace ibwhy::knowledge

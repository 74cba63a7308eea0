#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::knowledge {

// One or more regular expressions, which match as if they were joined by "|". Each is compiled on first use: most runs
// need few of the catalog's hundreds. Threads may share one. A faulty expression matches nothing.
class Pattern {
 public:
  struct Capture {
    std::string_view name;  // without any "__2"
    std::string_view text;
  };

  struct Match {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<Capture> captures;  // the named groups that took part
  };

  explicit Pattern(std::string expression);
  // Matches wherever one of `choices` does.
  static Pattern any_of(const std::vector<Pattern>& choices);

  std::vector<std::string> expressions() const;
  std::vector<std::string> group_names() const;  // without any "__2"; this compiles the expressions
  std::string error() const;                     // empty if it is well formed
  bool may_match_only_at_start() const;          // it has a "^"
  std::vector<std::string_view> clues() const;   // every match holds one of them; none if that is not known
  bool is_found_in(std::string_view text) const;
  bool matches_whole(std::string_view text) const;
  // The leftmost match that starts at or after `from`. Of two that start at one place, the earlier expression's.
  std::optional<Match> search(std::string_view text, std::size_t from = 0) const;

 private:
  class Expression;

  Pattern() = default;

  std::vector<std::shared_ptr<Expression>> expressions_;
};

}  // namespace ibwhy::knowledge

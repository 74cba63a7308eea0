#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::knowledge {

// Texts that every match of a regular expression holds. It may miss some, but asks for none wrongly.
// Looking for them is far cheaper than running the expression, let alone compiling it.
class RequiredLiterals {
 public:
  explicit RequiredLiterals(std::string_view expression);

  bool are_in(std::string_view text) const;
  // Every match holds one of these. None if nothing is known.
  std::vector<std::string_view> clues() const;

 private:
  // One side of a "|": all its literals and groups must be there.
  struct Branch {
    std::vector<std::string> literals;  // the longest first
    std::vector<RequiredLiterals> groups;
  };

  std::vector<Branch> branches_;  // none: nothing is known
};

}  // namespace ibwhy::knowledge

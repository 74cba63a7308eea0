// Two libraries run the catalog's expressions, and give the same results. RE2 defines their syntax, and its time grows
// only with the length of the text. PCRE2 makes machine code that finds groups ten times as fast, but it backtracks, so
// it gets only short texts, and gives up where one costs too much. Threads may share either.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}
struct pcre2_real_code_8;

namespace ibwhy::knowledge {

// The whole match and then each group, within the text. One that took no part is empty.
using Groups = std::vector<std::string_view>;

class LinearRegex {
 public:
  explicit LinearRegex(const std::string& expression);
  LinearRegex(const LinearRegex&) = delete;
  LinearRegex& operator=(const LinearRegex&) = delete;
  ~LinearRegex();

  const std::string& error() const;
  // By group number, as far as the last that has a name.
  std::vector<std::string> group_names() const;
  bool matches_whole(std::string_view text) const;
  // Finds as many groups as there is room for.
  bool search(std::string_view text, std::size_t from, Groups& groups) const;

 private:
  std::unique_ptr<re2::RE2> regex_;
};

class QuickRegex {
 public:
  enum class Outcome : std::uint8_t { Found, Absent, GaveUp };

  static constexpr std::size_t kLongestText = 512;

  explicit QuickRegex(const std::string& expression);
  QuickRegex(const QuickRegex&) = delete;
  QuickRegex& operator=(const QuickRegex&) = delete;
  ~QuickRegex();

  Outcome search(std::string_view text, std::size_t from, Groups& groups) const;

 private:
  pcre2_real_code_8* code_ = nullptr;
  bool has_machine_code_ = false;
};

}  // namespace ibwhy::knowledge

#include "logs/secrets.hpp"

#include "base/strings.hpp"
#include "knowledge/pattern.hpp"

namespace ibwhy::logs {

std::string with_keys_masked(std::string_view text) {
  if (!contains(to_lower(text), "key")) return std::string(text);
  static const knowledge::Pattern kKey(
      R"((?i)(?:(?:\b|_)(?:m|sm|sa|vs|cc|am|bm?|n2n)[_-]?key|(?:^|[ ,(])key)(?: is| of)?[ .:="'(]{1,48})"
      R"((?P<value>0x[0-9a-f]+|[0-9a-f]{8,}|\d+\b))");
  std::string masked;
  std::size_t done = 0;
  while (const auto match = kKey.search(text, done)) {
    masked.append(text.substr(done, match->end - match->captures.front().text.size() - done)).append("<hidden>");
    done = match->end;
  }
  return masked.append(text.substr(done));
}

}  // namespace ibwhy::logs

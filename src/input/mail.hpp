#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "model/gap.hpp"

namespace ibwhy::input {

struct MailPart {
  std::string file_name;  // empty for a body
  std::string content;    // decoded, and in UTF-8 if it named another charset
  bool is_html = false;
};

struct Mail {
  std::vector<MailPart> parts;  // only one of each set of alternatives
  std::optional<Gap> problem;   // with no source; none if all of it was read
};

Mail parse_mail(std::string_view message);

// The messages of an mbox file, without their "From " lines.
std::vector<std::string_view> split_mailbox(std::string_view mailbox);

}  // namespace ibwhy::input

// What collectors call the parts of a record.
#pragma once

#include <cstdint>
#include <string_view>

namespace ibwhy::text {

enum class FieldRole : std::uint8_t { Other, Message, Host, Time, Program, Pod, File, Command };

struct FieldMeaning {
  FieldRole role = FieldRole::Other;
  int rank = 0;  // of several fields in one role, the highest is believed
};

// From this rank on, a name stands for nothing else. "text" and "source" are below it.
inline constexpr int kPlainRank = 5;

// `path` has dots between the names of nested fields. Letter case and other punctuation do not matter.
FieldMeaning meaning_of_field(std::string_view path);

}  // namespace ibwhy::text

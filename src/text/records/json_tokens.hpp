// The tokens of JSON, a line at a time. No token spans lines, so a document of any size needs no buffer.
// A strict parser would not do: logs hold records that are cut short, and bytes that are not UTF-8.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "text/clean/cursor.hpp"

namespace ibwhy::text {

struct JsonToken {
  enum class Kind : std::uint8_t { End, Invalid, Open, Close, Comma, Colon, String, CutString, Number, Constant };

  Kind kind = Kind::End;
  std::string_view text;  // a string's is decoded
};

// The token's text may lie in `buffer`.
JsonToken take_json_token(Cursor& cursor, std::string& buffer);

}  // namespace ibwhy::text

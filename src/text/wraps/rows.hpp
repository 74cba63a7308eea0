// The rows of a text that may have been wrapped, and how long each is.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ibwhy::text {

struct Row {
  std::string_view bytes;   // without the line's end
  std::size_t quoting = 0;  // bytes up to and with the last ">" of a mail's quoting
  std::size_t margin = 0;   // those, and the blanks after them

  std::string_view words() const { return bytes.substr(margin); }
  bool is_empty() const { return margin == bytes.size(); }
};

// The blanks with which a console fills its rows up to the edge are taken off.
std::vector<Row> rows_of(std::string_view text);

// A script counts characters, `fold` counts bytes and tab stops, and a terminal counts what it shows.
enum class Ruler : std::uint8_t { Characters, Bytes, Columns };

std::vector<Ruler> rulers_for(std::string_view text);  // those that can differ on it
std::size_t length_of(const Row& row, Ruler ruler);

// With each digit as "0": what stays the same from one instance of a message to the next.
std::string shape_of(std::string_view text);

}  // namespace ibwhy::text

// Where a message starts in the middle of a line: in a paste that lost its line ends, or behind anything else.
#pragma once

#include <string_view>

namespace ibwhy::text {

// Whether it starts with the prefix of a log or a library, of a kind that cannot be part of a message.
bool starts_message(std::string_view text);

// The next such prefix from `from` on that starts a word, or npos.
std::size_t find_message_start(std::string_view text, std::size_t from);
// The same in a line with no prefix of its own, where the message may touch what is in front, such as a progress bar.
std::size_t find_message_behind_front(std::string_view text, std::size_t from);

}  // namespace ibwhy::text

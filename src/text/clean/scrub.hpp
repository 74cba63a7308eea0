// Removes what terminals, mail and web pages add to a line.
#pragma once

#include <string>
#include <string_view>

namespace ibwhy::text {

// Trimmed, and without the ">" of mail or the backticks of Markdown.
std::string_view without_quoting(std::string_view line);

// Without colour, control bytes, odd spaces, Markdown escapes and links. Uses `buffer` only if something changes.
std::string_view scrubbed(std::string_view line, std::string& buffer);

// Whether text that has lost its mail headers still shows their quoted-printable encoding.
bool looks_quoted_printable(std::string_view text);
bool ends_in_soft_break(std::string_view line);
// Decodes only what cannot be a plain "name=12", since such text is often mixed with text that was never encoded.
std::string with_printable_quotes_decoded(std::string_view line);

}  // namespace ibwhy::text

#pragma once

#include <cstdint>
#include <string_view>

namespace ibwhy::input {

enum class Kind : std::uint8_t { Text, Gzip, Xz, Compressed, Tar, Zip, CompoundFile, Mailbox, Mail, Html };

inline constexpr std::size_t kSniffBytes = std::size_t{64} * 1024;  // relayed mail has long headers

// Tells the kind of a file from its first kSniffBytes. Mail with no MIME header needs no decoding, so it is text.
Kind sniff(std::string_view start);

// Whether the text starts as JSON that goes past limits::kMarkupDepth.
bool is_too_deep_json(std::string_view start);

// Whether the text starts with a mailbox's "From " line and a header.
bool starts_mailbox_entry(std::string_view text);

}  // namespace ibwhy::input

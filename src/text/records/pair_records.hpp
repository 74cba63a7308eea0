// Records of one line that are made of name=value: logfmt, and a line behind its labels as Loki's logcli prints it.
#pragma once

#include <optional>

#include "text/records/record_builder.hpp"

namespace ibwhy::text {

bool starts_with_pair(std::string_view text);
std::optional<Record> read_pair_record(const SourceLine& line);

// Adds the fields of `{host="n17", job="kernel"}`, or of the same in JSON. Returns false for any other text.
bool add_labels(std::string_view text, const SourceLine& place, RecordBuilder& fields);

}  // namespace ibwhy::text

// A topic's fields are held only as the bytes by which it is looked up.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/observation.hpp"

namespace ibwhy::logs {

// `host` is left out if the fields name one.
void write_key(std::uint32_t input, std::uint32_t signature, const std::string& host, const Fields& fields,
               std::string& key);
Fields fields_in_key(std::string_view key);  // with the host

}  // namespace ibwhy::logs

// What one heading of a plan says about its column.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ibwhy::formats {

enum class ColumnHolds : std::uint8_t { Name, Termination, Adapter, Port, Id, Status, Type };

struct Heading {
  std::size_t column = 0;
  std::string_view owner;  // "near", "far", or failing those a noun such as "switch"
  ColumnHolds holds = ColumnHolds::Name;
  bool has_noun = false;
  bool says_name = false;

  bool has_side() const { return owner == "near" || owner == "far"; }
  bool operator==(const Heading&) const = default;
};

// "Source Port", "src_port", "#StartPort" and "PORT A" all come apart into the same words.
std::optional<Heading> read_heading(std::string_view cell);

}  // namespace ibwhy::formats

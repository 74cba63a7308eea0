// What one heading of a plan says about its column.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ibwhy::formats {

enum class ColumnHolds : std::uint8_t { Name, Termination, Cage, Adapter, Port, Id, Status, Type };

struct Heading {
  std::size_t column = 0;
  std::string_view owner;  // "near", "far", or failing those a noun such as "switch"
  ColumnHolds holds = ColumnHolds::Name;
  std::string_view noun;
  bool says_name = false;
  bool is_second_choice = false;  // "Port ID" or "GPU Node", which yield to a plain "Port" or "Node"

  bool has_side() const { return owner == "near" || owner == "far"; }
  bool has_noun() const { return !noun.empty(); }
  bool names_switch() const { return noun == "switch" || noun == "sw" || noun == "leaf" || noun == "spine"; }
  bool names_host() const { return noun == "host" || noun == "node" || noun == "server"; }
};

// "Source Port", "src_port", "#StartPort" and "PORT A" all come apart into the same words.
std::optional<Heading> read_heading(std::string_view cell);

}  // namespace ibwhy::formats

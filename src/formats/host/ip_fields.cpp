#include "formats/host/ip_fields.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "formats/host/interface_names.hpp"

namespace ibwhy::formats {
namespace {

// "if12" is a number in another namespace, and a tunnel has "NONE".
bool is_in_other_namespace(std::string_view link) { return link.starts_with("if") && parse_number(link.substr(2)); }

// A host may have thousands of these, one for each container.
bool leads_to_container(std::string_view name, std::string_view link) {
  return is_in_other_namespace(link) &&
         (name.starts_with("veth") || name.starts_with("cali") || name.starts_with("lxc"));
}

}  // namespace

bool are_link_flags(std::string_view word) {
  const auto belongs = [](char letter) { return (letter >= 'A' && letter <= 'Z') || contains("_-,", {&letter, 1}); };
  return word.size() > 2 && word.starts_with('<') && word.ends_with('>') &&
         std::all_of(word.begin() + 1, word.end() - 1, belongs) &&
         (contains(word, "CAST") || contains(word, "NOARP") || contains(word, "LOOPBACK"));
}

void set_link_flags(InterfaceReading& interface, std::string_view flags) {
  const std::vector<std::string_view> all = split(flags.substr(1, flags.size() - 2), ',');
  const auto has = [&](std::string_view flag) { return std::ranges::find(all, flag) != all.end(); };
  interface.is_enabled = has("UP");
  interface.has_carrier = has("LOWER_UP");
  interface.is_bond_member = has("SLAVE");
}

InterfaceReading* add_listed_interface(Machines& machines, std::string_view names, std::uint64_t line) {
  const std::string_view name = names.substr(0, names.find('@'));
  const std::string_view link = names.substr(std::min(names.size(), name.size() + 1));
  if (!is_interface_name(name) || leads_to_container(name, link)) return nullptr;
  machines.start_repeat_of_interface(name);
  // The two ends of a veth pair name each other, and neither sits on the other.
  InterfaceReading* other = machines.find_interface(link);
  const bool is_peer = other != nullptr && other->lower == name;
  if (is_peer) other->lower.clear();
  InterfaceReading* interface = machines.add_interface(name, line);
  if (interface != nullptr && !is_peer && link != "NONE" && link != name && !is_in_other_namespace(link))
    interface->lower = link;
  return interface;
}

}  // namespace ibwhy::formats

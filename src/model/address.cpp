#include "model/address.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"

namespace ibwhy {

std::string to_string(Guid guid) { return fmt::format("0x{:016x}", guid.value); }

std::optional<Guid> parse_guid(std::string_view text) {
  std::optional<std::uint64_t> value = parse_hex(text);
  if (!value) {
    std::string digits(text);
    std::erase(digits, ':');
    value = parse_hex(digits);
  }
  return value ? std::optional(Guid{*value}) : std::nullopt;
}

std::string to_string(const DirectedRoute& route) {
  std::string text = "0";
  for (const int port : route) text += fmt::format(",{}", port);
  return text;
}

std::optional<DirectedRoute> parse_directed_route(std::string_view text) {
  DirectedRoute route;
  for (const std::string_view hop : split(text, ',')) {
    const auto port = parse_number(trim(hop));
    if (!port || *port > UINT8_MAX) return std::nullopt;
    route.push_back(static_cast<std::uint8_t>(*port));
  }
  if (route.empty() || route.front() != 0) return std::nullopt;
  route.erase(route.begin());
  return route;
}

std::optional<std::string> parse_pci_address(std::string_view text) {
  // Nearly every line of a driver has one, spelt as the kernel does.
  const auto fits = [](char letter, char place) {
    return place == 'x' ? (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'f') : letter == place;
  };
  if (std::ranges::equal(text, std::string_view("xxxx:xx:xx.x"), fits)) return std::string(text);
  const auto halves = split(text, '.');
  if (halves.size() != 2) return std::nullopt;
  auto fields = split(halves[0], ':');
  if (fields.size() == 2) fields.insert(fields.begin(), "0");
  if (fields.size() != 3) return std::nullopt;
  const auto domain = parse_hex(fields[0]);
  const auto bus = parse_hex(fields[1]);
  const auto slot = parse_hex(fields[2]);
  const auto function = parse_hex(halves[1]);
  if (!domain || !bus || !slot || !function) return std::nullopt;
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", *domain, *bus, *slot, *function);
}

std::string_view pci_card(std::string_view address) { return address.substr(0, address.rfind('.')); }

bool is_ip_address(std::string_view text) {
  if (std::ranges::count(text, ':') >= 2) return true;
  return std::ranges::count(text, '.') == 3 && text.find_first_not_of("0123456789.") == std::string_view::npos;
}

std::string host_key(std::string_view name) {
  return to_lower(is_ip_address(name) ? name : name.substr(0, name.find('.')));
}

}  // namespace ibwhy

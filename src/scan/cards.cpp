#include "scan/cards.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "base/strings.hpp"
#include "model/devices.hpp"

namespace ibwhy::scan {
namespace {

struct Card {
  std::set<std::string> functions;  // the folders of its physical ones
  std::vector<LocalPort*> ports;
};

// Empty if it cannot be read. This uses `open`, as libibumad does, so that both see the same sysfs.
std::string read_attribute(const std::string& path) {
  constexpr std::size_t kMostBytes = 32768;  // all that vital product data can hold
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::string content;
  std::array<char, 4096> block{};
  while (content.size() < kMostBytes) {
    const ssize_t size = ::read(file, block.data(), block.size());
    if (size <= 0) break;
    content.append(block.data(), static_cast<std::size_t>(size));
  }
  ::close(file);
  return content;
}

// The functions of a card differ only after the dot of their PCI address, as in 0000:05:00.2.
std::map<std::string, Card> cards_of(const std::string& devices, std::vector<LocalPort>& ports) {
  std::map<std::string, Card> cards;
  for (LocalPort& port : ports) {
    std::error_code error;
    const auto function = std::filesystem::canonical(fmt::format("{}/{}/device", devices, port.device), error);
    const bool stands_alone = error || port.has_physical_function;
    Card& card = cards[stands_alone ? port.device : (function.parent_path() / function.stem()).string()];
    if (!stands_alone) card.functions.insert(function);
    card.ports.push_back(&port);
  }
  return cards;
}

CardClues clues_of(const std::string& devices, const Card& card) {
  CardClues clues;
  for (const LocalPort* port : card.ports) {
    clues.boards.emplace_back(trim(read_attribute(fmt::format("{}/{}/board_id", devices, port->device))));
  }
  // The functions are worth a look only where that could change what is scanned.
  const auto could_be_scanned = [](const LocalPort* port) {
    return port->layer == LinkLayer::InfiniBand && port->physical == PhysicalState::LinkUp;
  };
  if (std::ranges::any_of(card.ports, could_be_scanned)) {
    clues.infiniband_functions.assign(card.functions.begin(), card.functions.end());
  }
  return clues;
}

}  // namespace

void look_up_cards(const std::string& devices, std::vector<LocalPort>& ports) {
  for (LocalPort& port : ports) {
    const std::string folder = fmt::format("{}/{}", devices, port.device);
    port.has_physical_function = ::access((folder + "/device/physfn").c_str(), F_OK) == 0;
  }
  for (const auto& [address, card] : cards_of(devices, ports)) {
    if (!is_nvswitch_card(clues_of(devices, card), read_attribute)) continue;
    for (LocalPort* port : card.ports) port->manages_nvswitches = true;
  }
}

}  // namespace ibwhy::scan

#include "host/statistics.hpp"

#include <fmt/format.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/strings.hpp"
#include "host/inventory.hpp"
#include "model/phy_statistics.hpp"
#include "os/descriptor.hpp"

namespace ibwhy::host {
namespace {

bool ask_ethtool(const os::Descriptor& kernel, const std::string& interface, void* command) {
  ifreq request{};
  interface.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_data = static_cast<char*>(command);
  return ::ioctl(kernel.get(), SIOCETHTOOL, &request) == 0;
}

// Both tables are a header of 32-bit words, the last of which is the count, and then the entries. Empty on failure.
std::string ask_for_table(const os::Descriptor& kernel, const std::string& interface, std::vector<std::uint32_t> header,
                          std::size_t entry_bytes) {
  // The kernel writes as many entries as there are by now, and a change of channels adds some.
  constexpr std::size_t kSpareEntries = 8192;
  const std::uint32_t count = header.back();
  const std::size_t header_bytes = header.size() * sizeof count;
  std::string table(header_bytes + ((count + kSpareEntries) * entry_bytes), '\0');
  std::memcpy(table.data(), header.data(), header_bytes);
  if (!ask_ethtool(kernel, interface, table.data())) return "";
  std::memcpy(header.data(), table.data(), header_bytes);
  return header.back() == count ? table.substr(header_bytes, count * entry_bytes) : "";
}

std::string_view up_to_nul(std::string_view text) { return text.substr(0, text.find('\0')); }

// Empty if they are another card's. A container may see the host's sysfs, and have an interface of the same name.
PhyStatistics statistics_in(std::string_view text, const std::string& pci) {
  PhyStatistics statistics;
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t colon = line.find(':');
    const std::string_view name = trim(line.substr(0, colon));
    const std::string_view value = trim(line.substr(colon + 1));
    if (name == "bus-info" && value != pci) return {};
    if (const auto count = parse_number(value)) statistics.set(name, *count);
  }
  return statistics;
}

}  // namespace

std::optional<std::string> ask_for_statistics(const std::string& interface, bool (*is_wanted)(std::string_view row)) {
  const os::Descriptor kernel(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ethtool_drvinfo driver{.cmd = ETHTOOL_GDRVINFO};
  if (!kernel.is_open() || !ask_ethtool(kernel, interface, &driver) || driver.n_stats == 0) return std::nullopt;
  const std::string names =
      ask_for_table(kernel, interface, {ETHTOOL_GSTRINGS, ETH_SS_STATS, driver.n_stats}, ETH_GSTRING_LEN);
  std::vector<std::pair<std::string_view, std::size_t>> wanted;
  for (std::size_t index = 0; index < names.size() / ETH_GSTRING_LEN; ++index) {
    const std::string_view name = up_to_nul(std::string_view(names).substr(index * ETH_GSTRING_LEN, ETH_GSTRING_LEN));
    if (is_wanted(name)) wanted.emplace_back(name, index);
  }
  if (wanted.empty()) return std::nullopt;  // only the counts cost the firmware anything
  const std::string counts = ask_for_table(kernel, interface, {ETHTOOL_GSTATS, driver.n_stats}, sizeof(std::uint64_t));
  if (counts.empty()) return std::nullopt;
  std::string text = fmt::format("bus-info: {}\n", up_to_nul({driver.bus_info, sizeof driver.bus_info}));
  for (const auto& [name, index] : wanted) {
    std::uint64_t count = 0;
    std::memcpy(&count, &counts[index * sizeof count], sizeof count);
    text += fmt::format("{}: {}\n", name, count);
  }
  return text;
}

void read_bit_errors(const input::FileTree& tree, NodeReading& node) {
  // A function may also have hundreds of partitions or representors. They lack the counts, and have longer names.
  constexpr std::size_t kMostAsked = 4;
  std::vector<std::string> names = tree.list(device_folder(node.identity.device) + "/device/net");
  std::erase_if(names, [](const std::string& name) { return contains(name, "."); });
  std::ranges::stable_sort(names, {}, &std::string::size);
  names.resize(std::min(names.size(), kMostAsked));
  for (const std::string& name : names) {
    const PhyStatistics statistics =
        statistics_in(tree.read(std::string(kStatisticsFolder) + name).value_or(""), node.identity.pci);
    if (statistics.empty()) continue;
    node.signal_of(PhyStatistics::kPort) = statistics.reading();
    return;
  }
}

}  // namespace ibwhy::host

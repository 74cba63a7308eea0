// Stand-ins for GUIDs, GIDs, and IP and MAC addresses.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "model/address.hpp"

namespace ibwhy::anonymize {

// Numbers things from 1. Those seen before `settle` are numbered in their order, so that ties break as before.
template <typename Key>
class Numbering {
 public:
  std::uint64_t operator()(const Key& key) { return numbers_.try_emplace(key, numbers_.size() + 1).first->second; }
  bool contains(const Key& key) const { return numbers_.contains(key); }
  void settle() {
    std::uint64_t next = 0;
    for (auto& entry : numbers_) entry.second = ++next;
  }

 private:
  std::map<Key, std::uint64_t> numbers_;
};

// Is shown every address once, then settled. Only its answers after that count.
class AddressStandIns {
 public:
  void settle();

  Guid guid(Guid original);
  // For hex digits with or without "0x", if they are 16 or spell a known GUID.
  std::optional<std::string> hex_guid(std::string_view word);
  // For an IPv4 or IPv6 address, a GID, a GUID in groups, or a hardware address.
  std::optional<std::string> address(std::string_view text);
  // For the hex digits of a MAC address or a GUID. Whatever stands between them stays.
  std::string hardware(std::string_view spelt);

 private:
  std::optional<std::string> ipv4(const std::string& text);
  std::optional<std::string> ipv6(const std::string& text);
  std::uint64_t interface_id(std::uint64_t tail);

  bool is_settled_ = false;
  std::map<std::uint64_t, std::uint64_t> guids_;
  std::set<std::uint64_t> interface_ids_;  // of GIDs; which GUID each holds is open until all are known
  std::uint64_t highest_guid_ = std::uint64_t{0x02a0} << 48U;  // locally administered, so no maker's
  Numbering<std::uint32_t> ipv4_;
  Numbering<std::uint64_t> prefixes_;
  Numbering<std::string> hardware_;
};

}  // namespace ibwhy::anonymize

// What a fake node's registers hold. Fields are placed by the offsets of mstflint's layout files, and share no code
// with the scan's decoders. A switch is a Quantum-2: two ports to a cage, and local ports that are odd and run
// backwards.
#pragma once

#include <cmath>
#include <optional>

#include "support/fake_bytes.hpp"
#include "support/fake_fabric.hpp"

namespace ibwhy::fake {

inline constexpr double kDay = 86'400;

inline Phy& phy_of(Node& node, int port) {
  const auto [entry, is_new] = node.registers.ports.try_emplace(port);
  if (is_new) entry->second.run_for(kDay);
  return entry->second;
}

// As if it had had these rates ever since its counters were cleared.
inline void set_rates(Phy& phy, double raw, double effective = 0, double symbol = 0) {
  const double age = phy.seconds;
  phy.raw_ber = raw;
  phy.effective_ber = effective;
  phy.symbol_ber = symbol;
  phy.seconds = phy.raw_errors = phy.effective_errors = phy.symbol_errors = 0;
  phy.run_for(age);
}

inline int cage_of(const Node& node, int port) { return node.is_switch() ? (port + 1) / 2 : port; }

// Makes every switch a Quantum-2 and every adapter a ConnectX-7, with registers and HDR links.
inline Fabric with_registers(Fabric fabric, std::size_t switch_ports = 64) {
  for (Node& node : fabric.nodes) {
    node.device_id = node.is_switch() ? 0xd2f2 : 0x1021;
    node.firmware_minor = 40;
    node.registers.are_offered = true;
    if (node.is_switch()) node.ports.resize(std::max<std::size_t>(node.ports.size(), switch_ports + 1));
    for (Port& port : node.ports) {
      port.active.extended_speed = 4;
      port.enabled.extended_speed = 7;
    }
  }
  return fabric;
}

class RegisterAgent {
 public:
  using Status = std::optional<int>;  // none: no answer

  explicit RegisterAgent(Node& node) : node_(node), registers_(node.registers) {}

  Status answer(std::uint64_t id, std::uint8_t* data) {
    if (!registers_.are_offered) return 0x0c;
    if (registers_.need_key) return std::nullopt;
    if (id >= 0x9000) return answer_on_cooling(id, data);
    if ((id == 0x500a && !registers_.has_port_map) || (id == 0x504a && !registers_.has_labels)) return kNoSuchRegister;
    const int port = port_named_in(data);
    if (port < 1 || port >= std::ssize(node_.ports)) return kBadParameter;
    switch (id) {
      case 0x5002: return put_lanes(data);
      case 0x5008: return put_counters(port, data[3] & 0x3f, data + 8);
      case 0x500a: put(data + 2, 2, port); return 0;
      case 0x5031: return put_page(port, data);
      case 0x503e: put_bins(data); return 0;
      case 0x504a:
        put(data + 2, 2, cage_of(node_, port));
        data[6] = static_cast<std::uint8_t>(2 - (port % 2));
        return 0;
      default: return kNoSuchRegister;
    }
  }

 private:
  static constexpr int kBusy = 0x01;
  static constexpr int kNoSuchRegister = 0x14;
  static constexpr int kBadParameter = 0x1c;
  static constexpr int kBins = 8;

  int port_named_in(const std::uint8_t* data) const {
    using enum Registers::Numbering;
    const bool is_infiniband_number = (data[2] & 0xc0U) != 0;
    if (is_infiniband_number && (!node_.is_switch() || registers_.numbering == OnlyLocal)) return 0;
    if (!node_.is_switch() || (is_infiniband_number && registers_.numbering == Both)) return data[1];
    if (registers_.dense_ports > 0) return registers_.dense_ports + 1 - data[1];
    return data[1] % 2 == 1 ? (129 - data[1]) / 2 : 0;
  }

  Phy phy(int port) const {
    if (registers_.ports.contains(port)) return registers_.ports.at(port);
    Phy sound;
    sound.run_for(kDay);
    return sound;
  }

  bool is_up(int port) const { return port < std::ssize(node_.ports) && node_.ports[port].peer; }
  static std::uint64_t whole(double number) { return static_cast<std::uint64_t>(number); }
  static void put_signed(std::uint8_t* at, double number) {
    put(at, 2, static_cast<std::uint16_t>(std::lround(number)));
  }

  static void put_rate(std::uint8_t* at, double errors, double bits) {
    const int magnitude = errors < 1 ? 255 : -static_cast<int>(std::floor(std::log10(errors / bits)));
    put(at + 2, 1, magnitude);
    put(at + 3, 1, errors < 1 ? 15 : std::lround(errors / bits * std::pow(10.0, magnitude)));
  }

  Status put_counters(int port, int group, std::uint8_t* body) {
    if (registers_.ports.contains(port) && registers_.ports[port].busy_answers-- > 0) return kBusy;
    const Phy counted = is_up(port) ? phy(port) : Phy{};
    const double bits = counted.seconds * Phy::kBitsPerSecond;
    if (group == 0x23) {
      constexpr double kBlockBits = 2720;
      for (int bin = 0; bin < kBins && bits > 0; ++bin)
        put(body + (8L * bin), 8, whole(bits / kBlockBits * std::pow(counted.raw_errors / bits * kBlockBits, bin)));
      return 0;
    }
    put(body, 8, whole(counted.seconds * 1000));
    put(body + 0x08, 8, whole(std::fmod(bits, 0x1p64)));
    put(body + 0x10, 8, whole(counted.symbol_errors));
    put(body + 0x18, 8, whole(counted.raw_errors));
    for (int lane = 0; lane < 4; ++lane) put(body + 0x20 + (8L * lane), 8, whole(counted.raw_errors / 4));
    put_rate(body + 0x60, counted.raw_errors, bits);
    put_rate(body + 0x64, counted.effective_errors, bits);
    put_rate(body + 0x68, counted.symbol_errors, bits);
    put(body + 0x7c, 8, whole(counted.effective_errors));
    return group == 0x16 ? 0 : kBadParameter;
  }

  static void put_bins(std::uint8_t* data) {
    data[5] = kBins;
    for (int bin = 0; bin < kBins; ++bin) put(data + 0x10 + (4L * bin), 4, bin << 16 | bin);
  }

  Status put_lanes(std::uint8_t* data) const {
    if (!registers_.first_lane) return kNoSuchRegister;
    data[3] = 4;
    for (int lane = 0; lane < 4; ++lane)
      data[5 + (4 * lane)] = static_cast<std::uint8_t>(*registers_.first_lane + lane);
    return 0;
  }

  Status put_page(int port, std::uint8_t* data) const {
    std::uint8_t* page = data + 8;
    switch (data[7]) {
      case 0:
        page[4] = is_up(port) ? 3 : 2;
        put(page + 0x1c, 2, phy(port).fec_mode);
        return 0;
      case 1:
        put(page + 4, 4, is_up(port) ? 0 : 57);
        std::ranges::copy(std::string_view(is_up(port) ? "No issue was observed" : "Signal not detected"), page + 0xc);
        return 0;
      case 3: put_module(port, (data[4] & 0x60U) != 0 && registers_.gives_microwatts, page); return 0;
      case 6: put(page + 4, 4, phy(port).down_reason); return 0;
      default: return kBadParameter;
    }
  }

  void put_module(int port, bool is_in_microwatts, std::uint8_t* page) const {
    const int cage = cage_of(node_, port);
    const Module module = registers_.modules.contains(cage) ? registers_.modules.at(cage) : Module{};
    page[4] = static_cast<std::uint8_t>(module.type << 4);
    if (module.type == 4) return;
    const std::string serial = module.serial.empty() ? fmt::format("{}-{}", node_.name, cage) : module.serial;
    std::ranges::copy(fmt::format("{:16}{:16}", "Lumen", "LX-400-SR4"), page + 0x14);
    std::ranges::copy(fmt::format("{:16.16}", serial), page + 0x3c);
    if (module.type == 3) return;
    const auto light = [&](double dbm) { return is_in_microwatts ? 1000 * std::pow(10, dbm / 10) : dbm; };
    const std::vector<std::pair<int, double>> values{{0x4c, module.celsius * 256},
                                                     {0x4e, 32900},
                                                     {0x80, 80 * 256},
                                                     {0x82, -5 * 256},
                                                     {0x84, 36300},
                                                     {0x86, 29700},
                                                     {0x88, light(4)},
                                                     {0x8a, light(-6)},
                                                     {0x8c, light(4)},
                                                     {0x8e, light(-4)},
                                                     {0x90, 6500},
                                                     {0x92, 1500}};
    for (const auto& [offset, value] : values) put_signed(page + offset, value);
    page[0x9e] = 0x1f;
    const int own_half = node_.is_switch() ? (port - 1) % 2 : registers_.first_lane.value_or(0) / 4;
    for (int lane = 0; lane < (node_.is_switch() || registers_.first_lane ? 8 : 4); ++lane) {
      const int owner = node_.is_switch() ? (2 * cage) - 1 + (lane / 4) : port;
      const bool is_lit = is_up(owner) && (node_.is_switch() || lane / 4 == own_half);
      put_signed(page + 0x50 + (2L * lane), light(is_lit ? phy(owner).received_dbm.at(lane % 4) : -40));
      put_signed(page + 0x60 + (2L * lane), light(phy(owner).sent_dbm.at(lane % 4)));
      put_signed(page + 0x70 + (2L * lane), 3700);
    }
  }

  Status answer_on_cooling(std::uint64_t id, std::uint8_t* data) const {
    constexpr int kSlowestRpm = 3000;
    const std::vector<int>& fans = registers_.fan_rpm;
    if (id == 0x900a) {
      put_signed(data + 6, registers_.celsius * 8);
      put_signed(data + 0xe, 105 * 8);
      return 0;
    }
    if (fans.empty()) return kNoSuchRegister;
    unsigned slow = 0;
    for (std::size_t fan = 0; fan < fans.size(); ++fan) slow |= fans[fan] < kSlowestRpm ? 1U << fan : 0;
    if (id == 0x9001) put(data + 4, 2, (1U << fans.size()) - 1);
    if (id == 0x9003) put(data + 6, 2, (data[0] & 0xfU) < fans.size() ? fans[data[0] & 0xfU] : 0);
    if (id == 0x9007) put(data, 2, slow);
    return 0;
  }

  Node& node_;
  Registers& registers_;
};

}  // namespace ibwhy::fake

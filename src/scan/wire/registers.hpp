// Requests for the registers of Mellanox's firmware. Some registers clear what they hold if a bit in the request says
// so, even on a Get. A request can therefore only be one of those below, and holds nothing but what selects a reading.
#pragma once

#include <cstdint>

#include "scan/wire/datagram.hpp"

namespace ibwhy::scan {

// An adapter takes only local numbers, which are its InfiniBand numbers. A switch's two numberings differ.
struct PortAddress {
  int number = 0;
  bool is_local = true;
};

enum class CounterGroup : std::uint8_t { ErrorRates = 0x16, Histogram = 0x23 };
// Reading other pages may clear a module's latched flags.
enum class Page : std::uint8_t { State = 0, Diagnosis = 1, Module = 3, LinkDown = 6 };

class RegisterRequest {
 public:
  static RegisterRequest counters(PortAddress port, CounterGroup group);  // PPCNT
  static RegisterRequest page(PortAddress port, Page page);               // PDDR
  static RegisterRequest module_in_microwatts(PortAddress port);          // PDDR
  static RegisterRequest histogram_bins(PortAddress port);                // PPHCR
  static RegisterRequest infiniband_number(int local_port);               // PLIB
  static RegisterRequest panel_label(int local_port);                     // PLLP
  static RegisterRequest module_lanes(int local_port);                    // PMLP
  static RegisterRequest chip_temperature();                              // MTMP
  static RegisterRequest fans_present();                                  // MFCR
  static RegisterRequest fan_speed(int fan);                              // MFSM
  static RegisterRequest fans_out_of_range();                             // FORE

  Query query() const;
  // The register in an answered reply, or null if the reply is about something else than was asked.
  const std::uint8_t* register_in(const std::uint8_t* data) const;

 private:
  RegisterRequest(std::uint16_t id, std::uint32_t index, std::uint32_t index_mask)
      : id_(id), index_(index), index_mask_(index_mask) {}

  std::uint16_t id_;
  std::uint32_t index_;       // the register's first word
  std::uint32_t index_mask_;  // its bits that select, and that a reply repeats
  std::uint8_t page_ = 0;
  bool is_in_microwatts_ = false;
};

}  // namespace ibwhy::scan

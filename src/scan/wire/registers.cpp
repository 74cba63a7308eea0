// The ids and fields are those of register_access_table.adb in mstflint.
#include "scan/wire/registers.hpp"

#include "scan/wire/bytes.hpp"

namespace ibwhy::scan {
namespace {

constexpr std::uint16_t kPmlp = 0x5002;
constexpr std::uint16_t kPpcnt = 0x5008;
constexpr std::uint16_t kPlib = 0x500a;
constexpr std::uint16_t kPddr = 0x5031;
constexpr std::uint16_t kPphcr = 0x503e;
constexpr std::uint16_t kPllp = 0x504a;
constexpr std::uint16_t kMfcr = 0x9001;
constexpr std::uint16_t kMfsm = 0x9003;
constexpr std::uint16_t kFore = 0x9007;
constexpr std::uint16_t kMtmp = 0x900a;

constexpr std::uint32_t kLocalPortMask = 0x00ff3000;
constexpr std::uint32_t kPortMask = kLocalPortMask | 0xc000U;
constexpr std::uint32_t kGroupMask = 0x3f;
constexpr std::uint32_t kSensorMask = 0xfff;
constexpr std::uint32_t kFanMask = 0x0f000000;

// No chip has a port above 255, so the field's upper bits stay zero.
std::uint32_t index_of(PortAddress port) {
  return (static_cast<std::uint32_t>(port.number) & 0xffU) << 16U | (port.is_local ? 0 : 0x4000U);
}

}  // namespace

RegisterRequest RegisterRequest::counters(PortAddress port, CounterGroup group) {
  return {kPpcnt, index_of(port) | static_cast<std::uint32_t>(group), kPortMask | kGroupMask};
}

RegisterRequest RegisterRequest::page(PortAddress port, Page page) {
  RegisterRequest request{kPddr, index_of(port), kPortMask};
  request.page_ = static_cast<std::uint8_t>(page);
  return request;
}

RegisterRequest RegisterRequest::module_in_microwatts(PortAddress port) {
  RegisterRequest request = page(port, Page::Module);
  request.is_in_microwatts_ = true;
  return request;
}

RegisterRequest RegisterRequest::histogram_bins(PortAddress port) { return {kPphcr, index_of(port), kPortMask}; }
RegisterRequest RegisterRequest::infiniband_number(int local_port) {
  return {kPlib, index_of({local_port}), kLocalPortMask};
}
RegisterRequest RegisterRequest::panel_label(int local_port) { return {kPllp, index_of({local_port}), kLocalPortMask}; }
RegisterRequest RegisterRequest::module_lanes(int local_port) {
  return {kPmlp, index_of({local_port}), kLocalPortMask};
}
RegisterRequest RegisterRequest::chip_temperature() { return {kMtmp, 0, kSensorMask}; }
RegisterRequest RegisterRequest::fans_present() { return {kMfcr, 0, 0}; }
RegisterRequest RegisterRequest::fans_out_of_range() { return {kFore, 0, 0}; }

RegisterRequest RegisterRequest::fan_speed(int fan) {
  return {kMfsm, static_cast<std::uint32_t>(fan) << 24U & kFanMask, kFanMask};
}

Query RegisterRequest::query() const {
  constexpr std::uint8_t kMicrowatts = 0x20;
  std::vector<std::uint8_t> data(kRegisterAt);  // no key, and the first block
  for (const unsigned shift : {24U, 16U, 8U, 0U}) data.push_back(static_cast<std::uint8_t>(index_ >> shift));
  data.insert(data.end(), {is_in_microwatts_ ? kMicrowatts : std::uint8_t{0}, 0, 0, page_});
  return {kRegister, id_, std::move(data)};
}

const std::uint8_t* RegisterRequest::register_in(const std::uint8_t* data) const {
  const std::uint8_t* read = data + kRegisterAt;
  const bool is_as_asked = (word(read) & index_mask_) == index_ && (id_ != kPddr || bits(read + 4, 7, 0) == page_);
  return is_as_asked ? read : nullptr;
}

}  // namespace ibwhy::scan

#include "scan/wire/datagram.hpp"

#include <infiniband/mad.h>

#include <algorithm>

namespace ibwhy::scan {
namespace {

constexpr std::uint16_t kPermissiveLid = 0xffff;
constexpr std::size_t kKeyBytes = 8;

std::uint32_t field(const Mad& mad, MAD_FIELDS which, int offset = 0) {
  return mad_get_field(const_cast<std::uint8_t*>(mad.data()), offset, which);
}

void set_directed_route(Mad& mad, const DirectedRoute& route) {
  std::array<std::uint8_t, kMostHops + 1> path{};
  const std::size_t hops = std::min(route.size(), kMostHops);
  std::copy_n(route.begin(), hops, path.begin() + 1);
  mad_set_field(mad.data(), 0, IB_DRSMP_HOPCNT_F, static_cast<std::uint32_t>(hops));
  mad_set_field(mad.data(), 0, IB_DRSMP_DRSLID_F, kPermissiveLid);
  mad_set_field(mad.data(), 0, IB_DRSMP_DRDLID_F, kPermissiveLid);
  mad_set_array(mad.data(), 0, IB_DRSMP_PATH_F, path.data());
}

// A register's first word only selects. Of the rest a request keeps the page and the unit of light, so the bits that
// clear counters (0x4[31] of PPCNT) or a highest temperature (0x8[30] of MTMP) cannot leave this program.
void keep_only_selectors(Mad& mad) {
  constexpr std::size_t kSecondWordAt = IB_VENDOR_RANGE1_DATA_OFFS + kRegisterAt + 4;
  constexpr std::array<std::uint8_t, 4> kKept{0x20, 0, 0, 0x07};
  for (std::size_t index = 0; kSecondWordAt + index < mad.size(); ++index)
    mad.at(kSecondWordAt + index) &= index < kKept.size() ? kKept.at(index) : 0;
}

void erase_key_at(Mad& mad, std::size_t offset) { std::fill_n(mad.data() + offset, kKeyBytes, 0); }

}  // namespace

int version_of(MadClass kind) { return kind == MadClass::Administration ? 2 : 1; }

std::size_t data_offset(MadClass kind) {
  switch (kind) {
    case MadClass::Administration: return IB_SA_DATA_OFFS;
    case MadClass::Mellanox: return IB_VENDOR_RANGE1_DATA_OFFS;
    default: static_assert(IB_PC_DATA_OFFS == IB_SMP_DATA_OFFS); return IB_SMP_DATA_OFFS;
  }
}

Mad encode_get(const Query& query, const DirectedRoute& route, std::uint64_t m_key) {
  const MadClass kind = query.attribute.kind;
  Mad mad{};
  mad_set_field(mad.data(), 0, IB_MAD_BASEVER_F, 1);
  mad_set_field(mad.data(), 0, IB_MAD_MGMTCLASS_F, static_cast<std::uint32_t>(kind));
  mad_set_field(mad.data(), 0, IB_MAD_CLASSVER_F, version_of(kind));
  mad_set_field(mad.data(), 0, IB_MAD_METHOD_F, IB_MAD_METHOD_GET);
  mad_set_field(mad.data(), 0, IB_MAD_ATTRID_F, query.attribute.id);
  mad_set_field(mad.data(), 0, IB_MAD_ATTRMOD_F, query.modifier);
  if (is_smp(kind)) mad_set_field64(mad.data(), 0, IB_MAD_MKEY_F, m_key);
  if (kind == MadClass::SubnetDirected) set_directed_route(mad, route);
  if (kind == MadClass::Administration) mad_set_field64(mad.data(), 0, IB_SA_COMPMASK_F, query.components);
  std::ranges::copy(query.data, mad.data() + data_offset(kind));
  if (kind == kRegister.kind && query.attribute.id == kRegister.id) keep_only_selectors(mad);
  return mad;
}

Address address_of(MadClass kind, const Destination& destination) {
  if (kind == MadClass::SubnetDirected) return {.lid = kPermissiveLid};
  if (kind == MadClass::SubnetByLid) return {.lid = destination.lid.value};
  return {destination.lid.value, destination.service_level, 1, IB_DEFAULT_QP1_QKEY};
}

Header header_of(const Mad& mad) {
  const auto kind = static_cast<MadClass>(field(mad, IB_MAD_MGMTCLASS_F));
  return {
      .kind = kind,
      .is_get_response = field(mad, IB_MAD_RESPONSE_F) != 0 && field(mad, IB_MAD_METHOD_F) == IB_MAD_METHOD_GET,
      .status = static_cast<std::uint16_t>(
          field(mad, kind == MadClass::SubnetDirected ? IB_DRSMP_STATUS_F : IB_MAD_STATUS_F)),
      .transaction =
          static_cast<std::uint32_t>(mad_get_field64(const_cast<std::uint8_t*>(mad.data()), 0, IB_MAD_TRID_F)),
      .attribute = static_cast<std::uint16_t>(field(mad, IB_MAD_ATTRID_F)),
      .modifier = field(mad, IB_MAD_ATTRMOD_F),
  };
}

void set_transaction(Mad& mad, std::uint32_t transaction) {
  mad_set_field64(mad.data(), 0, IB_MAD_TRID_F, transaction);
}

Address redirected_address(const Mad& reply, const Address& asked) {
  const auto offset = static_cast<int>(data_offset(header_of(reply).kind));
  const auto lid = static_cast<std::uint16_t>(field(reply, IB_CPI_REDIRECT_LID_F, offset));
  return {
      .lid = lid != 0 ? lid : asked.lid,
      .service_level = static_cast<std::uint8_t>(field(reply, IB_CPI_REDIRECT_SL_F, offset)),
      .queue_pair = field(reply, IB_CPI_REDIRECT_QP_F, offset),
      .q_key = field(reply, IB_CPI_REDIRECT_QKEY_F, offset),
  };
}

void erase_keys(Mad& mad, const Header& asked) {
  constexpr std::size_t kAdministrationKeyAt = 36;
  constexpr std::size_t kManagerKeyAt = IB_SMP_DATA_OFFS + 8;
  erase_key_at(mad, asked.kind == MadClass::Administration ? kAdministrationKeyAt : Header::kBytes);
  if (!is_smp(asked.kind)) return;
  if (asked.attribute == kPortInfo.id) erase_key_at(mad, IB_SMP_DATA_OFFS);
  if (asked.attribute == kManagerInfo.id) erase_key_at(mad, kManagerKeyAt);
}

}  // namespace ibwhy::scan

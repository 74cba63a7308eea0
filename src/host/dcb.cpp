#include "host/dcb.hpp"

#include <linux/dcbnl.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "os/descriptor.hpp"

namespace ibwhy::host {
namespace {

constexpr std::uint8_t kSelectsByDscp = 5;  // IEEE_8021QAZ_APP_SEL_DSCP, which older headers lack

struct DcbRequest {
  nlmsghdr header;
  dcbmsg message;
  nlattr attribute;
  std::array<char, IFNAMSIZ> name;
};

// What `bytes` lacks of it is zero.
template <typename Struct>
Struct struct_at(std::string_view bytes) {
  Struct value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

std::vector<std::string_view> attributes_in(std::string_view bytes, int type) {
  std::vector<std::string_view> found;
  while (bytes.size() >= sizeof(nlattr)) {
    const auto attribute = struct_at<nlattr>(bytes);
    if (attribute.nla_len < sizeof attribute || attribute.nla_len > bytes.size()) break;
    if ((attribute.nla_type & NLA_TYPE_MASK) == type)
      found.push_back(bytes.substr(sizeof attribute, attribute.nla_len - sizeof attribute));
    bytes.remove_prefix(std::min<std::size_t>(bytes.size(), NLA_ALIGN(attribute.nla_len)));
  }
  return found;
}

// A card trusts DSCP for as long as its table maps any DSCP value to a priority.
Trust trust_in(std::string_view table) {
  const auto is_by_dscp = [](std::string_view entry) { return struct_at<dcb_app>(entry).selector == kSelectsByDscp; };
  return std::ranges::any_of(attributes_in(table, DCB_ATTR_IEEE_APP), is_by_dscp) ? Trust::Dscp : Trust::Pcp;
}

}  // namespace

std::optional<std::string> ask_for_dcb(const std::string& interface) {
  constexpr std::size_t kReplyBytes = 16384;
  DcbRequest request{.header = {.nlmsg_len = sizeof request, .nlmsg_type = RTM_GETDCB, .nlmsg_flags = NLM_F_REQUEST},
                     .message = {.dcb_family = AF_UNSPEC, .cmd = DCB_CMD_IEEE_GET},
                     .attribute = {.nla_len = sizeof(nlattr) + IFNAMSIZ, .nla_type = DCB_ATTR_IFNAME}};
  interface.copy(request.name.data(), request.name.size() - 1);
  const os::Descriptor kernel(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE));
  if (!kernel.is_open() || ::send(kernel.get(), &request, sizeof request, 0) < 0) return std::nullopt;
  std::string reply(kReplyBytes, '\0');
  const ssize_t got = ::recv(kernel.get(), reply.data(), reply.size(), MSG_DONTWAIT);  // it answers within the send
  return got < 0 ? std::nullopt : std::optional(reply.substr(0, static_cast<std::size_t>(got)));
}

void set_from_dcb_reply(InterfaceReading& interface, std::string_view reply) {
  constexpr std::size_t kHeaderBytes = sizeof(nlmsghdr) + sizeof(dcbmsg);
  if (reply.size() < kHeaderBytes || struct_at<nlmsghdr>(reply).nlmsg_type != RTM_GETDCB) return;
  for (const std::string_view settings : attributes_in(reply.substr(kHeaderBytes), DCB_ATTR_IEEE)) {
    for (const std::string_view pfc : attributes_in(settings, DCB_ATTR_IEEE_PFC))
      interface.pfc_priorities = struct_at<ieee_pfc>(pfc).pfc_en;
    for (const std::string_view table : attributes_in(settings, DCB_ATTR_IEEE_APP_TABLE))
      interface.trust = trust_in(table);
  }
}

}  // namespace ibwhy::host

// The breadth-first walk that finds nodes and links.
//
// A link to a node that is new is taken at once. One to a GUID that is known is only a claim until the known node,
// asked what lies behind that port, names the claimant. Claims left over are for `settle_claims`.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "scan/steps/survey.hpp"

namespace ibwhy::scan {

// What answered behind a port.
struct Claim {
  Guid guid;
  int port = 0;

  bool operator==(const Claim&) const = default;
};

class Walk {
 public:
  explicit Walk(Survey& survey) : survey_(survey) {}

  void start(const NodeInfo& local);
  // Each of these asks its further questions through the survey's courier.
  void on_node_info(PortRef from, const NodeInfo& info, Duration delay);
  void add_node(PortRef from, const NodeInfo& info, Duration delay);
  void connect(PortRef one, PortRef other);  // parting either from any other peer
  void read_port(PortRef port);

  std::vector<std::uint32_t> nodes_with(Guid guid) const;
  std::map<PortRef, Claim>& claims() { return claims_; }
  bool is_full() const { return is_full_; }

 private:
  std::uint32_t append(const NodeInfo& info);
  void explore(PortRef entry, const NodeInfo& info);
  void read_switch(std::uint32_t node);
  void on_port_info(PortRef port, const std::uint8_t* data);
  void read_fdr10(PortRef port);
  void look_behind(PortRef port);
  void confirm_silence(PortRef port);
  bool join_known_node(PortRef from, const NodeInfo& info);
  void disconnect(PortRef port);

  Survey& survey_;
  std::unordered_multimap<std::uint64_t, std::uint32_t> by_guid_;
  std::map<PortRef, Claim> claims_;
  std::size_t port_count_ = 0;
  bool is_full_ = false;
};

// Decides for each claim whether it is a twin, a cable that moved during the scan, or neither.
void settle_claims(Survey& survey, Walk& walk);

}  // namespace ibwhy::scan

// Tells whether a message is about InfiniBand or RoCE, which most do not say themselves.
#pragma once

#include <map>
#include <set>
#include <string>

#include "model/observation.hpp"
#include "model/port.hpp"

namespace ibwhy::join {

class Cluster;

class LinkLayers {
 public:
  LinkLayers() = default;
  explicit LinkLayers(const Cluster& cluster);

  // From the nearest that shows any: its own fields, its adapter, its host, its input, all inputs. Unknown where that
  // shows both.
  LinkLayer of(const Fields& fields, const std::string& input) const;
  bool has_ethernet() const { return everywhere_.contains(LinkLayer::Ethernet); }

 private:
  using Layers = std::set<LinkLayer>;

  void note(LinkLayer layer, const std::string& host, const std::string& input);
  void note_ports(const Cluster& cluster);
  void note_message(const Observation& message);

  std::map<std::pair<std::string, std::string>, Layers> by_adapter_;  // the host's key, and a device or PCI address
  std::map<std::string, Layers> by_host_;
  std::map<std::string, Layers> by_input_;
  Layers everywhere_;
};

}  // namespace ibwhy::join

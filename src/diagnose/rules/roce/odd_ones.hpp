// Finds the port whose setting differs: from the same port of similar hosts, or else from its twins in its host.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/rules/machines.hpp"

namespace ibwhy::diagnose {

struct SettingValue {
  int rank = 0;       // of two values that are equally common, the higher is taken to be the one that was meant
  std::string words;  // to follow "has": "an RDMA MTU of 4096"

  auto operator<=>(const SettingValue&) const = default;
};

struct PortSetting {
  const Machine* machine = nullptr;
  const HostPort* port = nullptr;  // null for an interface that no input ties to a port
  std::string interface;
  SettingValue value;
  Source source;
};

struct OddSetting {
  const PortSetting* setting = nullptr;
  SettingValue usual;
  std::string comparison;  // "7 of 8 similar ports in the host have ..."
  bool is_clear = false;   // that this one is the exception
};

std::vector<OddSetting> find_odd_ones(const std::vector<PortSetting>& settings);

// It accuses the adapter and not its cable, and has the details `value`, `usual` and `interface`.
Candidate about_setting(const std::string& symptom, const OddSetting& odd, Aspect aspect, const Context& context);

}  // namespace ibwhy::diagnose

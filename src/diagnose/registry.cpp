#include "diagnose/rule.hpp"

namespace ibwhy::diagnose {

// Each is defined in the file of its family of faults, under rules/.
void find_logged_faults(const Context& context, Results& results);
void locate_failed_pairs(const Context& context, Results& results);
void find_link_errors(const Context& context, Results& results);
void find_flapping_links(const Context& context, Results& results);
void find_lossy_links(const Context& context, Results& results);
void find_degraded_links(const Context& context, Results& results);
void find_dead_links(const Context& context, Results& results);
void find_manager_faults(const Context& context, Results& results);
void find_duplicates(const Context& context, Results& results);
void find_route_faults(const Context& context, Results& results);
void find_setting_mismatches(const Context& context, Results& results);
void find_unusable_adapters(const Context& context, Results& results);
void find_obstacles_to_programs(const Context& context, Results& results);
void find_host_port_faults(const Context& context, Results& results);
void find_slow_host_ports(const Context& context, Results& results);
void find_hosts_short_of_ports(const Context& context, Results& results);
void find_degraded_pcie_links(const Context& context, Results& results);
void find_pcie_errors(const Context& context, Results& results);
void find_mixed_firmware(const Context& context, Results& results);
void find_signal_faults(const Context& context, Results& results);
void check_cabling(const Context& context, Results& results);
void note_unchecked(const Context& context, Results& results);

const std::vector<Rule>& all_rules() {
  static const std::vector<Rule> rules{
      find_logged_faults,
      locate_failed_pairs,
      find_link_errors,
      find_flapping_links,
      find_lossy_links,
      find_degraded_links,
      find_dead_links,
      find_manager_faults,
      find_duplicates,
      find_route_faults,
      find_setting_mismatches,
      find_unusable_adapters,
      find_obstacles_to_programs,
      find_host_port_faults,
      find_slow_host_ports,
      find_hosts_short_of_ports,
      find_degraded_pcie_links,
      find_pcie_errors,
      find_mixed_firmware,
      find_signal_faults,
      check_cabling,
      note_unchecked,
  };
  return rules;
}

}  // namespace ibwhy::diagnose

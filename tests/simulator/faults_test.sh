#!/usr/bin/env bash
# Plants one fault at a time in a simulated fabric, and expects the program to name that part and no other.
# shellcheck source=tests/simulator/common.sh
source "$(dirname "$0")/common.sh"

managed_fabric() {
  start_fabric "$@"
  sim_start_manager
}

start_fabric
expect "no manager has run" "sm.missing*" "$(alarms scan)"
sim_configure_once
expect "the manager has left" "sm.missing*" "$(alarms scan)"

managed_fabric
sim_command 'PerformanceSet "leaf02"[19] PortCounters.PortXmitWait=2000000000'
sim_command 'PerformanceSet "leaf02"[1] PortCounters.LinkDownedCounter=2'
expect "a busy fabric, under every check" healthy "$(alarms scan --routes --probe=20)"
expect "a trace" "*leaf02*spine0*leaf04*" "$(ibwhy trace cn004 cn012)"
expect "an adapter that is not there" "*-C*" "$(ibwhy scan -C mlx9_9)"
ibwhy scan --record "$WORK/recording" -y 0x5ec2e75ec2e7 >/dev/null
expect "a recording has exchanges" "ibwhy recording 1?port *?ffff:0:*" "$(head -n 3 "$WORK/recording")"
expect "a recording has no key" 0 "$(grep -c 5ec2e75ec2e7 "$WORK/recording")"

sim_command 'PerformanceSet "leaf03"[20] PortCounters.SymbolErrorCounter=7000'
sim_command 'PerformanceSet "cn008"[1] PortCounters.PortRcvRemotePhysicalErrors=300'
expect "errors, and their victim" "link.errors leaf03/20 spine02/3" "$(alarms scan)"

managed_fabric
sim_command 'Error "cn007" 100'
expect "a silent host" "link.silent *leaf03/1*" "$(alarms scan)"
expect "who was behind it" "*cn007*" "$(ibwhy scan)"

managed_fabric
sim_command 'Error "leaf03" 100'
expect "a hung switch, and the hosts that it hides" "node.silent leaf03" "$(alarms scan --expect-nodes 'cn[001-012]')"
expect "their names" "*3 adapters behind it (cn?007-009?)*" "$(ibwhy scan)"

managed_fabric '/"leaf02"\[20\]\|"spine02"\[2\]/s/4xEDR/1xEDR/'
expect "a narrow link" "link.degraded leaf02/20 spine02/2" "$(alarms scan)"

managed_fabric
sim_command 'Guid "cn005" 0x0002c903000000b0'
expect "two adapters with one GUID" "guid.duplicate *cn0*" "$(alarms scan)"

managed_fabric
sim_command 'Error "leaf01"[19] 30'
sim_command 'Error "spine01"[1] 30'
expect "a lossy uplink" "link.* leaf01/19 spine01/1" "$(alarms scan --probe=100)"

# These probes would take minutes. The recording, which has no name yet, shows when they have begun.
has_begun_to_probe() {
  [[ -n $(find "/proc/$scan/fd" -lname "$WORK/*" -exec find -L {} -maxdepth 0 -size +1000k \; 2>/dev/null) ]]
}
managed_fabric '/"leaf02"\[20\]\|"spine02"\[2\]/s/4xEDR/1xEDR/'
(sim_exec env --default-signal=INT "$IBWHY" scan --probe=100000 --record "$WORK/mads" >"$WORK/report" 2>&1) &
scan=$!
sim_wait_for probes has_begun_to_probe
kill -INT "$scan"
wait "$scan" || true
expect "what is known at Ctrl-C" "*link.degraded*interrupted*" "$(cat "$WORK/report")"

finish

#!/bin/bash
# The commands that need a fabric, on the simulator.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"
source "$(dirname "$0")/../../scripts/lib/simulator.sh"
sim_is_installed || exit 77

start_fabric() {
  sim_fat_tree 2 2 3 >fabric.net
  trap sim_stop EXIT
  sim_start fabric.net
  sim_start_manager
}

live() { sim_run "$IBWHY" "$1" --config /dev/null "${@:2}"; }

test_list_and_trace_agree_live_and_from_a_snapshot() {
  start_fabric
  exits 0 live scan --routes --save "$PWD/saved"
  exits 0 live list links --format csv
  has out cn006
  mv out listed
  exits 0 ibwhy list links saved --format csv
  same listed out
  exits 0 live trace cn002 cn006
  has out spine0
  exits 0 ibwhy trace cn002 cn006 saved
  has out spine0
  exits 0 ibwhy trace cn002 cn006 saved --anonymize
  lacks out cn006
  exits 3 ibwhy trace cn002 cn999 saved
  has err cn999
}

# The simulator has no vendor registers.
test_a_live_list_says_why_it_is_empty() {
  start_fabric
  exits 3 live list cables
  has err 'no node told of its modules'
  exits 3 live list ports --interval 0.1
  has err 'no port told its bit error rates'
  is_empty out
}

test_a_plan_among_the_inputs_is_the_baseline() {
  start_fabric
  printf 'From,From Port,To,To Port\ncn001,1,leaf01,1\ncn002,1,leaf01,9\ncn003,1,leaf01,3\n' >plan.csv
  exits 1 live scan "$PWD/plan.csv"
  has out cabling.moved
  exits 3 ibwhy explain plan.csv
}

test_old_errors_are_no_alarm_over_an_interval_or_a_job() {
  start_fabric
  sim_command 'PerformanceSet "leaf02"[19] PortCounters.SymbolErrorCounter=900'
  exits 1 live scan
  exits 0 live scan --interval 0.2
  exits 0 live run -- true
  lacks err 'only this host'
}

run_tests

#!/bin/bash
# What the scheduler's states of nodes change in a report.
# shellcheck disable=SC2317 # functions are called through `exits`
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"
command -v jq >/dev/null || { echo "needs jq" && exit 77; }
TESTS=$(realpath "$(dirname "$0")/..")
SCANS=$TESTS/golden/inputs/scans

# nodes ROW...: as NODE|STATE|REASON, with no times.
nodes() { printf '%s\n' 'NODELIST|STATE|REASON' "$@" >sinfo.txt; }

# The scan in which yew07 has gone, and the one before it.
lose_a_host() {
  cp "$SCANS/healthy.json" before.json
  jq -c -L "$TESTS/findings" 'include "edits"; an_hour_later | del(view.former_peers)
    | port("leaf03"; 1).status = {state: "down", physical: "polling"}' "$SCANS/silent-host.json" >now.json
}
judged() { ibwhy explain now.json --since before.json sinfo.txt --verbose "$@"; }

test_a_host_that_is_known_to_be_off_is_a_note_with_its_reason() {
  lose_a_host
  for state in 'down*' drained 'idle~' 'reboot^' 'idle#'; do
    nodes "yew[06-07]|$state|new DIMM"
    exits 0 judged
    has out '(link.down)'
    has out 'This is no alarm'
    has out 'for the reason "new DIMM" (sinfo.txt:2)'
  done
  exits 0 ibwhy explain now.json sinfo.txt --expect-nodes 'yew[01-12]'
  has out 'yew07 is missing'
  exits 0 ibwhy explain "$SCANS/silent-host.json" sinfo.txt
}

test_it_stays_an_alarm_while_it_may_be_running_jobs() {
  lose_a_host
  for row in 'yew07|alloc*|none' 'yew07|idle*|none' 'yew07|draining*|new DIMM' 'yew07|mixed@|none' 'yew08|down|x'; do
    nodes "$row"
    judged >out && fail "no alarm for $row"
    has out '1. '
    lacks out 'no alarm'
  done
  nodes 'yew07|down|old' 'yew07|idle|none'
  if judged >out; then fail "inputs that disagree excused it"; fi
}

test_a_host_that_the_hook_drained_stays_a_warning() {
  lose_a_host
  nodes 'yew07|drained|ibwhy: The link at mlx5_0 port 1 was in use and is down'
  exits 1 judged
  lacks out 'state=resume'
}

test_being_off_explains_no_fault_of_a_switch_or_an_uplink() {
  nodes 'yew[01-12]|down*|power work'
  exits 2 ibwhy explain "$SCANS/hung-switch.json" sinfo.txt
  exits 2 ibwhy explain "$SCANS/unlinked.json" --since "$SCANS/healthy.json" sinfo.txt
}

test_the_cause_of_a_failed_job_is_never_a_note() {
  lose_a_host
  nodes 'yew07|down*|Not responding'
  exits 0 judged
  sed 's/teak/yew/g' "$TESTS/golden/inputs/logs/nccl-one-peer.out" >pairs.out
  echo '[rank3]: Watchdog caught collective operation timeout: WorkNCCL(SeqNum=7, OpType=ALLREDUCE, Timeout(ms)=600000) ran for 600031 milliseconds before timing out.' >timeout.out
  printf '%s\n' 'JobID|State|NodeList' '7|COMPLETED|yew07' '8|NODE_FAIL|yew[05-08]' >sacct.txt
  for input in pairs.out timeout.out sacct.txt; do
    judged "$input" --format json >out || true
    jq -e 'any(.findings[]; .id == "link.down" and .severity != "info")' out >/dev/null || fail "$input: it is no alarm"
  done
  echo '9|COMPLETED|yew07' >>sacct.txt
  exits 0 judged sacct.txt
}

test_a_host_that_left_in_the_managers_log_is_a_note_too() {
  local start='Mar 04 02:17:03 000001 [1A2B] 0x02 ->'
  for card in 1 2; do
    echo "$start osm_spst_rcv_process: Switch 0x2c9020041700$card leaf$card port 7 changed state from ACTIVE to DOWN"
    echo "$start drop_mgr_remove_port: Removed port with GUID:0x0002c9030000007$card" \
      "LID range [$card, $card] of node:yew07 HCA-$card"
  done >opensm.log
  nodes 'yew07|idle|none'
  exits 1 ibwhy explain opensm.log sinfo.txt
  nodes 'yew07|idle~|none'
  exits 0 ibwhy explain opensm.log sinfo.txt
  has out 'This is no alarm'
}

test_a_message_in_a_reason_is_no_fault_of_the_fabric() {
  nodes 'yew07|drained|NHC: check_hw_ib: No IB port mlx5_0 is ACTIVE (LinkUp 100 Gb/sec).'
  exits 0 ibwhy explain "$SCANS/healthy.json" sinfo.txt
  exits 2 ibwhy explain sinfo.txt
  has out 'on yew07'
}

test_the_schedulers_output_alone_is_never_healthy() {
  nodes 'yew[01-12]|idle|none'
  echo 'REASON               USER      TIMESTAMP           NODELIST' >reasons.txt
  printf '%s\n' 'JobID|State|NodeList' '7|COMPLETED|yew07' >sacct.txt
  for input in sinfo.txt reasons.txt sacct.txt; do
    exits 3 ibwhy explain "$input" --save saved.json
    has out 'shows nothing of the fabric'
    exits 3 ibwhy explain saved.json
    exits 0 ibwhy explain "$input" "$SCANS/healthy.json"
  done
}

# drained_host REASON [TIME]
drained_host() {
  sound_host root
  mkdir -p root/proc/sys/kernel
  echo cn012 >root/proc/sys/kernel/hostname
  printf '%s\n' 'NodeName=n12 Arch=x86_64' '   NodeAddr=cn012 NodeHostName=cn012' '   State=IDLE+DRAIN Weight=1' \
    "   Reason=$1 [root@${2:-2020-03-04T02:17:09}]" >node.txt
}
checked() { ibwhy host --root root node.txt "$@"; }

test_a_node_that_the_hook_drained_is_offered_for_resuming_once_it_is_sound() {
  drained_host 'ibwhy: Too few ports are up critical likely link.down'
  exits 0 checked
  has out 'scontrol update nodename=n12 state=resume'
  exits 2 checked --expect-ports 2
  has out 'the scheduler has n12 as drained'
  lacks out 'resume'
  exits 3 checked absent.log
  lacks out 'resume'
  echo 150 >root/sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error
  exits 1 checked
  lacks out 'resume'
}

test_no_other_drained_node_is() {
  drained_host 'cable on order'
  exits 0 checked
  lacks out 'resume'
  drained_host 'ibwhy: A rail is down' 2099-03-04T02:17:09
  exits 0 checked
  lacks out 'resume'
  # The port that it was drained for looks unused to a check that expects nothing.
  drained_host 'ibwhy: Too few ports are up critical likely link.down'
  local port=root/sys/class/infiniband/mlx5_0/ports/2
  cp -r "${port%2}1" "$port"
  echo '1: DOWN' >"$port/state"
  echo '2: Polling' >"$port/phys_state"
  echo 0xffff >"$port/lid"
  echo 0x0 >"$port/sm_lid"
  exits 0 checked
  lacks out 'resume'
}

test_a_scan_offers_the_command_only_for_a_fault_that_the_fabric_shows() {
  nodes 'yew07|drained|ibwhy: The PCIe link is narrow critical likely pcie.degraded'
  exits 0 ibwhy explain "$SCANS/healthy.json" sinfo.txt --verbose
  has out 'ssh yew07 ibwhy host'
  lacks out 'state=resume'
  nodes 'yew07|drained|ibwhy: The link is down critical likely link.down'
  exits 0 ibwhy explain "$SCANS/healthy.json" sinfo.txt --verbose
  has out 'nodename=yew07 state=resume'
}

test_a_node_that_is_off_need_not_answer_a_check_of_many() {
  sound_host root
  ibwhy host --root root --save answer.json >/dev/null
  mkdir bin
  printf '#!/bin/bash\necho "cn1: %s"\n' "\$(cat '$PWD/answer.json')" >bin/clush
  chmod +x bin/clush
  nodes 'cn2|idle~|none' 'cn3|idle*|none'
  PATH=$PWD/bin:$PATH exits 0 ibwhy host --nodes 'cn[1-2]' sinfo.txt
  has out 'cn2, which the scheduler has out of service'
  PATH=$PWD/bin:$PATH exits 3 ibwhy host --nodes 'cn[1-3]' sinfo.txt
  has out 'cn3'
}

test_anonymising_hides_names_and_reasons_and_keeps_the_verdict() {
  lose_a_host
  printf '%s\n' 'NODELIST|HOSTNAMES|STATE|REASON' 'oak7|yew07|down|ask secretary' >sinfo.txt
  printf '%s\n' 'JobID|User|Partition|State|NodeList' '7|someone|hidden|COMPLETED|yew[01-03],elm1' >sacct.txt
  exits 0 judged sacct.txt --anonymize --save saved.json
  has out 'This is no alarm'
  if grep -E 'yew|oak|elm|secretary|someone|hidden"' out saved.json; then fail "a name was left"; fi
  nodes 'yew[05-07,09]|down|x'
  exits 0 judged --anonymize
}

run_tests

#!/bin/bash
# Which of several readings is believed, what counts as repaired, and what a report says that it checked.
INPUTS=$(realpath "$(dirname "$0")/../golden/inputs")
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# mlxlink PROMPT [SYMBOL_RATE]
mlxlink() {
  printf '%s\n' "$1 mlxlink -d mlx5_0" '' 'Operational Info' '----------------' 'State : Active' 'Speed : IB-HDR' \
    'Width : 4x' '' 'Troubleshooting Info' '--------------------' 'Status Opcode : 0' \
    'Recommendation : No issue was observed'
  (($# > 1)) || return 0
  printf '%s\n' '' 'Physical Counters and BER Info' '------------------------------' "Symbol BER : $2" \
    'Raw Physical BER : 2E-9'
}

# ibstat STATE PHYSICAL_STATE RATE
ibstat() {
  printf '%s\n' 'root@oak1:~# ibstat' "CA 'mlx5_0'" '  Node GUID: 0xb8cef60300440a10' '  Port 1:' "    State: $1" \
    "    Physical state: $2" "    Rate: $3" '    Base lid: 41' '    SM lid: 1' '    Port GUID: 0xb8cef60300440a10' \
    '    Link layer: InfiniBand'
}

gives() {
  local got
  got=$(jq -c "$1" out)
  [[ $got == "$2" ]] || fail "$1 is $got, wanted $2"
}

test_the_later_error_rate_of_a_session_is_believed() {
  { mlxlink 'root@oak1:~#' 3E-7 && mlxlink 'root@oak1:~#' 15E-255; } >mended
  exits 0 ibwhy explain mended --format json
  gives '[.findings[].id]' '["fault.gone"]'
  { mlxlink 'root@oak1:~#' 15E-255 && mlxlink 'root@oak1:~#' 3E-7; } >broken
  exits 2 ibwhy explain broken
}

test_a_bad_error_rate_stands_where_nothing_newer_is_known() {
  { mlxlink 'root@oak1:~#' 3E-7 && mlxlink 'root@oak1:~#'; } >not-asked-again
  exits 2 ibwhy explain not-asked-again
  { mlxlink '$' 3E-7 && mlxlink '$' 15E-255; } >perhaps-two-hosts
  exits 2 ibwhy explain perhaps-two-hosts
  mlxlink 'root@oak1:~#' 3E-7 | tee a >z
  mlxlink 'root@oak1:~#' 15E-255 >m
  exits 2 ibwhy explain a m
  exits 2 ibwhy explain m z
}

test_a_clean_reading_of_another_host_or_from_an_earlier_mail_mends_nothing() {
  { ibstat Active LinkUp 200 | sed '1s/.*/$ ibstat/' && mlxlink '$' 3E-7 && mlxlink '$' 15E-255; } >unnamed
  exits 2 ibwhy explain unnamed
  { mlxlink 'root@localhost:~#' 3E-7 && mlxlink 'root@localhost:~#' 15E-255; } >local
  exits 2 ibwhy explain local
  { mlxlink 'root@oak1:~#' 3E-7 && mlxlink 'root@oak1:~#' 15E-255 | sed 's/^/> /'; } >reply
  exits 2 ibwhy explain reply
  { ibstat Down Polling 10 && echo 'From: the operator' && ibstat Active LinkUp 200; } >unmarked-reply
  exits 2 ibwhy explain unmarked-reply
  { mlxlink 'root@oak1:~#' 3E-7 && mlxlink 'root@oak1:~#' 15E-255; } | sed 's/^/> /' >quoted-session
  exits 0 ibwhy explain quoted-session
}

test_what_is_not_available_mends_nothing() {
  local healthy=$INPUTS/tools/mlxlink-healthy.txt
  sed '/^Status Opcode/s/: .*/: 15/' "$healthy" >bad-status
  sed '/^Status Opcode/s/: .*/: 1023/' "$healthy" | cat bad-status - >status
  exits 1 ibwhy explain status
  sed '/^Rx Power/s/: .*/: -20,-20,-20,-20 [-9.5..4]/' "$healthy" >dark
  sed '/^Rx Power/s/: .*/: N\/A/' "$healthy" | cat dark - >light
  exits 1 ibwhy explain light
  cat bad-status dark "$healthy" >mended
  exits 0 ibwhy explain mended
}

test_a_snapshot_hides_no_paste_that_may_be_newer() {
  sound_host root
  echo 'b8ce:f603:0044:0a10' >root/sys/class/infiniband/mlx5_0/node_guid
  ibstat Down Polling 10 | sed 1d >down
  exits 0 ibwhy host --root root --save check.json
  exits 2 ibwhy explain check.json down --save both.json
  exits 2 ibwhy explain both.json
  exits 0 ibwhy host --root root down --save with-paste.json
  exits 0 ibwhy explain with-paste.json
}

test_of_two_saved_pastes_the_later_is_believed() {
  mlxlink 'root@oak1:~#' 3E-7 | ibwhy explain --save - >bad.json
  mlxlink 'root@oak1:~#' 15E-255 | ibwhy explain --save - >clean.json
  jq '.now.views[].saved.seconds += 3600' bad.json >bad-later.json
  jq '.now.views[].saved.seconds += 60' clean.json >clean-later.json
  exits 0 ibwhy explain bad.json clean-later.json
  exits 2 ibwhy explain bad-later.json clean-later.json
}

test_the_later_state_of_a_session_is_believed() {
  { ibstat Down Polling 10 && ibstat Active LinkUp 200; } >mended
  exits 0 ibwhy explain mended
  has out 'no fault found in 1 host, 1 adapter'
  has out 'was down earlier in the input, and is active in its last reading'
  { ibstat Active LinkUp 200 && ibstat Down Polling 10; } >broken
  exits 2 ibwhy explain broken
}

test_the_later_pcie_link_of_a_session_is_believed() {
  sed 's/x4 (downgraded)/x16 (ok)/' "$INPUTS/tools/lspci.txt" >wide
  cat "$INPUTS/tools/lspci.txt" wide >mended
  exits 0 ibwhy explain mended
  cat wide "$INPUTS/tools/lspci.txt" >broken
  exits 1 ibwhy explain broken --format json
  gives '[.findings[].id]' '["pcie.degraded"]'
}

test_a_newer_topology_outranks_an_old_scan() {
  jq '(.now.views[0].nodes[].ports[] | select(.port == 8) | .status.rate) = "1xEDR" | del(.. | .enabled?)' \
    "$INPUTS/scans/healthy.json" >scan.json
  sed 's/Tue Mar  4 03:00:00 2025/Mon Mar  4 03:00:00 2058/' "$INPUTS/tools/ibnetdiscover-whole.txt" >newer
  sed 's/Tue Mar  4 03:00:00 2025/Sun Mar  4 03:00:00 2018/' "$INPUTS/tools/ibnetdiscover-whole.txt" >older
  exits 0 ibwhy explain scan.json newer
  exits 1 ibwhy explain scan.json older
}

test_only_the_same_measurement_shows_a_repair() {
  { ibstat Active LinkUp 200 && mlxlink 'root@oak1:~#' 3E-7; } | ibwhy explain --save - >before.json
  ibstat Active LinkUp 200 >state
  exits 2 ibwhy explain state --since before.json --format json
  gives '[.findings[] | .id, .confidence]' '["link.signal","likely"]'
  mlxlink 'root@oak1:~#' 15E-255 >rate
  exits 0 ibwhy explain rate --since before.json --format json
  gives '[.findings[].id]' '["fault.gone"]'
}

test_every_misplaced_cable_gets_its_move() {
  local host
  for host in {0..129}; do
    printf 'oak%03d,1,leaf1,%d\n' "$host" $((host + 1)) >>as-built.csv
    printf 'oak%03d,1,leaf1,%d\n' "$host" $(((host + 7) % 130 + 1)) >>plan.csv
  done
  for host in {130..199}; do printf 'oak%03d,1,leaf1,%d\n' "$host" $((host + 1)) | tee -a as-built.csv >>plan.csv; done
  jq -Rn '[inputs | split(",")] as $rows | {about: "ibwhy-snapshot", version: 2, now: {views: [{coverage: "subnet", nodes: (
    [{identity: {type: "switch", guid: "0x1", description: "leaf1"}}] + [$rows[] | {
      identity: {type: "adapter", guid: "0x1\(.[3])", description: "\(.[0]) mlx5_0"},
      ports: [{port: 1, peer: {node: 0, port: (.[3] | tonumber)}}]}])}]}}' as-built.csv >fabric.json
  sed -i '1i from,port,to,port' plan.csv
  exits 1 ibwhy explain fabric.json --baseline plan.csv --format json
  gives '[.findings[].evidence[] | select(.text | startswith("move the cable"))] | length' 130
  exits 1 ibwhy explain fabric.json --baseline plan.csv
  has out 'and 122 more (--verbose shows all)'
}

test_a_message_that_pdsh_wrapped_is_read_in_a_large_log_too() {
  seq -f 'Jun  9 11:00:00 head1 crond[7]: tick %g' 20000 >chatter
  printf 'oak2: %s\n' '[oak2][[902,1],7][connect/btl_openib_connect_oob.c:490:qp_cre' \
    'ate_one] error creating qp errno says Cannot allocate memory' >wrapped
  cat chatter wrapped chatter >large
  exits 2 ibwhy explain wrapped
  exits 2 ibwhy explain large
}

test_a_report_says_what_it_checked() {
  ibstat Active LinkUp 200 >state
  exits 0 ibwhy explain state
  has out 'Checked: the state and rate of 1 port'
  quiet_log >log
  exits 0 ibwhy explain log
  has out 'Checked: 1 log'
  mlxlink 'root@oak1:~#' 15E-255 >rate
  exits 0 ibwhy explain state rate --format json
  gives .checked '{"port_state":1,"rate":1,"signal":1,"diagnosis":1}'
}

test_cables_and_ports_are_listed_from_saved_output() {
  exits 0 ibwhy list cables "$INPUTS/tools/mlxlink-bad.txt" --format csv
  has out ',Mellanox,MFS1S00-H010V,MT2200XX00417,51,-12.6,'
  exits 0 ibwhy list cables "$INPUTS/tools/mlxlink-bad.txt" --anonymize
  lacks out MT2200XX00417
  exits 0 ibwhy list ports "$INPUTS/tools/ibdiagnet2.db_csv"
  [[ $(sed -n 2p out) == leaf01*3.0e-05* && $(tail -n 1 out) == *'not read'* ]] || fail 'not the worst first'
}

test_ports_are_listed_with_their_rates_since_an_earlier_reading() {
  sed 's/: 1440.2$/: 1500.2/; s/: 51840000$/: 51850000/' "$INPUTS/tools/mlxlink-bad.txt" >later
  exits 0 ibwhy list ports later --format json
  has out '"symbol_period": "since clearing"'
  exits 0 ibwhy list ports later --since "$INPUTS/tools/mlxlink-bad.txt" --format json
  has out '"symbol_period": "recent"'
}

run_tests

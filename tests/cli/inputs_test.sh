#!/bin/bash
# What the program makes of good, bad and mixed inputs.
# shellcheck disable=SC2317 # functions are called through `exits`
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"

test_the_exit_status_is_the_verdict() {
  quiet_log >quiet
  fatal_log >fatal
  exits 0 ibwhy explain quiet
  exits 2 ibwhy explain <fatal
  exits 3 ibwhy explain quiet absent
  has out 'absent cannot be read'
  exits 2 ibwhy explain absent fatal
}

test_useless_inputs_are_never_healthy() {
  : >empty
  mkdir hollow
  echo 'Dear all, the canteen is closed on Friday.' >prose
  seq 100000 | gzip | tail -c +20 >noise
  for input in empty hollow; do
    exits 3 ibwhy explain "$input"
    has out "$input is empty"
  done
  for input in prose noise; do
    exits 3 ibwhy explain "$input"
    has out "$input is of no known kind"
  done
}

test_input_past_a_limit_is_a_gap_that_names_it() {
  mkdir -p "deep$(printf '/d%.0s' {1..70})"
  { printf 'From: a@example.org\nSubject: help\nMIME-Version: 1.0\nContent-Transfer-Encoding: base64\n\n' && seq 1000001; } >mail
  seq -f 'Mar  4 02:17:03 cn%.0f kernel: mlx4_core 0000:3b:00.0: Internal error detected:' 25001 >messages
  exits 2 ibwhy explain --format json deep mail messages
  has out 'limit of 64 folders'
  has out '1,000,000 lines'
  has out '25,000 of one kind'
}

test_unknown_members_are_a_gap_only_if_nothing_else_is_there() {
  mkdir logs
  echo 'Dear all' | tee logs/a >logs/b
  exits 3 ibwhy explain logs
  has out 'holds nothing of a known kind'
  quiet_log >logs/messages
  exits 0 ibwhy explain logs
  has out '2 files of no known kind'
}

test_a_sosreport_yields_its_logs_and_its_sysfs() {
  sound_host sos
  mkdir -p sos/var/log
  echo 65535 >sos/sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error
  fatal_log | gzip >sos/var/log/messages.1.gz
  tar czf sos.tgz sos
  for input in sos sos.tgz; do
    exits 2 ibwhy explain "$input" --format json
    has out adapter.fatal
    has out link.errors
  done
}

test_a_window_passes_over_other_messages() {
  fatal_log >log
  exits 0 ibwhy explain log --from 'Mar 4 03:00'
  has out 'messages before'
  exits 2 ibwhy explain log --from 'Mar 4 02:00' --until 'Mar 4'
}

test_a_window_is_in_local_time_whatever_the_log_uses() {
  export TZ=EAST-2
  for stamp in 2025-03-04T02:17:03+02:00 2025-03-04T00:17:03Z 'Mar  4 02:17:03'; do
    fatal_log_at "$stamp" >log
    exits 2 ibwhy explain log --from '2025-03-04 02:00' --until '2025-03-04 02:30'
    exits 2 ibwhy explain log --from '2025-03-04T00:00Z' --until '2025-03-04T00:30Z'
    exits 0 ibwhy explain log --until '2025-03-04 01:00'
  done
}

test_an_unusable_baseline_is_loud() {
  quiet_log >log
  exits 3 ibwhy explain log --baseline log
  has out 'the baseline log shows no cabling'
  has err 'the baseline log shows no cabling'
}

test_since_and_save_share_a_file_that_need_not_exist() {
  sound_host root
  local counter=root/sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error
  check() { ibwhy host --root root --since last.json --save last.json; }
  exits 0 check
  echo 5000 >"$counter"
  exits 2 check
  has out link.errors
  exits 1 check
}

test_the_gaps_of_an_earlier_run_are_over() {
  sound_host root
  echo '{"about":"ibwhy-snapshot","vers' >last.json
  exits 3 ibwhy host --root root --since last.json --save last.json
  has out 'cut short'
  exits 0 ibwhy host --root root --since last.json --save last.json
}

test_a_snapshot_in_a_jobs_output_cannot_end_a_fault() {
  sound_host root
  echo 'Mar  4 02:17:03 cn012 kernel: mlx5_0: Port: 1 Link DOWN' >messages
  ibwhy host --root root --save - | sed 's/^/cn012: /; s/"time":{[^}]*},"nodes"/"nodes"/' >answers
  exits 0 ibwhy explain messages answers
  { echo 'Epoch 1 done' && cat answers; } >job.out
  exits 0 ibwhy explain job.out
  exits 2 ibwhy explain messages job.out
}

test_a_snapshot_in_an_archive_is_cited_by_its_place() {
  ibwhy explain <(fatal_log) --save - >saved
  tar czf case.tgz saved
  exits 2 ibwhy explain case.tgz
  has out '(case.tgz/saved, citing /dev/fd/'
}

test_our_own_report_is_no_log() {
  local format
  mkdir logs
  for format in text json html markdown prometheus; do
    exits 2 ibwhy explain <(fatal_log) --format $format --output logs/$format
    exits 3 ibwhy explain logs/$format
    has out "logs/$format is ibwhy's own report"
  done
  exits 3 ibwhy explain logs
  gzip logs/text
  quiet_log >logs/messages
  exits 0 ibwhy explain logs
  has out "5 reports of ibwhy's own in logs"
  { ibwhy explain logs && fatal_log; } >job.out
  exits 2 ibwhy explain job.out
}

test_a_log_after_a_snapshot_is_read() {
  sound_host root
  { ibwhy host --root root --save - && fatal_log; } >both
  ibwhy explain both >out || true
  has out adapter.fatal
}

test_nodes_that_a_launcher_lost_are_a_gap() {
  local node complaint
  for node in cn1 cn2; do
    sound_host $node
    echo "0002:c903:0011:223${node#cn}" >$node/sys/class/infiniband/mlx5_0/node_guid
    echo "0x1${node#cn}" >$node/sys/class/infiniband/mlx5_0/ports/1/lid
    echo "$node: $(ibwhy host --root $node --save -)"
  done >answers
  exits 0 ibwhy explain answers --expect-nodes 'cn[1-2]'
  exits 3 ibwhy explain answers --expect-nodes 'cn[1-3]'
  has out cn3
  for complaint in 'pdsh@head: cn3: ssh exited with exit code 255' 'clush: cn3: command timeout' \
    'srun: error: cn3: task 2: Exited with exit code 2'; do
    { echo "$complaint" && cat answers; } >mixed
    exits 3 ibwhy explain mixed
    has out 'failed to answer: cn3'
  done
}

test_a_failed_scan_keeps_the_earlier_reading() {
  sound_host root
  exits 0 ibwhy host --root root --save last.json
  cp last.json copy
  exits 3 ibwhy scan -C absent --since last.json --save last.json
  same last.json copy
}

test_an_acknowledgement_holds_until_it_expires() {
  fatal_log >log
  exits 2 ibwhy explain log --format json
  local key
  key=$(grep -o '"adapter.fatal:[^"]*"' out | head -n 1)
  acknowledge_until() { printf '[[acknowledge]]\nkey = %s\nreason = "card on order"\nexpires = %s\n' "$key" "$1" >config; }
  acknowledge_until 2999-01-01
  exits 0 "$IBWHY" explain log --config config
  acknowledge_until 2001-01-01
  exits 2 "$IBWHY" explain log --config config
}

test_offenders_are_listed_from_logs_and_from_their_snapshot() {
  local day
  for day in 04 09 17; do fatal_log_at "2025-03-${day}T10:00:00+00:00"; done >log
  exits 2 ibwhy explain log --save saved.json
  has out 'keeps failing: 3 incidents'
  exits 0 ibwhy list offenders log --format csv
  has out '3,yes,'
  mv out listed
  exits 0 ibwhy list offenders saved.json --format csv
  same listed out
  exits 3 ibwhy list offenders
  has err 'name the logs'
  exits 3 ibwhy list offenders log --format ibnetdiscover
}

run_tests

#!/bin/bash
# The file of --since F --save F: what it keeps, what harms it, and `forget`.
DATA=$(realpath "$(dirname "$0")/../data")
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

check() { ibwhy host --root oak --since last.json --save last.json "$@"; }
set_errors() { echo "$1" >oak/sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error; }

burst() {
  sound_host oak
  mkdir -p oak/proc/sys/kernel
  echo quercus7 >oak/proc/sys/kernel/hostname
  exits 0 check
  set_errors 50
  exits 1 check
}

test_a_burst_stays_an_alarm_until_the_command_in_the_report_ends_it() {
  burst
  exits 1 check
  exits 1 ibwhy explain last.json --format json
  jq -e '.findings[0].since' out >/dev/null || fail "it does not say since when"
  read -ra command < <(jq -r '.findings[0].next_steps[] | match("sudo ibwhy forget.*").string' out)
  exits 0 ibwhy "${command[@]:2}"
  has out 'Forgot link.errors'
  exits 0 ibwhy explain last.json
  exits 0 check
}

test_since_alone_reads_a_history_and_leaves_it() {
  burst
  cp last.json kept.json
  exits 1 ibwhy host --root oak --since last.json
  same last.json kept.json
}

test_a_plain_snapshot_starts_no_history() {
  sound_host oak
  exits 0 ibwhy host --root oak --save plain.json
  lacks plain.json '"start"'
  exits 3 ibwhy forget plain.json oak
  has err 'holds no history'
}

test_a_file_that_is_cut_short_costs_one_run_and_keeps_what_is_whole() {
  burst
  truncate -s -200 last.json
  cp last.json cut.json
  exits 3 ibwhy forget last.json quercus7
  same last.json cut.json
  exits 1 check --format json
  jq -e '.gaps | length > 0' out >/dev/null || fail "no gap"
  exits 1 check --format json
  jq -e '.gaps == [] and .findings[0].id == "link.errors"' out >/dev/null || fail "the gap stayed, or the fault went"
}

test_a_file_of_a_newer_release_is_not_replaced() {
  burst
  sed -i 's/"version":[0-9]*/"version":99/' last.json
  cp last.json newer.json
  exits 3 check
  has err 'a newer release'
  same last.json newer.json
}

test_a_file_of_version_one_opens_as_an_empty_history() {
  sound_host oak
  cp "$DATA/snapshot-v1.json" last.json
  check --format json >out || true
  jq -e '.gaps == []' out >/dev/null || fail "it has a gap"
  jq -e '.history.start and (.history.events | length == 0)' last.json >/dev/null || fail "no history was begun"
}

test_a_history_of_version_two_opens_whole() {
  local wanted='[["link.down","critical",true],["link.errors","warning",true]]'
  exits 2 ibwhy explain "$DATA/history-v2.json" --format json --save again.json
  [[ $(jq -c '[.findings[] | select(.severity != "info") | [.id, .severity, has("since")]]' out) == "$wanted" ]] ||
    fail "other alarms than $wanted"
  [[ $(jq -c '.history | [.faults, .events, .unseen] | map(length)' again.json) == '[2,2,1]' ]] || fail "it lost entries"
}

test_forget_changes_nothing_unless_it_knows_every_name() {
  burst
  cp last.json kept.json
  exits 3 ibwhy forget last.json quercus7 quercus8
  has err "remembers nothing of 'quercus8'"
  same last.json kept.json
  exits 0 ibwhy forget last.json 'quercus[1-9]'
}

test_a_history_that_a_job_has_printed_is_not_believed() {
  burst
  exits 1 check
  { quiet_log && cat last.json; } >job.out
  exits 0 ibwhy explain job.out
}

test_an_anonymised_history_keeps_its_faults_and_no_names() {
  burst
  exits 1 check
  exits 1 ibwhy explain last.json --anonymize --save shared.json
  exits 1 ibwhy explain shared.json -v
  for name in quercus 0002c90300112230 last.json; do
    lacks shared.json "$name"
    lacks out "$name"
  done
}

run_tests

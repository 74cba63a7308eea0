#!/bin/bash
# Time zones and the window of --from and --until, on logs and on their snapshots.
# shellcheck disable=SC2317 # functions are called through `exits`
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"

BERLIN=CET-1CEST,M3.5.0,M10.5.0/3
ZONES=(UTC0 "$BERLIN" 'PST8PDT,M3.2.0,M11.1.0' 'ACST-9:30ACDT,M10.1.0,M4.1.0/3')

# A card fails twice within minutes if the second line is on Berlin's clock, and hours apart on the others.
mixed_log() {
  fatal_log_at "2025-$1-04T10:00:00+00:00"
  fatal_log_at "2025-$1-04 $2"
}

# same_in_every_zone STATUS ARGUMENT...: each report is the one in the file "wanted".
same_in_every_zone() {
  local zone
  for zone in "${ZONES[@]}"; do
    TZ=$zone exits "$1" "$IBWHY" explain "${@:2}" --format json
    [[ -f wanted ]] || cp out wanted
    same wanted out
  done
}

test_a_snapshot_replays_in_the_zone_of_its_making() {
  { mixed_log 01 11:05:00 && mixed_log 07 12:05:00; } >log
  TZ=$BERLIN exits 2 ibwhy explain log --save saved.json
  has out '2025-01-04 11:00:00'
  same_in_every_zone 2 saved.json --config /dev/null
  TZ=${ZONES[2]} exits 2 ibwhy explain saved.json
  has out '2025-01-04 11:00:00'
  has saved.json '"zone":3600'
  has saved.json '"zone":7200'
}

test_a_snapshot_with_no_zone_is_read_in_the_zone_of_its_reader() {
  mixed_log 07 12:05:00 >log
  TZ=$BERLIN exits 2 ibwhy explain log --save saved.json
  exits 2 ibwhy explain saved.json --format json
  mv out wanted
  sed -i 's/,"zone":[0-9]*//g' saved.json
  lacks saved.json '"zone"'
  TZ=$BERLIN exits 2 ibwhy explain saved.json --format json
  same wanted out
}

test_an_acknowledgement_expires_on_the_clock_of_the_snapshot() {
  fatal_log >log
  TZ=$BERLIN exits 2 ibwhy explain log --save saved.json --format json
  local key
  key=$(grep -o '"adapter.fatal:[^"]*"' out | head -n 1)
  acknowledge_for() {
    printf '[[acknowledge]]\nkey = %s\nreason = "on order"\nexpires = "%s"\n' "$key" "$(TZ=$BERLIN date -d "$1" '+%F %T')" >config
    rm -f wanted
  }
  acknowledge_for '30 minutes'
  same_in_every_zone 0 saved.json --config config
  acknowledge_for '30 minutes ago'
  same_in_every_zone 2 saved.json --config config
}

# snapshot_agrees STATUS OPTION...: the file "log" and its snapshot give the same findings, counts and times.
snapshot_agrees() {
  local input
  ibwhy explain log --save saved.json >/dev/null || true
  for input in log saved.json; do
    exits "$1" ibwhy explain "$input" "${@:2}" --format json
    grep -oE '"(id|severity|title|count|first_seen|last_seen)": [^,]*' out >"$input.said" || true
  done
  same log.said saved.json.said
}

test_the_window_applies_to_a_snapshot_as_to_its_log() {
  { fatal_log_at 2025-03-04T02:17:03+00:00 && fatal_log_at 'Mar 10 08:00:00'; } >log
  snapshot_agrees 0 --from 2025-03-20
  snapshot_agrees 0 --until '2025-03-04 02:17:02'
  snapshot_agrees 2 --until '2025-03-04 02:17:03'
  snapshot_agrees 2 --from 'Mar 5'
  snapshot_agrees 0 --from 2025-03-05 --until 2025-03-09
  echo '[   81.000000] ib_mthca 0000:07:00.0: Catastrophic error detected: internal parity error' >>log
  snapshot_agrees 2 --from 2025-03-20
}

test_repeats_across_an_edge_keep_their_share() {
  for minute in 00 10 20 30 40; do fatal_log_at "Mar  4 02:$minute:00"; done >log
  ibwhy explain log --save saved.json >/dev/null || true
  exits 2 ibwhy explain saved.json --from 'Mar 4 02:15' --format json
  has out 'the count is an estimate'
  has out '"count": 3, "first_seen": "--03-04T02:40:00"'
  snapshot_agrees 2 --from 'Mar 4 02:40'
  snapshot_agrees 2 --from 'Mar 4 02:00'
  lacks out 'the count is an estimate'
  exits 3 ibwhy explain saved.json --from 'Mar 4 02:11' --until 'Mar 4 02:12'
  has out 'give the log itself'
  sed -i '2,4d' log
  snapshot_agrees 0 --from 'Mar 4 02:05' --until 'Mar 4 02:35'
  snapshot_agrees 2 --until 'Mar 4 02:35'
}

test_the_window_applies_to_a_failure_that_the_catalog_lacks() {
  printf 'Mar  %s 02:17:03 cn012 kernel: mlx5_core 0000:07:00.0: the frobnicator failed\n' 4 6 >log
  snapshot_agrees 0 --from 'Mar 7'
  snapshot_agrees 3 --from 'Mar 5'
  printf 'Mar  4 02:17:03 cn012 kernel: mlx5_core 0000:07:00.0: the frob%s failed\n' {g..z}{g..h} >log
  snapshot_agrees 0 --from 'Mar 7'
  snapshot_agrees 3 --from 'Mar 3'
  has out 'more lines'
}

test_a_typed_time_is_on_the_clock_of_the_snapshot() {
  fatal_log_at 2025-07-04T10:00:00+00:00 >log
  TZ=$BERLIN exits 2 ibwhy explain log --save saved.json
  same_in_every_zone 2 saved.json --config /dev/null --from '2025-07-04 11:59'
  rm wanted
  same_in_every_zone 0 saved.json --config /dev/null --from '2025-07-04 12:01'
}

test_a_reading_outside_the_window_gives_way_only_to_one_inside() {
  sound_host root
  mkdir root/dev
  echo '3,1,81000000,-;ib_mthca 0000:07:00.0: Catastrophic error detected: internal parity error' >root/dev/kmsg
  echo '1: DOWN' >root/sys/class/infiniband/mlx5_0/ports/1/state
  exits 2 ibwhy host --root root --save saved.json
  exits 2 ibwhy explain saved.json --until '1h ago'
  sound_host root
  rm -r root/dev
  exits 0 ibwhy host --root root --save earlier.json
  sed -i -E 's/("time":\{"seconds":)[0-9.e+]+/\11700000000/g' earlier.json
  exits 2 ibwhy explain earlier.json saved.json
  exits 0 ibwhy explain earlier.json saved.json --until '1h ago'
  has out '1 reading in saved.json'
}

test_the_earlier_reading_may_lie_before_the_window() {
  sound_host root
  exits 0 ibwhy host --root root --save earlier.json
  sed -i -E 's/("time":\{"seconds":)[0-9.e+]+/\11700000000/g' earlier.json
  echo 40 >root/sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error
  exits 0 ibwhy host --root root --save later.json
  exits 1 ibwhy explain later.json --since earlier.json --from '1h ago'
}

run_tests

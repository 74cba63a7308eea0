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

test_a_snapshot_with_no_zone_replays_in_utc() {
  mixed_log 07 10:05:00 >log
  exits 2 ibwhy explain log --save saved.json
  exits 2 ibwhy explain saved.json --format json
  mv out wanted
  sed -i 's/,"zone":0//g' saved.json
  lacks saved.json '"zone"'
  same_in_every_zone 2 saved.json --config /dev/null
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

run_tests

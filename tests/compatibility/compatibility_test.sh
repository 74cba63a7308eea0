#!/bin/bash
# Files of release 0.1 (commit 5940ed9) must keep opening whole. That release wrote snapshots/ and accepts site/, and
# expected/ is what it made of them. names.txt lists what its catalog defined. Never write any of these anew.
# Edit a line of expected/ only for a change that CHANGELOG.md announces, and list it here:
# - host: a rail's PCIe link at half the rate of its twins is critical, where that release gave a warning.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

HERE=$(realpath "$(dirname "$0")")
command -v jq >/dev/null || { echo "needs jq" && exit 77; }

# gives NAME ARGUMENT...
gives() {
  local options=(--format json)
  [[ " $* " == *" --config "* ]] || options+=(--config /dev/null)
  "$IBWHY" explain "${@:2}" "${options[@]}" >report 2>err || true
  is_empty err
  jq --compact-output --sort-keys --from-file "$HERE/digest.jq" report >digest
  diff "$HERE/expected/$1.jsonl" digest || fail "the report differs from expected/$1.jsonl"
}

# It must also lose nothing when it is saved again.
opens_whole() {
  gives "$1" "$HERE/snapshots/$1.json" --save again.json
  gives "$1" again.json
}

test_scan_with_counters_tables_probes_and_gaps() { opens_whole scan; }
test_scan_with_an_earlier_reading_and_a_baseline() { opens_whole since-and-baseline; }
test_host_check() { opens_whole host; }
test_logs_with_mlxlink_output() { opens_whole logs-and-mlxlink; }

test_configuration() { gives configuration "$HERE/snapshots/scan.json" --config "$HERE/site/ibwhy.toml"; }

test_site_catalog() {
  gives site-catalog "$HERE/site/gateway.log" --knowledge "$HERE/site/catalog" --hosts-file "$HERE/site/hosts"
  has report "lost lane east (worn out, code 1f, no shelf)"
  has report "Look at the rear of the rack."
  has report "rdmagate lanes east"
  lacks report "Open the shelf"
  exits 0 "$IBWHY" about site.lane_broken --knowledge "$HERE/site/catalog"
  has out "The same lane breaks after each restart."
}

# Prints a site's catalog that uses each name on standard input.
catalog_that_uses() {
  awk '
    function signature(more) { printf "[[signature]]\nid = \"site.%d\"\nanchors = [\"rdmagate\"]\n%s\n", NR, more }
    function symptom(more) { printf "[[symptom]]\nid = \"site_%d\"\n%s\n", NR, more }
    $1 == "family" { symptom("family = \"" $2 "\"") }
    $1 == "finding" { symptom("finding = \"" $2 "\"\nseverity = \"info\"\ntitle = \"A note\"") }
    $1 == "fragment" { signature("pattern = \"rdmagate {{" $2 "}}\"") }
    $1 == "lookup" { signature("pattern = \"rdmagate (?P<reason>.)\"\ndecode = { reason = \"" $2 "\" }") }
    $1 == "symptom" { symptom("like = \"" $2 "\""); signature("pattern = \"rdmagate\"\nsymptom = \"" $2 "\"") }'
}

test_a_site_may_use_every_name() {
  mkdir catalog
  catalog_that_uses <"$HERE/names.txt" >catalog/site.toml
  exits 0 "$IBWHY" about --knowledge catalog
  is_empty err

  for kind in family finding fragment lookup symptom; do
    catalog_that_uses <<<"$kind never_defined" >catalog/site.toml
    exits 3 "$IBWHY" about --knowledge catalog
    has err never_defined
  done
}

test_a_snapshot_may_name_every_symptom() {
  { sed -n 's/^symptom //p' "$HERE/names.txt" && echo never_defined; } |
    jq -Rnc '{about: "ibwhy-snapshot", version: 1, now: {observations: [{symptom: inputs, count: 1}]}}' >all.json
  exits 2 ibwhy explain all.json --format json
  jq -r '.gaps[]' out >gaps
  has gaps never_defined
  grep -v never_defined gaps >other-gaps || true
  same other-gaps /dev/null
}

run_tests

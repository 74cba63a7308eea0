#!/bin/bash
# Runs the planted faults and healthy look-alikes in cases/, and fails for a finding id that lacks either.
# Usage: findings_test.sh PATH_OF_IBWHY [FILE_OF_CASES...]
# README.md describes the cases.
set -euo pipefail

IBWHY=$(realpath "$1")
shift
command -v jq >/dev/null || { echo "needs jq" && exit 77; }
HERE=$(realpath "$(dirname "$0")")
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
export LC_ALL=C TZ=UTC

# Gives each case a folder with its files, and with its header in `case`.
split_cases() {
  awk -v work="$WORK" '
    function write_to(name) { close(file); file = folder "/" name; printf "" >file }
    FNR == 1 { file = "" }
    /^=== / {
      folder = sprintf("%s/%04d", work, ++count)
      system("mkdir " folder)
      write_to("case")
      printf "where: %s:%d\nkind: %s\nid: %s\ntitle: %s\n", FILENAME, FNR, $2, substr($3, 1, length($3) - 1), substr($0, 5) >file
      next
    }
    /^--- [a-z.-]+$/ { write_to($2); next }
    /^--- [a-z.-]+ from / { write_to($2 ".edit"); print $4 >file; next }
    file != "" { print >file }' "$@"
}

# The first line of NAME.edit is the file to start from, and the rest is a program for jq or sed.
apply_edits() {
  local edit base program
  for edit in *.edit; do
    [[ -f $edit ]] || continue
    { read -r base && program=$(cat); } <"$edit"
    if [[ $base == *.json ]]; then
      jq -c -L "$HERE" "include \"edits\"; ${program:-.}" "$HERE/../$base"
    else
      sed -E -e "$program" "$HERE/../$base"
    fi >"${edit%.edit}"
  done
}

run_case() {
  local arguments=(input) words
  cd "$1"
  while read -r -a words; do
    if [[ ${words[0]:-} == run: ]]; then arguments=("${words[@]:1}"); fi
  done <case
  apply_edits 2>errors
  "$IBWHY" explain --config /dev/null --format json "${arguments[@]}" >report 2>>errors </dev/null || true
}

run_cases() {
  local folder running=0 cores
  cores=$(nproc)
  for folder in "$WORK"/*/; do
    if ((++running > cores)); then wait -n || true; fi
    run_case "$folder" &
  done
  wait
}

files=("$@")
ids=""
if ((${#files[@]} == 0)); then
  files=("$HERE"/cases/*.txt)
  ids=$("$IBWHY" about | cut -d ' ' -f 1)
  [[ -n $ids ]] || { echo "ibwhy about lists no finding" && exit 1; }
fi
split_cases "${files[@]}"
run_cases

problems=$(jq -nrR --arg ids "$ids" -f "$HERE/judge.jq" "$WORK"/*/{case,errors,report} 2>&1) || problems+=" (jq failed)"
[[ -z $problems ]] || { echo "$problems" && exit 1; }
echo "$(find "$WORK" -name report | wc -l) cases passed"

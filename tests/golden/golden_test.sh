#!/bin/bash
# Compares whole reports with those in reports/, for each line of cases.txt.
# Usage: golden_test.sh PATH_OF_IBWHY [--update] [NAME...]
# With --update it records them instead. Read `git diff` afterwards: each changed line must be one that you meant.
set -euo pipefail

IBWHY=$(realpath "$1")
shift
cd "$(dirname "$0")"
is_update=false
if [[ ${1:-} == --update ]]; then
  is_update=true
  shift
fi
export LC_ALL=C TZ=UTC

declare -A SUFFIXES=([text]=txt [json]=json [markdown]=md [html]=html [prometheus]=prom)
ACTUAL=$(mktemp -d)
trap 'rm -rf "$ACTUAL"' EXIT

# A report without a snapshot bears the time of the run, and commands are spelt for the vendor tools of this machine.
without_this_machine() {
  local today tomorrow
  printf -v today '%(%F)T' "$STARTED"
  printf -v tomorrow '%(%F)T' $((STARTED + 86400))
  sed -E -e "s/($today|$tomorrow)[T ][0-9:]{8}/TIME_OF_THE_RUN/g" \
    -e 's/\bmstlink\b/mlxlink/g; s/\bmstconfig\b/mlxconfig/g; s/\bmstmget_temp\b/mget_temp/g; s/\bflint\b/mstflint/g'
}
printf -v STARTED '%(%s)T' -1

# record NAME FORMAT ARGUMENT...: the text also has the command line and the exit status.
record() {
  local name=$1 format=$2 status=0 options=(--format "$2")
  shift 2
  [[ " $* " == *" --config "* ]] || options+=(--config /dev/null)
  cd inputs
  {
    if [[ $format == text ]]; then
      echo "\$ ibwhy explain $* --verbose"
      options+=(--verbose)
    fi
    "$IBWHY" explain "$@" "${options[@]}" 2>&1 </dev/null || status=$?
    if [[ $format == text ]] || ((status > 3)); then echo "[exit status $status]"; fi
  } | without_this_machine >"$ACTUAL/$name.${SUFFIXES[$format]}"
}

cores=$(nproc)
running=0
while read -r -a words; do
  name=${words[0]}
  if (($#)) && [[ " $* " != *" $name "* ]]; then continue; fi
  for format in ${words[1]//,/ }; do
    if ((++running > cores)); then wait -n || true; fi
    record "$name" "$format" "${words[@]:2}" &
  done
done < <(grep '^[a-z]' cases.txt)
wait

for name in "$@"; do
  [[ -f $ACTUAL/$name.txt ]] || { echo "cases.txt has no case named $name" && exit 1; }
done

if $is_update; then
  (($#)) || rm -f reports/*
  cp "$ACTUAL"/* reports/
  exit
fi

# With names, the reports of the other cases are no leftovers.
if (($#)); then cp --no-clobber reports/* "$ACTUAL" 2>/dev/null || true; fi
if ! diff --recursive --unified=2 --new-file reports "$ACTUAL"; then
  echo "If these changes are meant: tests/golden/golden_test.sh $IBWHY --update"
  exit 1
fi
echo "$running reports are as recorded"

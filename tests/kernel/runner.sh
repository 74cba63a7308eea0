# shellcheck shell=bash
# Runs the scenario_* functions of scenarios/, each in a folder of its own and on guests without faults.
# Source this from the root of the checkout.

source tests/kernel/fetch.sh
source tests/kernel/machines.sh
source tests/kernel/jobs.sh
source tests/kernel/reports.sh
source tests/kernel/steps.sh

SHORT_SCENARIOS=(host_healthy host_twin_down perftest_healthy perftest_own_cable_pulled perftest_no_provider
  pingpong_low_memlock rping_peer_killed run_port_blocked)

for file in tests/kernel/scenarios/*.sh; do
  # shellcheck disable=SC1090  # each is checked by itself
  source "$file"
done

die() {
  echo "$*" >&2
  exit 1
}

# choose_scenarios [PATTERN...]: sets CHOSEN.
choose_scenarios() {
  local pattern name matched
  CHOSEN=()
  for pattern in "${@:-*}"; do
    matched=false
    for name in $(compgen -A function scenario_); do
      # shellcheck disable=SC2053  # it is a pattern
      [[ $name == scenario_$pattern ]] || continue
      matched=true
      is_among "${name#scenario_}" "${CHOSEN[@]}" || CHOSEN+=("${name#scenario_}")
    done
    $matched || die "There is no scenario '$pattern'. --list names them."
  done
}

is_among() { [[ " ${*:2} " == *" $1 "* ]]; }

needed_system() {
  local name
  for name in "${CHOSEN[@]}"; do
    is_among "$name" "${SHORT_SCENARIOS[@]}" || { echo full && return; }
  done
  echo base
}

clean_up() {
  [[ -z ${SCENARIO_PID:-} ]] || kill "$SCENARIO_PID" 2>/dev/null || true
  stop_guests
  rm -rf "$RUN"
}

# run_scenario NAME FOLDER: what went wrong is left in the file `problems`.
run_scenario() {
  guests_are_usable || { stop_guests && boot_guests; }
  rm -rf "$2"
  mkdir -p "$2"
  # In the background, it keeps `set -e` whoever asks for its status, and a signal need not wait for it.
  (
    cd "$2" || exit
    plug_all_cables
    on_both reset_guest
    "scenario_$1"
  ) 2>"$2/problems" &
  SCENARIO_PID=$!
  if ! wait "$SCENARIO_PID"; then
    echo "The scenario stopped early." >>"$2/problems"
    cp "$LIVE"/*.{console,log} "$2"
    spoil_guests
  fi
  SCENARIO_PID=
}

# run_scenarios [FOLDER]: runs those in CHOSEN, and keeps their files in the folder.
run_scenarios() {
  local name started folder failed=0
  fetch_system "$(needed_system)"
  RUN=$(mktemp -d)
  trap clean_up EXIT
  prepare_additions
  echo "Linux $(<"$SYSTEM/version")"
  for name in "${CHOSEN[@]}"; do
    started=$SECONDS folder=${1:-$RUN/captures}/$name
    run_scenario "$name" "$folder"
    if [[ -s $folder/problems ]]; then
      echo "FAILED $name ($((SECONDS - started)) s)"
      sed 's/^/    /' "$folder/problems"
      failed=$((failed + 1))
    else
      echo "ok     $name ($((SECONDS - started)) s)"
    fi
  done
  echo "$((${#CHOSEN[@]} - failed)) passed, $failed failed"
  ((failed == 0))
}

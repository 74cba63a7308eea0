#!/bin/bash
# The hooks for Slurm and NHC, with stand-ins for both, the timer's command, and bash completion.
# shellcheck disable=SC2317 # functions are called through `exits`
# shellcheck disable=SC2030,SC2031 # nhc_check sets variables for itself alone
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"
PACKAGING=$(realpath "$(dirname "$0")/../../packaging")

# stand_in NAME COMMANDS
stand_in() {
  mkdir -p bin
  printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
  chmod +x "bin/$1"
}

# Programs that fail as a broken installation does, each with the status that it gives.
BROKEN_PROGRAMS=(absent:127 unexecutable:126 unlinked:127 crashing:139)
break_programs() {
  stand_in unexecutable ''
  chmod -x bin/unexecutable
  stand_in unlinked 'echo "error while loading shared libraries" >&2; exit 127'
  stand_in crashing 'ulimit -c 0; kill -SEGV $$'
}

# health_check NODE_STATE OPTIONS [VARIABLE=VALUE...]: leaves the files updates and syslog. With no state, the
# controller is down.
health_check() {
  stand_in scontrol "[[ -n '$1' ]] || { echo 'Unable to contact slurm controller'; exit 1; }
    if [[ \$1 == show ]]; then printf 'NodeName=%s Arch=x86_64\n   State=$1 Weight=1\n   Reason=${REASON:-none}\n' \"\${3/rack1/cn001}\"
    else echo \"\$*\" >>updates; fi"
  stand_in logger 'echo "$*" >>syslog'
  env -i PATH="$PWD/bin:$(dirname "$IBWHY")" SLURMD_NODENAME=cn012 IBWHY_SETTINGS=settings IBWHY_HISTORY_DIR=history \
    IBWHY_HOST_OPTIONS="--config /dev/null --root root $2" "${@:3}" "$PACKAGING/slurm/slurm-health-check"
}

test_only_a_critical_finding_drains_a_node_that_is_in_service() {
  sound_host root
  exits 0 health_check IDLE ''
  is_empty syslog
  exits 0 health_check IDLE absent.log
  has syslog 'not all was seen: absent.log'
  for state in IDLE+DRAIN DOWN IDLE+FAIL; do exits 0 health_check "$state" '--expect-ports 2'; done
  is_empty updates
  exits 0 health_check ALLOCATED '--expect-ports 2'
  grep -q 'update NodeName=cn012 State=DRAIN Reason=ibwhy: .*port' updates || fail "not drained with a reason"
}

test_a_hook_that_cannot_check_says_so_and_drains_only_if_told_to() {
  sound_host root
  break_programs
  for program in "${BROKEN_PROGRAMS[@]}"; do
    rm -f syslog
    exits "${program#*:}" health_check IDLE '' IBWHY_PROGRAM="$PWD/bin/${program%:*}"
    has err "cannot check this node (status ${program#*:})"
    has syslog 'cannot check this node'
  done
  exits 3 health_check IDLE --frob
  has syslog 'no option --frob'
  echo 'IBWHY_HOST_OPTIONS="--expect-ports 2' >settings
  exits 3 health_check IDLE ''
  has syslog 'settings: line'
  is_empty updates
  echo IBWHY_ON_ERROR=drain >settings
  exits 3 health_check IDLE --frob
  has updates 'Reason=ibwhy: cannot check this node'
}

test_the_hook_drains_only_one_node_whose_state_it_has_read() {
  sound_host root
  for name in ALL all 'cn[001-100]' cn001,cn002 rack1; do
    exits 3 health_check IDLE '--expect-ports 2' SLURMD_NODENAME="$name"
    has err 'cannot drain this node'
  done
  exits 3 health_check '' '--expect-ports 2'
  has syslog 'Unable to contact slurm controller'
  is_empty updates
}

# install_under PREFIX: with a program that finds a fault.
install_under() {
  mkdir -p "$1/share/ibwhy"
  cp "$PACKAGING"/slurm/* "$1/share/ibwhy"
  stand_in ibwhy-elsewhere "echo '1. A rail is down'; exit 2"
  mkdir "$1/bin"
  mv bin/ibwhy-elsewhere "$1/bin"
}

test_the_hooks_find_the_program_that_was_installed_with_them() {
  install_under opt
  PACKAGING=$PWD/links
  mkdir -p links/slurm
  ln -s "$PWD"/opt/share/ibwhy/* links/slurm
  exits 0 health_check IDLE '' IBWHY_PROGRAM=ibwhy-elsewhere
  has updates 'A rail is down'
  IBWHY_PROGRAM=ibwhy-elsewhere exits 1 nhc_check none
  has updates 'check_ibwhy: A rail is down'
}

# nhc_check NODE_REASON OPTION...: with NHC's PATH, and its functions as far as the check uses them.
# shellcheck disable=SC2034 # the check reads these variables
nhc_check() (
  stand_in sinfo "echo '$1'"
  PATH=/sbin:/usr/sbin:/bin:/usr/bin NHC_RM=slurm SLURM_SINFO=$PWD/bin/sinfo LOGFILE='>>nhc.log'
  IBWHY_PROGRAM=${IBWHY_PROGRAM:-$IBWHY} IBWHY_HISTORY_DIR=${IBWHY_HISTORY_DIR-history}
  die() { eval echo "'$2'" >>updates; }
  log() { echo "$*" >>nhc.log; }
  eecho() { echo "$*" >&2; }
  syslog() { unsent=$*; }
  syslog_flush() { echo "$unsent" >>syslog; }
  # shellcheck source=/dev/null
  source "$PACKAGING/slurm/ibwhy.nhc"
  check_ibwhy --config /dev/null --root root "${@:2}"
)

test_the_nhc_check_fails_only_on_a_critical_finding() {
  sound_host root
  exits 0 nhc_check none
  is_empty nhc.log
  exits 0 nhc_check none absent.log
  has nhc.log 'not all was seen: absent.log'
  is_empty updates
  exits 1 nhc_check none --expect-ports 2
  grep -q '^check_ibwhy: .*port' updates || fail "no reason was given"
}

test_an_nhc_check_that_cannot_run_says_so_and_fails_only_if_told_to() {
  sound_host root
  break_programs
  for program in "${BROKEN_PROGRAMS[@]}"; do
    rm -f syslog nhc.log
    IBWHY_PROGRAM=$PWD/bin/${program%:*} exits 0 nhc_check none
    for file in err syslog nhc.log; do has "$file" "cannot check this node (status ${program#*:})"; done
  done
  exits 0 nhc_check none --frob
  has syslog 'no option --frob'
  is_empty updates
  IBWHY_ON_ERROR=drain exits 1 nhc_check none --frob
  has updates 'no option --frob'
}

test_nhc_resumes_a_node_that_the_check_drained_only_once_it_is_seen_to_be_sound() {
  sound_host root
  exits 0 nhc_check 'NHC: check_ibwhy: A rail is down'
  exits 0 nhc_check 'NHC: check_fs_mount: /home is not mounted' absent.log
  is_empty updates
  for trouble in absent.log --frob; do
    exits 1 nhc_check 'NHC: check_ibwhy: A rail is down' "$trouble"
    [[ $(tail -n 1 updates) == 'check_ibwhy: A rail is down' ]] || fail "the reason changed"
  done
}

test_nhc_keeps_a_node_drained_while_its_errors_only_rest() {
  sound_host root
  local IBWHY_HISTORY_DIR=history reason='NHC: check_ibwhy: A cable corrupts data'
  exits 0 nhc_check none
  echo 90000 >root/sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error
  exits 1 nhc_check none
  exits 1 nhc_check "$reason"
  exits 0 nhc_check none
  exits 0 ibwhy forget history/*.json.gz link.errors
  exits 0 nhc_check "$reason"
}

test_a_title_with_quotes_survives_nhc() {
  stand_in quoting "echo \"1. The card's port \\\"a\\\" is down\"; exit 2"
  IBWHY_PROGRAM=$PWD/bin/quoting exits 1 nhc_check none
  has updates 'check_ibwhy: The cards port a is down'
}

test_the_hook_reports_a_node_that_it_drained_once_that_is_sound_and_never_resumes_it() {
  sound_host root
  for reason in 'cable on order' ibwhy:link.errors; do REASON=$reason exits 0 health_check IDLE+DRAIN ''; done
  local REASON='ibwhy: A rail is down'
  exits 0 health_check IDLE+DRAIN '--expect-ports 2' IBWHY_HISTORY_DIR=off
  exits 0 health_check IDLE+DRAIN absent.log IBWHY_HISTORY_DIR=off
  echo 150 >root/sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error
  exits 0 health_check IDLE+DRAIN '' IBWHY_HISTORY_DIR=off
  lacks syslog resume
  sound_host root
  exits 0 health_check IDLE+DRAIN ''
  has syslog 'scontrol update nodename=cn012 state=resume'
  is_empty updates
}

# both_hooks FOLDER OPTION...: runs each with that folder for its history.
both_hooks() {
  health_check IDLE "${*:2}" IBWHY_HISTORY_DIR="$1" IBWHY_PROGRAM="${IBWHY_PROGRAM:-$IBWHY}" || return
  IBWHY_HISTORY_DIR=$1 nhc_check 'NHC: check_ibwhy: A rail is down' "${@:2}" || true
}

test_both_hooks_keep_history_in_a_file_named_after_the_host_unless_told_otherwise() {
  sound_host root
  stand_in recording "echo \"\$*\" >>calls; exec '$IBWHY' \"\$@\""
  local IBWHY_PROGRAM=$PWD/bin/recording file=new/folder/host-$HOSTNAME.json.gz
  exits 0 both_hooks new/folder
  [[ $(grep -cF -- "--since $file --save $file" calls) == 2 && $(wc -l <calls) == 2 ]] || fail "$(cat calls)"
  [[ $(ls -A new/folder) == "${file##*/}" ]] || fail "the folder holds: $(ls -A new/folder)"
  rm calls
  exits 0 both_hooks off
  exits 0 both_hooks ''
  exits 0 both_hooks new/folder --since own.json --save own.json
  lacks calls host-
  is_empty updates
}

test_trouble_with_the_history_neither_drains_a_node_nor_hides_a_fault() {
  sound_host root
  touch plain-file
  mkdir damaged blocked "blocked/host-$HOSTNAME.json.gz"
  stand_in choking "[[ \$* != *--since\\ choking* ]] || kill -KILL \$\$; exec '$IBWHY' \"\$@\""
  local IBWHY_PROGRAM=$PWD/bin/choking
  echo IBWHY_ON_ERROR=drain >settings
  for folder in plain-file/history damaged blocked choking; do
    rm -f updates syslog
    echo rubbish >"damaged/host-$HOSTNAME.json.gz"
    IBWHY_ON_ERROR=drain exits 0 both_hooks "$folder"
    is_empty updates
    has syslog 'cannot keep history'
    exits 0 both_hooks "$folder" --expect-ports 2
    [[ $(grep -c 'port' updates) == 2 ]] || fail "$folder hid the fault"
  done
}

# Runs the unit's ExecStart with systemd's escapes undone, and leaves ibwhy's arguments and first input in `out`.
run_unit() {
  local command
  command=$(sed -n '/^ExecStart=/,/[^\\]$/{s/^ExecStart=//; s/\\$//; s/\$\$/$/g; s/%%/%/g; p}' \
    "$PACKAGING/systemd/ibwhy.service" | tr -d '\n')
  stand_in ibwhy "echo \"\$*\"; [[ ! -f \$2 ]] || cat \"\$2\"; exit 2"
  PATH=$PWD/bin:$PATH RUNTIME_DIRECTORY=$PWD IBWHY_SINFO=$PWD/bin/sinfo IBWHY_METRICS=m.prom exits 2 bash -c "$command"
}

test_the_timer_gives_the_scan_what_sinfo_says_and_does_without() {
  stand_in sinfo "echo 'NODELIST|HOSTNAMES'; echo \"\$*\""
  run_unit
  has out "scan $PWD/sinfo.txt --since /var/lib/ibwhy/last.json.gz --save /var/lib/ibwhy/last.json.gz"
  has out '-a -o %N|%n|%T|%H|%E'
  for trouble in 'exit 0' 'echo "NODELIST|HOST"; exit 1' 'exec absent'; do
    stand_in sinfo "$trouble"
    run_unit
    has out 'scan --since'
  done
}

test_completion_offers_commands_options_and_ids() {
  # shellcheck source=/dev/null
  source "$PACKAGING/completions/ibwhy.bash"
  offered() {
    COMP_WORDS=("$IBWHY" "$@") COMP_CWORD=$#
    _ibwhy "$IBWHY" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
  }
  [[ $(offered ex) == explain ]]
  [[ $(offered co) == collect ]]
  [[ $(offered scan --pro) == --probe ]]
  [[ $(offered scan --mod) == --modules ]]
  [[ $(offered list ca) == cables ]]
  [[ $(offered list --format cs) == csv ]]
  [[ $(offered about link.err) == link.errors ]]
}

run_tests

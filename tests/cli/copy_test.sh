#!/bin/bash
# `host --nodes --copy` through the real clush, with a stand-in for ssh that runs each node's command on this machine.
# shellcheck disable=SC2317 # functions are called through `exits`
# shellcheck disable=SC2016 # the stand-ins expand their own variables
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"
command -v clush >/dev/null || exit 77

# stand_in FILE COMMANDS
stand_in() {
  printf '#!/bin/bash\n%s\n' "$2" >"$1"
  chmod +x "$1"
}

# add_nodes NAME...: each has a temporary folder, and a folder for programs that differ from this machine's.
add_nodes() {
  local name
  sound_host root
  for name in "$@"; do mkdir -p "$name"/{tmp,bin}; done
  stand_in ssh 'node=$PWD/${*: -2:1}
    [[ -d $node ]] || { echo "No route to host" >&2; exit 255; }
    echo "Authorised use only" >&2
    TMPDIR=$node/tmp HOME=$node PATH=$node/bin:/usr/bin:/bin exec setsid sh -c "${*: -1}"'
}

check() { ibwhy host --copy --root "$PWD/root" --clush-option="-Ossh_path=$PWD/ssh" --save answers.json --nodes "$@"; }
answered() { [[ $(jq -r '[.. | .host? | strings] | unique | join(" ")' answers.json) == "$*" ]] || fail "not just $* answered"; }
nothing_is_left() { [[ -z $(find ./*/tmp -mindepth 1) ]] || fail "left behind: $(find ./*/tmp -mindepth 1)"; }

test_nodes_without_the_program_answer_and_keep_nothing() {
  add_nodes cn1 cn2
  stand_in cn1/bin/gzip 'readlink /proc/self/fd/4 >"$HOME/place"; stat -Lc %a /proc/self/fd/4 >"$HOME/mode"
    exec /bin/gzip "$@"'
  exits 0 check 'cn[1-2]'
  answered cn1 cn2
  grep -qE "^$PWD/cn1/tmp/ibwhy\.\w{10} \(deleted\)$" cn1/place || fail "the copy was $(<cn1/place)"
  has cn1/mode 700
  nothing_is_left
}

test_a_fault_on_the_nodes_is_found_and_options_stay_text() {
  add_nodes cn1
  echo '1: DOWN' >root/sys/class/infiniband/mlx5_0/ports/1/state
  exits 2 check cn1 --expect-ports 1 --exclude "it's; \$(touch ran)"
  [[ ! -e ran ]] || fail "an option was run"
}

test_runs_at_the_same_time_do_not_meet() {
  add_nodes cn1
  check cn1 >first 2>&1 &
  exits 0 check cn1
  wait $! || fail "the other run said: $(<first)"
  nothing_is_left
}

test_every_wave_of_nodes_gets_the_program() {
  add_nodes cn001 cn070
  exits 3 check 'cn[001-070]'
  answered cn001 cn070
  has out '68 of 70 nodes did not answer'
}

test_a_node_that_is_killed_while_it_copies_keeps_nothing() {
  add_nodes cn1 cn2
  stand_in cn2/bin/gzip 'head -c 100000; touch "$HOME/begun"; kill -KILL 0'
  exits 3 check 'cn[1-2]'
  [[ -e cn2/begun ]] || fail "no copy was begun"
  answered cn1
  nothing_is_left
}

test_a_node_that_passes_the_deadline_keeps_nothing() {
  add_nodes cn1
  stand_in cn1/bin/gzip 'head -c 100000; touch "$HOME/begun"; exec sleep 8'
  exits 3 check cn1 --clush-option=--command_timeout=4
  [[ -e cn1/begun ]] || fail "no copy was begun"
  has out 'did not answer'
  nothing_is_left
}

test_a_copy_that_is_cut_short_is_not_run() {
  add_nodes cn1
  stand_in cn1/bin/gzip 'head -c 500000 | /bin/gzip "$@"'
  exits 3 check cn1
  has out 'it could not be unpacked'
  nothing_is_left
}

# A file that cannot be made to run stands for a noexec mount, and a failed write for a full one.
test_a_folder_that_is_noexec_or_full_is_passed_over() {
  add_nodes cn1 cn2 cn3
  stand_in cn1/bin/chmod '[[ $(readlink "$2") == "$TMPDIR"/* ]] || exec /bin/chmod "$@"'
  stand_in cn2/bin/head '[[ $(readlink /proc/self/fd/4) != "$TMPDIR"/* ]]'
  for node in cn1 cn2; do stand_in $node/bin/gzip 'readlink /proc/self/fd/4 >"$HOME/place"; exec /bin/gzip "$@"'; done
  stand_in cn3/bin/chmod true
  exits 3 check 'cn[1-3]'
  answered cn1 cn2
  for node in cn1 cn2; do lacks $node/place "$PWD/$node/tmp"; done
  has out 'cn3 (--copy: no temporary or home folder'
  nothing_is_left
}

test_each_reason_for_silence_is_given() {
  add_nodes cn2 cn3
  stand_in cn2/bin/uname 'echo sparc64'
  stand_in cn3/bin/gzip 'printf "#!/bin/sh\necho libre2.so.9: cannot open shared object file >&2; exit 127"'
  exits 3 check 'cn[1-3]'
  has out 'cn1 (cn1: No route to host)'
  has out 'cn2 (--copy: its processor is sparc64, so put ibwhy-linux-sparc64 beside'
  has out 'cn3 (--copy: this build does not start there, so use a release file: libre2.so.9'
}

test_another_processor_gets_the_file_beside_the_program() {
  add_nodes cn1 cn2
  stand_in cn2/bin/uname 'echo sparc64'
  cp "$IBWHY" program
  stand_in ibwhy-linux-sparc64 "touch \"\$HOME/ran\"; exec '$IBWHY' \"\$@\""
  local IBWHY=$PWD/program
  exits 0 check 'cn[1-2]'
  answered cn1 cn2
  [[ -e cn2/ran && ! -e cn1/ran ]] || fail "the wrong file was sent"
  ((EUID == 0)) || return 0
  chown nobody ibwhy-linux-sparc64
  exits 3 check 'cn[1-2]'
  answered cn1
}

test_copy_needs_nodes_and_no_other_program() {
  exits 3 ibwhy host --copy
  has err --nodes
  exits 3 ibwhy host --nodes cn1 --copy --remote-program /opt/ibwhy
  has err --remote-program
}

run_tests

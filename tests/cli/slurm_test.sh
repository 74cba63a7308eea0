#!/bin/bash
# The health check under a real slurmctld and slurmd. They run in a network namespace that has only loopback, with
# their own configuration, state and munge key.
# shellcheck disable=SC2317 # functions are called through `wait_until` and `trap`
# shellcheck source-path=SCRIPTDIR
PATH=$PATH:/usr/sbin
skip() {
  echo "skipped: $*"
  exit 77
}
for program in slurmctld slurmd scontrol sinfo munged ip; do
  command -v "$program" >/dev/null || skip "$program is not installed"
done
((EUID == 0)) || skip "slurmd needs root"
if [[ -z ${HAS_OWN_NETWORK:-} ]]; then
  unshare --net true || skip "no network namespace can be made"
  HAS_OWN_NETWORK=1 exec unshare --net "$0" "$@"
fi
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, the resolver takes IPv4 to be absent

source "$(dirname "$0")/harness.sh"
HOOK=$(realpath "$(dirname "$0")/../../packaging/slurm/slurm-health-check")

write_configuration() {
  cat >slurm.conf <<CONFIGURATION
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdLogFile=$PWD/slurmd.log
SlurmdPidFile=$PWD/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/pgid
HealthCheckProgram=$PWD/hook
HealthCheckInterval=1
NodeName=cn012 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1
PartitionName=all Nodes=cn012
CONFIGURATION
  # Points the real hook at this test's files, and logs each run that has ended.
  cat >hook <<WRAPPER
#!/bin/bash
cd '$PWD'
export SLURM_CONF='$PWD/slurm.conf' IBWHY_SETTINGS='$PWD/settings' IBWHY_PROGRAM='$IBWHY'
IBWHY_HOST_OPTIONS="--config /dev/null --root root \$(<options)" '$HOOK'
status=\$?
echo \$status >>runs
exit \$status
WRAPPER
  chmod +x hook
  echo 'logger() { echo "$*" >>syslog; }' >settings # keeps the test out of this machine's syslog
  echo IBWHY_HISTORY_DIR=off >>settings
  touch options runs
}

start_cluster() {
  export SLURM_CONF=$PWD/slurm.conf
  daemons=()
  trap 'kill "${daemons[@]}"; wait' EXIT
  write_configuration
  chmod 755 .
  (umask 077 && head -c 128 /dev/urandom >munge.key)
  munged --foreground --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munged.pid" \
    --seed-file="$PWD/munge.seed" >>err 2>&1 &
  daemons+=($!)
  wait_until test -S munge.socket
  slurmctld -D >>err 2>&1 &
  daemons+=($!)
  slurmd -D -N cn012 >>err 2>&1 &
  daemons+=($!)
  wait_until node_is 'idle none'
}

node_is() { [[ $(sinfo --noheader --format '%T %E' 2>/dev/null | tee out) =~ ^$1$ ]]; }
has_run() { (($(wc -l <runs) >= $1)); }

# check_with STATUS OPTIONS: confirms ibwhy's own verdict, and waits until the hook has seen the same.
check_with() {
  local status=0
  echo "${*:2}" >options
  ibwhy host --root root "${@:2}" >out || status=$?
  ((status == $1)) || fail "the verdict was $status, wanted $1"
  wait_until has_run $(($(wc -l <runs) + 2))
}

# Each form in which Slurm tells of the drained node gives the command that resumes it.
reads_real_output() {
  mkdir -p root/proc/sys/kernel
  echo cn012 >root/proc/sys/kernel/hostname
  local command
  for command in 'sinfo -Nl' 'sinfo -R' 'sinfo -lR' 'sinfo -a -o %N|%n|%T|%H|%E' 'sinfo -o %all' \
    'sinfo -O nodelist,statecomplete:40,reason' 'scontrol show node' 'scontrol -o show node'; do
    $command >nodes.txt
    ibwhy host --root root nodes.txt >out || fail "$command: not healthy"
    has out 'nodename=cn012 state=resume'
  done
}

test_only_a_critical_finding_drains_the_node() {
  sound_host root
  local port=root/sys/class/infiniband/mlx5_0/ports/1
  start_cluster
  check_with 3 absent.log
  node_is 'idle none' || fail "a gap drained the node"
  check_with 3 --frob
  wait_until grep -q 'health_check failed.*cannot check this node.*--frob' slurmd.log
  node_is 'idle none' || fail "a mistake drained the node"
  echo 150 >"$port/counters/symbol_error"
  check_with 1
  node_is 'idle none' || fail "a warning drained the node"

  sound_host root
  echo '1: DOWN' >"$port/state"
  echo '2: Polling' >"$port/phys_state"
  check_with 2
  node_is 'drained ibwhy: .*port.*' || fail "not drained with a reason"

  sound_host root
  check_with 0
  has syslog 'scontrol update nodename=cn012 state=resume'
  node_is 'drained ibwhy: .*port.*' || fail "the node was resumed"
  reads_real_output

  echo '1: DOWN' >"$port/state"
  scontrol update NodeName=cn012 State=DRAIN Reason='cable on order'
  check_with 2
  node_is 'drained cable on order' || fail "an operator's reason was replaced"
  sound_host root
  check_with 0
  node_is 'drained cable on order' || fail "the node was resumed"
}

test_errors_that_grow_from_run_to_run_drain_the_node() {
  sound_host root
  start_cluster
  echo IBWHY_HISTORY_DIR=history >>settings
  check_with 0
  node_is 'idle none' || fail "the first run with history drained the node"
  echo 150 >root/sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error
  check_with 1
  node_is 'drained ibwhy: .*link.errors' || fail "the growth was not seen"
}

run_tests

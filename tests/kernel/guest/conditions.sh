# shellcheck shell=bash
# What a scenario can wait for inside a guest.

# await CONDITION...: the limit only ends a test that has already gone wrong.
await() {
  local deadline=$((SECONDS + 200))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "gave up waiting for: $*" && return 1; }
    sleep 0.1
  done
}

no_job_runs() { [[ $(</sys/fs/cgroup/jobs/cgroup.events) == "populated 0"* ]]; }

port_is() { [[ $(<"/sys/class/infiniband/$1/ports/1/state") == *": $2" ]]; }

# The kernel announces a carrier up to a second late, and this state with it.
interface_is_up() { [[ $(<"/sys/class/net/$1/operstate") == up ]]; }

has_ipv4_gid() { [[ $(<"/sys/class/infiniband/$1/ports/1/gids/1") == *:ffff:* ]]; }

is_gone() { [[ ! -e $1 ]]; }

listens_on_tcp() { [[ $(ss -Hltn "sport = $1") ]]; }

listens_on_rdma() { [[ $(rdma resource show cm_id) == *LISTEN* ]]; }

counter_exceeds() { (($(<"/sys/class/infiniband/rxe0/ports/1/hw_counters/$1") > $2)); }

# More packets than any program needs for setting up its connection.
traffic_flows() { counter_exceeds rcvd_pkts 500; }

kernel_logged() { [[ $(dmesg) =~ $1 ]]; }

job_printed() { grep -q "$2" "/jobs/$1.output"; }

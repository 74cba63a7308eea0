# shellcheck shell=bash
# A private ibsim with its own OpenSM, for tests, benchmarks and the demo. Source this, then:
#
#   sim_fat_tree 4 2 6 >"$dir/fabric.net"
#   trap sim_stop EXIT
#   sim_start "$dir/fabric.net"
#   sim_start_manager
#   sim_command 'Error "cn007" 100'
#   sim_run ibwhy scan
#
# Programs run in $SIM_DIR, a scratch folder that sim_stop removes, and attach at the first node of the file.

PATH=$PATH:/usr/sbin
SIM_DIR=
SIM_PID=
SIM_MANAGER_PID=
SIM_PROMPTS=0

sim_is_installed() {
  command -v ibsim >/dev/null && command -v ibsim-run >/dev/null && command -v opensm >/dev/null
}

# Functions for awk. An adapter is device mlx5_0 of the host that it is named for, or is named "HOST.DEVICE".
SIM_AWK_FABRIC='
  function add(name, is_switch) { order[++count] = name; switches[name] = is_switch }
  function described(name) { return switches[name] || sub(/\./, " ", name) ? name : name " mlx5_0" }
  function half(from, port, to, far_port) {
    cables[from] = cables[from] sprintf("[%d] \"%s\"[%d] # %s\"%s\" lid 0 4xEDR\n", port, to, far_port,
                                        switches[from] ? "" : "lid 0 lmc 0 ", described(to))
  }
  function cable(one, port, other, other_port) { half(one, port, other, other_port); half(other, other_port, one, port) }
  function leaf(n) { return sprintf("leaf%02d", n + 1) }
  function spine(n) { return sprintf("spine%02d", n + 1) }
  function print_fabric(n, name) {
    for (n = 1; n <= count; n++) {
      name = order[n]
      if (switches[name])
        printf "vendid=0x2c9\ndevid=0xcf08\nswitchguid=0x0002c903%07x0\nSwitch 36 \"%s\" # \"%s\" enhanced port 0 lid 0 lmc 0\n", n, name, name
      else
        printf "vendid=0x2c9\ndevid=0x1017\ncaguid=0x0002c903%07x0\nCa 1 \"%s\" # \"%s\"\n", n, name, described(name)
      print cables[name]
    }
  }'

# sim_fat_tree LEAVES SPINES HOSTS_PER_LEAF [PODS]
# Prints an EDR fabric of 36-port switches: hosts cn001..., leaf01..., spine01..., and core01... if it has several pods.
# A leaf has its hosts from port 1 and its spines from port 19; a spine has its leaves from port 1.
sim_fat_tree() {
  awk -v leaves="$1" -v spines="$2" -v hosts="$3" -v pods="${4:-1}" "$SIM_AWK_FABRIC"'
    function host(n) { return sprintf("cn%03d", n + 1) }
    function core(n) { return sprintf("core%02d", n + 1) }
    BEGIN {
      cores_per_plane = pods > 1 ? int((leaves * pods + 35) / 36) : 0
      for (n = 0; n < pods * leaves * hosts; n++) add(host(n), 0)
      for (n = 0; n < pods * leaves; n++) add(leaf(n), 1)
      for (n = 0; n < pods * spines; n++) add(spine(n), 1)
      for (n = 0; n < spines * cores_per_plane; n++) add(core(n), 1)
      for (n = 0; n < pods * leaves * hosts; n++) cable(host(n), 1, leaf(int(n / hosts)), n % hosts + 1)
      for (n = 0; n < pods * leaves; n++)
        for (s = 0; s < spines; s++) cable(leaf(n), 19 + s, spine(int(n / leaves) * spines + s), n % leaves + 1)
      for (n = 0; n < pods * spines && cores_per_plane; n++)
        for (up = 0; up < leaves; up++) {
          top = core(n % spines * cores_per_plane + (int(n / spines) * leaves + up) % cores_per_plane)
          cable(spine(n), 19 + up, top, ++used[top])
        }
      print_fabric()
    }'
}

# sim_rails GROUPS SPINES HOSTS_PER_GROUP [ADAPTER ADAPTER]
# Prints a fabric of hosts gpu001... with eight adapters, gpu001.mlx5_0 to gpu001.mlx5_7. Each group of hosts has a leaf
# for each rail, with ports as above. The cables of the two adapters, if any are named, are swapped.
sim_rails() {
  awk -v groups="$1" -v spines="$2" -v hosts="$3" -v one="${4:-}" -v other="${5:-}" "$SIM_AWK_FABRIC"'
    function adapter(n) { return sprintf("gpu%03d.mlx5_%d", int(n / 8) + 1, n % 8) }
    function plugged(name) { return name == one ? other : name == other ? one : name }
    BEGIN {
      for (n = 0; n < groups * hosts * 8; n++) add(adapter(n), 0)
      for (n = 0; n < groups * 8; n++) add(leaf(n), 1)
      for (n = 0; n < spines; n++) add(spine(n), 1)
      for (n = 0; n < groups * hosts * 8; n++)
        cable(plugged(adapter(n)), 1, leaf(int(n / 8 / hosts) * 8 + n % 8), int(n / 8) % hosts + 1)
      for (n = 0; n < groups * 8; n++)
        for (s = 0; s < spines; s++) cable(leaf(n), 19 + s, spine(s), n + 1)
      print_fabric()
    }'
}

# sim_wait_for WHAT COMMAND...
sim_wait_for() {
  local what=$1 deadline=$((SECONDS + 600))
  shift
  until "$@"; do
    if ((SECONDS > deadline)) || ! kill -0 "$SIM_PID" ${SIM_MANAGER_PID:+"$SIM_MANAGER_PID"} 2>/dev/null; then
      echo "gave up waiting for $what; ibsim last said:" >&2
      tail -n 5 "$SIM_DIR/ibsim.out" "$SIM_DIR/ibsim.err" >&2
      return 1
    fi
    sleep 0.02
  done
}

sim_has_prompted() {
  (($(grep -o 'sim> ' "$SIM_DIR/ibsim.out" | wc -l) >= SIM_PROMPTS))
}

# sim_start NET_FILE
sim_start() {
  SIM_DIR=$(mktemp -d)
  SIM_PROMPTS=1
  export IBSIM_SOCKNAME="ibwhy$$${SIM_DIR##*.}" OSM_CACHE_DIR=$SIM_DIR OSM_TMP_DIR=$SIM_DIR
  # The simulator's library reads past the end of every reply.
  echo 'interceptor_via_lib:libumad2sim.so' >"$SIM_DIR/asan.supp"
  mkfifo "$SIM_DIR/console"
  : >"$SIM_DIR/ibsim.out"
  # The console is opened for writing too, as ibsim spins once it reaches the end of it.
  ibsim -s -N 14000 -S 1700 -P 80000 "$1" <>"$SIM_DIR/console" >"$SIM_DIR/ibsim.out" 2>"$SIM_DIR/ibsim.err" &
  SIM_PID=$!
  sim_wait_for ibsim sim_has_prompted
}

# sim_command LINE: one console command, such as Error, Unlink, Link, Guid, Baselid or PerformanceSet.
sim_command() {
  SIM_PROMPTS=$((SIM_PROMPTS + 1))
  echo "$1" >"$SIM_DIR/console"
  sim_wait_for "ibsim to run: $1" sim_has_prompted
}

# sim_run COMMAND...
sim_run() { (sim_exec "$@"); }

# The same in place of this shell, so that the command keeps its process id.
sim_exec() {
  cd "$SIM_DIR" && ASAN_OPTIONS="verify_asan_link_order=0:suppressions=$SIM_DIR/asan.supp" exec ibsim-run "$@"
}

# It makes no timed sweeps, so that planted faults stay.
sim_start_manager() {
  (cd "$SIM_DIR" && exec ibsim-run opensm -d2 --sweep 0 -f "$SIM_DIR/opensm.log") </dev/null >/dev/null 2>&1 &
  SIM_MANAGER_PID=$!
  sim_wait_for OpenSM grep -qs 'SUBNET UP' "$SIM_DIR/opensm.log"
}

# Assigns LIDs and routes, and leaves no manager running.
sim_configure_once() {
  sim_run opensm --once -f "$SIM_DIR/once.log" </dev/null >/dev/null 2>&1
}

sim_stop() {
  local pid
  for pid in $SIM_MANAGER_PID $SIM_PID; do
    kill -KILL "$pid" 2>/dev/null || true
    wait "$pid" 2>/dev/null || true
  done
  if [[ -n $SIM_DIR ]]; then rm -rf "$SIM_DIR"; fi
  SIM_DIR='' SIM_PID='' SIM_MANAGER_PID=''
}

# shellcheck shell=bash
# Starts and stops the two QEMU guests, cn1 and cn2, and handles their cables and slots.
# It needs SYSTEM from fetch.sh, and RUN, an empty folder.

GUESTS=(cn1 cn2)
CARDS=(eth0 eth1 eth2)
QEMU_PIDS=()

# What this run lays over the cached system: the guests' scripts, ibwhy, and those of its libraries that are not there.
prepare_additions() {
  local name path folder=$RUN/additions
  mkdir -p "$folder"/{usr/bin,usr/lib,etc/ibwhy}
  cp tests/kernel/guest/ibwhy.toml "$folder/etc/ibwhy"
  cp -r tests/kernel/guest "$folder"
  cp "$IBWHY" "$folder/usr/bin/ibwhy"
  while read -r name _ path _; do
    [[ $path != /* || -e $SYSTEM/root/$LIBRARIES/$name ]] || cp "$path" "$folder/usr/lib/$name"
  done < <(ldd "$IBWHY")
  chmod -R a+rX "$folder"
}

# A cable is a pair of UDP sockets, which drop what the far end does not take, as a wire does. They are bound to a
# loopback address that is made of this process's id, so no other run can have the same.
cable_end() {
  local node=$1 card=$2 address=127.$((64 + ($$ >> 16))).$(($$ >> 8 & 255)).$(($$ & 255))
  local ports=$((20000 + 10 * card))
  echo "socket,id=cable$card,localaddr=$address:$((ports + node)),udp=$address:$((ports + 3 - node))"
}

card_options() {
  local node=$1 card
  for card in "${!CARDS[@]}"; do
    printf '%s\n' -device "pcie-root-port,id=slot$card,slot=$((card + 1))" -netdev "$(cable_end "$node" "$card")" \
      -device "virtio-net-pci,id=${CARDS[card]},bus=slot$card,netdev=cable$card,mac=52:54:00:00:0$card:0$node,aer=on,speed=25000,duplex=full,romfile="
  done
}

folder_option() { echo "local,mount_tag=$1,path=${2//,/,,},security_model=none${3:+,$3}"; }

start_guest() {
  local guest=$1 node=${1#cn} root=$SYSTEM/root cards
  mapfile -t cards < <(card_options "$node")
  mkfifo "$LIVE/$guest".{serial,qmp}.{in,out}
  # The signal ends QEMU even if this script is killed outright. Without ACPI's hot-plug, and with native ports, the
  # guest's own drivers handle slots and PCIe errors.
  QEMU_MODULE_DIR=$root/$LIBRARIES/qemu setpriv --pdeathsig KILL "${LOADER[@]}" "$root/usr/bin/qemu-system-x86_64" \
    -L "$root/usr/share/qemu" -L "$root/usr/share/seabios" -nodefaults -no-user-config -no-reboot -display none \
    -machine q35,sata=off,smbus=off -accel tcg -cpu Nehalem -m 1024 -global ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off \
    -kernel "$SYSTEM/vmlinuz" -initrd "$SYSTEM/initramfs" \
    -append "NODE=$node console=ttyS0 quiet panic=-1 pcie_ports=native mitigations=off cryptomgr.notests no_timer_check nowatchdog" \
    -serial "file:$LIVE/$guest.console" -serial "pipe:$LIVE/$guest.serial" -qmp "pipe:$LIVE/$guest.qmp" \
    -virtfs "$(folder_option system "$root" readonly=on)" -virtfs "$(folder_option additions "$RUN/additions" readonly=on)" \
    -virtfs "$(folder_option jobs "$LIVE/jobs")" "${cards[@]}" </dev/null >"$LIVE/$guest.log" 2>&1 &
  QEMU_PIDS+=("$!")
}

boot_guests() {
  local guest
  LIVE=$RUN/live
  rm -rf "$LIVE"
  mkdir -p "$LIVE/jobs"
  for guest in "${GUESTS[@]}"; do start_guest "$guest"; done
  for guest in "${GUESTS[@]}"; do
    await_file "$LIVE/jobs/$guest.ready" || die "$guest did not boot: $(tail -n 20 "$LIVE"/*.{log,console})"
    qmp "$guest" '{"execute": "qmp_capabilities"}' >/dev/null
  done
}

stop_guests() {
  ((${#QEMU_PIDS[@]})) || return 0
  { kill -KILL "${QEMU_PIDS[@]}" && wait "${QEMU_PIDS[@]}"; } 2>/dev/null || true
  QEMU_PIDS=()
}

guests_run() {
  local pid
  for pid in "${QEMU_PIDS[@]}"; do kill -0 "$pid" 2>/dev/null || return 1; done
  ((${#QEMU_PIDS[@]}))
}

# The limit only ends a test that has already gone wrong.
await_file() {
  local deadline=$((SECONDS + 240))
  until [[ -s $1 ]]; do
    guests_run && ((SECONDS < deadline)) || return 1
    sleep 0.05
  done
}

# qmp GUEST JSON: gives QEMU a command, and prints its answer.
qmp() {
  local line
  echo "$2" 1<>"$LIVE/$1.qmp.in"
  while read -r -t 60 line; do
    [[ $line != '{"error"'* ]] || break
    [[ $line != '{"return"'* ]] || { echo "$line" && return; }
  done <>"$LIVE/$1.qmp.out"
  die "QEMU of $1 did not carry out $2: $line"
}

# set_cable GUEST CARD true|false. The other guest keeps its link, as it would behind a switch.
set_cable() { qmp "$1" "{\"execute\": \"set_link\", \"arguments\": {\"name\": \"$2\", \"up\": $3}}" >/dev/null; }

pull_cable() { set_cable "$1" "${2:-eth0}" false; }
plug_cable() { set_cable "$1" "${2:-eth0}" true; }

plug_all_cables() {
  local guest card
  for guest in "${GUESTS[@]}"; do
    for card in "${CARDS[@]}"; do plug_cable "$guest" "$card"; done
  done
}

# After a fault that only a new boot undoes.
spoil_guests() { touch "$LIVE/spoiled"; }
guests_are_usable() { guests_run && [[ ! -e $LIVE/spoiled ]]; }

unplug_card() {
  spoil_guests
  qmp "$1" '{"execute": "device_del", "arguments": {"id": "eth0"}}' >/dev/null
}

# inject_pcie_error GUEST NAME, where QEMU's names include COMP_TIME and DLP.
inject_pcie_error() {
  local answer
  spoil_guests
  answer=$(qmp "$1" "{\"execute\": \"human-monitor-command\", \"arguments\": {\"command-line\": \"pcie_aer_inject_error eth0 $2\"}}")
  [[ $answer == *OK* ]] || die "QEMU did not inject $2: $answer"
}

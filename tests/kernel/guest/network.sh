# shellcheck shell=bash
# A guest's three cards. eth0 carries rxe0, eth1 is spare for a second rail or a bond, and eth2 has no RDMA device.

FIRST_RAIL=192.0.2
SECOND_RAIL=198.51.100
MANAGEMENT=203.0.113

start_network() {
  # No udev loads them.
  modprobe -a virtio_net crc32_generic rdma_rxe rdma_ucm ib_umad
  ip -batch - <<COMMANDS
link set lo up
address add $MANAGEMENT.$NODE/24 dev eth2
link set eth2 up
COMMANDS
}

# The RDMA device is made anew, because its queue for connection requests stays broken once a send has failed.
reset_network() {
  local device
  for device in /sys/class/infiniband/*; do
    [[ ! -e $device ]] || rdma link delete "${device##*/}"
  done
  [[ ! -e /sys/class/net/bond0 ]] || ip link delete bond0
  ip -batch - <<COMMANDS
link set eth0 down mtu 1500
link set eth1 down mtu 1500
address flush dev eth0
address flush dev eth1
COMMANDS
  add_rail rxe0 eth0 "$FIRST_RAIL"
}

# add_rail DEVICE INTERFACE SUBNET
add_rail() {
  ip address add "$3.$NODE/24" dev "$2" &&
    ip link set "$2" up &&
    await interface_is_up "$2" &&
    rdma link add "$1" type rxe netdev "$2" &&
    await port_is "$1" ACTIVE &&
    await has_ipv4_gid "$1"
}

add_second_rail() { add_rail rxe1 eth1 "$SECOND_RAIL"; }

# Replaces rxe0 by one on a bond of both cards.
bond_rails() {
  rdma link delete rxe0 && modprobe bonding max_bonds=0 && ip -batch - <<COMMANDS &&
link set eth0 down
address flush dev eth0
link add bond0 type bond mode active-backup miimon 100
link set eth0 master bond0
link set eth1 master bond0
COMMANDS
    add_rail rxe0 bond0 "$FIRST_RAIL"
}

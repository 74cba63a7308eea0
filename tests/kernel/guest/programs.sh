# shellcheck shell=bash
# Ways to start the real programs inside a guest.

as_user() { setpriv --reuid user --regid user --clear-groups "$@"; }

# Stands in for sshd on cn2, for one connection from mpirun.
serve_one_shell() { nc -l -p "$1" -e /bin/bash; }

serve_nvme() {
  local target=/sys/kernel/config/nvmet
  local subsystem=$target/subsystems/$1 port=$target/ports/1
  set -e
  modprobe -a configfs null_blk nvmet_rdma
  mount -t configfs configfs /sys/kernel/config
  mkdir "$subsystem" "$subsystem/namespaces/1" "$port"
  echo 1 >"$subsystem/attr_allow_any_host"
  printf /dev/nullb0 >"$subsystem/namespaces/1/device_path"
  echo 1 >"$subsystem/namespaces/1/enable"
  echo rdma >"$port/addr_trtype"
  echo ipv4 >"$port/addr_adrfam"
  echo "$FIRST_RAIL.$NODE" >"$port/addr_traddr"
  echo 4420 >"$port/addr_trsvcid"
  ln -s "$subsystem" "$port/subsystems"
}

serve_nfs() {
  set -e
  modprobe -a nfsd rpcrdma
  mkdir -p /export /var/lib/nfs
  touch /etc/exports /var/lib/nfs/etab
  mount -t tmpfs tmpfs /export
  mount -t nfsd nfsd /proc/fs/nfsd
  echo shared >/export/file
  exportfs -o ro,fsid=0,insecure "$FIRST_RAIL.0/24:/export"
  rpc.mountd --no-nfs-version 3
  rpc.nfsd --no-nfs-version 3 --rdma=20049 1
}

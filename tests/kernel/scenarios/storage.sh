# shellcheck shell=bash
# NVMe over Fabrics and NFS over RDMA. Their state is in the kernel, so only a new boot clears it.

NVME_CONNECT=(nvme connect --transport rdma --traddr "$SERVER_RAIL" --nqn disks --hostnqn nqn.2014-08.org.example:cn1
  --hostid 00000000-0000-4000-8000-000000000001)

start_nvme() {
  spoil_guests
  on cn2 serve_nvme disks
  on cn1 modprobe nvme_rdma
}

connect_nvme() {
  start_nvme
  capture client cn1 "${NVME_CONNECT[@]}"
  on cn1 await test -b /dev/nvme0n1
  on cn1 dd if=/dev/nvme0n1 of=/dev/null count=64
}

mount_nfs() {
  spoil_guests
  on cn2 serve_nfs
  on cn1 modprobe -a nfsv4 rpcrdma
  on cn1 mkdir -p /mnt
  capture client cn1 mount.nfs4 "$SERVER_RAIL:/" /mnt -o "proto=rdma,port=20049,retry=0,noac$1"
  on cn1 grep -q proto=rdma /proc/mounts
  on cn1 stat /mnt/file
}

scenario_nvme_healthy() {
  connect_nvme
  explain_with_kernel_log client
  expect_healthy
}

scenario_nvme_wrong_port() {
  start_nvme
  client_fails "${NVME_CONNECT[@]}" --trsvcid 4421
  explain_with_kernel_log client
  expect_finding critical storage.connect_failed possible ''
}

scenario_nvme_peer_cable_pulled() {
  connect_nvme
  pull_cable cn2
  on cn1 await kernel_logged 'keep_alive|error recovery'
  explain_with_kernel_log
  expect_finding warning storage.connection_lost possible ''
}

scenario_nfs_healthy() {
  mount_nfs ''
  explain_with_kernel_log client
  expect_healthy
}

scenario_nfs_peer_cable_pulled() {
  mount_nfs ,timeo=30,retrans=1
  pull_cable cn2
  start reader cn1 stat /mnt/file
  on cn1 await kernel_logged 'not responding'
  explain_with_kernel_log
  expect_finding warning storage.stalled possible ''
}

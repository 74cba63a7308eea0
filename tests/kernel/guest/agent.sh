# shellcheck shell=bash
# A guest's first process. It sets the machine up, and then runs each job whose name comes in on the second serial port.
# The kernel's command line gives it NODE, which is 1 or 2.

export PATH=/usr/sbin:/usr/bin HOME=/root LC_ALL=C

for part in network faults conditions programs; do
  # shellcheck disable=SC1090  # each is checked by itself
  source "/guest/$part.sh"
done

mount_file_systems() {
  mkdir -p /proc /sys /dev /run /tmp /root /jobs
  chmod 1777 /tmp
  mount -t proc proc /proc
  mount -t sysfs sysfs /sys
  mount -t cgroup2 cgroup2 /sys/fs/cgroup
  mount -t devtmpfs devtmpfs /dev
  mkdir /dev/pts /dev/shm /sys/fs/cgroup/jobs
  mount -t devpts devpts /dev/pts
  mount -t tmpfs tmpfs /dev/shm
  mount -t 9p -o trans=virtio jobs /jobs
  ln -s /proc/self/fd /dev/fd
}

name_users_and_hosts() {
  echo "cn$NODE" >/proc/sys/kernel/hostname
  printf '%s\n' root:x:0:0::/root:/bin/bash user:x:1000:1000::/tmp:/bin/bash >/etc/passwd
  printf '%s\n' root:x:0: user:x:1000: >/etc/group
  printf '%s\n' '127.0.0.1 localhost' "$MANAGEMENT.1 cn1" "$MANAGEMENT.2 cn2" >/etc/hosts
}

# Ends whatever the last scenario left running, and undoes its faults.
reset_guest() {
  echo 0 >/sys/fs/cgroup/cgroup.procs
  echo 1 >/sys/fs/cgroup/jobs/cgroup.kill
  await no_job_runs && mend_faults && reset_network && dmesg --clear
}

run_job() {
  (
    echo 0 >/sys/fs/cgroup/jobs/cgroup.procs
    # shellcheck disable=SC1090  # the test wrote it
    source "/jobs/$1.command"
  ) </dev/null >"/jobs/$1.output" 2>&1
  echo "$?" >"/jobs/$1.status"
}

set -e
mount_file_systems
name_users_and_hosts
ulimit -l unlimited
start_network
exec </dev/ttyS1
stty -echo
echo ready >"/jobs/cn$NODE.ready"
set +e
while read -r job; do run_job "$job" & done

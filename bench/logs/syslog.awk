# Ten megabytes of everyday lines from 3,000 hosts. One in 500 comes from the adapter's driver.
function n(limit) { return int(rand() * limit) }

BEGIN {
  srand(1)
  for (line = 0; size < 1e7; ++line) {
    kind = line % 500 == 0 ? 6 : n(6)
    if (kind == 0) text = sprintf("systemd-logind[%d]: New session %d of user app%d.", n(9999), n(99999), n(500))
    if (kind == 1) text = sprintf("sshd[%d]: Connection closed by 198.51.100.%d port %d", n(99999), n(255), n(65535))
    if (kind == 2) text = sprintf("slurmstepd[%d]: done with job %d, rc 0", n(99999), n(9999999))
    if (kind == 3) text = sprintf("kernel: XFS (dm-%d): Mounting V5 Filesystem %08x-%08x", n(9), n(2e9), n(2e9))
    if (kind == 4) text = sprintf("puppet-agent[%d]: Applied catalog in %d.%02d seconds", n(99999), n(60), n(99))
    if (kind == 5) text = sprintf("dockerd[%d]: level=info msg=\"ignoring event\" container=%08x%08x", n(9999), n(2e9), n(2e9))
    if (kind == 6) text = sprintf("kernel: mlx5_core 0000:%02x:00.0: firmware version: 28.41.1000", n(255))
    text = sprintf("Jun  9 11:%02d:%02d cn%04d %s", line / 60000, line / 1000 % 60, n(3000), text)
    print text
    size += length(text) + 1
  }
}

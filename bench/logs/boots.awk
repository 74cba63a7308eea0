# A year of the kernel's messages from 2,000 hosts with eight adapters, which restart every week. On the last day, a card
# of cn0042 fails.
BEGIN {
  split("31 28 31 30 31 30 31 31 30 31 30 31", days)
  for (week = 0; week < 52; ++week) {
    day = week * 7
    for (month = 1; day >= days[month]; ++month) day -= days[month]
    for (host = 0; host < 2000; ++host) {
      prefix = sprintf("2025-%02d-%02dT%02d:%02d:00+00:00 cn%04d kernel:", month, day + 1, host / 100, host % 100 / 2, host)
      print prefix, "Linux version 5.14.0-427.el9.x86_64 (mockbuild@builder) #1 SMP"
      for (card = 0; card < 8; ++card) {
        printf "%s mlx5_core 0000:%02x:00.0: firmware version: 28.41.1000\n", prefix, 24 + 16 * card
        printf "%s mlx5_core 0000:%02x:00.0: Port module event: module 0, Cable plugged\n", prefix, 24 + 16 * card
      }
      print prefix, "IPv6: ADDRCONF(NETDEV_CHANGE): ib0: link becomes ready"
    }
  }
  print "2025-12-30T09:00:00+00:00 cn0042 kernel: mlx5_core 0000:18:00.0: poll_health:971:(pid 0): device's health compromised - reached miss count"
}

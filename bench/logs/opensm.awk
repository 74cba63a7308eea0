# A year of opensm.log, of `megabytes` in all, in which every line is a known message. 2,000 hosts with eight adapters
# restart in turn. On the last evening, the cable at port 7 of leaf3 flaps.
function say(at, level, text,    month, day) {
  day = int(at / 86400)
  for (month = 1; day >= days[month]; ++month) day -= days[month]
  printf "%s %02d %02d:%02d:%02d %06d [7C1F9700] 0x%02x -> %s\n", months[month], day + 1, at / 3600 % 24, at / 60 % 60,
    at % 60, ++lines % 1000000, level, text
}

function change(at, leaf, port, from, to) {
  say(at, 2, sprintf("osm_pi_rcv_process: Switch 0xb8cef60300%06x leaf%d port %d changed state from %s to %s", leaf, leaf, port, from, to))
}

function trap(at, leaf) {
  say(at, 1, sprintf("log_trap_info: Received Generic Notice type:1 num:128 (Link state change) Producer:2 (Switch) from LID:%d TID:0x%016x", 20000 + leaf, lines))
}

function notice(at, number, meaning, card) {
  say(at, 2, sprintf("log_notice: Reporting Generic Notice type:3 num:%d (%s) from LID:1 GID:fe80::a088:c203:%x:%x", number, meaning, card / 65536, card % 65536))
}

function leaves(at, host, rail,    leaf, card) {
  leaf = int(host / 32) * 8 + rail
  card = host * 8 + rail + 2
  trap(at, leaf)
  change(at, leaf, host % 32 + 1, "ACTIVE", "DOWN")
  notice(at, 65, "GID out of service", card)
  say(at, 2, sprintf("drop_mgr_remove_port: Removed port with GUID:0xa088c20300%06x LID range [%d, %d] of node:gpu%04d mlx5_%d", card, card, card, host, rail))
}

function returns(at, host, rail,    leaf, card) {
  leaf = int(host / 32) * 8 + rail
  card = host * 8 + rail + 2
  trap(at, leaf)
  change(at, leaf, host % 32 + 1, "DOWN", "INIT")
  notice(at, 64, "GID in service", card)
  say(at, 2, sprintf("state_mgr_report_new_ports: Discovered new port with GUID:0xa088c20300%06x LID range [%d,%d] of node: gpu%04d mlx5_%d", card, card, card, host, rail))
}

BEGIN {
  split("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec", months)
  split("31 28 31 30 31 30 31 31 30 31 30 31", days)
  restarts = int(megabytes * 1e6 / 9900)
  for (restart = 0; restart < restarts; ++restart) {
    at = int(restart * 363 * 86400 / restarts)
    host = restart * 61 % 2000
    for (rail = 0; rail < 8; ++rail) leaves(at + rail / 4, host, rail)
    say(at + 3, 2, "SUBNET UP")
    for (rail = 0; rail < 8; ++rail) returns(at + 200 + rail / 4, host, rail)
    say(at + 203, 2, "SUBNET UP")
  }
  for (drop = 0; drop < 12; ++drop) {
    change(363.8 * 86400 + drop * 300, 3, 7, "ACTIVE", "DOWN")
    change(363.8 * 86400 + drop * 300 + 8, 3, 7, "DOWN", "INIT")
  }
}

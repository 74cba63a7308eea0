# shellcheck shell=bash
# rping, which connects through the RDMA connection manager.

RPING=(rping -c -a "$SERVER_RAIL")

serve_rping() {
  start server cn2 rping -s -a "$SERVER_RAIL" "$@"
  on cn2 await listens_on_rdma
}

# Both ends print words of failure after a good run too.
scenario_rping_healthy() {
  serve_rping -v
  client_succeeds_over_rdma "${RPING[@]}" -v -C 5
  expect_healthy_with_kernel_log
  finish server
  explain server
  expect_healthy
}

# Here rping exits with 0.
scenario_rping_peer_killed() {
  serve_rping
  start client cn1 "${RPING[@]}"
  on cn2 await traffic_flows
  kill_server rping
  finish client
  explain client
  expect_finding warning connection.lost possible ''
}

scenario_rping_no_server() {
  client_fails "${RPING[@]}"
  expect_finding critical connect.failed possible ''
  expect_alarms connect.failed
  expect_advice process listens
}

scenario_rping_wrong_network() {
  client_fails rping -c -a "$SERVER_MANAGEMENT"
  expect_finding critical connect.failed possible ''
  expect_advice 'RDMA interface' address
}

scenario_rping_peer_cable_pulled() {
  take_port_down cn2
  client_fails "${RPING[@]}"
  expect_finding critical connect.failed possible ''
  expect_alarms connect.failed
  expect_advice 'interface is up'
}

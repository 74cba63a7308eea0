# shellcheck shell=bash
# Steps that the scenarios of several programs share. The server is on cn2, and the client on cn1.

# shellcheck disable=SC2034  # the scenarios use these
{
  SERVER_RAIL=192.0.2.2
  SERVER_MANAGEMENT=203.0.113.2
  FOR_EVER=5000000
  # Only where a peer is to be lost. Elsewhere, endless retries keep a busy machine from looking like a fault.
  FINITE_RETRIES=(env LD_PRELOAD=/usr/lib/finite_retries.so)
}

# serve TCP_PORT COMMAND...
serve() {
  start server cn2 "${@:2}"
  on cn2 await listens_on_tcp "$1"
}

client_succeeds() {
  capture client cn1 "$@"
  explain client
}

client_fails() {
  start client cn1 "$@"
  fails client
  explain client
}

# client_fails_after FAULT -- COMMAND...: plants the fault, a command of this machine, once traffic flows.
client_fails_after() {
  local fault=()
  while [[ $1 != -- ]]; do fault+=("$1") && shift; done
  start client cn1 "${FINITE_RETRIES[@]}" "${@:2}"
  on cn2 await traffic_flows
  "${fault[@]}"
  fails client
  explain client
}

# A healthy scenario proves nothing if the program went over TCP.
client_succeeds_over_rdma() {
  client_succeeds "$@"
  on cn2 counter_exceeds rcvd_pkts 4
}

expect_healthy_with_kernel_log() {
  expect_healthy
  explain_with_kernel_log client
  expect_healthy
}

# One sender's retries cannot tell a dead peer from a dead path, so no answer may be sure.
expect_lost_peer() {
  expect_finding critical transport.retry_exceeded possible "${1:-}"
  expect_alarms transport.retry_exceeded
  expect_roce_advice
}

expect_lost_peer_and_firewall_advice() {
  expect_lost_peer "$@"
  expect_advice firewall 4791
}

kill_server() { on cn2 killall -KILL "$1"; }

# take_port_down GUEST [CARD DEVICE]
take_port_down() {
  pull_cable "$1" "${2:-eth0}"
  on "$1" await port_is "${3:-rxe0}" DOWN
}

# What a user would paste beside a job's output.
explain_with_kernel_log() {
  capture kernel cn1 dmesg
  explain "$@" kernel
}

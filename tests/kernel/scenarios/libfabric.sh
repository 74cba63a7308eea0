# shellcheck shell=bash
# libfabric's fi_pingpong on the verbs provider.

LIBFABRIC=(fi_pingpong -p verbs -e msg -S 1024)

serve_libfabric() { serve 47592 "${LIBFABRIC[@]}" "$@"; }

scenario_libfabric_healthy() {
  serve_libfabric -I 20
  client_succeeds_over_rdma "${LIBFABRIC[@]}" -I 20 cn2
  expect_healthy_with_kernel_log
}

# A client whose peer is killed may only be waiting to receive. With its own packets lost, it is sure to notice.
scenario_libfabric_port_blocked() {
  serve_libfabric -I "$FOR_EVER"
  client_fails_after on cn2 block_roce_port -- "${LIBFABRIC[@]}" -I "$FOR_EVER" cn2
  expect_finding critical transport.retry_exceeded possible ''
  explain_with_kernel_log client
  expect_lost_peer_and_firewall_advice '(.*rxe0.*)?'
}

scenario_libfabric_no_device_files() {
  serve_libfabric
  on cn1 hide_device_files
  client_fails "${LIBFABRIC[@]}" cn2
  expect_finding critical device.unusable possible ''
}

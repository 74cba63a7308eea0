# shellcheck shell=bash
# `ibwhy host` on the kernel's own sysfs and log.

scenario_host_healthy() {
  check_host root cn1 ibwhy host
  expect_healthy
  expect_checked port_state 1
  check_host user cn1 as_user ibwhy host
  expect_healthy
  expect_checked port_state 1
}

expect_link_down() {
  expect_finding critical link.down 'certain|likely' ".*cn1 $1.*"
  expect_alarms link.down
}

scenario_host_cable_pulled() {
  take_port_down cn1
  check_host root cn1 ibwhy host
  expect_link_down rxe0
  expect_status 2
  expect_advice cable
  check_host user cn1 as_user ibwhy host
  expect_link_down rxe0
  check_host expected cn1 ibwhy host --expect-ports 1
  expect_link_down rxe0
  explain_with_kernel_log
  expect_finding critical link.down possible '.*rxe0.*'
  expect_roce_advice
}

scenario_host_cable_put_back() {
  take_port_down cn1
  plug_cable cn1
  on cn1 await port_is rxe0 ACTIVE
  check_host host cn1 ibwhy host
  expect_healthy
  explain_with_kernel_log
  expect_finding warning link.down possible '.*rxe0.*'
}

scenario_host_interface_set_down() {
  on cn1 ip link set eth0 down
  check_host host cn1 ibwhy host
  expect_link_down rxe0
  expect_advice 'ip link set eth0 up'
}

scenario_host_twin_down() {
  on cn1 add_second_rail
  check_host both cn1 ibwhy host --expect-ports 2
  expect_healthy
  take_port_down cn1 eth1 rxe1
  check_host one cn1 ibwhy host
  expect_link_down rxe1
}

scenario_host_twins_unequal_mtu() {
  on cn1 add_second_rail
  use_jumbo_frames cn1
  check_host host cn1 ibwhy host
  expect_finding warning roce.mtu 'possible|likely' '.*rxe1.*'
}

scenario_host_pair_unequal_mtu() {
  compare_hosts
  expect_healthy
  use_jumbo_frames cn1
  compare_hosts
  expect_finding warning roce.mtu possible 'adapter cn2 rxe0'
}

scenario_host_no_address() {
  on cn1 add_second_rail
  on cn1 ip -4 address flush dev eth1
  check_host host cn1 ibwhy host
  expect_finding warning roce.gid likely '.*rxe1.*'
}

scenario_host_bond() {
  on cn1 bond_rails
  check_host whole cn1 ibwhy host
  expect_healthy
  pull_cable cn1 eth0
  on cn1 await kernel_logged 'link status definitely down'
  check_host halved cn1 ibwhy host
  expect_finding warning roce.bond certain '.*rxe0.*'
}

scenario_host_low_memlock() {
  check_host host cn1 with_low_memlock ibwhy host
  expect_finding warning memory.limit_low likely 'host cn1'
}

scenario_host_no_device_files() {
  on cn1 hide_device_files
  check_host host cn1 ibwhy host
  expect_finding critical device.unusable certain '.*cn1.*'
  expect_advice ib_uverbs
}

scenario_host_no_provider() {
  on cn1 remove_provider
  check_host host cn1 ibwhy host
  expect_finding warning driver.mismatch '.*' '.*cn1.*'
}

# Without a limit on its retries the client only hangs, so the counters are all that can tell.
scenario_host_retries_grow() {
  check_host before cn1 ibwhy host --save /tmp/before
  on cn2 block_roce_port
  serve_perftest
  start client cn1 "${PERFTEST[@]}" --qp-timeout 10 cn2
  on cn1 await counter_exceeds completer_retry_err 150
  check_host after cn1 ibwhy host --since /tmp/before
  expect_finding warning transport.retransmits possible 'adapter cn1 rxe0'
}

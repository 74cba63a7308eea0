# shellcheck shell=bash
# Faults of the slot that holds the card under rxe0.

CARD_AT_FAULT='adapter cn1 (rxe0 )?0000:01:00.0'

# host_after_pcie_error NAME
host_after_pcie_error() {
  on cn1 pose_as_infiniband_card
  inject_pcie_error cn1 "$1"
  on cn1 await kernel_logged 'device recovery'
  check_host host cn1 ibwhy host
}

# The log alone shows only a virtio card, which is no adapter.
expect_log_alone_to_blame_no_adapter() {
  explain_with_kernel_log
  expect_printed kernel 'PCIe Bus Error'
  expect_alarms
}

scenario_pcie_corrected_errors() {
  spoil_guests
  on cn1 pose_as_infiniband_card
  check_host before cn1 ibwhy host --save /tmp/before
  expect_alarms
  on cn1 inject_bad_tlps 120
  check_host after cn1 ibwhy host --since /tmp/before
  expect_finding warning pcie.errors certain "$CARD_AT_FAULT"
  expect_advice reseat
  expect_log_alone_to_blame_no_adapter
}

scenario_pcie_completion_timeout() {
  host_after_pcie_error COMP_TIME
  expect_finding warning pcie.errors likely "$CARD_AT_FAULT"
  expect_log_alone_to_blame_no_adapter
}

scenario_pcie_fatal_error() {
  host_after_pcie_error DLP
  expect_finding critical pcie.errors 'possible|likely' "$CARD_AT_FAULT"
  expect_log_alone_to_blame_no_adapter
}

scenario_pcie_card_unplugged() {
  unplug_card cn1
  on cn1 await is_gone /sys/class/infiniband/rxe0
  on cn1 await is_gone /sys/bus/pci/devices/0000:01:00.0
  check_host host cn1 ibwhy host
  expect_finding critical device.missing likely 'adapter cn1 rxe0'
  expect_alarms device.missing
  explain_with_kernel_log
  expect_finding critical device.missing likely 'adapter rxe0'
  expect_alarms device.missing
  expect_advice pciehp
}

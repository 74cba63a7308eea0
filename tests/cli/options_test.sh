#!/bin/bash
# Options, usage errors, and where reports go.
# shellcheck disable=SC2317 # functions are called through `exits`
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"

test_help_and_version() {
  exits 0 "$IBWHY" --version
  has out 'ibwhy '
  for command in explain scan host collect run list trace about; do
    exits 0 "$IBWHY" "$command" --help
    has out "ibwhy $command"
    has out Example
  done
}

test_usage_errors_exit_3_and_name_the_cause() {
  refused() {
    exits 3 "$IBWHY" "${@:2}"
    has err "$1"
    is_empty out
  }
  quiet_log >log
  refused 'name a command'
  refused 'ibwhy explain log' log
  refused 'no option --frob' explain --frob
  refused 'yaml' explain --format yaml
  refused '--interval takes' host --interval nan
  refused '--probe=COUNT' scan -C absent --probe 200
  refused 'put --' run true
  refused 'hosts, switches, links, cables, ports or offenders' list fans
  refused 'leave out --no-registers' list cables -C absent --no-registers
  refused 'leave out --no-registers' list ports -C absent --no-registers
  refused "only 'list ports'" list links log --since log
  refused 'name no input' list ports log --interval 1
  refused 'keeps no history' list ports log --since last --save last
  refused 'never cleared' scan -pc
  refused 'is not a time' explain log --config /dev/null --from soon
  refused 'no finding' about frob
}

test_every_command_that_reads_registers_can_be_told_not_to() {
  for command in scan run list trace host collect; do
    exits 0 "$IBWHY" "$command" --help
    has out --no-registers
  done
  for command in scan run 'list links' 'trace cn1 cn2'; do
    # shellcheck disable=SC2086
    exits 3 "$IBWHY" $command -C absent --modules --no-registers
    has err 'excludes'
  done
}

test_an_empty_list_says_what_would_fill_it() {
  quiet_log >log
  exits 3 ibwhy list cables log --no-registers
  has err 'scan --modules'
  exits 3 ibwhy list ports log --format json
  has err 'no bit error rate'
  is_empty out
  exits 3 ibwhy list ports -C absent
  has err 'no switch or adapter was seen'
}

test_an_m_key_is_never_printed() {
  for arguments in '-y 0x5ec4e7z' '--mkey=0x5ec4e7' '--mkey 0x5ec4e7' '-y 0x5ec4e7 -y 0x5ec4e7' '-y0x5ec4e7 --save saved'; do
    # shellcheck disable=SC2086
    exits 3 ibwhy scan -C absent $arguments
    lacks out 5ec4e7
    lacks err 5ec4e7
  done
  lacks saved 5ec4e7
}

test_no_option_swallows_an_input() {
  fatal_log >log
  exits 2 ibwhy scan -C absent --probe log
  exits 2 ibwhy explain --baseline absent log
}

test_about_takes_an_id_or_a_key() {
  exits 0 "$IBWHY" about link.errors:0x0002c90300a1b2c0/31
  has out cable
  exits 0 "$IBWHY" about
  has out adapter.fatal
}

test_fail_on_critical_excuses_anything_less() {
  exits 0 ibwhy explain absent --fail-on critical
  has out UNKNOWN
  exits 2 ibwhy explain --fail-on critical <(fatal_log)
}

test_a_snapshot_replays_to_the_same_report() {
  fatal_log >log
  exits 2 ibwhy explain log --format json --save saved.json.gz --output first
  is_empty out
  gzip -t saved.json.gz
  sleep 1
  exits 2 ibwhy explain saved.json.gz --format json
  has out '"saved.json.gz, citing log:1"'
  sed -i 's/saved.json.gz, citing //' out
  same first out
}

test_saving_to_standard_output_gives_one_line_and_exits_0() {
  exits 0 ibwhy explain <(fatal_log) --save -
  [[ $(wc -l <out) == 1 ]] || fail 'not one line'
  sed 's/^/cn012: /' out >from_pdsh
  exits 2 ibwhy explain from_pdsh
}

test_an_input_is_never_overwritten() {
  fatal_log >log
  exits 3 ibwhy explain log --output ./log
  exits 3 ibwhy explain log --save log
  exits 3 ibwhy scan -C absent0 log --record log
  has log Catastrophic
}

test_an_input_is_not_overwritten_under_another_name() {
  spared() {
    exits 3 "$@"
    has err 'is an input, and would be overwritten'
  }
  mkdir -p logs/old links site
  fatal_log | tee log logs/old/a.log >copy
  ln log hard
  ln -s ../log links/soft
  spared ibwhy explain logs --output logs/old/a.log
  spared ibwhy scan -C absent0 logs --record logs/old/a.log
  spared ibwhy explain copy --baseline logs --save logs/old/a.log
  spared ibwhy explain copy --since logs --save logs/old/a.log
  spared ibwhy explain hard --output log
  spared ibwhy explain links --save log
  spared ibwhy explain --output log <hard
  spared ibwhy explain /dev/stdin --output log <hard
  same log copy
  same logs/old/a.log copy

  echo '# nothing yet' >site/own.toml
  spared ibwhy explain log --knowledge site --output site/own.toml
  echo '192.0.2.1 cn1' >site/hosts
  echo 'hosts_file = "hosts"' >site/config
  spared "$IBWHY" explain log --config site/config --output site/hosts
  sound_host root
  spared ibwhy host --root root --output root/sys/class/infiniband/mlx5_0/node_guid
}

test_a_hosts_file_with_full_and_short_names_splits_no_host() {
  local failure='NCCL WARN NET/IB: Got completion from peer 192.0.2.%d<40123> with status=12 opcode=0 len=0 vendor err 129'
  # shellcheck disable=SC2059
  printf "gpu%d:41:43 [0] transport/net_ib.cc:2451 $failure\n" 3 4 4 5 >job.out
  printf '192.0.2.4 GPU4.example.org gpu4\n192.0.2.5 gpu5-mgmt.example.org gpu5-mgmt\n192.0.3.5 gpu5.example.org gpu5\n' >hosts
  exits 2 ibwhy explain job.out --hosts-file hosts --format json
  has out '"gpu4"'
  lacks out example.org
  lacks out mgmt
}

test_an_earlier_report_in_an_input_folder_is_replaced() {
  local format
  mkdir logs
  fatal_log >logs/messages
  : >logs/report.gz
  for format in text json html markdown prometheus text; do
    exits 2 ibwhy explain logs --format $format --output logs/report.gz
  done
  { echo 'Starting the job' && zcat logs/report.gz; } >logs/job.out
  exits 3 ibwhy explain logs --output logs/job.out
}

test_a_scan_that_cannot_start_keeps_the_earlier_recording() {
  echo earlier >recording
  exits 3 ibwhy scan -C absent0 --record recording
  has recording earlier
}

test_a_failed_save_costs_no_report() {
  exits 2 ibwhy explain <(fatal_log) --save absent/saved.json
  has out adapter.fatal
  has err 'cannot be written'
}

test_a_full_disk_is_an_error_and_a_closed_pipe_is_none() {
  quiet_log >log
  to_full_disk() { ibwhy explain log >/dev/full; }
  exits 3 to_full_disk
  has err 'No space left'
  exec 3> >(:)
  wait $!
  to_closed_pipe() { ibwhy explain log >&3; }
  exits 0 to_closed_pipe
  is_empty err
}

test_anonymize_drops_the_host_name() {
  exits 2 ibwhy explain <(fatal_log) --anonymize --save saved
  lacks out cn012
  lacks saved cn012
  exits 2 ibwhy explain saved
}

test_a_terminal_gets_colour_unless_it_declines() {
  fatal_log >log
  on_terminal() { TERM=xterm script -qec "$(printf '%q ' "$IBWHY" "$@")" /dev/null; }
  exits 2 on_terminal explain log
  has out $'\e[0m'
  NO_COLOR=1 exits 2 on_terminal explain log
  lacks out $'\e[0m'
  exits 2 ibwhy explain log
  lacks out $'\e'
  exits 3 on_terminal explain
  has out 'nothing to explain'
}

test_an_anonymised_report_does_not_name_a_file_that_could_not_be_saved() {
  fatal_log >log
  exits 2 ibwhy explain log --anonymize --save acme/saved.json --format json
  has out 'no snapshot was saved'
  lacks out acme
  has err acme
}

run_tests

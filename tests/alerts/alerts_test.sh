#!/bin/bash
# Over a simulated day, each fault fires one alert once, and a restart fires none. Usage: alerts_test.sh SIMULATED_DAY
set -euo pipefail
command -v promtool >/dev/null || exit 77
rules=$(cd "$(dirname "$0")/../../packaging/prometheus" && pwd)/ibwhy.rules.yml
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$rules" "$work"

cat >"$work/began.yml" <<END
groups:
  - name: began
    rules:
      - record: began
        expr: ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m
END

cat >"$work/day.yml" <<END
rule_files: [ibwhy.rules.yml, began.yml]
group_eval_order: [ibwhy, began]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
$("$1")
    promql_expr_test:
      - expr: sum by (id, severity, part) (count_over_time(began[50h]))
        eval_time: 49h55m
        exp_samples:
          - { value: 1, labels: '{id="link.down",severity="critical",part="the cable between spine1 port 1 and leaf01 port 41"}' }
          - { value: 1, labels: '{id="link.down",severity="critical",part="the cable between spine2 port 2 and leaf02 port 42"}' }
          - { value: 1, labels: '{id="link.down",severity="warning",part="gpu003"}' }
          - { value: 1, labels: '{id="link.errors",severity="critical",part="the cable between spine3 port 3 and leaf03 port 43"}' }
          - { value: 1, labels: '{id="link.errors",severity="warning",part="the cable between spine4 port 4 and leaf04 port 44"}' }
          - { value: 1, labels: '{id="link.flapping",severity="critical",part="the cable between leaf03 port 1 and gpu001 mlx5_4 port 1"}' }
      - expr: count(ALERTS{severity="critical"})
        eval_time: 49h55m
        exp_samples: []
END
promtool test rules "$work/day.yml"

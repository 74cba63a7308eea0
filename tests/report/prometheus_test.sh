#!/bin/bash
# promtool accepts the metrics, and the alert rules fire and clear. Usage: prometheus_test.sh IBWHY
set -euo pipefail
ibwhy=$1
tests=$(cd "$(dirname "$0")/.." && pwd)
command -v promtool >/dev/null || exit 77

# The snapshot has alarms, and a node whose description is full of quotes and escapes.
metrics=$("$ibwhy" explain "$tests/data/snapshot-v1.json" --format prometheus) || [[ $? == 2 ]]
grep -q '^ibwhy_alarm{id="link.errors",.*evil' <<<"$metrics"
promtool check metrics <<<"$metrics"

rates=$("$ibwhy" explain "$tests/golden/inputs/tools/ibdiagnet2.db_csv" --format prometheus) || (($? < 3))
grep -q '^ibwhy_port_bit_error_rate{' <<<"$rates"
promtool check metrics <<<"$rates"

rules=$tests/../packaging/prometheus
grep -o 'ibwhy_[a-z_]*' "$rules/ibwhy.rules.yml" | while read -r metric; do
  grep -q "^# TYPE $metric " <<<"$metrics" || { echo "the rules use $metric, which ibwhy does not write" && exit 1; }
done
promtool test rules "$rules/ibwhy.rules.test.yml"

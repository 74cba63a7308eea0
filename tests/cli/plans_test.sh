#!/bin/bash
# Workbooks as cabling plans.
# shellcheck disable=SC2317 # functions are called through `exits`
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/harness.sh"

INPUTS=$(realpath "$(dirname "$0")/../golden/inputs")
command -v zip >/dev/null || exit 77

as_worksheet() {
  echo '<worksheet><sheetData>'
  sed 's|[^,]*|<c t="inlineStr"><is><t>&</t></is></c>|g; s|,||g; s|.*|<row>&</row>|'
  echo '</sheetData></worksheet>'
}

make_workbook() { # CSV
  mkdir -p xl/worksheets
  echo '<workbook><sheets><sheet name="Notes"/><sheet name="Cables"/></sheets></workbook>' >xl/workbook.xml
  echo 'Hall B' | as_worksheet >xl/worksheets/sheet1.xml
  as_worksheet <"$1" >xl/worksheets/sheet2.xml
  zip -qr plan.xlsx xl
}

test_a_workbook_is_a_baseline_and_its_rows_are_cited() {
  make_workbook "$INPUTS/plans/differs.csv"
  exits 1 ibwhy explain "$INPUTS/tools/ibnetdiscover-whole.txt" --baseline plan.xlsx
  has out 'The cables in leaf02 port 2 and leaf01 port 2 are swapped'
  has out 'plan.xlsx/sheet Cables:3'
  has out 'the sheet Notes of plan.xlsx'
}

test_a_workbook_is_known_in_a_folder_whatever_its_name() {
  make_workbook "$INPUTS/plans/differs.csv"
  mkdir site
  gzip <plan.xlsx >site/attachment
  cp "$INPUTS/tools/ibnetdiscover-whole.txt" site
  exits 1 ibwhy explain site
  has out 'site/attachment/sheet Cables:3'
}

test_a_workbook_with_no_plan_is_never_healthy() {
  echo 'Item,Price' >prices.csv
  make_workbook prices.csv
  exits 3 ibwhy explain plan.xlsx
  has out 'plan.xlsx is of no known kind'
}

run_tests

# shellcheck shell=bash
# Runs commands in the guests. A command is a program, or a function from guest/. Each job has a name, and what it
# printed ends up as NAME.txt in the current folder.

declare -A JOB_FILES

# start NAME GUEST COMMAND...
start() {
  local file
  file=$(mktemp "$LIVE/jobs/$1.XXXXXX")
  JOB_FILES[$1]=$file
  printf '%q ' "${@:3}" >"$file.command"
  echo "${file##*/}" 1<>"$LIVE/$2.serial.in"
}

# finish NAME: waits for the job, and sets STATUS to its exit status.
finish() {
  local file=${JOB_FILES[$1]} ended=true
  await_file "$file.status" || ended=false
  cp "$file.output" "$1.txt"
  $ended || die "This did not end: $(<"$file.command")"$'\n'"$(tail "$1.txt")"
  STATUS=$(<"$file.status")
}

# snatch NAME GUEST PATTERN: for a job that never ends, takes what it has printed once that holds the pattern.
snatch() {
  local file=${JOB_FILES[$1]}
  on "$2" await job_printed "${file##*/}" "$3"
  cp "$file.output" "$1.txt"
}

# A scenario proves nothing unless the program itself fared as planned.
succeeds() {
  finish "$1"
  ((STATUS == 0)) || die "This ended with status $STATUS: $(<"${JOB_FILES[$1]}.command")"$'\n'"$(tail "$1.txt")"
}

fails() {
  finish "$1"
  ((STATUS != 0)) || die "This should have failed: $(<"${JOB_FILES[$1]}.command")"
}

# capture NAME GUEST COMMAND...: runs a command that must succeed.
capture() {
  start "$@"
  succeeds "$1"
}

# on GUEST COMMAND...: the same, where the output does not matter.
on() {
  capture step "$@"
  rm step.txt
}

on_both() {
  local guest
  for guest in "${GUESTS[@]}"; do start "step-$guest" "$guest" "$@"; done
  for guest in "${GUESTS[@]}"; do succeeds "step-$guest"; done
  rm step-*.txt
}

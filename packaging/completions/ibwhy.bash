# shellcheck shell=bash
# Commands, options and finding ids come from the program itself.

_ibwhy() {
  local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices=
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -n '/^Commands:/,/^$/ s/^  \([a-z]*\) .*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help | grep '^  -' | grep -oE -- '--[a-z][a-z_-]+' | sort -u)
  elif [[ $previous == --format ]]; then
    choices=$("$program" "$command" --help | sed -n 's/.*--format.*One of \(.*\) (.*/\1/p' | sed 's/,//g; s/ and / /')
  elif [[ $previous == --fail-on ]]; then
    choices='warning critical'
  elif [[ $previous == list ]]; then
    choices='hosts switches links cables ports offenders'
  elif [[ $previous == about ]]; then
    choices=$("$program" about | grep -oE '^ *[a-z_]+\.[a-z_]+')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _ibwhy ibwhy

# shellcheck shell=bash
# Fails unless a built program and its packages are what docs/install.md promises.

LARGEST_BYTES=15000000
GLIBC_LIBRARIES='^(lib(c|m|dl|rt|pthread)\.so|ld-linux)'

verify_size() {
  local bytes
  bytes=$(stat --format %s "$1")
  ((bytes < LARGEST_BYTES)) || fail "$1 has $bytes bytes."
}

verify_dynamic_section() {
  local section others
  section=$(readelf --wide --dynamic "$1")
  others=$(sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' <<<"$section" | grep -Ev "$GLIBC_LIBRARIES" || true)
  [[ -z $others ]] || fail "$1 needs ${others//$'\n'/, }."
  [[ $section != *'(RPATH)'* && $section != *'(RUNPATH)'* ]] || fail "$1 names a folder to load libraries from."
}

verify_symbols() {
  local symbols newest
  symbols=$(readelf --wide --dyn-syms "$1")
  newest=$({ echo "$GLIBC_VERSION" && grep -oP '@GLIBC_\K[\w.]+' <<<"$symbols"; } | sort --version-sort | tail -n 1)
  [[ $newest == "$GLIBC_VERSION" ]] || fail "$1 needs glibc $newest."
  grep -q ' UND getnameinfo@' <<<"$symbols" || fail "$1 does not leave name lookup to the system."
  grep -Eq '[0-9] umad_get_mad$' <<<"$symbols" || fail "$1 hides libibumad from ibsim."
}

# make_old_system PROGRAM ROOT: a tree with only the old glibc and the program, and ROOT.sh, which runs it there.
make_old_system() {
  local root=$2 enter=(unshare --root "$2" --wd /inputs)
  ((EUID == 0)) || enter+=(--map-root-user)
  rm -rf "$root"
  mkdir -p "$root"/{dev,usr/lib64}
  cp -a "$SYSROOT/lib64" "$root"
  ln -s lib64 "$root/lib"
  cp -a "$SYSROOT/usr/lib64/gconv" "$root/usr/lib64"
  cp -r tests/golden/inputs "$root"
  cp "$1" ${EMULATOR:+"$EMULATOR"} "$root"
  touch "$root/dev/null"
  printf '#!/bin/bash\nexec %s "$@"\n' "${enter[*]@Q} ${EMULATOR:+/${EMULATOR##*/}} /ibwhy" >"$root.sh"
  chmod +x "$root.sh"
}

# wrap_log LOG: writes it into this folder in each form that takes a library of its own to read.
wrap_log() {
  local packer
  for packer in gzip bzip2 xz zstd lz4; do "$packer" -c <"$1" >"log.$packer"; done
  tar -cf log.tar -C "${1%/*}" "${1##*/}"
  zip -qj log.zip "$1"
  sed 's/&/\&amp;/g; s/</\&lt;/g; s/ /\&#32;/g; 1i <html><body><pre>' "$1" >log.html
  # No word of the log can be seen in this character set.
  printf '%s\n' 'From: a@example.com' 'Subject: log' 'MIME-Version: 1.0' 'Content-Type: text/plain; charset=IBM037' \
    'Content-Transfer-Encoding: base64' '' "$(iconv -f UTF-8 -t IBM037 "$1" | base64)" >log.eml
}

# findings_in ROOT FILE
findings_in() { { "$1.sh" explain --config /dev/null --format json "$2" || true; } | jq -r '.findings[].title'; }

verify_wrapped_logs() {
  local root=$1 log=logs/mlx5-health.log file expected
  expected=$(findings_in "$root" "$log")
  [[ -n $expected ]] || fail "The program finds nothing in $log."
  mkdir "$root/wrapped"
  (cd "$root/wrapped" && wrap_log "$root/inputs/$log")
  for file in "$root"/wrapped/*; do
    [[ $(findings_in "$root" "${file#"$root"}") == "$expected" ]] || fail "The program misreads $file."
  done
}

verify_program() {
  local root=$BUILD/old-system
  verify_size "$1"
  verify_dynamic_section "$1"
  verify_symbols "$1"
  make_old_system "$1" "$root"
  logged start "$root.sh" --version
  logged golden tests/golden/golden_test.sh "$root.sh"
  verify_wrapped_logs "$root"
  # The simulator's library is for this machine's processor.
  [[ -n $EMULATOR ]] || logged simulator tests/simulator/agreement_test.sh "$1"
}

# verify_packages PROGRAM DEB RPM
verify_packages() {
  local kind folder=$BUILD/unpacked
  [[ $(dpkg-deb --field "$2" Architecture) == "$DEBIAN_ARCH" ]] || fail "$2 is not for $DEBIAN_ARCH."
  [[ $(rpm --query --queryformat '%{ARCH}' --package "$3") == "$ARCH" ]] || fail "$3 is not for $ARCH."
  rm -rf "$folder"
  mkdir -p "$folder"/{deb,rpm}
  dpkg-deb --extract "$2" "$folder/deb"
  rpm2cpio "$3" | cpio --quiet --extract --make-directories --directory "$folder/rpm"
  for kind in deb rpm; do
    cmp "$1" "$folder/$kind/usr/bin/ibwhy" || fail "The .$kind does not hold the program that was tested."
    cmp "$BUILD/NOTICES.txt" "$folder/$kind/usr/share/doc/ibwhy/NOTICES.txt" || fail "The .$kind lacks the notices."
  done
}

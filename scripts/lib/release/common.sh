# shellcheck shell=bash
# shellcheck disable=SC2034 # the other files of this folder read these variables
# Where things are, and how steps report. Source this from the root of the checkout.

CACHE=$(realpath --canonicalize-missing "${IBWHY_RELEASE_CACHE:-.cache/release}")
JOBS=${IBWHY_RELEASE_JOBS:-$(nproc)}
VERSION=$(sed -n 's/^project(ibwhy VERSION \([0-9.]*\) .*/\1/p' CMakeLists.txt)
SOURCE_ARCHIVE=ibwhy-$VERSION-source.tar.gz
# The first two let the linker drop what is unused. The rest is the hardening that Debian's libraries have.
COMPILE_FLAGS=(-ffunction-sections -fdata-sections -fstack-protector-strong -D_FORTIFY_SOURCE=2)

step() { printf '== %s\n' "$1" >&2; }

fail() {
  echo "$0: $*" >&2
  exit 1
}

# logged NAME COMMAND...: shows the command's output only if it fails.
logged() {
  local log=$WORK/logs/$1.log
  "${@:2}" >"$log" 2>&1 && return
  { grep -m 20 -E 'error[: ]' "$log" || true; tail -n 20 "$log"; } >&2
  fail "$1 failed. All of its output is in $log"
}

# is_done FOLDER STAMP, mark_done FOLDER STAMP: whether a folder of the cache is complete, and was made from the same.
is_done() { [[ -d $1 && -f $1.done && $(<"$1.done") == "$2" ]]; }
mark_done() { echo "$2" >"$1.done"; }

# select_architecture ARCH: sets the variables that say what the other functions work on.
select_architecture() {
  ARCH=$1 WORK=$CACHE/$1
  case $ARCH in
    x86_64) DEBIAN_ARCH=amd64 EMULATOR= ;;
    aarch64) DEBIAN_ARCH=arm64 EMULATOR=$WORK/qemu-aarch64-static ;;
    *) fail "There is no release for '$ARCH', only for x86_64 and aarch64." ;;
  esac
  TOOLCHAIN=$WORK/toolchain LIBRARIES=$WORK/libraries
  TOOLS=$TOOLCHAIN/bin/$ARCH-conda-linux-gnu SYSROOT=$TOOLCHAIN/$ARCH-conda-linux-gnu/sysroot
  ARCHIVES=$LIBRARIES/usr/lib/$ARCH-linux-gnu
  BUILD=$PWD/build-release/$ARCH
  export ARCH TOOLCHAIN LIBRARIES EMULATOR
  export PKG_CONFIG_SYSROOT_DIR=$LIBRARIES PKG_CONFIG_LIBDIR=$ARCHIVES/pkgconfig:$LIBRARIES/usr/lib/pkgconfig
  unset PKG_CONFIG_PATH CFLAGS CXXFLAGS CPPFLAGS LDFLAGS
  mkdir -p "$WORK/logs"
}

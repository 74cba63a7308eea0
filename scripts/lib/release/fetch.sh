# shellcheck shell=bash
# Fetches the compiler and Debian's packages into the cache. Nothing here is installed on this machine.

GCC_VERSION=14
GLIBC_VERSION=2.17

find_conda() {
  command -v micromamba || command -v mamba || command -v conda ||
    fail "The compiler comes from conda-forge. Put micromamba, mamba or conda on the PATH."
}

# A compiler that runs here and builds for $ARCH, with the headers and libraries of the old glibc.
fetch_toolchain() {
  local platform=linux-${ARCH/x86_64/64} conda
  local packages=("gxx_impl_$platform=$GCC_VERSION" "sysroot_$platform=$GLIBC_VERSION")
  is_done "$TOOLCHAIN" "${packages[*]}" && return
  conda=$(find_conda)
  rm -rf "$TOOLCHAIN"
  logged toolchain "$conda" create --yes --prefix "$TOOLCHAIN" --override-channels --channel conda-forge "${packages[@]}"
  # The compiler would write its own folder into each program as a place to look for libraries.
  sed -i 's/%{!static:-rpath [^}]*}//' "$TOOLCHAIN"/lib/gcc/*/*/specs
  mark_done "$TOOLCHAIN" "${packages[*]}"
}

# private_apt PROGRAM ARGUMENT...: apt with lists of its own, as if this machine were of $ARCH and had nothing installed.
private_apt() {
  local home=$WORK/apt
  "$1" -o APT::Architecture="$DEBIAN_ARCH" -o APT::Architectures="$DEBIAN_ARCH" -o APT::Sandbox::User="$(id -un)" \
    -o Dir::State="$home" -o Dir::State::status=/dev/null -o Dir::Cache="$home" -o Acquire::Languages=none \
    -o Dir::Cache::pkgcache=pkgcache.bin -o Dir::Cache::srcpkgcache=srcpkgcache.bin \
    -o Dir::Etc::SourceList="$home/sources.list" -o Dir::Etc::SourceParts=/dev/null "${@:2}"
}

# From the mirrors that this machine uses for Debian 12.
update_package_lists() {
  mkdir -p "$WORK/apt/lists/partial"
  # shellcheck disable=SC2016 # these are apt's variables
  apt-get indextargets --format '$(REPO_URI) $(RELEASE) main' 'Origin: Debian' |
    awk '$2 ~ /^bookworm(-updates|-security)?$/ { print "deb", $0; print "deb-src", $0 }' |
    sort -u >"$WORK/apt/sources.list"
  [[ -s $WORK/apt/sources.list ]] || fail "apt knows no mirror of Debian 12. Run apt-get update first."
  logged lists private_apt apt-get update --error-on=any
}

# source_of PACKAGE: prints the name and the version of its source package.
source_of() {
  private_apt apt-cache show --no-all-versions "$1" |
    awk '/^Package:/ { name = $2 } /^Version:/ { version = $2 } /^Source:/ { source = $2; exact = $3 }
         END { gsub(/[()]/, "", exact); print source ? source : name, exact ? exact : version }'
}

# fetch_source NAME VERSION: prints the folder that holds the source package's files.
fetch_source() {
  local folder=$CACHE/sources/$1_${2#*:}
  if ! is_done "$folder" "$2"; then
    mkdir -p "$folder"
    (cd "$folder" && logged "source-$1" private_apt apt-get source --download-only --only-source "$1=$2")
    mark_done "$folder" "$2"
  fi
  echo "$folder"
}

# unpack_packages FOLDER PACKAGE...
unpack_packages() {
  local file downloads=$WORK/downloads
  rm -rf "$downloads"
  mkdir -p "$downloads" "$1"
  (cd "$downloads" && logged packages private_apt apt-get download "${@:2}")
  for file in "$downloads"/*.deb; do dpkg-deb --extract "$file" "$1"; done
  rm -r "$downloads"
}

# The compiler's own are of Linux 3.10, and lack much of netlink. Constants ask nothing of the system that runs them.
fetch_kernel_headers() {
  local version folder=$WORK/kernel
  version=$(source_of linux-libc-dev)
  is_done "$folder" "$version" && return
  rm -rf "$folder"
  unpack_packages "$folder" linux-libc-dev
  mv "$folder/usr/include/$ARCH-linux-gnu/asm" "$folder/usr/include"
  mark_done "$folder" "$version"
}

# Unpacked rather than installed, as installing it has the kernel run every foreign program through it.
fetch_emulator() {
  [[ -n $EMULATOR && ! -x $EMULATOR ]] || return 0
  local folder=$WORK/emulator
  mkdir -p "$folder"
  (cd "$folder" && logged emulator apt-get -o APT::Sandbox::User="$(id -un)" download qemu-user-static)
  dpkg-deb --fsys-tarfile "$folder"/*.deb | tar -x -C "$WORK" --strip-components=3 "./usr/bin/${EMULATOR##*/}"
  rm -r "$folder"
}

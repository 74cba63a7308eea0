# shellcheck shell=bash
# Gets a fresh Debian 12 ready. Source this from the root of the checkout.

BUILD_PACKAGES=(g++ cmake ninja-build pkg-config libibmad-dev libibumad-dev libre2-dev libpcre2-dev libarchive-dev
  libgmime-3.0-dev libxml2-dev libcli11-dev libfmt-dev nlohmann-json3-dev libtomlplusplus-dev libcsv-dev zlib1g-dev
  liblzma-dev robin-map-dev)

# install_packages [MORE...]: installs those that are missing of the build's packages and the ones named.
install_packages() {
  local package missing=() as_root=()
  for package in "${BUILD_PACKAGES[@]}" "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if [[ " ${missing[*]} " == *" opensm "* ]] && compgen -G '/sys/class/infiniband/*' >/dev/null; then
    echo "Debian's opensm package would start a subnet manager on this machine's real fabric." >&2
    echo "Install it yourself with its service masked, or use a machine with no InfiniBand adapter." >&2
    return 1
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Makes build/ibwhy. Arguments go to cmake.
build_optimised() {
  local generator=(-G Ninja)
  [[ ! -f build/CMakeCache.txt ]] || generator=()
  cmake -B build "${generator[@]}" -DCMAKE_BUILD_TYPE=Release "$@" >/dev/null
  cmake --build build --target ibwhy --parallel "$(nproc)"
}

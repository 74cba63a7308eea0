# shellcheck shell=bash
# Unpacks Debian's kernel, QEMU and the RDMA programs into a folder of the cache: a "system".
# It needs no root, installs nothing on this machine, and runs no package's scripts.

source tests/kernel/packages.sh

CACHE=$(realpath -m "${IBWHY_KERNEL_CACHE:-.cache/kernel}")
LIBRARIES=usr/lib/x86_64-linux-gnu

# fetch_system base|full: sets SYSTEM to a folder that holds vmlinuz, initramfs, version and root/,
# and LOADER to the command that runs one of its programs on this machine.
fetch_system() {
  local recipe lock
  recipe=$(cat tests/kernel/{packages.sh,fetch.sh,guest/init,guest/finite_retries.c} | sha256sum | cut -c 1-12)
  SYSTEM=$CACHE/full-$recipe
  [[ -f $SYSTEM/version ]] || SYSTEM=$CACHE/$1-$recipe
  LOADER=("$SYSTEM/root/$LIBRARIES/ld-linux-x86-64.so.2" --library-path "$SYSTEM/root/$LIBRARIES")
  mkdir -p "$CACHE"
  exec {lock}>"$SYSTEM.lock"
  flock "$lock"
  [[ -f $SYSTEM/version ]] || build_system "$1"
  exec {lock}>&-
}

# kmod TOOL ARGUMENT...: the system's own depmod, modinfo or modprobe, as this machine may have none.
kmod() { "${LOADER[@]}" --argv0 "$1" "$SYSTEM/root/usr/bin/kmod" "${@:2}"; }

build_system() {
  local scratch=$SYSTEM/scratch packages=("${BASE_PACKAGES[@]}") version
  [[ $1 == base ]] || packages+=("${MORE_PACKAGES[@]}")
  echo "Fetching the guests' system into $SYSTEM"
  rm -rf "$SYSTEM"
  mkdir -p "$scratch"/{lists/partial,debs,headers,kernel}
  configure_apt
  private_apt apt-get update
  version=$(current_kernel)
  mapfile -t packages < <(with_dependencies "${packages[@]}")
  download debs "${packages[@]}"
  download kernel "linux-image-$version"
  download headers libibverbs-dev
  echo "Fetched $(du -cm "$scratch"/*/*.deb | tail -n 1 | cut -f 1) MB"
  unpack_root
  unpack_kernel "$version"
  build_initramfs "$version"
  build_retry_limiter
  rm -rf "$scratch"
  echo "$version" >"$SYSTEM/version"
}

# Lists of our own are never stale. With nothing installed, apt names every library that a package needs.
configure_apt() {
  touch "$scratch/status"
  cat >"$scratch/apt.conf" <<CONF
Dir::State::lists "$scratch/lists";
Dir::State::status "$scratch/status";
Dir::Cache "$scratch";
Dir::Cache::pkgcache "pkgcache.bin";
Acquire::Languages "none";
Acquire::Retries "3";
APT::Architecture "amd64";
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
Debug::NoLocking "true";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
CONF
}

private_apt() { "$1" -qq -c "$scratch/apt.conf" "${@:2}"; }

current_kernel() {
  private_apt apt-cache depends "$KERNEL_PACKAGE" | sed -n 's/^ *Depends: linux-image-//p' | grep . ||
    die "apt knows no $KERNEL_PACKAGE. It is in Debian 12's security archive."
}

with_dependencies() {
  local IFS='|'
  local unused="${UNUSED_PACKAGES[*]}"
  private_apt apt-get install --simulate usr-is-merged "$@" | awk '$1 == "Inst" { print $2 }' | grep -vxE "${unused//\*/.*}"
}

download() { (cd "$scratch/$1" && private_apt apt-get download "${@:2}"); }

unpack_root() {
  local folder root=$SYSTEM/root
  for folder in bin sbin lib lib64; do
    mkdir -p "$root/usr/$folder"
    ln -s "usr/$folder" "$root/$folder"
  done
  # shellcheck disable=SC2016  # the inner shell expands these
  printf '%s\0' "$scratch"/debs/*.deb | xargs -0 -n 1 -P "$(nproc)" bash -o pipefail -c \
    'dpkg-deb --fsys-tarfile "$1" | tar -x -C "$0" --keep-directory-symlink --exclude=./usr/share/{doc,info,locale,man}' "$root"
  link_alternatives
}

# The links that the packages' own scripts would make. BusyBox stands in for the small tools that no package brought.
link_alternatives() {
  local tool library root=$SYSTEM/root
  for tool in sh awk grep sed mount umount hostname killall nc pidof; do
    [[ -e $root/usr/bin/$tool ]] || ln -s busybox "$root/usr/bin/$tool"
  done
  [[ -e $root/usr/bin/mpirun.openmpi ]] || return 0
  ln -s mpirun.openmpi "$root/usr/bin/mpirun"
  library=("$root"/usr/lib/libpsm1/libpsm_infinipath.so.1.*)
  ln -sr "${library[0]}" "$root/$LIBRARIES/libpsm_infinipath.so.1"
}

unpack_kernel() {
  local module from=$scratch/kernel/files to=$SYSTEM/root/usr/lib/modules/$1
  dpkg-deb --extract "$scratch"/kernel/*.deb "$from"
  mv "$from/boot/vmlinuz-$1" "$SYSTEM/vmlinuz"
  mkdir -p "$to"
  find "$from" -name 'modules.*' -exec cp -t "$to" {} +
  find "$from" -name '*.ko.xz' >"$scratch/modules"
  for module in "${BOOT_MODULES[@]}" "${MODULES[@]}"; do take_module "$module" "$to"; done
  kmod depmod --basedir "$SYSTEM/root" "$1"
}

# take_module NAME FOLDER: uncompressed, which spares the emulated processor, and with all that it depends on.
take_module() {
  local needed file
  [[ ! -e $2/$1.ko ]] || return 0
  file=$(grep -m 1 "/${1//[-_]/[-_]}\.ko\.xz\$" "$scratch/modules") || die "The kernel has no module $1."
  "$SYSTEM/root/usr/bin/busybox" xzcat "$file" >"$2/$1.ko"
  for needed in $(kmod modinfo --field depends "$2/$1.ko" | tr , ' '); do take_module "$needed" "$2"; done
}

build_initramfs() {
  local folder=$scratch/initramfs
  mkdir -p "$folder/modules"
  cp "$SYSTEM/root/usr/bin/busybox" tests/kernel/guest/init "$folder"
  kmod modprobe --dirname "$SYSTEM/root" --set-version "$1" --config /dev/null --show-depends --all "${BOOT_MODULES[@]}" |
    sed -n 's|^insmod .*/\([^/ ]*\) *$|\1|p' | awk '!seen[$0]++' >"$folder/modules/order"
  (cd "$SYSTEM/root/usr/lib/modules/$1" && xargs -a "$folder/modules/order" cp -t "$folder/modules")
  (cd "$folder" && find . | ./busybox cpio -o -H newc 2>/dev/null) >"$SYSTEM/initramfs"
}

build_retry_limiter() {
  dpkg-deb --extract "$scratch"/headers/*.deb "$scratch/headers/files"
  gcc -shared -fPIC -O1 -Wall -isystem "$scratch/headers/files/usr/include" tests/kernel/guest/finite_retries.c \
    -o "$SYSTEM/root/usr/lib/finite_retries.so"
}

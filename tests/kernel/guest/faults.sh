# shellcheck shell=bash
# The faults that are planted from inside a guest. Cables and slots belong to QEMU.

PROVIDERS=/usr/lib/x86_64-linux-gnu/libibverbs
CARD=0000:01:00.0

# drop_incoming MATCH...
drop_incoming() {
  modprobe -a crc32c_generic nf_tables && nft -f - <<RULES && touch /run/firewall
table inet firewall {
  chain input {
    type filter hook input priority filter
    $* drop
  }
}
RULES
}

block_roce_port() { drop_incoming udp dport 4791; }

# A real card or switch drops frames above its MTU. QEMU's card takes them.
drop_jumbo_frames() { drop_incoming meta length gt 1500; }

hide_device_files() { mount -t tmpfs hidden /dev/infiniband; }

remove_provider() { mkdir -p /run/providers && mv "$PROVIDERS"/librxe-* /run/providers; }

# Root may lock any amount, so the limit comes with an ordinary user.
with_low_memlock() { ulimit -l 64 && as_user "$@"; }

# QEMU has no InfiniBand card. This one file makes the card under rxe0 pass for one; its errors are the kernel's own.
pose_as_infiniband_card() {
  echo 0x020700 >/run/class && mount --bind /run/class "/sys/bus/pci/devices/$CARD/class"
}

# QEMU 7.2 delivers no corrected error, so these go through the kernel's injector.
inject_bad_tlps() {
  local sent bus='\x01\0\0\0' none='\0\0\0\0' bad_tlp='\x40\0\0\0'
  modprobe aer_inject || return
  for ((sent = 1; sent <= $1; sent++)); do
    # struct aer_error_inj: the address, uncorrected and corrected status, four words of header, and the domain.
    printf '%b' "$bus$none$bad_tlp$none$none$none$none$none" >/dev/aer_inject
    await counted_bad_tlps "$sent" || return
  done
}

counted_bad_tlps() { [[ $(<"/sys/bus/pci/devices/$CARD/aer_dev_correctable") == *"BadTLP $1"$'\n'* ]]; }

mend_faults() {
  [[ $(</proc/mounts) != *"hidden /dev/infiniband"* ]] || umount /dev/infiniband || return
  [[ ! -e /run/providers ]] || { mv /run/providers/* "$PROVIDERS" && rmdir /run/providers; } || return
  [[ ! -e /run/firewall ]] || { nft flush ruleset && rm /run/firewall; }
}

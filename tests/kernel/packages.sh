# shellcheck shell=bash
# shellcheck disable=SC2034  # these lists are read by fetch.sh
# What the guests are made of. The short run needs only the BASE lists.

# A meta-package, so that apt names the current build. Debian's smaller cloud kernel has no soft-RoCE.
KERNEL_PACKAGE=linux-image-6.12-amd64

BASE_PACKAGES=(qemu-system-x86 busybox-static bash coreutils util-linux iproute2 kmod nftables
  ibverbs-providers ibverbs-utils rdmacm-utils perftest)
MORE_PACKAGES=(ucx-utils openmpi-bin netpipe-openmpi libfabric-bin nvme-cli nfs-kernel-server netbase
  infiniband-diags ethtool pciutils)

# Others depend on these, but nothing that the tests do opens a file of theirs.
UNUSED_PACKAGES=(ipxe-qemu dpkg tar debconf adduser passwd ucf openssh-client 'perl*' 'libperl*' 'python3*' 'libpython3*')

# The modules that mount the root folder, and those that are loaded from it. What they depend on comes with them.
BOOT_MODULES=(9pnet_virtio 9p overlay)
MODULES=(virtio_net crc32_generic crc32c_generic rdma_rxe rdma_ucm ib_umad nf_tables bonding aer_inject
  configfs null_blk nvme-rdma nvmet-rdma nfsd nfsv4 rpcrdma)

# What NCCL_DEBUG=INFO prints for 2,048 ranks on 256 hosts: with `part` as start, middle (about ten megabytes) or end,
# where five hosts get no answer from gpu042.
function say(rank, text) { printf "gpu%03d:%d:%d [%d] %s\n", rank / 8, 7000 + rank % 8, 7400 + rank % 8, rank % 8, text }

function start(rank,    devices, card) {
  for (card = 0; card < 8; ++card) devices = devices sprintf("[%d]mlx5_%d:1/IB ", card, card)
  say(rank, sprintf("NCCL INFO Bootstrap : Using eth0:10.1.0.%d<0>", rank / 8))
  say(rank, sprintf("NCCL INFO NET/IB : Using %s[RO]; OOB eth0:10.1.0.%d<0>", devices, rank / 8))
}

function middle(rank, channel,    ring) {
  ring = sprintf("NCCL INFO Channel %02d/0 : %d[%d] -> ", channel, rank, rank % 8)
  say(rank, sprintf("%s%d[%d] [send] via NET/IB/%d/GDRDMA", ring, (rank + 8) % 2048, rank % 8, rank % 8))
  say(rank, sprintf("%s%d[%d] via P2P/CUMEM/read", ring, (rank + 1) % 2048, (rank + 1) % 8))
  say(rank, sprintf("NCCL INFO AllGather: opCount %x sendbuff 0x7f3c%08x recvbuff 0x7f3d00000000 count 524288 datatype 9 op 0 root 0", channel, rank * 4096))
}

BEGIN {
  for (rank = 0; rank < 2048; ++rank) {
    if (part == "start") start(rank)
    for (channel = 0; part == "middle" && channel < 15; ++channel) middle(rank, channel)
    if (part == "end" && rank % 480 == 0)
      say(rank, "transport/net_ib.cc:2451 NCCL WARN NET/IB: Got completion from peer 10.1.0.42<41000> with status=12 opcode=0 len=0 vendor err 129 (Send) hca mlx5_0")
  }
}

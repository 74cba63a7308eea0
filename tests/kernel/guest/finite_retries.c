// Preloaded where a test waits for a program to notice that its peer is gone. Programs ask for the most retries, 7.
// A card then stops after the seventh, but soft-RoCE never does, so this asks for one fewer.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <infiniband/verbs.h>

enum { kEndlessRetries = 7 };

typedef int ModifyQueuePair(struct ibv_qp*, struct ibv_qp_attr*, int);

int ibv_modify_qp(struct ibv_qp* queue_pair, struct ibv_qp_attr* wanted, int mask) {
  struct ibv_qp_attr limited = *wanted;
  if (limited.retry_cnt == kEndlessRetries) limited.retry_cnt--;
  // RTLD_NEXT would miss the library where a plug-in has loaded it privately.
  void* verbs = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD);
  ModifyQueuePair* modify = (ModifyQueuePair*)dlvsym(verbs, "ibv_modify_qp", "IBVERBS_1.1");
  return modify(queue_pair, &limited, mask);
}

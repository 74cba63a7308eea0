// Constructed after the output of Slurm 22.05.
#pragma once

#include <string>

namespace ibwhy::test {

inline const std::string kSinfo = R"(PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST
batch*       up 2-00:00:00      3  drain cn[02,05],gpu1
batch*       up 2-00:00:00      1  down* cn03
batch*       up 2-00:00:00      2  alloc cn[01,04]
empty        up   infinite      0    n/a 
)";

inline const std::string kScontrol = R"(NodeName=n13 Arch=x86_64 CoresPerSocket=32
   CPUAlloc=0 CPUEfctv=64 CPUTot=64 CPULoad=0.01
   NodeAddr=10.0.0.13 NodeHostName=cn13 Version=22.05.8
   State=IDLE+DRAIN ThreadsPerCore=1 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A
   NextState=RESUME
   Reason=cable [A7] on order, State=IDLE by Friday [root@2025-03-04T02:17:09]
   Comment=Reason=none

NodeName=cn14 Arch=x86_64 CoresPerSocket=32
   CPUAlloc=0 CPUEfctv=64 CPUTot=64 CPULoad=N/A
   NodeAddr=cn14 NodeHostName=cn14
   State=IDLE+CLOUD+POWERED_DOWN ThreadsPerCore=1 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A
)";

inline const std::string kSacctColumns =
    R"(JobID           JobName  Partition    Account      State        NodeList                 End 
------------ ---------- ---------- ---------- ---------- --------------- ------------------- 
8841           my train      batch             NODE_FAIL       cn[01-04] 2025-03-04T02:17:09 
8841.batch        batch                        CANCELLED            cn01 2025-03-04T02:17:09 
8842_7       prepare_d+      debug    physics  COMPLETED            cn05 2025-03-04T02:20:00 
12345678_10+      batch               physics     FAILED            cn05 2025-03-04T02:20:00 
8843               wrap      batch    physics CANCELLED+   None assigned 2025-03-04T02:21:00 
8844               wrap      batch    physics OUT_OF_ME+            cn05 2025-03-04T02:22:00 
8845+0              mix      batch    physics  COMPLETED            cn06 2025-03-04T02:23:00 
8845+1              mix      batch    physics     FAILED       gpu[1-2]  2025-03-04T02:23:00 
)";

}  // namespace ibwhy::test

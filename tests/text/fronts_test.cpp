// Labels, progress bars and translated dates in front of a message.
#include "text/cleaned.hpp"

namespace ibwhy::text {
namespace {

using testing::ElementsAre;

const std::string kNcclLine = "gpu-17:1204:1290 [3] NCCL WARN up";

TEST(Fronts, OfAnyKindLeaveALibraryItsHost) {
  for (const std::string front : {
           "logs/job.out:",
           "job.out:12:",
           "12:",
           "logs/job.out-12-",
           "job.o8841:12: 3: [rank3]: ",
           "\r 12%|###   | 120/1000 [01:02<07:40,  1.91it/s]",
           "Epoch 1:  12%|# | 1/9 [01:02<07:40, loss=0.3]Epoch 1:  22%|# | 2/9 [01:03<07:39, loss=0.2]",
           "12/100 [==>....] - loss: 0.1234",
           "step 120/1000",
           "12MB 1.2MB/s",
           "Loading...",
           "INFO:root:",
           "2024-03-04 02:17:03,250 | INFO | ",
           "[pod/trainer-0/main] 2024-03-04T02:17:03.25Z ",
           "trainer-1  | ",
           "\x1b[36m(Worker pid=12)\x1b[0m ",
       }) {
    for (const bool next_starts_alike : {false, true}) {
      std::string last;
      LineCleaner cleaner("", [&](const Line& line) { last = line.library_host; });
      cleaner.feed({front + kNcclLine, 1, next_starts_alike});
      cleaner.finish();
      EXPECT_EQ(last, "gpu-17") << front;
    }
  }
}

TEST(Fronts, AProgressBarEndsBeforeAnyMessageAndPassesItsLabelsOn) {
  EXPECT_THAT(writers("n17: 3: 120it [01:02,  1.91it/s]ibv_fork_init failed"),
              ElementsAre("|3|n17|120it [01:02,  1.91it/s]", "|3|n17|ibv_fork_init failed"));
}

TEST(Fronts, OfGrepNameTheFileOnLinesOfContextToo) {
  EXPECT_THAT(writers("a/out-11-" + kNcclLine + "\na/out:12:" + kNcclLine + "\na/out-13-State: up\n--\n"),
              ElementsAre("a/out||gpu-17|" + kNcclLine, "a/out||gpu-17|" + kNcclLine, "a/out|||State: up", "|||--"));
  EXPECT_THAT(writers("11-" + kNcclLine + "\n12:up\n13-\n14:\tand on"),
              ElementsAre("||gpu-17|" + kNcclLine, "|||up", "|||and on"));
  EXPECT_THAT(writers("messages-20240304-12-Mar  4 02:17:03 n17 kernel: up"), ElementsAre("messages-20240304||n17|up"));
  EXPECT_THAT(writers("a:[   81.012463] up\nb.dmesg-[   81.012463] up"), ElementsAre("a|||up", "b.dmesg|||up"));
  EXPECT_THAT(writers("n1.ib:CA 'mlx5_0'\nn1.ib:\tPort 1:\nn1.ib:\t\tRate: 100"),
              ElementsAre("n1.ib|||CA 'mlx5_0'", "n1.ib|||Port 1:", "n1.ib|||Rate: 100"));
  EXPECT_THAT(writers("job.out: 3: " + kNcclLine + "\njob.out:12: up"),
              ElementsAre("job.out|3|gpu-17|" + kNcclLine, "job.out|12||up"));
}

TEST(Fronts, OfContainersKeepTheirWritersApart) {
  EXPECT_THAT(writers("[pod/a-0/main] up"), ElementsAre("a-0|a-0||up"));
  EXPECT_THAT(writers("a-1  | CA 'mlx5_0'\na-1  | \tPort 1:"), ElementsAre("a-1|a-1||CA 'mlx5_0'", "a-1|a-1||Port 1:"));
  EXPECT_THAT(writers("(Worker pid=12, ip=10.1.0.7) [rank3]: up"), ElementsAre("|12|10.1.0.7|up"));
}

TEST(Fronts, AHostMayStandLooselyBeforeTheKernelsMessage) {
  for (const std::string front : {"n17 ", "n17\t", "[n17] ", "n17 | "})
    EXPECT_THAT(hosts_and_times(front + "[   81.012463] up"), ElementsAre("n17|81.0 s after boot|up")) << front;
}

TEST(Fronts, AreNotSeenInMessagesAndTables) {
  for (const std::string_view input : {
           "transport/net_ib.cc:2451 NCCL WARN up",
           "ib_mlx5_log.c:177:up",
           "a.out: not found",
           "a.out:1204 terminated with signal 6",
           "vfio-pci 0000:0d:00.0: up",
           "/sys/class/infiniband/mlx5_0/ports/1/state:4: ACTIVE",
           "gid fe80:0:1:2 [3] is up",
           "81:00.0 Infiniband controller\n82:00.0 Infiniband controller\n83:00.0 Infiniband controller",
           "leaf1.dc:P1,n1\nleaf1.dc:P2,n2\nleaf1.dc:P3,n3",
           "node-1 |  idle | none\nnode-2 |  down | none",
           "(pid=12, signal 6) up",
       }) {
    expect_left_as_it_is(input);
  }
  EXPECT_THAT(writers("ip-10-1-0-7.ec2.internal:12:13 [0] up"),
              ElementsAre("||ip-10-1-0-7.ec2.internal|ip-10-1-0-7.ec2.internal:12:13 [0] up"));
}

TEST(Months, AreReadInOtherLanguages) {
  for (const std::string month :
       {"Mär", "mars", "mrt", "maalis\u00a0", "bře", "мар", "de març", " 3月", "3월", "Thg 3"})
    EXPECT_THAT(hosts_and_times(month + " 04 02:17:03 n17 kernel: up"), ElementsAre("n17|Mar 4 02:17:03|up")) << month;
  EXPECT_THAT(hosts_and_times("déc. 04 02:17:03.250000 n17 opensm: up"), ElementsAre("n17|Dec 4 02:17:03|opensm: up"));
  EXPECT_THAT(hosts_and_times("[lun. févr.  5 02:17:03 2024] up"), ElementsAre("|2024-02-05 02:17:03|up"));
}

TEST(Months, ThatAreUnknownLoseOnlyTheTime) {
  EXPECT_THAT(hosts_and_times("M\xe4r 04 02:17:03 n17 kernel: up"), ElementsAre("n17||up"));
  expect_left_as_it_is("Took 4 02:17:03 in all: too long");
}

TEST(Journal, HasMoreShortForms) {
  EXPECT_THAT(hosts_and_times("Mon 2024-03-04 05:17:03 +03 n17 kernel: up\n"
                              "Mon 2024-03-04 02:17:03 WIB n17 init.scope/a.service[1]: up\n"
                              "j.txt:[   81.012463 <    0.000012 >] n17 kernel: up"),
              ElementsAre("n17|2024-03-04 02:17:03|up", "n17|2024-03-04 02:17:03|up", "n17|81.0 s after boot|up"));
}

}  // namespace
}  // namespace ibwhy::text

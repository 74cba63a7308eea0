#include "os/output.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/error.hpp"
#include "input/disk_tree.hpp"
#include "os/descriptor.hpp"
#include "os/draft.hpp"
#include "os/signals.hpp"
#include "support/scratch_folder.hpp"

namespace ibwhy::os {
namespace {

namespace fs = std::filesystem;

void write_new(std::ostream& out) { out << "new"; }
void write_much(std::ostream& out) { out << std::string(1'000'000, 'x'); }

TEST(Output, ReplacesAFileAndKeepsItsModeAndLinks) {
  const test::ScratchFolder folder;
  ::chmod(folder.write("real", "old").c_str(), 0640);
  fs::create_symlink("real", folder / "link");
  write_file(folder / "link", write_new);
  EXPECT_EQ(folder.read("real"), "new");
  EXPECT_EQ(fs::status(folder / "real").permissions(), fs::perms(0640));
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
}

TEST(Output, AFullDiskLeavesTheEarlierFileWholeAndNoOther) {
  const test::ScratchFolder folder;
  const std::string path = folder.write("report", "old");
  const SignalScope failed_writes = survive_failed_writes();
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{.rlim_cur = 1000, .rlim_max = usual.rlim_max};
  ::setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_THROW(write_file(path, write_much), UserError);
  ::setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(folder.read("report"), "old");
  EXPECT_EQ(input::list_folder(folder.path()), std::vector<std::string>{"report"});
}

TEST(Output, AKillLeavesTheEarlierFileWholeAndNoOther) {
  const test::ScratchFolder folder;
  const std::string path = folder.write("report", "old");
  const auto write_and_die = [](std::ostream& out) {
    write_much(out);
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(write_file(path, write_and_die), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(folder.read("report"), "old");
  if (!Descriptor(::open(folder.path().c_str(), O_WRONLY | O_TMPFILE, 0600)).is_open()) GTEST_SKIP();
  EXPECT_EQ(input::list_folder(folder.path()), std::vector<std::string>{"report"});
}

TEST(Output, ASignalRemovesADraftThatNeedsAName) {
  const test::ScratchFolder folder;
  for (const int number : {SIGTERM, SIGUSR1, SIGALRM}) {
    const auto die = [&] {
      const Draft draft(folder / "report", Draft::Naming::AtOnce);
      std::raise(number);
    };
    EXPECT_EXIT(die(), testing::KilledBySignal(number), "");
  }
  EXPECT_EQ(input::list_folder(folder.path()), std::vector<std::string>{});
}

TEST(Output, ARecordingOutlivesTheFirstInterruptionAndNotTheSecond) {
  const test::ScratchFolder folder;
  const auto record = [&](const std::string& name, int interruptions) {
    std::signal(SIGINT, SIG_DFL);  // a shell starts background jobs with it ignored
    const Interruption interruption;
    Draft draft(folder / name, Draft::Naming::AtOnce);
    for (; interruptions > 0; --interruptions) std::raise(SIGINT);
    ::_exit(draft.take_place(std::nullopt));
  };
  EXPECT_EXIT(record("once", 1), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(record("twice", 2), testing::KilledBySignal(SIGINT), "");
  EXPECT_EQ(input::list_folder(folder.path()), std::vector<std::string>{"once"});
}

TEST(Output, AFifoIsWrittenInPlace) {
  const test::ScratchFolder folder;
  const std::string path = folder / "fifo";
  ::mkfifo(path.c_str(), 0600);
  const Descriptor reader(::open(path.c_str(), O_RDONLY | O_NONBLOCK));
  write_file(path, write_new);
  std::string got(3, ' ');
  ASSERT_EQ(::read(reader.get(), got.data(), got.size()), 3);
  EXPECT_EQ(got, "new");
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST(Output, APlaceThatCannotBeWrittenIsKnownInAdvance) {
  const test::ScratchFolder folder;
  EXPECT_THROW(check_writable(folder / "absent/report"), UserError);
  EXPECT_THROW(check_writable(folder.path()), UserError);
  EXPECT_NO_THROW(check_writable(folder / "report"));
}

TEST(Output, OneFileIsKnownUnderTwoNames) {
  const test::ScratchFolder folder;
  EXPECT_TRUE(is_same_file(folder / "new", folder / "./new"));
  EXPECT_FALSE(is_same_file(folder / "new", folder / "other"));
  EXPECT_FALSE(is_same_file("/dev/null", "/dev/null"));
}

}  // namespace
}  // namespace ibwhy::os

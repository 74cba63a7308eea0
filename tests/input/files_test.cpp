#include <archive.h>
#include <archive_entry.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <random>

#include "base/limits.hpp"
#include "input/disk_tree.hpp"
#include "input/memory_tree.hpp"
#include "input/packed.hpp"
#include "input/seen.hpp"
#include "support/scratch_folder.hpp"

namespace ibwhy::input {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string random_letters(std::size_t size) {
  std::minstd_rand random(size);
  std::string text(size, ' ');
  for (char& letter : text) letter = static_cast<char>('a' + (random() % 26));
  return text;
}

TEST(Archives, EveryCompressionGivesTheSameText) {
  for (const int filter :
       {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_LZ4}) {
    const Seen seen = see_bytes(compressed("a line\n", filter));
    EXPECT_EQ(seen.texts, (Texts{{"in", "a line\n"}})) << filter;
    EXPECT_THAT(seen.gaps, IsEmpty()) << filter;
  }
}

TEST(Archives, JoinedGzipFilesAreReadToTheEnd) {
  EXPECT_EQ(see_bytes(compressed("one\n") + compressed("two\n")).texts, (Texts{{"in", "one\ntwo\n"}}));
}

TEST(Archives, JoinedXzFilesAreReadToTheEndAndACutOneIsAGap) {
  const std::string both = compressed("one\n", ARCHIVE_FILTER_XZ) + compressed("two\n", ARCHIVE_FILTER_XZ);
  EXPECT_EQ(see_bytes(both).texts, (Texts{{"in", "one\ntwo\n"}}));
  EXPECT_THAT(see_bytes(both.substr(0, both.size() - 5)).gaps, ElementsAre(HasSubstr("cut short")));
}

TEST(Archives, ADictionaryHasALimit) {
  using namespace std::string_literals;
  // Headers that ask for 1 GiB.
  const std::string xz = "\xfd\x37zXZ\0\0\x04\xe6\xd6\xb4\x46\x02\0\x21\x01\x24\0\0\0\x5e\x1f\xc7\xf9"s;
  const std::string zstd = "\x28\xb5\x2f\xfd\0\xa0\x08\0\0x"s;
  for (const std::string& bytes : {xz, zstd}) {
    EXPECT_THAT(see_bytes(bytes).gaps, ElementsAre(HasSubstr("dictionary than the limit of 128 MiB")));
  }
}

TEST(Archives, NestedMembersAreNamedByTheirWay) {
  const Seen seen = see_bytes(
      compressed(tar({{"./a.log", "a"}, {"logs.zip", zip({{"old/b.gz", compressed("b")}})}, {"._a.log", "x"}})));
  EXPECT_EQ(seen.texts, (Texts{{"in/a.log", "a"}, {"in/logs.zip/old/b.gz", "b"}}));
  EXPECT_THAT(seen.gaps, IsEmpty());
}

TEST(Archives, AZipMemberKeepsANameThatIsNotAscii) {
  std::string bytes = zip({{"cn01/gr..e.log", "text"}});
  bytes.replace(bytes.find(".."), 2, "ö");
  bytes[7] |= 0x08;  // the name is UTF-8
  EXPECT_EQ(see_bytes(bytes).texts, (Texts{{"in/cn01/gröe.log", "text"}}));
}

// As logrotate's copytruncate leaves it.
TEST(Archives, ALogThatStartsWithNulsIsNoEmptyTarFile) {
  const std::string log = std::string(2048, '\0') + "a line\n";
  EXPECT_EQ(see_bytes(compressed(log)).texts, (Texts{{"in", log}}));
}

TEST(Archives, OneThatIsCutShortIsOneGapAndYieldsWhatCameFirst) {
  const std::vector<Item> items = {{"first", "kept"}, {"second", random_letters(400'000)}};
  for (const std::string& whole : {tar(items), compressed(tar(items)), zip(items)}) {
    const Seen seen = see_bytes(whole.substr(0, whole.size() * 3 / 4));
    EXPECT_EQ(seen.texts.at("in/first"), "kept");
    EXPECT_THAT(seen.gaps, ElementsAre(HasSubstr("in is damaged or cut short")));
  }
}

TEST(Archives, ASmallLogThatIsCutShortYieldsWhatCameFirst) {
  const std::string whole = compressed("first line\n" + random_letters(4000));
  const Seen seen = see_bytes(whole.substr(0, whole.size() / 2));
  EXPECT_THAT(seen.gaps, ElementsAre(HasSubstr("in is damaged or cut short")));
  ASSERT_TRUE(seen.texts.contains("in"));
  EXPECT_TRUE(seen.texts.at("in").starts_with("first line\n"));
}

TEST(Archives, AGzipFileWithAWrongChecksumIsAGap) {
  std::string bytes = compressed("a line\n");
  bytes[bytes.size() - 6] ^= 1;
  EXPECT_THAT(see_bytes(bytes).gaps, ElementsAre(HasSubstr("in is damaged")));
}

TEST(Archives, ADamagedMemberHidesNoOther) {
  const Seen seen = see_bytes(tar({{"bad.gz", compressed(random_letters(999)).substr(0, 12)}, {"good", "text"}}));
  EXPECT_EQ(seen.texts.at("in/good"), "text");
  EXPECT_THAT(seen.gaps, ElementsAre(HasSubstr("in/bad.gz is damaged")));
}

TEST(Archives, NestingIsFollowedToTheLimitAndNoFurther) {
  using Wrap = std::string (*)(const std::string&);
  const std::array<Wrap, 3> wraps = {[](const std::string& inner) { return zip({{"a", inner}}); },
                                     [](const std::string& inner) { return compressed(inner); },
                                     [](const std::string& inner) { return compressed(inner, ARCHIVE_FILTER_ZSTD); }};
  for (const Wrap wrap : wraps) {
    std::string bytes = "text";
    for (int depth = 1; depth <= 50; ++depth) {
      bytes = wrap(bytes);
      const Seen seen = see_bytes(bytes);
      const bool is_allowed = depth <= limits::kArchiveNesting;
      EXPECT_EQ(seen.texts.size(), is_allowed ? 1 : 0) << depth;
      if (!is_allowed) {
        EXPECT_THAT(seen.gaps, ElementsAre(HasSubstr("limit of 8 archives"))) << depth;
      }
    }
  }
}

TEST(Archives, ABombStopsAtTheLimit) {
  const std::string zeros = compressed(std::string(16 * limits::kMebibyte, '\0'), ARCHIVE_FILTER_ZSTD);
  EXPECT_THAT(see_bytes(repeated(zeros, 640)).gaps, ElementsAre(HasSubstr("limit of 1024 MiB plus 200 times")));
}

TEST(Archives, EachMachinesSysfsIsOneTree) {
  const std::string port = "sys/devices/pci0/infiniband/mlx5_0/ports/1/state";
  const Seen seen = see_bytes(tar({{"n1/proc/uptime", "5 5"},
                                   {"n1/sys/class/infiniband/mlx5_0", "", "../../devices/pci0/infiniband/mlx5_0"},
                                   {"n1/" + port, std::string("4: ACTIVE\n\0\0\0", 13)},
                                   {"n1/sys/fs/pstore/dmesg-0", "crash"},
                                   {"n1/proc/job.out", "log"},
                                   {"n2/sys/class/infiniband/mlx5_0/ports/1/state", "1: DOWN"}}));
  EXPECT_EQ(seen.port_states, (Texts{{"in/n1", "4: ACTIVE\n"}, {"in/n2", "1: DOWN"}}));
  EXPECT_EQ(seen.texts, (Texts{{"in/n1/sys/fs/pstore/dmesg-0", "crash"}, {"in/n1/proc/job.out", "log"}}));
}

TEST(Paths, OnlyAnUncompressedFileIsPlain) {
  const test::ScratchFolder folder;
  const std::string plain = folder.write("a.gz", repeated("text\n", 2000));
  folder.write("b.txt", compressed("text"));
  const Seen seen = see_path(folder.path());
  EXPECT_EQ(seen.texts.size(), 2);
  EXPECT_THAT(seen.plain_files, ElementsAre(plain));
}

TEST(Paths, AMissingFileAndADeviceAreGaps) {
  const test::ScratchFolder folder;
  EXPECT_THAT(see_path(folder / "absent").gaps, ElementsAre(HasSubstr("absent cannot be read: No such file")));
  EXPECT_THAT(see_path("/dev/zero").gaps, ElementsAre(HasSubstr("is a device")));
}

TEST(Paths, APipeThatIsNamedIsRead) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  ASSERT_EQ(::write(ends[1], "text", 4), 4);
  ::close(ends[1]);
  const std::string name = "/dev/fd/" + std::to_string(ends[0]);
  EXPECT_EQ(see_path(name).texts, (Texts{{name, "text"}}));
  ::close(ends[0]);
}

TEST(Folders, LoopsAndFifosHideNoLog) {
  const test::ScratchFolder folder;
  const std::string log = folder.write("deep/a.log", "text");
  ::mkfifo((folder / "fifo").c_str(), 0600);
  std::filesystem::create_symlink("..", folder / "deep/up");
  std::filesystem::create_symlink("self", folder / "self");
  std::filesystem::create_symlink("deep/a.log", folder / "same.log");
  const Seen seen = see_path(folder.path());
  EXPECT_EQ(seen.texts, (Texts{{log, "text"}}));
  EXPECT_THAT(seen.skipped, ElementsAre(folder / "fifo", folder / "self"));
  EXPECT_THAT(seen.gaps, IsEmpty());
}

TEST(Folders, ALinkToAFolderElsewhereIsAGap) {
  const test::ScratchFolder folder;
  folder.write("given/a.log", "text");
  folder.write("other/b.log", "text");
  std::filesystem::create_symlink("../other", folder / "given/link");
  EXPECT_THAT(see_path(folder / "given").gaps, ElementsAre(HasSubstr("link to a folder elsewhere")));
}

TEST(Folders, SysfsIsOneTreeHoweverItIsNamed) {
  const test::ScratchFolder folder;
  folder.write("sos/sys/class/infiniband/mlx5_0/ports/1/state", "4: ACTIVE");
  const std::string log = folder.write("sos/var/log/messages", "text");
  const Seen seen = see_path(folder.path());
  EXPECT_EQ(seen.port_states, (Texts{{folder / "sos", "4: ACTIVE"}}));
  EXPECT_EQ(seen.texts, (Texts{{log, "text"}}));
  EXPECT_EQ(see_path(folder / "sos/sys").port_states, (Texts{{folder / "sos/sys", "4: ACTIVE"}}));
}

TEST(Trees, NoLinkLeadsOutOfOneOnDisk) {
  const test::ScratchFolder folder;
  const std::string outside = folder.write("file", "outside");
  folder.write("root/file", "inside");
  std::filesystem::create_symlink("../../file", folder / "root/climbs");
  std::filesystem::create_symlink(outside, folder / "root/absolute");
  ::mkfifo((folder / "root/fifo").c_str(), 0600);
  const DiskTree tree(folder / "root", DiskTree::Reads::RegularFilesOnly);
  EXPECT_EQ(tree.read("climbs"), "inside");
  EXPECT_EQ(tree.read("absolute"), std::nullopt);
  EXPECT_EQ(tree.link_target("absolute"), outside);
  EXPECT_EQ(tree.read("fifo"), std::nullopt);
}

TEST(Trees, OneInMemoryListsEachNameOnceAndSurvivesALoop) {
  MemoryTree tree;
  for (const char* path : {"top/a/x", "top/a/y/z", "top/a.b", "top/b", "topmost"}) tree.add_file(path, "");
  tree.add_link("alias", "top/a/y");
  tree.add_link("loop", "loop");
  EXPECT_THAT(tree.list("top"), ElementsAre("a", "a.b", "b"));
  EXPECT_EQ(tree.resolve("alias/../x"), "top/a/x");
  EXPECT_EQ(tree.resolve("loop"), std::nullopt);
}

}  // namespace
}  // namespace ibwhy::input

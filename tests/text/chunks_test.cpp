#include "text/search/chunks.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "support/scratch_folder.hpp"

namespace ibwhy::text {
namespace {

// A file of 24 MB with a needle in one line of every 1,000 bytes.
class NeedleFile final : public input::Stream {
 public:
  static constexpr std::size_t kNeedles = 24'000;

  NeedleFile() : Stream("log") {
    std::string bytes;
    for (std::size_t line = 0; line < kNeedles; ++line) bytes += std::string(992, 'x') + "\nneedle\n";
    file_ = {::open(folder_.write("log", bytes).c_str(), O_RDWR), bytes.size()};
  }
  ~NeedleFile() override { ::close(file_.descriptor); }

  std::optional<input::PlainFile> plain_file() const override { return file_; }

 private:
  std::size_t read_some(std::span<char> /*buffer*/) override { return 0; }

  test::ScratchFolder folder_;
  input::PlainFile file_;
};

std::optional<std::string> for_each_needle_chunk(NeedleFile& file, std::function<bool(const Chunk&)> consume) {
  const auto prepare = [](const Chunk& chunk) { return chunk.hits.size(); };
  return for_each_chunk(file, AnchorFilter({{"needle", 1}}, ""), {prepare, std::move(consume)});
}

TEST(Chunks, OfAFileHoldEveryByteAndHit) {
  NeedleFile file;
  std::size_t bytes = 0;
  std::size_t needles = 0;
  const auto failure = for_each_needle_chunk(file, [&](const Chunk& chunk) {
    bytes += chunk.opening.size() + chunk.lines.size() + chunk.closing.size();
    needles += chunk.hits.size() + (chunk.opening.empty() || chunk.opening.ends_with("x\n") ? 0 : 1);
    return true;
  });
  EXPECT_FALSE(failure);
  EXPECT_EQ(bytes, NeedleFile::kNeedles * 1000);
  EXPECT_GE(needles, NeedleFile::kNeedles);
}

TEST(Chunks, EndWhenTheirFileIsCutShort) {
  NeedleFile file;
  const int descriptor = file.plain_file().value_or(input::PlainFile{}).descriptor;
  std::size_t needles = 0;
  for_each_needle_chunk(file, [&](const Chunk& chunk) {
    needles += chunk.hits.size();
    return ::ftruncate(descriptor, 0) == 0;
  });
  EXPECT_GT(needles, 0U);
  EXPECT_LT(needles, NeedleFile::kNeedles / 2);
}

}  // namespace
}  // namespace ibwhy::text

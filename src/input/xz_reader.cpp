#include <lzma.h>

#include <new>
#include <utility>

#include "base/limits.hpp"
#include "input/archive_reader.hpp"

namespace ibwhy::input {
namespace {

class XzReader final : public ArchiveReader {
 public:
  explicit XzReader(Stream& source) : ArchiveReader(source), output_(kBlockBytes) {
    // The dictionary, and the decoder's own state.
    constexpr std::size_t kMostMemory = limits::kDictionaryBytes + limits::kMebibyte;
    if (lzma_stream_decoder(&state_, kMostMemory, LZMA_CONCATENATED) != LZMA_OK) throw std::bad_alloc();
  }

  ~XzReader() override { lzma_end(&state_); }

  std::optional<Member> next_member() override {
    return std::exchange(has_started_, true) ? std::nullopt : std::optional(Member{});
  }

  std::string_view next_block() override {
    state_.next_out = reinterpret_cast<std::uint8_t*>(output_.data());
    state_.avail_out = kBlockBytes;
    while (status_ == LZMA_OK && state_.avail_out > 0) step();
    return {output_.data(), kBlockBytes - state_.avail_out};
  }

 private:
  void step() {
    if (state_.avail_in == 0) {
      const std::span<char> input = read_source();
      state_.next_in = reinterpret_cast<const std::uint8_t*>(input.data());
      state_.avail_in = input.size();
    }
    status_ = lzma_code(&state_, state_.avail_in == 0 ? LZMA_FINISH : LZMA_RUN);
    if (status_ == LZMA_OK || status_ == LZMA_STREAM_END) return;
    if (status_ == LZMA_MEMLIMIT_ERROR) return note_error(kDictionaryTooLarge);
    note_error(status_ == LZMA_BUF_ERROR ? "unexpected end of file" : "corrupt xz data");
  }

  lzma_stream state_{};
  lzma_ret status_ = LZMA_OK;
  std::vector<char> output_;
  bool has_started_ = false;
};

}  // namespace

std::unique_ptr<ArchiveReader> open_xz(Stream& source) { return std::make_unique<XzReader>(source); }

}  // namespace ibwhy::input

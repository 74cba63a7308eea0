// Finds where snapshots start, so that one that is cut short does not swallow the next.
#pragma once

#include <streambuf>
#include <string>
#include <string_view>

#include "input/stream.hpp"

namespace ibwhy::snapshot {

// The place of the opening brace of the first snapshot that starts at or after `from`, or npos.
std::size_t find_snapshot(std::string_view text, std::size_t from = 0);
// Whether text may stand before, between or after snapshots: white space, or what `jq --slurp` puts there.
bool is_snapshot_filler(std::string_view text);

// The bytes of a stream without its line ends, one snapshot at a time.
class SnapshotBytes final : public std::streambuf {
 public:
  explicit SnapshotBytes(input::Stream& stream) : stream_(stream) {}

  // Skips to the next snapshot, and returns whether there is one.
  bool advance();
  bool has_skipped_text() const { return has_skipped_text_; }  // in the last `advance`
  // The JSON parser keeps all bytes since the last string or number. Without this call, the snapshot soon ends.
  void note_progress() { bytes_without_progress_ = 0; }
  bool has_stalled() const;
  bool is_at_end() const { return is_at_end_; }  // of this snapshot's bytes

 private:
  int_type underflow() override;
  std::size_t refill();
  std::size_t end_of_decided_bytes() const;

  input::Stream& stream_;
  std::string window_;
  std::size_t start_ = 0;  // of the bytes that were not yet handed out
  std::size_t bytes_without_progress_ = 0;
  bool is_at_opening_ = false;
  bool is_at_end_ = false;
  bool is_stream_over_ = false;
  bool has_skipped_text_ = false;
};

}  // namespace ibwhy::snapshot

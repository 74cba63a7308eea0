// Cleans and prepares the anchored lines of a chunk on any core, before it is their turn.
#pragma once

#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

#include "text/clean/line_cleaner.hpp"
#include "text/lines.hpp"
#include "text/search/chunks.hpp"

namespace ibwhy::text {

inline Audience bit_of(std::size_t consumer) { return Audience{1} << std::min<std::size_t>(consumer, 31); }

// What a cleaner that is at rest makes of one line, if that is one line and leaves it at rest.
struct ReadyLine {
  Line line;
  Audience prepared_for = 0;
  std::size_t place = 0;
  std::span<const std::unique_ptr<LinePreparer>> preparers;  // by consumer
};

// One thread's cleaner, which takes milliseconds to make.
class SpareCleaner {
 public:
  explicit SpareCleaner(std::string_view start_of_input);

  // False in a table whose rows only make sense in order.
  bool is_of_use() const { return is_of_use_; }
  bool is_as_new() const { return cleaner_->is_at_rest() && cleaner_->prompt().serial == 0; }
  // Makes it as new, and has it hand its lines to `sink`.
  LineCleaner& start(LineCleaner::Sink sink);

 private:
  void renew();

  std::string_view start_of_input_;
  LineCleaner::Sink sink_;
  std::optional<LineCleaner> cleaner_;
  bool is_of_use_ = false;
};

// Holds the lines of one chunk at a time.
class ReadAhead {
 public:
  explicit ReadAhead(std::span<LineConsumer* const> consumers);

  // Returns how many lines it holds.
  std::size_t read(const Chunk& chunk, SpareCleaner& spare);
  // Null if that hit of the chunk must be read in its turn.
  ReadyLine* find(std::size_t hit) { return hit < lines_.size() && lines_[hit] ? &*lines_[hit] : nullptr; }

 private:
  std::string_view kept(std::string_view text);
  void keep(Line line);
  void prepare_for(std::size_t consumer, const Chunk& chunk);

  std::vector<std::unique_ptr<LinePreparer>> preparers_;
  std::vector<std::optional<ReadyLine>> lines_;  // by hit
  std::vector<char> room_;
  std::pmr::monotonic_buffer_resource texts_;

  // For the line in hand.
  std::string_view raw_;
  std::vector<Line> cleaned_;
};

}  // namespace ibwhy::text

// Messages whose later lines may still come, such as a dump of which many hosts print a line each in turn.
// They are kept by writer: the task and host that printed the first line.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "logs/message.hpp"
#include "logs/passage_search.hpp"

namespace ibwhy::logs {

class OpenMessages {
 public:
  explicit OpenMessages(MessageSink& sink) : sink_(sink) {}

  bool empty() const { return count_ == 0; }
  // Ends the earlier message of which this is the next instance.
  void close_superseded(const knowledge::Signature& signature, const Fields& fields, const QueuedLine& line);
  void open(Message message, const QueuedLine& line);
  // Offers the matches that start between `from` and `until` in the passage. Returns whether any message took one.
  bool follow(const Passage& passage, std::size_t from, std::size_t until);
  // Ends those that have waited too long. Call it for every line.
  void count_line();
  void close_all();

 private:
  struct Open {
    Message message;
    std::optional<Moment> last_time;
    std::uint64_t last_joined = 0;  // by `lines_`
    int own_lines_passed = 0;
    std::uint64_t matched_follows = 0;  // a bit for each
    bool has_ended = false;
  };
  using OpenList = std::vector<Open>;  // the newest last

  bool follow_writer(const std::string& writer, const Passage& passage, std::size_t from, std::size_t until,
                     bool is_same_writer);
  bool join(Open& open, const Passage& passage, std::size_t from, std::size_t until) const;
  void close_ended(OpenList& opens);

  MessageSink& sink_;
  std::unordered_map<std::string, OpenList> by_writer_;
  std::string newest_writer_;
  std::size_t count_ = 0;
  std::uint64_t lines_ = 0;
  std::uint64_t next_sweep_ = 0;
};

}  // namespace ibwhy::logs

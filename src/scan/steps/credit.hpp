// Nodes may ignore a vendor's attribute, as when a key protects it. Each silence costs a timeout, and the subnet
// manager may log it as a violation. So only a few requests are owed an answer at a time, and more as answers come.
#pragma once

#include <algorithm>
#include <cstddef>

namespace ibwhy::scan {

class Credit {
 public:
  Credit(std::size_t at_first, std::size_t replies_for_one_more)
      : at_first_(at_first), replies_for_one_more_(replies_for_one_more) {}

  // For one of several kinds of node, which between them may leave `total` unanswered.
  static Credit share_of(std::size_t total, std::size_t kinds) { return {std::max<std::size_t>(total / kinds, 1), 2}; }

  bool is_left() const { return asked_ - replied_ < at_first_ + (replied_ / replies_for_one_more_); }
  void note_asked() { ++asked_; }
  void note_reply() { ++replied_; }

 private:
  std::size_t at_first_;
  std::size_t replies_for_one_more_;
  std::size_t asked_ = 0;
  std::size_t replied_ = 0;
};

}  // namespace ibwhy::scan

// A queue that lets items pass those whose recipient is busy.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <list>
#include <optional>
#include <utility>

namespace ibwhy::scan {

// Whom an SMP is bound for, as far as that is known.
struct Recipient {
  std::uint32_t node = 0;
  bool is_beyond = false;  // not that node, but an unknown one that is reached through it

  bool operator==(const Recipient&) const = default;
};

// An item whose turn comes while its recipient is busy steps aside into that recipient's line. A line is opened only
// while the recipients of all others are busy too, so there are a few at most, and taking an item costs constant time
// on average.
template <typename Item>
class Backlog {
 public:
  bool empty() const { return queue_.empty() && lines_.empty(); }
  void push_front(Item item) { queue_.push_front(std::move(item)); }
  void push_back(Item item) { queue_.push_back(std::move(item)); }

  void clear() {
    queue_.clear();
    lines_.clear();
  }

  // The first item that may go now. `recipient_of` is asked afresh, as more may be known than when the item came.
  template <typename RecipientOf, typename IsBusy>
  std::optional<Item> take(RecipientOf recipient_of, IsBusy is_busy) {
    while (std::optional<Item> item = take_candidate(is_busy)) {
      const std::optional<Recipient> recipient = recipient_of(*item);
      if (!recipient || !is_busy(*recipient)) return item;
      line_of(*recipient).push_back(std::move(*item));
    }
    return std::nullopt;
  }

 private:
  struct Line {
    Recipient recipient;
    std::deque<Item> items;
  };

  static std::optional<Item> take_first(std::deque<Item>& items) {
    if (items.empty()) return std::nullopt;
    std::optional<Item> item = std::move(items.front());
    items.pop_front();
    return item;
  }

  template <typename IsBusy>
  std::optional<Item> take_candidate(IsBusy is_busy) {
    const auto line = std::ranges::find_if_not(lines_, is_busy, &Line::recipient);
    if (line == lines_.end()) return take_first(queue_);
    std::optional<Item> item = take_first(line->items);
    if (line->items.empty()) lines_.erase(line);
    return item;
  }

  std::deque<Item>& line_of(Recipient recipient) {
    const auto line = std::ranges::find(lines_, recipient, &Line::recipient);
    return line != lines_.end() ? line->items : lines_.emplace_back(Line{recipient}).items;
  }

  std::deque<Item> queue_;
  std::list<Line> lines_;
};

}  // namespace ibwhy::scan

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

// An item whose turn comes while its recipient is busy steps aside into that recipient's queue. A queue is opened only
// while the recipients of all others are busy too, so there are a few at most, and taking an item costs constant time
// on average.
template <typename Item>
class Backlog {
 public:
  bool empty() const { return queue_.empty() && recipient_queues_.empty(); }
  void push_front(Item item) { queue_.push_front(std::move(item)); }
  void push_back(Item item) { queue_.push_back(std::move(item)); }

  void clear() {
    queue_.clear();
    recipient_queues_.clear();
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
  struct RecipientQueue {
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
    const auto queue = std::ranges::find_if_not(recipient_queues_, is_busy, &RecipientQueue::recipient);
    if (queue == recipient_queues_.end()) return take_first(queue_);
    std::optional<Item> item = take_first(queue->items);
    if (queue->items.empty()) recipient_queues_.erase(queue);
    return item;
  }

  std::deque<Item>& line_of(Recipient recipient) {
    const auto queue = std::ranges::find(recipient_queues_, recipient, &RecipientQueue::recipient);
    return queue != recipient_queues_.end() ? queue->items
                                            : recipient_queues_.emplace_back(RecipientQueue{recipient}).items;
  }

  std::deque<Item> queue_;
  std::list<RecipientQueue> recipient_queues_;
};

}  // namespace ibwhy::scan

// Holds the messages of all inputs, with their repeats folded, until they become observations.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>

#include "knowledge/catalog.hpp"
#include "logs/calendar.hpp"
#include "logs/message.hpp"
#include "logs/thinning.hpp"
#include "model/evidence.hpp"

namespace ibwhy::logs {

class MessageStore {
 public:
  // Messages outside the window are passed over.
  MessageStore(const knowledge::Catalog& catalog, Window window, Moment now)
      : catalog_(catalog), window_(window), now_(now) {}

  std::uint32_t add_input(std::string name);
  // `boot` counts how often the host's uptime has started again.
  void add(const Message& message, std::uint32_t input, const std::string& host, std::uint32_t boot);
  // Leaves it empty.
  void move_to(Evidence& evidence);

 private:
  struct Input {
    std::string name;
    Calendar calendar;
  };

  // By their keys. The standard map takes twice the trips to memory, which was a tenth of the time for a manager's log.
  using Topics = tsl::robin_map<std::string_view, std::unique_ptr<Topic>, std::hash<std::string_view>, std::equal_to<>,
                                std::allocator<std::pair<std::string_view, std::unique_ptr<Topic>>>, true>;

  Topic* find_topic(const Message& message, std::uint32_t input, const std::string& host);
  bool may_be_in_window(Moment time, Calendar::Place place, const Calendar& calendar) const;
  // The one into which `repeat`, made of the message, is to be folded.
  Episode* find_episode(Topic& topic, const Message& message, const Episode& repeat);
  void fold_newest(Topic& topic);
  void settle_years();
  static void link_to_topic(Episode& episode, std::size_t place);
  void close_ranks();  // once episodes have been marked for dropping
  void fold_oldest_if_too_many(Topic& topic);
  void thin(bool is_final);
  bool needs_years() const;
  void add_observations(Evidence& evidence);
  void add_losses(Evidence& evidence) const;

  const knowledge::Catalog& catalog_;
  Window window_;
  Moment now_;
  std::deque<Input> inputs_;
  Topics topics_;
  std::deque<Episode> episodes_;                          // in the order of their reading
  std::deque<char> excerpts_;                             // theirs, in the same order
  std::map<std::uint32_t, std::size_t> faults_;           // their episodes, by signature
  std::map<std::uint32_t, std::size_t> distinct_faults_;  // their topics so far, likewise
  std::size_t kept_by_thinning_ = 0;
  std::size_t listings_ = 0;
  std::uint64_t serial_ = 0;
  Losses losses_;
  std::string key_;
};

}  // namespace ibwhy::logs

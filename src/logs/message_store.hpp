// Holds the messages of all inputs, with their repeats folded, until they become observations.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>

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
  void add(const Message& message, std::uint32_t input, std::string_view host, std::uint64_t boot);
  // Leaves it empty.
  void move_to(Evidence& evidence);

 private:
  struct Input {
    std::string name;
    Calendar calendar;
  };

  Topic* find_topic(const Message& message, std::uint32_t input, std::string_view host);
  void make_room_for_episode(Topic& topic);
  void thin(bool is_final);
  bool needs_years() const;
  void add_observations(Evidence& evidence);
  void add_losses(Evidence& evidence) const;

  const knowledge::Catalog& catalog_;
  Window window_;
  Moment now_;
  std::deque<Input> inputs_;
  std::unordered_map<std::string, Topic> topics_;
  std::map<const knowledge::Signature*, std::size_t> faults_;  // their episodes
  std::size_t episodes_ = 0;
  std::size_t kept_by_thinning_ = 0;
  std::size_t listings_ = 0;
  std::uint64_t serial_ = 0;
  Losses losses_;
  std::string key_;
};

}  // namespace ibwhy::logs

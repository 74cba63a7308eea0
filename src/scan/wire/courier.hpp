// Gets questions to the nodes of a view although the fabric loses some. Every question is tried once, so that a silent
// node holds up nothing else; those that were lost are then tried in rounds, each round by another way.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "model/evidence.hpp"
#include "scan/wire/engine.hpp"
#include "scan/wire/ways.hpp"

namespace ibwhy::scan {

struct Target {
  PortRef port;             // of a known node; any port stands for the whole of a switch
  std::uint8_t exit = 0;    // if not zero: whoever is behind this port of that node
  std::uint8_t onward = 0;  // if not zero: and then behind this port of theirs
  Lid lid;                  // for attributes that go by LID
  std::uint8_t service_level = 0;
  bool is_optional = false;  // no answer is no surprise, so a few tries are enough

  static Target behind(PortRef port) { return {.port = port, .exit = static_cast<std::uint8_t>(port.port)}; }
};

// Why questions were dropped, their handlers never called.
enum class Breakdown : std::uint8_t { None, CannotSend, NothingAnswers };

class Courier {
 public:
  Courier(Engine& engine, View& view, Duration timeout);

  // The handler gets Answered, Refused, or Silent once every round has failed.
  void ask(Target target, Query query, Handler handler);
  // Works until every question, and every one that their handlers ask, has had its first try. Once
  // `gives_up` is true it must stay so, and the rest are dropped.
  void try_once(const std::function<bool()>& gives_up = {});
  // The same until none is left.
  void settle();
  void drop_all();

  Ways& ways() { return ways_; }
  std::size_t lost_count() const { return lost_.size(); }
  Breakdown breakdown() const { return breakdown_; }
  void note_delay(std::uint32_t node, Duration delay);
  Duration timeout_for(std::uint32_t node);
  Duration quick_timeout_for(std::uint32_t node);

 private:
  struct Question {
    Target target;
    Query query;
    Handler handler;
    int round = 0;
  };

  struct Record {
    Duration slowest{};
    int lost_in_a_row = 0;
    std::optional<std::uint32_t> lossy_version;  // of a way on which a question was lost, and then answered
  };

  struct Trip {
    std::uint32_t gateway = 0;  // the last node on the way that has a route of its own
    std::uint32_t version = 0;  // of that route
    bool ends_at_gateway = false;
  };

  // One round's tries of a question, all by one way.
  struct Attempt {
    Trip trip;
    Destination destination;
    Patience patience;
    int lost_tries = 0;
  };

  Record& record_of(std::uint32_t node);
  bool is_way_lossy(std::uint32_t gateway);
  Trip plan(const Target& target, DirectedRoute& route) const;
  int last_round(const Question& question, const Trip& trip);
  Patience patience_for(const Question& question, const Trip& trip);
  std::optional<Recipient> recipient_of(const Question& question) const;
  void fill_window();
  void dispatch(Question question);
  void try_one_by_one(Question question, const Attempt& attempt);
  void on_reply(Question& question, const Trip& trip, const Reply& reply);
  void on_loss(Question& question, const Trip& trip);

  Engine& engine_;
  Ways ways_;
  Duration timeout_;
  Backlog<Question> queue_;
  std::vector<Question> lost_;
  std::vector<Record> records_;
  std::size_t round_size_ = 1;
  std::size_t sure_losses_ = 0;
  std::size_t replan_at_ = 4;
  Duration last_answer_{};
  Breakdown breakdown_ = Breakdown::None;
};

}  // namespace ibwhy::scan

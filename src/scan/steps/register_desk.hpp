// Gets register requests to many nodes at once, and to each node one at a time: its firmware has other work.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>

#include "scan/steps/credit.hpp"
#include "scan/wire/engine.hpp"
#include "scan/wire/registers.hpp"

namespace ibwhy::scan {

enum class Trouble : std::uint8_t {
  None,
  Unanswered,    // the node is silent or stays busy, or was not asked as so many of its kind are
  Unsupported,   // the register as a whole
  BadParameter,  // or any other refusal
  Misdirected,   // the reply is about something else
};

struct RegisterReply {
  const std::uint8_t* data = nullptr;  // the register, if there was no trouble; valid only inside the handler
  Trouble trouble = Trouble::None;
};

struct RegisterTarget {
  std::uint32_t node = 0;
  std::uint32_t kind = 0;  // nodes of one kind are taken to behave alike
  Lid lid;
};

class RegisterDesk {
 public:
  using Handler = std::function<void(const RegisterReply&)>;

  RegisterDesk(Engine& engine, Duration timeout) : engine_(engine), timeout_(timeout) {}

  // The handler may ask more. It is called unless the scan is interrupted.
  void ask(const RegisterTarget& target, const RegisterRequest& request, Handler handler);
  // Returns when every request has ended.
  void work();

 private:
  struct Request {
    Lid lid;
    RegisterRequest request;
    Handler handler;
  };

  struct Line {
    std::uint32_t kind = 0;
    std::list<Request> requests;  // the first is the one under way
    int failures_in_a_row = 0;
    bool has_answered = false;
    bool is_listed = false;  // as waiting, or as being served
    bool is_given_up = false;
  };

  struct Kind {
    std::deque<std::uint32_t> waiting;
    std::optional<Credit> credit;
  };

  void admit();
  void send(std::uint32_t node);
  void on_reply(std::uint32_t node, const Reply& reply);
  void on_failure(std::uint32_t node, const Reply& reply);
  void go_on(std::uint32_t node);
  static void finish_first(Line& line, const RegisterReply& reply);
  static void give_up(Line& line);

  Engine& engine_;
  Duration timeout_;
  std::map<std::uint32_t, Line> lines_;
  std::map<std::uint32_t, Kind> kinds_;
  std::size_t served_ = 0;  // nodes with a request in flight
};

}  // namespace ibwhy::scan

// Owns the wire: keeps a window of requests in flight, pairs replies with them, and gives each a deadline.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "scan/wire/backlog.hpp"
#include "scan/wire/datagram.hpp"
#include "scan/wire/monitor.hpp"
#include "scan/wire/transport.hpp"

namespace ibwhy::scan {

enum class Outcome : std::uint8_t {
  Answered,
  Refused,  // it replied with an error, or stayed busy, or made no sense
  Silent,
  Unsent,  // the local port would not take it
};

struct Reply {
  Outcome outcome = Outcome::Silent;
  const std::uint8_t* data = nullptr;  // the attribute, if answered; valid only inside the handler
  Duration delay{};                    // of the last try
  int lost_tries = 0;
  std::uint16_t status = 0;  // of a refusal

  bool is_answered() const { return outcome == Outcome::Answered; }
};

using Handler = std::function<void(const Reply&)>;

struct Patience {
  Duration timeout{};
  int tries = 1;
};

class Engine {
 public:
  static constexpr std::size_t kSmpWindow = 8;
  // A node may have room for a single SMP, and drops the excess, which may be the subnet manager's.
  static constexpr std::size_t kSmpsAtOneNode = 2;
  static constexpr std::size_t kDataWindow = 32;

  Engine(Transport& transport, Monitor monitor, std::uint64_t m_key);

  // The handler may ask further questions. After an interruption it is never called. An SMP needs its
  // recipient unless it is the only one in flight, and holds its place there through all its tries.
  void ask(const Query& query, const Destination& destination, Patience patience, Handler handler,
           std::optional<Recipient> recipient = {});
  bool has_room() const;  // for a request of either kind
  bool is_busy(Recipient recipient) const;
  // Waits for one event. False if nothing is in flight.
  bool step();
  void run();

  void begin_stage(std::string_view name, std::size_t total);
  void count_done() { ++done_; }
  bool is_interrupted() const { return is_interrupted_; }
  Duration now() const { return transport_.now(); }

 private:
  struct Request {
    Mad mad{};
    Attribute attribute;
    std::uint32_t modifier = 0;
    Address address;
    Patience patience;
    Handler handler;
    std::optional<Recipient> recipient;
    std::uint32_t transaction = 0;  // zero: waiting until `deadline` to be sent again
    Duration sent{};
    Duration deadline{};
    int lost_tries = 0;
    int setbacks = 0;          // busy, garbled and redirected replies
    std::uint16_t status = 0;  // of the last reply
    bool is_unsent = false;
  };

  std::size_t& in_flight(MadClass kind) { return is_smp(kind) ? smps_in_flight_ : others_in_flight_; }
  void launch_waiting();
  void launch(Request request);
  void transmit(Request& request);
  bool accept(const Arrival& arrival);
  void judge(std::size_t flight, const Header& header, const Arrival& arrival);
  void lose(std::size_t flight);
  void try_later(std::size_t flight);
  void expire_one();
  void finish(std::size_t flight, Outcome outcome, const std::uint8_t* data = nullptr);
  void consult_monitor();

  Transport& transport_;
  Monitor monitor_;
  std::uint64_t m_key_;
  Backlog<Request> waiting_;
  std::vector<Request> flights_;
  std::size_t smps_in_flight_ = 0;
  std::size_t others_in_flight_ = 0;
  std::uint32_t last_transaction_ = 0;
  bool is_interrupted_ = false;
  std::string_view stage_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;
  Duration next_report_{};
};

}  // namespace ibwhy::scan

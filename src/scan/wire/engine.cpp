#include "scan/wire/engine.hpp"

#include <algorithm>
#include <utility>

namespace ibwhy::scan {
namespace {

using namespace std::chrono_literals;

// The kernel reports a timeout itself. Our own deadline is for the failures that it does not report.
constexpr Duration kGrace = 1s;
constexpr Duration kReportInterval = 100ms;
constexpr Duration kFirstPause = 10ms;  // doubles with each setback
constexpr int kMostSetbacks = 6;

}  // namespace

Engine::Engine(Transport& transport, Monitor monitor, std::uint64_t m_key)
    : transport_(transport), monitor_(std::move(monitor)), m_key_(m_key) {}

void Engine::ask(const Query& query, const Destination& destination, Patience patience, Handler handler,
                 std::optional<Recipient> recipient) {
  if (is_interrupted_) return;
  const MadClass kind = query.attribute.kind;
  Request request{.mad = encode_get(query, destination.route, m_key_),
                  .attribute = query.attribute,
                  .modifier = query.modifier,
                  .address = address_of(kind, destination),
                  .patience = patience,
                  .handler = std::move(handler),
                  .recipient = recipient};
  // Whatever waits while there is room has a busy recipient, so this overtakes nothing that could go.
  if (has_room() && !(recipient && is_busy(*recipient))) {
    launch(std::move(request));
  } else {
    waiting_.push_back(std::move(request));
  }
}

bool Engine::has_room() const { return smps_in_flight_ < kSmpWindow && others_in_flight_ < kDataWindow; }

bool Engine::is_busy(Recipient recipient) const {
  return std::cmp_greater_equal(std::ranges::count(flights_, std::optional(recipient), &Request::recipient),
                                kSmpsAtOneNode);
}

bool Engine::step() {
  consult_monitor();
  if (flights_.empty()) return false;
  const Duration deadline = std::ranges::min_element(flights_, {}, &Request::deadline)->deadline;
  Arrival arrival;
  const bool has_arrived = transport_.receive(arrival, std::clamp(deadline - now(), Duration{0}, kReportInterval));
  // Replies that are already here come first: a stalled process must not take them for lost.
  if (!has_arrived || !accept(arrival)) expire_one();
  return true;
}

void Engine::run() {
  while (step()) {
  }
}

void Engine::begin_stage(std::string_view name, std::size_t total) {
  stage_ = name;
  done_ = 0;
  total_ = total;
  consult_monitor();
}

void Engine::launch_waiting() {
  while (has_room() && !waiting_.empty()) {
    std::optional<Request> next = waiting_.take([](const Request& request) { return request.recipient; },
                                                [this](Recipient recipient) { return is_busy(recipient); });
    if (!next) return;
    launch(std::move(*next));
  }
}

void Engine::launch(Request request) {
  ++in_flight(request.attribute.kind);
  transmit(flights_.emplace_back(std::move(request)));
}

// Each try has a transaction of its own, as the kernel refuses one that is still in flight.
void Engine::transmit(Request& request) {
  if (++last_transaction_ == 0) ++last_transaction_;
  request.transaction = last_transaction_;
  set_transaction(request.mad, request.transaction);
  request.sent = now();
  request.is_unsent = is_interrupted_ || !transport_.send(request.mad, request.address, request.patience.timeout);
  request.deadline = request.is_unsent ? request.sent : request.sent + request.patience.timeout + kGrace;
}

bool Engine::accept(const Arrival& arrival) {
  if (arrival.size < Header::kBytes) return false;
  const Header header = header_of(arrival.mad);
  const auto flight = std::ranges::find(flights_, header.transaction, &Request::transaction);
  if (header.transaction == 0 || flight == flights_.end() || flight->attribute.kind != header.kind) return false;
  const auto index = static_cast<std::size_t>(flight - flights_.begin());
  if (arrival.has_timed_out) {
    lose(index);
  } else {
    judge(index, header, arrival);
  }
  return true;
}

void Engine::judge(std::size_t flight, const Header& header, const Arrival& arrival) {
  Request& request = flights_[flight];
  const std::size_t offset = data_offset(header.kind);
  request.status = header.status;
  const bool repeats_modifier = is_smp(header.kind) || header.kind == MadClass::Mellanox;
  const bool is_whole = header.is_get_response && arrival.size >= offset + request.attribute.bytes &&
                        header.attribute == request.attribute.id &&
                        (!repeats_modifier || header.modifier == request.modifier);
  if (header.is_redirect() && !is_smp(header.kind)) {
    const Address next = redirected_address(arrival.mad, request.address);
    // Queue pair 0 and multicast LIDs are no place for a query, whatever an agent says.
    if (next.queue_pair != 0 && Lid{next.lid}.is_assigned()) request.address = next;
    try_later(flight);
  } else if (header.status != 0 && !header.is_busy()) {
    finish(flight, Outcome::Refused);
  } else if (header.is_busy() || !is_whole) {
    try_later(flight);
  } else {
    finish(flight, Outcome::Answered, arrival.mad.data() + offset);
  }
}

void Engine::lose(std::size_t flight) {
  Request& request = flights_[flight];
  if (++request.lost_tries < request.patience.tries) {
    transmit(request);
  } else {
    finish(flight, Outcome::Silent);
  }
}

void Engine::try_later(std::size_t flight) {
  Request& request = flights_[flight];
  if (request.setbacks == kMostSetbacks) {
    finish(flight, Outcome::Refused);
    return;
  }
  // One setback, such as a redirect, is no sign of overload.
  if (request.setbacks++ == 0) {
    transmit(request);
    return;
  }
  request.transaction = 0;
  request.deadline = now() + kFirstPause * (1U << static_cast<unsigned>(request.setbacks - 2));
}

void Engine::expire_one() {
  const auto flight = std::ranges::min_element(flights_, {}, &Request::deadline);
  if (flight->deadline > now()) return;
  const auto index = static_cast<std::size_t>(flight - flights_.begin());
  if (flight->is_unsent) {
    finish(index, Outcome::Unsent);
  } else if (flight->transaction == 0) {
    transmit(*flight);
  } else {
    lose(index);
  }
}

void Engine::finish(std::size_t flight, Outcome outcome, const std::uint8_t* data) {
  Request& request = flights_[flight];
  const Reply reply{outcome, data, now() - request.sent, request.lost_tries,
                    outcome == Outcome::Refused ? request.status : std::uint16_t{0}};
  const Handler handler = std::move(request.handler);
  --in_flight(request.attribute.kind);
  if (flight + 1 != flights_.size()) request = std::move(flights_.back());
  flights_.pop_back();
  launch_waiting();
  if (!is_interrupted_) handler(reply);
}

// What is in flight is still awaited after an interruption, so that the port can be closed in peace.
void Engine::consult_monitor() {
  if (!is_interrupted_ && monitor_.is_interrupted && monitor_.is_interrupted()) {
    is_interrupted_ = true;
    waiting_.clear();
  }
  if (!monitor_.on_progress || now() < next_report_) return;
  next_report_ = now() + kReportInterval;
  monitor_.on_progress(stage_, done_, total_);
}

}  // namespace ibwhy::scan

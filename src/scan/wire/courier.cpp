#include "scan/wire/courier.hpp"

#include <algorithm>
#include <utility>

namespace ibwhy::scan {
namespace {

using namespace std::chrono_literals;

// Loss and slowness call for opposite cures: many short tries, or one long one. After its first try a question gets
// quick rounds and then a patient one. A cable that drops 30% each way fails 26 tries less than once in 10,000 times.
constexpr int kQuickRounds = 3;
constexpr int kQuickRoundsUnderLoss = 9;
constexpr int kMostQuickTries = 8;
constexpr int kFewestQuickTries = 2;
constexpr Duration kQuickTimeout = 20ms;
constexpr int kPatientFactor = 5;
// With many questions lost, each gets less, so that a round takes about this long.
constexpr Duration kRoundTime = 2s;

constexpr int kMostLostInARow = 32;  // then a node is left alone for the rest of the round
constexpr int kTimeoutsUntilBreakdown = 300;

bool is_directed(const Query& query) { return query.attribute.kind == MadClass::SubnetDirected; }

}  // namespace

Courier::Courier(Engine& engine, View& view, Duration timeout) : engine_(engine), ways_(view), timeout_(timeout) {}

void Courier::ask(Target target, Query query, Handler handler) {
  // A table is read to its end before the next is begun. Going round thousands of them would miss the cache each time.
  const bool goes_first = is_directed(query) && query.attribute.id == kForwardingTable.id;
  Question question{target, std::move(query), std::move(handler)};
  if (goes_first) {
    queue_.push_front(std::move(question));
  } else {
    queue_.push_back(std::move(question));
  }
}

void Courier::try_once(const std::function<bool()>& gives_up) {
  last_answer_ = engine_.now();
  do {
    if (gives_up && gives_up()) drop_all();
    fill_window();
    if (engine_.now() - last_answer_ > std::max<Duration>(timeout_, 200ms) * kTimeoutsUntilBreakdown) {
      breakdown_ = Breakdown::NothingAnswers;
      drop_all();
    }
  } while (engine_.step());
  if (engine_.is_interrupted()) drop_all();
}

void Courier::settle() {
  try_once();
  while (!lost_.empty()) {
    if (std::ranges::any_of(lost_, is_directed, &Question::query)) ways_.replan();
    round_size_ = lost_.size();
    for (Question& question : std::exchange(lost_, {})) {
      record_of(question.target.port.node).lost_in_a_row = 0;
      queue_.push_back(std::move(question));
    }
    try_once();
  }
  round_size_ = 1;
}

// What is in flight still ends, and is dropped in turn if it is lost.
void Courier::drop_all() {
  queue_.clear();
  lost_.clear();
}

Courier::Record& Courier::record_of(std::uint32_t node) {
  if (node >= records_.size()) records_.resize(node + 1);
  return records_[node];
}

void Courier::note_delay(std::uint32_t node, Duration delay) {
  Record& record = record_of(node);
  record.slowest = std::clamp(delay, record.slowest, timeout_ * kPatientFactor);
}

Duration Courier::timeout_for(std::uint32_t node) { return std::max(timeout_, 2 * record_of(node).slowest); }

Duration Courier::quick_timeout_for(std::uint32_t node) {
  return std::min(timeout_for(node), std::max(kQuickTimeout, 4 * record_of(node).slowest));
}

bool Courier::is_way_lossy(std::uint32_t gateway) { return record_of(gateway).lossy_version == ways_.version(gateway); }

Courier::Trip Courier::plan(const Target& target, DirectedRoute& route) const {
  const std::optional<PortRef> exit = target.exit != 0 ? target.port : ways_.exit_towards(target.port);
  const std::uint32_t gateway = exit.value_or(target.port).node;
  route = ways_.route_to(gateway);
  if (exit) route.push_back(static_cast<std::uint8_t>(exit->port));
  if (target.onward != 0) route.push_back(target.onward);
  return {gateway, ways_.version(gateway), !exit};
}

int Courier::last_round(const Question& question, const Trip& trip) {
  if (question.target.is_optional) return 1;
  return 1 + (is_way_lossy(trip.gateway) ? kQuickRoundsUnderLoss : kQuickRounds);
}

Patience Courier::patience_for(const Question& question, const Trip& trip) {
  const std::uint32_t node = question.target.port.node;
  if (question.target.is_optional) {
    // The administrator is a process, and slow while it sweeps. The kernel drops a reply that comes late.
    const bool is_patient = question.round > 0 && question.query.attribute.kind == MadClass::Administration;
    return {std::max(timeout_for(node), timeout_ * (is_patient ? kPatientFactor : 1)), 1};
  }
  if (question.round == 0) {
    return is_way_lossy(trip.gateway) ? Patience{quick_timeout_for(node), kMostQuickTries}
                                      : Patience{timeout_for(node)};
  }
  const std::size_t window = is_smp(question.query.attribute.kind) ? Engine::kSmpWindow : Engine::kDataWindow;
  const Duration share = kRoundTime * static_cast<Duration::rep>(window) / static_cast<Duration::rep>(round_size_);
  if (question.round >= last_round(question, trip)) {
    return {std::max(timeout_for(node), std::min(share, timeout_ * kPatientFactor))};
  }
  const auto tries = std::clamp<Duration::rep>(share / kQuickTimeout, kFewestQuickTries, kMostQuickTries);
  return {quick_timeout_for(node), static_cast<int>(tries)};
}

// The unknown nodes beyond one switch count as one, as its cables often run side by side. That ends with the first
// try: what stays silent is mostly hosts, and a hung rack would take four times as long.
std::optional<Recipient> Courier::recipient_of(const Question& question) const {
  if (!is_smp(question.query.attribute.kind)) return std::nullopt;
  const Target& target = question.target;
  if (is_directed(question.query) && target.onward == 0) {
    const std::optional<std::uint32_t> node = target.exit == 0 ? target.port.node : ways_.node_behind(target.port);
    if (node) return Recipient{*node};
  }
  if (question.round > 0) return std::nullopt;
  return Recipient{.node = target.port.node, .is_beyond = true};
}

// Questions wait here and not in the engine, so that each takes the way that is best when it leaves.
void Courier::fill_window() {
  while (engine_.has_room()) {
    std::optional<Question> next = queue_.take([this](const Question& question) { return recipient_of(question); },
                                               [this](Recipient recipient) { return engine_.is_busy(recipient); });
    if (!next) return;
    dispatch(std::move(*next));
  }
}

void Courier::dispatch(Question question) {
  Destination destination{.lid = question.target.lid, .service_level = question.target.service_level};
  const Trip trip = plan(question.target, destination.route);
  if (is_directed(question.query) && destination.route.size() > kMostHops) {
    question.handler({.outcome = Outcome::Refused});
    return;
  }
  if (question.target.exit == 0 && record_of(question.target.port.node).lost_in_a_row >= kMostLostInARow) {
    on_loss(question, trip);
    return;
  }
  const Patience patience = patience_for(question, trip);
  const std::optional<Recipient> recipient = recipient_of(question);
  const Query query = question.query;
  if (patience.tries > 1 && is_smp(query.attribute.kind) && (!recipient || recipient->is_beyond)) {
    try_one_by_one(std::move(question), {trip, destination, patience});
    return;
  }
  engine_.ask(
      query, destination, patience,
      [this, trip, asked = std::move(question)](const Reply& reply) mutable { on_reply(asked, trip, reply); },
      recipient);
}

// An unknown recipient may become known between two tries, and the next must then wait its turn there.
void Courier::try_one_by_one(Question question, const Attempt& attempt) {
  const std::optional<Recipient> recipient = recipient_of(question);
  const Query query = question.query;
  auto on_end = [this, so_far = attempt, asked = std::move(question)](Reply reply) mutable {
    so_far.lost_tries += reply.lost_tries;
    reply.lost_tries = so_far.lost_tries;
    if (reply.outcome == Outcome::Silent && so_far.lost_tries < so_far.patience.tries) {
      try_one_by_one(std::move(asked), so_far);
    } else {
      on_reply(asked, so_far.trip, reply);
    }
  };
  engine_.ask(query, attempt.destination, {attempt.patience.timeout}, std::move(on_end), recipient);
}

void Courier::on_reply(Question& question, const Trip& trip, const Reply& reply) {
  if (reply.outcome == Outcome::Unsent) {
    if (!question.target.is_optional) breakdown_ = Breakdown::CannotSend;
    return;
  }
  const bool is_current = trip.version == ways_.version(trip.gateway);
  if (reply.lost_tries > 0 && is_current && is_directed(question.query) && !question.target.is_optional) {
    ways_.note_loss(trip.gateway, trip.ends_at_gateway);
    if (trip.ends_at_gateway && ++sure_losses_ >= replan_at_) {
      replan_at_ += 4 + replan_at_ / 4;  // ever more rarely, as loss that has no way round never ends
      ways_.replan();
    }
  }
  const bool is_to_known_node = question.target.exit == 0;
  if (reply.outcome == Outcome::Silent) {
    if (is_to_known_node) record_of(question.target.port.node).lost_in_a_row += reply.lost_tries;
    on_loss(question, trip);
    return;
  }
  last_answer_ = engine_.now();
  if (reply.lost_tries > 0) record_of(trip.gateway).lossy_version = trip.version;
  if (is_to_known_node) {
    record_of(question.target.port.node).lost_in_a_row = 0;
    note_delay(question.target.port.node, reply.delay);
  }
  question.handler(reply);
}

void Courier::on_loss(Question& question, const Trip& trip) {
  if (question.round >= last_round(question, trip)) {
    question.handler({.outcome = Outcome::Silent});
    return;
  }
  ++question.round;
  lost_.push_back(std::move(question));
}

}  // namespace ibwhy::scan

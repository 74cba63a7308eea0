#include "scan/steps/register_desk.hpp"

namespace ibwhy::scan {
namespace {

constexpr std::size_t kMostUnanswered = 32;  // where no node answers
constexpr int kMostSilencesInARow = 3;
constexpr int kRoundsWhileBusy = 3;     // of the engine's own tries, for one request; about a second in all
constexpr int kMostBusyRequests = 4;    // in a row
constexpr int kTriesOnceItAnswers = 3;  // the way there may be lossy

Trouble trouble_of(std::uint16_t status) {
  constexpr std::uint16_t kCodeMask = 0x1c;  // which are all set for a bad parameter
  return (status & kCodeMask) == kCodeMask || (status & kCodeMask) == 0 ? Trouble::BadParameter : Trouble::Unsupported;
}

}  // namespace

void RegisterDesk::ask(const RegisterTarget& target, const RegisterRequest& request, Handler handler) {
  Line& line = lines_[target.node];
  line.kind = target.kind;
  line.requests.push_back({target.lid, request, std::move(handler)});
  if (!std::exchange(line.is_listed, true)) kinds_[target.kind].waiting.push_back(target.node);
}

void RegisterDesk::work() {
  do {
    admit();
  } while (engine_.step());
  for (auto& [id, kind] : kinds_) {
    for (; !kind.waiting.empty(); kind.waiting.pop_front()) {
      if (!engine_.is_interrupted()) give_up(lines_[kind.waiting.front()]);
    }
  }
}

// Only a node that has never answered needs credit.
void RegisterDesk::admit() {
  for (auto& [id, kind] : kinds_) {
    if (!kind.credit) kind.credit = Credit::share_of(kMostUnanswered, kinds_.size());
    while (!kind.waiting.empty() && served_ < Engine::kDataWindow && !engine_.is_interrupted()) {
      const std::uint32_t node = kind.waiting.front();
      Line& line = lines_[node];
      if (!line.is_given_up && !line.has_answered && !kind.credit->is_left()) break;
      kind.waiting.pop_front();
      if (line.is_given_up) {
        give_up(line);
        continue;
      }
      if (!line.has_answered) kind.credit->note_asked();
      ++served_;
      send(node);
    }
  }
}

void RegisterDesk::send(std::uint32_t node) {
  const Line& line = lines_[node];
  const Request& next = line.requests.front();
  const Patience patience{timeout_ * (line.failures_in_a_row > 0 ? 2 : 1), line.has_answered ? kTriesOnceItAnswers : 1};
  engine_.ask(next.request.query(), {.lid = next.lid}, patience,
              [this, node](const Reply& reply) { on_reply(node, reply); });
}

void RegisterDesk::on_reply(std::uint32_t node, const Reply& reply) {
  const bool is_busy = Header{.status = reply.status}.is_busy();
  if (reply.outcome == Outcome::Silent || reply.outcome == Outcome::Unsent || is_busy) {
    on_failure(node, reply);
    return;
  }
  Line& line = lines_[node];
  if (!std::exchange(line.has_answered, true)) kinds_[line.kind].credit->note_reply();
  line.failures_in_a_row = 0;
  const std::uint8_t* data = reply.is_answered() ? line.requests.front().request.register_in(reply.data) : nullptr;
  const Trouble trouble = reply.status != 0 ? trouble_of(reply.status) : Trouble::Misdirected;
  finish_first(line, {data, data != nullptr ? Trouble::None : trouble});
  go_on(node);
}

// A node's first request is tried again when the others have had their turn. Later ones have had their tries already.
void RegisterDesk::on_failure(std::uint32_t node, const Reply& reply) {
  Line& line = lines_[node];
  const bool is_silent = reply.outcome == Outcome::Silent;
  const int failures = ++line.failures_in_a_row;
  if (failures >= (is_silent ? kMostSilencesInARow : kMostBusyRequests * kRoundsWhileBusy) ||
      reply.outcome == Outcome::Unsent) {
    --served_;
    give_up(line);
  } else if (is_silent && !line.has_answered) {
    --served_;
    kinds_[line.kind].waiting.push_back(node);
  } else {
    if (is_silent || failures % kRoundsWhileBusy == 0) finish_first(line, {.trouble = Trouble::Unanswered});
    go_on(node);
  }
}

void RegisterDesk::go_on(std::uint32_t node) {
  Line& line = lines_[node];
  if (!line.requests.empty()) {
    send(node);
    return;
  }
  line.is_listed = false;
  --served_;
}

void RegisterDesk::finish_first(Line& line, const RegisterReply& reply) {
  const Handler handler = std::move(line.requests.front().handler);
  line.requests.pop_front();
  handler(reply);
}

void RegisterDesk::give_up(Line& line) {
  line.is_given_up = true;
  while (!line.requests.empty()) finish_first(line, {.trouble = Trouble::Unanswered});
  line.is_listed = false;
}

}  // namespace ibwhy::scan

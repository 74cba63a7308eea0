#include "logs/observation_collector.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "logs/secrets.hpp"
#include "model/gap_kinds.hpp"
#include "text/clean/cursor.hpp"

namespace ibwhy::logs {
namespace {

constexpr double kLongestPause = 3600;  // seconds; what comes again after a quiet hour is another incident
// Of one message, so that one that comes every day cannot fill the quota. Later ones lengthen the last.
constexpr std::size_t kMostEpisodes = 750;  // one in every hour of a month
constexpr std::size_t kMostEpisodesInAFlood = 50;
constexpr std::size_t kMostSingleTimes = 500;     // likewise, of a message whose repeats are kept apart
constexpr std::size_t kMostUnknownFailures = 20;  // each is a gap that someone must read; the rest are counted

template <typename Plain>
void append_bytes(std::string& key, const Plain& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

bool is_within_pause(const std::optional<TimeSpan>& span, const std::optional<Moment>& time) {
  if (!span || !time) return true;
  return seconds_between(span->last, *time).value_or(0) <= kLongestPause &&
         seconds_between(*time, span->first).value_or(0) <= kLongestPause;
}

// The words that hold no digit: what stays the same from one repeat to the next.
std::string shape_of(std::string_view message) {
  std::string shape;
  for (text::Cursor at(message); !at.is_at_end();) {
    const std::string_view word = at.take_while<text::is_alphanumeric>();
    if (word.empty()) at.skip(1);
    if (!std::all_of(word.begin(), word.end(), text::is_hex_digit) &&
        std::none_of(word.begin(), word.end(), text::is_digit))
      shape += word;
  }
  return shape;
}

// Every host of a job prints one. It is no fault, so it takes no fault's place, and to leave one out is no gap.
bool only_lists_devices(const Message& message) {
  return message.signature->kinds.empty() && message.signature->symptom.empty() && message.fields.has("devices");
}

// No window passes over a line that has no time.
void widen_if_all_dated(std::optional<TimeSpan>& span, const std::optional<TimeSpan>& when) {
  if (!when) span.reset();
  if (span) widen(span, when);
}

}  // namespace

void ObservationCollector::add_alias(const Message& message, const std::string& host) {
  const std::string named = message.fields.has("host") ? message.fields.text("host") : host;
  if (!named.empty() && aliases_.size() < limits::kObservations)
    aliases_.insert({message.fields.text("address"), named});
}

void ObservationCollector::make_key(const Message& message, std::string_view host) {
  key_.clear();
  append_bytes(key_, reinterpret_cast<std::uintptr_t>(message.signature));
  if (!message.fields.has("host")) key_ += host;
  for (const auto& [name, value] : message.fields.all()) {
    key_.append(1, '\0').append(name).append(1, '\0');
    if (const auto* number = std::get_if<std::uint64_t>(&value)) {
      append_bytes(key_, *number);
    } else {
      key_ += message.fields.text(name);
    }
  }
}

ObservationCollector::Episode* ObservationCollector::find_episode(const std::vector<std::uint32_t>& episodes,
                                                                  const Message& message, std::uint64_t boot) {
  if (message.signature->keeps_each_time)
    return episodes.size() >= kMostSingleTimes ? &episodes_[episodes.back()] : nullptr;
  const bool is_flood = 2 * quota_.by_signature[message.signature] >= limits::kObservationsOfOneKind ||
                        2 * quota_.total >= limits::kObservations;
  const std::size_t most = is_flood ? kMostEpisodesInAFlood : kMostEpisodes;
  for (auto index = episodes.rbegin(); index != episodes.rend(); ++index) {
    Episode& episode = episodes_[*index];
    const bool is_same_incident = episode.boot == boot && is_within_pause(episode.observation.when, message.time);
    if (is_same_incident || only_lists_devices(message) || episodes.size() >= most) return &episode;
  }
  return nullptr;
}

bool ObservationCollector::take_from_quota(const Message& message) {
  std::size_t& of_signature = quota_.by_signature[message.signature];
  if (only_lists_devices(message)) return of_signature++ < limits::kListedHosts;
  if (quota_.total >= limits::kObservations || of_signature >= limits::kObservationsOfOneKind) {
    if (messages_left_out_++ == 0) first_left_out_ = message.line;
    return false;
  }
  ++of_signature;
  ++quota_.total;
  return true;
}

void ObservationCollector::add(const Message& message) {
  const knowledge::Signature& signature = *message.signature;
  const std::string& host = message.host.empty() ? input_.default_host : message.host;
  if (message.fields.has("address")) add_alias(message, host);
  const bool is_kept = !signature.kinds.empty() || !signature.symptom.empty() || only_lists_devices(message);
  if (!is_kept || !input_.window.holds(message.time)) return;
  const auto boots = boots_.find(message.host);
  const std::uint64_t boot = boots != boots_.end() ? boots->second : 0;
  const auto when = message.time ? std::optional(TimeSpan{*message.time, *message.time}) : std::nullopt;
  make_key(message, host);
  const auto known = by_key_.find(key_);
  if (Episode* episode = known != by_key_.end() ? find_episode(known->second, message, boot) : nullptr) {
    episode->observation.count += message.repeats;
    widen(episode->observation.when, when);
    return;
  }
  if (!take_from_quota(message)) return;
  by_key_[key_].push_back(static_cast<std::uint32_t>(episodes_.size()));
  Observation observation{.fields = message.fields,
                          .count = message.repeats,
                          .when = when,
                          .source = {input_.source, message.line},
                          .excerpt = with_keys_masked(message.excerpt)};
  if (message.fields.has("reason")) observation.fields.set("reason", with_keys_masked(message.fields.text("reason")));
  if (!observation.fields.has("host")) observation.fields.set("host", host);
  episodes_.push_back({&signature, std::move(observation), boot});
}

void ObservationCollector::add(const UnknownFailure& failure) {
  if (!input_.window.holds(failure.time)) return;
  std::string shape = shape_of(failure.text);
  const auto when = failure.time ? std::optional(TimeSpan{*failure.time, *failure.time}) : std::nullopt;
  if (const auto known = unknown_shapes_.find(shape); known != unknown_shapes_.end()) {
    widen_if_all_dated(unknown_failures_[known->second].when, when);
    return;
  }
  if (unknown_failures_.size() == kMostUnknownFailures) {
    if (unknown_left_out_++ == 0) when_left_out_ = when;
    widen_if_all_dated(when_left_out_, when);
    return;
  }
  unknown_shapes_.emplace(std::move(shape), unknown_failures_.size());
  unknown_failures_.push_back(make_gap<GapKind::UnknownFailure>({input_.source, failure.line}, failure.producer->id,
                                                                with_keys_masked(failure.text)));
  unknown_failures_.back().when = when;
}

void ObservationCollector::note_boot(std::string_view host) { ++boots_[std::string(host)]; }

bool ObservationCollector::is_full() const { return messages_left_out_ >= limits::kObservations; }

void ObservationCollector::add_gaps() {
  evidence_.gaps.insert(evidence_.gaps.end(), unknown_failures_.begin(), unknown_failures_.end());
  if (unknown_left_out_ > 0) {
    evidence_.gaps.push_back(make_gap<GapKind::MoreUnknownFailures>({input_.source}, unknown_left_out_));
    evidence_.gaps.back().when = when_left_out_;
  }
  if (messages_left_out_ > 0) {
    evidence_.gaps.push_back(make_gap<GapKind::TooManyMessages>({input_.source, first_left_out_}, messages_left_out_,
                                                                limits::kObservations, limits::kObservationsOfOneKind));
  }
  if (is_full()) evidence_.gaps.push_back(make_gap<GapKind::LaterMessagesUnread>({input_.source}));
}

void ObservationCollector::finish() {
  by_key_ = {};
  std::stable_sort(episodes_.begin(), episodes_.end(), [](const Episode& left, const Episode& right) {
    return std::pair(left.observation.source.line, left.observation.fields.text("host")) <
           std::pair(right.observation.source.line, right.observation.fields.text("host"));
  });
  for (Episode& episode : episodes_) {
    const std::vector<std::string>& kinds = episode.signature->kinds;
    const std::size_t first = evidence_.observations.size();
    evidence_.observations.push_back(std::move(episode.observation));
    for (std::size_t kind = 1; kind < kinds.size(); ++kind) {
      evidence_.observations.push_back(evidence_.observations[first]);
      evidence_.observations.back().kind = kinds[kind];
    }
    evidence_.observations[first].kind = kinds.empty() ? "" : kinds.front();
    evidence_.observations[first].symptom = episode.signature->symptom;
  }
  episodes_ = {};
  evidence_.aliases.insert(evidence_.aliases.end(), aliases_.begin(), aliases_.end());
  add_gaps();
}

}  // namespace ibwhy::logs

#include "logs/message_store.hpp"

#include <algorithm>
#include <ranges>

#include "base/limits.hpp"
#include "logs/secrets.hpp"
#include "logs/topic_key.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::logs {
namespace {

constexpr double kLongestPause = 3600;  // seconds; what comes again after a quiet hour is another incident
// Of one fault, so that one that comes every day cannot fill the limit. The oldest are folded into one.
constexpr std::size_t kMostEpisodes = 750;  // one in every hour of a month
constexpr std::size_t kMostEpisodesInAFlood = 50;
constexpr std::uint32_t kMostSinglesInARow = 500;  // of a message whose repeats are kept apart
constexpr std::size_t kEpisodesBetweenThinnings = 80'000;
constexpr double kUndated = 1e12;

bool is_within_pause(const std::optional<TimeSpan>& span, const std::optional<Moment>& time) {
  if (!span || !time) return true;
  return seconds_between(span->last, *time).value_or(0) <= kLongestPause &&
         seconds_between(*time, span->first).value_or(0) <= kLongestPause;
}

// The one that a message repeats. Its place `at` is nothing if it has no date.
Episode* find_episode(Topic& topic, const Message& message, std::optional<double> at, std::uint64_t boot) {
  if (topic.episodes.empty()) return nullptr;
  if (topic.role == Role::Listing) return &topic.episodes.back();
  if (at && *at > topic.latest + kLongestPause) {
    topic.singles_in_a_row = 0;
    return nullptr;
  }
  if (topic.signature->keeps_each_time)
    return ++topic.singles_in_a_row >= kMostSinglesInARow ? &topic.episodes.back() : nullptr;
  for (Episode& episode : topic.episodes | std::views::reverse | std::views::take(kMostEpisodes)) {
    if (episode.boot == boot && is_within_pause(episode.when, message.time)) return &episode;
  }
  return nullptr;
}

void fold_into(Episode& episode, const Episode& more) {
  episode.count += more.count;
  if (episode.when && !more.when) return;
  widen(episode.when, more.when);
  episode.from = std::min(episode.from, more.from);
  episode.until = episode.until >= kUndated && more.until < kUndated ? more.until : std::max(episode.until, more.until);
}

void add_for_each_kind(Observation observation, const knowledge::Signature& signature, Evidence& evidence) {
  const std::size_t first = evidence.observations.size();
  evidence.observations.push_back(std::move(observation));
  for (std::size_t kind = 1; kind < signature.kinds.size(); ++kind) {
    evidence.observations.push_back(evidence.observations[first]);
    evidence.observations.back().kind = signature.kinds[kind];
  }
  evidence.observations[first].kind = signature.kinds.empty() ? "" : signature.kinds.front();
  evidence.observations[first].symptom = signature.symptom;
}

TimeSpan with_years(const Episode& episode, const Calendar& calendar) {
  return {calendar.with_year(episode.when->first, episode.from), calendar.with_year(episode.when->last, episode.until)};
}

}  // namespace

std::uint32_t MessageStore::add_input(std::string name) {
  inputs_.push_back({std::move(name), Calendar(now_)});
  return static_cast<std::uint32_t>(inputs_.size() - 1);
}

Topic* MessageStore::find_topic(const Message& message, std::uint32_t input, std::string_view host) {
  const auto signature = static_cast<std::uint32_t>(message.signature - catalog_.signatures().signatures.data());
  write_key(input, signature, host, message.fields, key_);
  if (const auto known = topics_.find(key_); known != topics_.end()) return &known->second;
  Topic topic = make_topic(*message.signature, fields_in_key(key_), catalog_);
  // It is no fault, so it takes no fault's place, and to leave one out is no gap.
  if (topic.role == Role::Listing && listings_++ >= limits::kListedHosts) return nullptr;
  topic.input = input;
  return &topics_.emplace(key_, std::move(topic)).first->second;
}

void MessageStore::add(const Message& message, std::uint32_t input, std::string_view host, std::uint64_t boot) {
  Calendar& calendar = inputs_[input].calendar;
  const std::optional<double> at = message.time ? calendar.place(*message.time) : std::nullopt;
  if (!window_.holds(message.time) &&
      !(at && need_years(calendar.months_without_year()) && window_.holds(calendar.with_year(*message.time, *at))))
    return;
  Topic* topic = find_topic(message, input, host);
  if (topic == nullptr) return;
  Episode episode{.count = message.repeats, .line = message.line, .serial = ++serial_, .boot = boot};
  episode.from = episode.until = at.value_or(kUndated + static_cast<double>(serial_));
  if (message.time) episode.when = {*message.time, *message.time};
  if (Episode* known = find_episode(*topic, message, at, boot)) {
    fold_into(*known, episode);
    topic->latest = std::max(topic->latest, known->until);
    return;
  }
  make_room_for_episode(*topic);
  episode.excerpt = message.excerpt;
  topic->latest = std::max(topic->latest, episode.until);
  topic->episodes.push_back(std::move(episode));
  if (episodes_ >= kept_by_thinning_ + kEpisodesBetweenThinnings) thin(false);
}

void MessageStore::make_room_for_episode(Topic& topic) {
  if (topic.role == Role::Fault && !topic.signature->keeps_each_time) {
    std::size_t& of_signature = faults_[topic.signature];
    const bool is_flood = 2 * of_signature >= limits::kObservationsOfOneKind;
    if (topic.episodes.size() >= (is_flood ? kMostEpisodesInAFlood : kMostEpisodes)) {
      fold_into(topic.episodes[0], topic.episodes[1]);
      topic.episodes.erase(topic.episodes.begin() + 1);
      return;
    }
    ++of_signature;
  }
  ++episodes_;
}

void MessageStore::thin(bool is_final) {
  std::vector<Topic*> topics;
  topics.reserve(topics_.size());
  for (auto& [key, topic] : topics_) topics.push_back(&topic);
  thin_out(topics, is_final, losses_);
  episodes_ = 0;
  for (const Topic* topic : topics) episodes_ += topic->episodes.size();
  kept_by_thinning_ = episodes_;
  std::erase_if(topics_, [](const auto& known) { return known.second.episodes.empty(); });
}

bool MessageStore::needs_years() const {
  Months months;
  for (const Input& input : inputs_) months |= input.calendar.months_without_year();
  return need_years(months);
}

void MessageStore::add_observations(Evidence& evidence) {
  struct Place {
    const std::string* key;
    const Topic* topic;
    Episode* episode;
  };
  std::vector<Place> places;
  for (auto& [key, topic] : topics_) {
    for (Episode& episode : topic.episodes) places.push_back({&key, &topic, &episode});
  }
  std::ranges::sort(places, {}, [](const Place& place) {
    return std::tuple(place.topic->input, place.episode->line, place.episode->serial);
  });
  const bool gives_years = needs_years();
  evidence.observations.reserve(evidence.observations.size() + places.size());
  for (const auto& [key, topic, episode] : places) {
    const Input& input = inputs_[topic->input];
    Observation observation{.fields = fields_in_key(*key),
                            .count = episode->count,
                            .when = gives_years && episode->when ? with_years(*episode, input.calendar) : episode->when,
                            .source = {input.name, episode->line},
                            .excerpt = with_keys_masked(std::exchange(episode->excerpt, {}))};
    observation.fields.set("reason", with_keys_masked(observation.fields.text("reason")));
    add_for_each_kind(std::move(observation), *topic->signature, evidence);
  }
}

void MessageStore::add_losses(Evidence& evidence) const {
  for (const auto& [input, count] : losses_.by_input) {
    evidence.gaps.push_back(make_gap<GapKind::TooManyMessages>({inputs_[input].name}, count, limits::kObservations,
                                                               limits::kObservationsOfOneKind));
  }
  if (!losses_.last_routine) return;
  const Input& input = inputs_[losses_.input_of_last_routine];
  const Episode& last = *losses_.last_routine;
  if (last.until >= kUndated) {
    evidence.not_checked.push_back(make_gap<GapKind::RoutinePassedOver>({input.name}, losses_.routine));
    return;
  }
  const Moment time = needs_years() ? input.calendar.with_year(last.when->last, last.until) : last.when->last;
  evidence.not_checked.push_back(make_gap<GapKind::OldRoutinePassedOver>({input.name}, losses_.routine, to_string(time)));
}

void MessageStore::move_to(Evidence& evidence) {
  if (episodes_ > limits::kRoutineMessages) thin(true);
  add_observations(evidence);
  add_losses(evidence);
  inputs_ = {};
  topics_ = decltype(topics_)();
  faults_ = {};
  losses_ = {};
  episodes_ = kept_by_thinning_ = listings_ = serial_ = 0;
}

}  // namespace ibwhy::logs

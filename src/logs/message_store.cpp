#include "logs/message_store.hpp"

#include <malloc.h>

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "logs/secrets.hpp"
#include "logs/topic_key.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::logs {
namespace {

constexpr double kLongestPause = 3600;  // seconds; what comes again after a quiet hour is another incident
constexpr double kPauseOfTraps = 60;    // each burst must be told by its time from those that a restart sends
// Of one fault, so that one that comes every day cannot fill the limit. The oldest are folded into one.
constexpr std::size_t kMostEpisodes = 750;  // one in every hour of a month
constexpr std::size_t kMostEpisodesInAFlood = 50;
constexpr std::uint32_t kMostSinglesInARow = 500;  // of a message whose repeats are kept apart
constexpr std::size_t kEpisodesBetweenThinnings = 70'000;
constexpr std::size_t kMostIdleTopics = 80'000;  // with no episode; they are dear to make again
constexpr double kUndated = 1e12;

bool is_within(double pause, const std::optional<TimeSpan>& span, const std::optional<Moment>& time) {
  if (!span || !time) return true;
  return seconds_between(span->last, *time).value_or(0) <= pause &&
         seconds_between(*time, span->first).value_or(0) <= pause;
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

bool is_cited_earlier(const Episode& one, const Episode& other) {
  const auto place = [](const Episode& episode) { return std::pair(episode.topic->traits.input, episode.line); };
  const auto host = [](const Episode& episode) { return fields_in_key(episode.topic->key).text("host"); };
  return place(one) != place(other) ? place(one) < place(other) : host(one) < host(other);
}

TimeSpan with_years(const Episode& episode) {
  return {with_year(episode.when->first, episode.from), with_year(episode.when->last, episode.until)};
}

// What other threads took from the heap is of no use to this one, even once it is free.
void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace

std::uint32_t MessageStore::add_input(std::string name) {
  inputs_.push_back({std::move(name), Calendar(now_)});
  return static_cast<std::uint32_t>(inputs_.size() - 1);
}

Topic* MessageStore::find_topic(const Message& message, std::uint32_t input, const std::string& host) {
  const auto signature = static_cast<std::uint32_t>(message.signature - catalog_.signatures().signatures.data());
  write_key(input, signature, host, message.fields, key_);
  if (const auto known = topics_.find(key_); known != topics_.end()) return known->second.get();
  std::size_t& distinct_faults = distinct_faults_[signature];
  if (distinct_faults >= limits::kFaultsReadOfOneKind) {
    losses_.by_input[input] += message.repeats;
    return nullptr;
  }
  Traits traits = traits_of(*message.signature, fields_in_key(key_), catalog_);
  // It is no fault, so it takes no fault's place, and to leave one out is no gap.
  if (traits.role == Role::Listing && listings_++ >= limits::kListedHosts) return nullptr;
  if (traits.role == Role::Fault) ++distinct_faults;
  traits.signature = signature;
  traits.input = input;
  auto topic = std::make_unique<Topic>(Topic{key_, traits});
  const std::string_view key = topic->key;
  return topics_.emplace(key, std::move(topic)).first->second.get();
}

Episode* MessageStore::find_episode(Topic& topic, const Message& message, const Episode& repeat) {
  if (topic.episodes == 0) return nullptr;
  if (topic.traits.role == Role::Listing) return &episodes_[topic.newest];
  const double pause = topic.traits.is_trap && topic.traits.role == Role::Note ? kPauseOfTraps : kLongestPause;
  if (repeat.from < kUndated && repeat.from > topic.latest + pause) {
    topic.singles_in_a_row = 0;
    return nullptr;
  }
  if (message.signature->keeps_each_time) {
    if (++topic.singles_in_a_row >= kMostSinglesInARow) fold_newest(topic);
    return nullptr;
  }
  std::size_t tries = kMostEpisodes;
  for (std::uint32_t index = topic.newest; index != kNoEpisode && tries-- > 0; index = episodes_[index].previous) {
    Episode& episode = episodes_[index];
    if (episode.boot == repeat.boot && episode.needs_year == repeat.needs_year &&
        is_within(pause, episode.when, message.time))
      return &episode;
  }
  return nullptr;
}

// Into one for each hour. The one that follows stays single, since the last change of a link tells how it was left.
void MessageStore::fold_newest(Topic& topic) {
  Episode& newest = episodes_[topic.newest];
  if (newest.previous == kNoEpisode || newest.until - episodes_[newest.previous].from > kLongestPause) return;
  fold_into(episodes_[newest.previous], newest);
  newest.count = 0;
  topic.newest = newest.previous;
  --topic.episodes;
}

// Until all is read it is not known whether times will be given years, so it must hold either way.
bool MessageStore::may_be_in_window(Moment time, Calendar::Place place, const Calendar& calendar) const {
  if (time.clock != Clock::Yearless || (!window_.from && !window_.until)) return window_.holds(time);
  return (!need_years(calendar.months_without_year()) && window_.holds(time)) ||
         window_.holds(with_year(time, place.at - calendar.excess_of(place.run)));
}

void MessageStore::add(const Message& message, std::uint32_t input, const std::string& host, std::uint32_t boot) {
  Calendar& calendar = inputs_[input].calendar;
  const std::optional<Calendar::Place> place = message.time ? calendar.place(*message.time) : std::nullopt;
  if (place && !may_be_in_window(*message.time, *place, calendar)) return;
  Episode episode{.topic = find_topic(message, input, host),
                  .count = message.repeats,
                  .boot = boot,
                  .needs_year = !window_.holds(message.time),
                  .run = place ? place->run : 0,
                  .line = message.line};
  if (episode.topic == nullptr) return;
  Topic& topic = *episode.topic;
  episode.from = episode.until = place ? place->at : kUndated + static_cast<double>(++serial_);
  if (message.time) episode.when = {*message.time, *message.time};
  if (Episode* known = find_episode(topic, message, episode)) {
    fold_into(*known, episode);
    topic.latest = std::max(topic.latest, known->until);
    return;
  }
  episode.excerpt_begin = static_cast<std::uint32_t>(excerpts_.size());
  episode.excerpt_size = static_cast<std::uint32_t>(message.excerpt.size());
  excerpts_.insert(excerpts_.end(), message.excerpt.begin(), message.excerpt.end());
  episodes_.push_back(episode);
  link_to_topic(episodes_.back(), episodes_.size() - 1);
  if (topic.traits.role == Role::Fault && !message.signature->keeps_each_time) fold_oldest_if_too_many(topic);
  if (episodes_.size() >= kept_by_thinning_ + kEpisodesBetweenThinnings) thin(false);
}

void MessageStore::link_to_topic(Episode& episode, std::size_t place) {
  Topic& topic = *episode.topic;
  topic.latest = std::max(topic.latest, episode.until);
  episode.previous = std::exchange(topic.newest, static_cast<std::uint32_t>(place));
  ++topic.episodes;
}

void MessageStore::fold_oldest_if_too_many(Topic& topic) {
  std::size_t& of_signature = faults_[topic.traits.signature];
  const bool is_flood = 2 * of_signature >= limits::kObservationsOfOneKind;
  if (topic.episodes <= (is_flood ? kMostEpisodesInAFlood : kMostEpisodes)) {
    ++of_signature;
    return;
  }
  Episode* third = &episodes_[topic.newest];
  for (std::uint32_t place = topic.episodes; place > 3; --place) third = &episodes_[third->previous];
  Episode& second = episodes_[third->previous];
  fold_into(episodes_[second.previous], second);
  second.count = 0;
  third->previous = second.previous;
  --topic.episodes;
}

void MessageStore::close_ranks() {
  for (const Episode& episode : episodes_) {
    episode.topic->newest = kNoEpisode;
    episode.topic->episodes = 0;
    episode.topic->latest = 0;
  }
  std::erase_if(episodes_, [](const Episode& episode) { return episode.count == 0; });
  std::size_t place = 0;
  auto end = excerpts_.begin();
  for (Episode& episode : episodes_) {
    link_to_topic(episode, place++);
    const auto excerpt = excerpts_.begin() + episode.excerpt_begin;
    episode.excerpt_begin = static_cast<std::uint32_t>(end - excerpts_.begin());
    end = excerpt == end ? end + episode.excerpt_size : std::copy_n(excerpt, episode.excerpt_size, end);
  }
  excerpts_.erase(end, excerpts_.end());
}

void MessageStore::settle_years() {
  if (std::ranges::none_of(inputs_, [](const Input& input) { return input.calendar.has_excess(); })) return;
  for (Episode& episode : episodes_) {
    if (!episode.when || episode.when->first.clock != Clock::Yearless || episode.until >= kUndated) continue;
    const double excess = inputs_[episode.topic->traits.input].calendar.excess_of(episode.run);
    episode.from -= excess;
    episode.until -= excess;
  }
  if (losses_.last_routine && losses_.last_routine->when && losses_.last_routine->when->first.clock == Clock::Yearless)
    losses_.last_routine->until -= inputs_[losses_.input_of_last_routine].calendar.excess_of(losses_.last_routine->run);
  for (Input& input : inputs_) input.calendar.settle();
  close_ranks();
}

void MessageStore::thin(bool is_final) {
  settle_years();
  thin_out(episodes_, is_final, losses_);
  close_ranks();
  kept_by_thinning_ = episodes_.size();
  if (!is_final && topics_.size() <= episodes_.size() + kMostIdleTopics) return;
  Topics busy;
  for (auto known = topics_.begin(); known != topics_.end(); ++known) {
    if (known->second->episodes > 0) busy.emplace(known->first, std::move(known.value()));
  }
  topics_ = std::move(busy);
}

bool MessageStore::needs_years() const {
  Months months;
  for (const Input& input : inputs_) months |= input.calendar.months_without_year();
  return need_years(months);
}

void MessageStore::add_observations(Evidence& evidence) {
  const bool gives_years = needs_years();
  std::erase_if(episodes_,
                [&](const Episode& episode) { return episode.count == 0 || (episode.needs_year && !gives_years); });
  std::ranges::stable_sort(episodes_, is_cited_earlier);
  evidence.observations.reserve(evidence.observations.size() + episodes_.size());
  for (; !episodes_.empty(); episodes_.pop_front()) {
    const Episode& episode = episodes_.front();
    const Topic& topic = *episode.topic;
    const Input& input = inputs_[topic.traits.input];
    const auto excerpt = excerpts_.begin() + episode.excerpt_begin;
    Observation observation{.fields = fields_in_key(topic.key),
                            .count = episode.count,
                            .when = gives_years && episode.when ? with_years(episode) : episode.when,
                            .source = {input.name, episode.line},
                            .excerpt = with_keys_masked(std::string(excerpt, excerpt + episode.excerpt_size))};
    observation.fields.set("reason", with_keys_masked(observation.fields.text("reason")));
    add_for_each_kind(std::move(observation), catalog_.signatures().signatures[topic.traits.signature], evidence);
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
  const Moment time = needs_years() ? with_year(last.when->last, last.until) : last.when->last;
  evidence.not_checked.push_back(
      make_gap<GapKind::OldRoutinePassedOver>({input.name}, losses_.routine, to_string(time)));
}

void MessageStore::move_to(Evidence& evidence) {
  settle_years();
  const bool is_large = episodes_.size() > limits::kRoutineMessages;
  if (is_large) {
    thin(true);
    release_free_memory();
  }
  add_observations(evidence);
  add_losses(evidence);
  for (Input& input : inputs_) input.calendar = Calendar(now_);  // the inputs stay, as some may still be open
  topics_ = Topics();
  excerpts_ = std::deque<char>();
  faults_ = distinct_faults_ = {};
  losses_ = {};
  kept_by_thinning_ = listings_ = serial_ = 0;
  if (is_large) release_free_memory();
}

}  // namespace ibwhy::logs

// Folds the messages of one input into observations as they arrive.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "logs/log_reader.hpp"
#include "logs/message.hpp"

namespace ibwhy::logs {

// How many distinct observations all inputs of a run have given.
struct Quota {
  std::size_t total = 0;
  std::map<const knowledge::Signature*, std::size_t> by_signature;
};

class ObservationCollector final : public MessageSink {
 public:
  struct Input {
    std::string source;
    std::string default_host;
    Window window;
  };

  ObservationCollector(Input input, Quota& quota, Evidence& evidence)
      : input_(std::move(input)), quota_(quota), evidence_(evidence) {}

  void add(const Message& message) override;
  void add(const UnknownFailure& failure) override;
  void note_boot(std::string_view host) override;
  bool is_full() const override;
  void finish() override;

 private:
  // Repeats of one message, with no long pause or reboot between them.
  struct Episode {
    const knowledge::Signature* signature = nullptr;
    Observation observation;
    std::uint64_t boot = 0;
  };

  void add_alias(const Message& message, const std::string& host);
  void make_key(const Message& message, std::string_view host);
  Episode* find_episode(const std::vector<std::uint32_t>& episodes, const Message& message, std::uint64_t boot);
  bool take_from_quota(const Message& message);
  void add_gaps();

  Input input_;
  Quota& quota_;
  Evidence& evidence_;
  std::vector<Episode> episodes_;
  std::unordered_map<std::string, std::vector<std::uint32_t>> by_key_;
  std::string key_;
  std::map<std::string, std::uint64_t, std::less<>> boots_;  // by host
  std::set<HostAlias> aliases_;
  std::map<std::string, std::size_t> unknown_shapes_;  // each with its place in the list below
  std::vector<Gap> unknown_failures_;
  std::uint64_t unknown_left_out_ = 0;
  std::optional<TimeSpan> when_left_out_;
  std::uint64_t messages_left_out_ = 0;
  std::uint64_t first_left_out_ = 0;  // its line
};

}  // namespace ibwhy::logs

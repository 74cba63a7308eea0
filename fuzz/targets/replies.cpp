// A scan of a small fake fabric, with routes, probes and at times registers, whose replies are spoilt by a list of
// edits.
#include <cstring>

#include "app/collect.hpp"
#include "app/scan_run.hpp"
#include "support/fake_transport.hpp"
#include "targets/pipeline.hpp"
#include "targets/targets.hpp"

namespace ibwhy::fuzz {
namespace {

// Replies to one attribute are counted, so that an edit keeps its aim when others change the order of the scan.
struct Edit {
  std::uint8_t attribute;  // its low byte
  std::uint8_t turn;       // from kEveryTurn on, it applies to them all
  std::uint8_t action;
  std::uint8_t offset;
  std::uint8_t value;
};
constexpr std::uint8_t kEveryTurn = 128;

void apply(const Edit& edit, std::size_t turn, std::vector<fake::Delivery>& deliveries) {
  constexpr std::size_t kData = 64;
  const scan::Duration delay = std::chrono::milliseconds(edit.value * 20);
  scan::Arrival& arrival = deliveries.front().arrival;
  switch (edit.action % 12) {
    case 0: deliveries.clear(); break;
    case 1: arrival.size = edit.offset; break;
    case 2: deliveries.front().after += delay; break;
    case 3: deliveries.push_back({delay, arrival}); break;
    case 4: arrival.mad[edit.offset] = edit.value; break;
    case 5: arrival.mad[edit.offset % 8] = edit.value; break;  // the method and status
    case 6: arrival.mad[kData + (edit.offset % 64)] ^= edit.value; break;
    case 7: std::fill_n(&arrival.mad[kData + (edit.offset % 64)], 8, edit.value); break;
    case 8: arrival.mad[kData + (edit.offset % 64)] = static_cast<std::uint8_t>(edit.value * turn); break;
    default: arrival.mad[kData + (edit.offset % 64)] = edit.value;
  }
}

class SpoilingAdapters final : public fake::Adapters {
 public:
  explicit SpoilingAdapters(std::string_view bytes) : edits_(bytes.size() / sizeof(Edit)) {
    if (!edits_.empty()) std::memcpy(edits_.data(), bytes.data(), edits_.size() * sizeof(Edit));
    if (bytes.size() % 3 == 0) fabric_ = fake::with_registers(std::move(fabric_));
    fabric_.port("cn4").counters[Counter::SymbolErrors] = 900;
    plug("mlx5_0", fabric_, fabric_.at("cn1"));
  }

  std::unique_ptr<scan::Transport> open(const scan::Outlet& /*outlet*/) override {
    auto wire = std::make_unique<fake::Transport>(fabric_);
    wire->tamper = [this, &traffic = wire->traffic](const scan::Mad& request, std::vector<fake::Delivery>& replies) {
      require(traffic.writes == 0, "a scan sends only Get requests, and none that clears");
      require(traffic.most_smps_in_flight <= 8, "at most 8 SMPs are in flight");
      require(traffic.sent < 1'000'000, "a scan ends");
      spoil(request, replies);
    };
    return wire;
  }

 private:
  void spoil(const scan::Mad& request, std::vector<fake::Delivery>& deliveries) {
    const auto attribute = static_cast<std::uint8_t>(fake::attribute_of(request));
    const std::size_t turn = turns_[attribute]++;
    for (const Edit& edit : edits_) {
      const bool applies = edit.attribute == attribute && (edit.turn == turn || edit.turn >= kEveryTurn);
      if (applies && !deliveries.empty()) apply(edit, turn, deliveries);
    }
  }

  fake::Fabric fabric_ = fake::fat_tree(2, 2, 2);
  std::vector<Edit> edits_;
  std::array<std::size_t, 256> turns_{};
};

const Evidence& failed_job() {
  static const Evidence kJob = [] {
    Case job;
    app::read_inputs({as_file("[[9,1],7][btl_openib_component.c:3645:handle_wc] from cn2 to: cn4 error polling LP CQ "
                              "with status RETRY EXCEEDED ERROR status number 12 for wr_id 2b1c80 opcode 0\n")},
                     built_in_log_reader(), job);
    require(!job.now.observations.empty(), "the failed pair is understood");
    return job.now;
  }();
  return kJob;
}

}  // namespace

void fuzz_replies(std::string_view bytes) {
  SpoilingAdapters adapters(bytes);
  Case evidence{.time = {Clock::Utc, 1.75e9}, .now = failed_job()};
  const os::Resolver no_names = [](const std::string& /*address*/) { return std::nullopt; };
  const app::FindParts find_parts = [&] { return diagnose::parts_in_question(evidence, {}, built_in_catalog()); };
  app::scan_fabric({.reads_routes = bytes.size() % 2 == 0, .reads_modules = bytes.size() % 6 == 0, .probes = 2}, {}, {},
                   {adapters, no_names, "cn1", evidence.time, find_parts}, evidence.now);
  judge(evidence);
  save_and_replay(evidence);
}

}  // namespace ibwhy::fuzz

// More evidence of one fault never gives a weaker answer, nor a second one.
#include <gmock/gmock.h>

#include <functional>

#include "support/random_fabric.hpp"
#include "support/told.hpp"

namespace ibwhy::test {
namespace {

struct Answer {
  int confidence = -1;  // that the part is at fault; none if no alarm leads with it
  bool has_both_ends = false;
  bool is_on_the_map = false;
  Told alarms;
};

// One host's cable has gone down, for good or for a moment, and all that can tell of it.
class LostCable {
 public:
  LostCable(std::uint64_t seed, bool stays_down)
      : dice_(seed),
        fabric_(dice_, false, seed % 4 != 0),
        host_(dice_.between(1, fabric_.hosts.size() - 2)),
        rail_(dice_.below(fabric_.rails())),
        adapter_{fabric_.hosts[host_].adapters[rail_], 1},
        leaf_(fabric_.far_end(adapter_)),
        before_(fabric_.view),
        stays_down_(stays_down) {
    before_.time->seconds -= 600;
    evidence_.time = *fabric_.view.time;
    for (const PortRef end : {adapter_, leaf_}) fabric_.port(end).counters.set(Counter::LinkDowned, 1);
  }

  // Gives the pieces one by one, in any order.
  void add_each(const std::function<void(const std::string& so_far, const Answer&)>& check) {
    const std::vector<std::pair<std::string, std::function<void()>>> pieces{
        {"scan", [&] { has_scan_ = true; }},
        {"baseline", [&] { evidence_.baseline.views = {before_}; }},
        {"earlier reading", [&] { has_earlier_ = true; }},
        {"ring", [&] { add_ring(); }},
        {"port error", [&] { add_message("port_error_event", "job.out"); }},
        {"kernel's line", [&] { add_message("own_port_down", "messages"); }},
        {"manager's line", [&] { add_managers_line(); }},
        {"a neighbour's old restart", [&] { add_old_restart(host_ + 1); }},
        {"its old errors", [&] { add_old_errors(leaf_); }},
        {"old errors elsewhere", [&] { add_old_errors({fabric_.hosts[host_ - 1].adapters[rail_], 1}); }}};
    std::string so_far;
    for (const auto& [name, add] : dice_.some_of(pieces, pieces.size())) {
      add();
      check(so_far += name + "; ", answer());
    }
  }

 private:
  const std::string& name_of(std::size_t host) const { return fabric_.hosts[host].name; }
  Guid guid_of(PortRef end) const { return before_.nodes[end.node].identity.guid; }

  void add_ring() {
    for (const std::size_t from : {host_ - 1, host_}) {
      evidence_.now.observations.push_back(gave_up(name_of(from), name_of(from + 1)));
      evidence_.now.observations.back().fields.set("device", RandomFabric::device_of(rail_));
    }
  }

  void add_message(const char* symptom, const char* input) {
    evidence_.now.observations.push_back(
        {.symptom = symptom,
         .fields = {{"host", name_of(host_)}, {"device", RandomFabric::device_of(rail_)}, {"port", std::uint64_t{1}}},
         .source = {input, 2},
         .excerpt = symptom});
  }

  void add_managers_line() {
    const NodeIdentity& leaf = before_.nodes[leaf_.node].identity;
    evidence_.now.observations.push_back(manager_saw(false, leaf, leaf_.port, {"opensm.log", 1}));
    if (!stays_down_) evidence_.now.observations.push_back(manager_saw(true, leaf, leaf_.port, {"opensm.log", 2}));
  }

  void add_old_restart(std::size_t host) {
    for (const std::uint32_t adapter : fabric_.hosts[host].adapters) {
      const PortRef end = *before_.nodes[adapter].find_port(1)->peer;
      const NodeIdentity& leaf = before_.nodes[end.node].identity;
      evidence_.now.observations.push_back(at(0, manager_saw(false, leaf, end.port, {"opensm.log.1", adapter})));
      evidence_.now.observations.push_back(at(200, manager_saw(true, leaf, end.port, {"opensm.log.1", adapter})));
    }
  }

  void add_old_errors(PortRef end) {
    for (View* view : {&fabric_.view, &before_})
      view->nodes[end.node].port(end.port).counters.set(Counter::SymbolErrors, 900);
  }

  View scan() const {
    View view = fabric_.view;
    if (!stays_down_) return view;
    view.nodes[adapter_.node] = {};
    PortReading& port = view.nodes[leaf_.node].port(leaf_.port);
    port.peer.reset();
    port.status = {.state = PortState::Down, .physical = PhysicalState::Polling};
    return view;
  }

  bool is_its_end(const LinkEnd& end) const { return end.guid == guid_of(leaf_) && end.port == leaf_.port; }
  bool is_the_part(const Suspect& part) const {
    return part.host == name_of(host_) ||
           std::ranges::any_of(part.ends, [&](const LinkEnd& end) { return is_its_end(end); });
  }

  Answer answer() {
    if (has_scan_) evidence_.now.views = {scan()};
    if (has_scan_ && has_earlier_) evidence_.before.views = {before_};
    const Report report = report_on(evidence_, {.wants_topology = true});
    Answer answer;
    for (const Finding& finding : report.findings) {
      if (!finding.is_alarm() || finding.suspects.empty() || !is_the_part(finding.suspects.front())) continue;
      // Errors that the earlier reading shows to be old are rightly no alarm any more.
      if (finding.id == "link.errors" && finding.explains.empty()) continue;
      answer.alarms.push_back(finding.title);
      answer.confidence = std::max(answer.confidence, static_cast<int>(finding.confidence));
      for (const Suspect& part : finding.suspects) answer.has_both_ends |= part.ends.size() == 2 && is_the_part(part);
    }
    for (const Topology::Link& link : report.topology.links) {
      answer.is_on_the_map |= link.upper.node == leaf_.node && link.upper.port == leaf_.port && !link.findings.empty();
    }
    return answer;
  }

  Dice dice_;
  RandomFabric fabric_;
  std::size_t host_;
  std::size_t rail_;
  PortRef adapter_;
  PortRef leaf_;
  View before_;
  bool stays_down_;
  bool has_scan_ = false;
  bool has_earlier_ = false;
  Case evidence_;
};

void expect_no_weaker_answer(bool stays_down) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    Answer last;
    LostCable(seed, stays_down).add_each([&](const std::string& so_far, const Answer& next) {
      SCOPED_TRACE(fmt::format("{} seed {}: {}", stays_down, seed, so_far));
      EXPECT_GE(next.confidence, last.confidence) << ::testing::PrintToString(std::pair(last.alarms, next.alarms));
      EXPECT_GE(next.has_both_ends, last.has_both_ends)
          << ::testing::PrintToString(std::pair(last.alarms, next.alarms));
      EXPECT_GE(next.is_on_the_map, last.is_on_the_map && !last.alarms.empty());
      // Only a topology tells that a switch's port and a host's are one cable.
      if (so_far.find("scan") != std::string::npos && (!stays_down || so_far.find("baseline") != std::string::npos)) {
        EXPECT_THAT(next.alarms, ::testing::SizeIs(::testing::Le(1)));
      }
      last = next;
    });
    EXPECT_GE(last.confidence, static_cast<int>(Confidence::Likely)) << seed;
    EXPECT_TRUE(last.has_both_ends) << seed;
  }
}

TEST(MoreEvidence, OfACableThatIsDownNeverWeakensTheAnswer) { expect_no_weaker_answer(true); }
TEST(MoreEvidence, OfACableThatBouncedNeverWeakensTheAnswer) { expect_no_weaker_answer(false); }

}  // namespace
}  // namespace ibwhy::test

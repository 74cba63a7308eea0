#include "logs/log_reader.hpp"

#include <gtest/gtest.h>

#include <random>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "support/scratch_folder.hpp"
#include "support/worded.hpp"

namespace ibwhy::logs {
namespace {

using Texts = std::vector<std::string>;

constexpr std::string_view kCatalog = R"toml(
  fields.pci = { type = "pci_address", meaning = "The card." }
  fields.peer = { type = "name", meaning = "The other host." }
  fields.degrees = { type = "real", meaning = "The temperature." }
  fragments.pci = '(?P<pci>[0-9a-f:]+\.\d)'
  [[producer]]
  id = "card"
  anchors = ["card"]
  pattern = 'card \S+: '
  failure = 'failed'
  harmless = 'on purpose'
  [[signature]]
  id = "dump"
  anchors = ["Fatal"]
  pattern = 'card {{pci}}: .{0,60}?Fatal error seen'
  kind = "adapter.fatal"
  follow = [{ pattern = 'card {{pci}}: word (?P<words>\w+)', appends = ["words"] }]
  [[signature]]
  id = "gave_up"
  anchors = ["abandoned"]
  pattern = 'has abandoned (?P<peer>\w+) with code (?P<status>\w+)'
  hex = ["status"]
  kind = ["completion.error", "connection.lost"]
  symptom = "gave_up"
  [[signature]]
  id = "any_abandoned"
  anchors = ["abandoned"]
  pattern = 'abandoned'
  fallback = true
  kind = "other"
  [[signature]]
  id = "named_like_a_host"
  anchors = ["stalled"]
  pattern = 'fs9: stalled'
  kind = "stalled"
  [[signature]]
  id = "address"
  anchors = ["Listening"]
  pattern = 'Listening on (?P<address>[\d.]+)'
  [[signature]]
  id = "devices"
  anchors = ["Using"]
  pattern = 'Using (?P<devices>\S+)'
  [[signature]]
  id = "heat"
  anchors = ["Heat"]
  pattern = 'Heat at (?P<degrees>\S+)'
  kind = "heat"
)toml";

struct Result : Evidence {
  bool is_recognised = false;

  // Each observation as "kind count field=value ...".
  Texts summary() const {
    Texts texts;
    for (const Observation& observation : observations) {
      std::string& text = texts.emplace_back(observation.kind + " " + std::to_string(observation.count));
      for (const auto& [name, value] : observation.fields.all())
        text += " " + name + "=" + observation.fields.text(name);
    }
    return texts;
  }
};

Result read(std::string log, Window window = {}) {
  static const auto kLoaded =
      knowledge::Catalog::load_alone(test::ScratchFolder().write("site.toml", std::string(kCatalog)));
  Result result;
  LogReader reader(kLoaded, window);
  const auto consumer = reader.make_consumer("log", "", result);
  input::MemoryStream stream("log", std::move(log));
  text::LineConsumer* const pointer = consumer.get();
  text::read_lines(stream, {&pointer, 1});
  reader.add_observations_to(result);
  result.is_recognised = consumer->has_recognised_input();
  return result;
}

std::string logged(std::string_view time, std::string_view host, std::string_view message) {
  return "Mar  4 " + std::string(time) + " " + std::string(host) + " kernel: " + std::string(message) + "\n";
}

TEST(LogReader, GivesOneObservationForEachKindAndTheSymptomOnce) {
  const Result result = read("\n" + logged("02:00:00", "n1", "it  has abandoned n2 with code c"));
  EXPECT_EQ(result.summary(),
            (Texts{"completion.error 1 host=n1 peer=n2 status=12", "connection.lost 1 host=n1 peer=n2 status=12"}));
  EXPECT_EQ(result.observations.at(0).symptom, "gave_up");
  EXPECT_EQ(result.observations.at(1).symptom, "");
  EXPECT_EQ(result.observations.at(0).excerpt, "it has abandoned n2 with code c");
  EXPECT_EQ(to_string(result.observations.at(0).source), "log:2");
}

TEST(LogReader, ReadsAMessageOnceWhereverItIsWrapped) {
  const std::string line = logged("02:00:00", "n1", "it has abandoned n2 with code c");
  for (std::size_t blank = line.find(' '); blank != std::string::npos; blank = line.find(' ', blank + 1)) {
    EXPECT_EQ(read(std::string(line).replace(blank, 1, "\n> ")).summary(), read(line).summary()) << blank;
  }
}

TEST(LogReader, DoesNotRunOnFromAHarmlessLineIntoAnotherMessage) {
  EXPECT_EQ(read("card 01:00.0: ready\ncard 02:00.0: Fatal error seen\n").summary(),
            Texts{"adapter.fatal 1 pci=0000:02:00.0"});
}

TEST(LogReader, KeepsInterleavedDumpsApartEvenWhenFlattened) {
  std::string log;
  for (const std::string message : {"Fatal error seen", "word a", "word b"}) {
    log += logged("02:00:00", "n1", "card 01:00.0: " + message + "1") +
           logged("02:00:00", "n2", "card 01:00.0: " + message + "2") +
           logged("02:00:00", "n1", "card 02:00.0: word other");
  }
  const Texts wanted{"adapter.fatal 1 host=n1 pci=0000:01:00.0 words=a1 b1",
                     "adapter.fatal 1 host=n2 pci=0000:01:00.0 words=a2 b2"};
  EXPECT_EQ(read(log).summary(), wanted);
  std::string filler;
  while (filler.size() < limits::kMebibyte) filler += logged("01:00:00", "n3", std::string(200, 'x'));
  EXPECT_EQ(read(filler + log + filler).summary(), wanted);
  std::replace(log.begin(), log.end(), '\n', ' ');
  EXPECT_EQ(read(log).summary(), wanted);
}

TEST(LogReader, JoinsTheLinesOfEachTaskApart) {
  const Texts summary = read("0: has abandoned n2\n1: has abandoned n3\n0: with code 1\n1: with code 2\n").summary();
  ASSERT_EQ(summary.size(), 4U);
  EXPECT_EQ(summary[0], "completion.error 1 peer=n2 status=1");
  EXPECT_EQ(summary[2], "completion.error 1 peer=n3 status=2");
}

TEST(LogReader, LetsAPatternClaimAWordThatLooksLikeAHost) {
  EXPECT_EQ(read("fs9: stalled\n").summary(), Texts{"stalled 1"});
  EXPECT_EQ(read("n1: fs9: stalled\n").summary(), Texts{"stalled 1 host=n1"});
}

TEST(LogReader, FoldsRepeatsUntilALongPauseOrAReboot) {
  std::string log;
  for (int repeat = 0; repeat < 100; ++repeat) log += logged("02:00:00", "n1", "abandoned");
  log += "Mar  4 02:10:00 n1 last message repeated 7 times\n";
  log += logged("02:50:00", "n1", "message repeated 3 times: [ abandoned]") + logged("04:00:00", "n1", "abandoned");
  EXPECT_EQ(read(log).summary(), (Texts{"other 110 host=n1", "other 1 host=n1"}));
  EXPECT_EQ(
      read("[ 90.000000] abandoned\n[ 89.000000] abandoned\n[ 0.000000] boot\n[ 95.000000] abandoned\n").summary(),
      (Texts{"other 2", "other 1"}));
}

TEST(LogReader, PassesOverWhatIsOutsideTheWindow) {
  const Window window{.from = Moment{Clock::Local, civil_seconds(2024, 3, 4, 3, 0, 0)}};
  EXPECT_EQ(
      read(logged("02:00:00", "n1", "abandoned") + logged("04:00:00", "n2", "abandoned") + "\nabandoned\n", window)
          .summary(),
      (Texts{"other 1 host=n2", "other 1"}));
}

TEST(LogReader, KeepsOnlyTheAddressOfAHarmlessMessage) {
  const Result result = read("n1: Listening on 10.1.0.7\n");
  EXPECT_TRUE(result.observations.empty());
  EXPECT_TRUE((result.aliases == std::vector<HostAlias>{{"10.1.0.7", "n1"}}));
}

TEST(LogReader, ReportsEachUnknownFailureOnce) {
  const Result result =
      read("card 01:00.0: step 1 failed\ncard 01:00.0: step 2 failed\ncard 01:00.0: failed on purpose\ndisk failed\n");
  EXPECT_EQ(
      worded(result.gaps),
      Texts{"log:1: this card message reads like a failure, and is not in the catalog: card 01:00.0: step 1 failed"});
}

TEST(LogReader, StopsAtTheLimitOfOneKindAndStillReadsOthers) {
  std::string log;
  for (std::size_t host = 0; host < limits::kObservationsOfOneKind + 2; ++host)
    log += logged("02:00:00", "n" + std::to_string(host), "abandoned");
  const Result result = read(log + "fs9: stalled\n");
  EXPECT_EQ(result.observations.size(), limits::kObservationsOfOneKind + 1);
  ASSERT_EQ(result.gaps.size(), 1U);
  EXPECT_TRUE(contains(worded(result.gaps)[0], "past the limit"));
}

TEST(LogReader, KeepsEachHostsListOfDevicesOnceAndApartFromTheLimit) {
  const Result repeated = read(logged("02:00:00", "n1", "Using d0") + logged("09:00:00", "n1", "Using d0"));
  EXPECT_EQ(repeated.summary(), Texts{" 2 devices=d0 host=n1"});
  std::string log;
  for (std::size_t host = 0; host <= limits::kObservationsOfOneKind; ++host)
    log += logged("02:00:00", "n" + std::to_string(host), "Using d0");
  const Result result = read(log + "fs9: stalled\n");
  EXPECT_EQ(result.observations.size(), limits::kObservationsOfOneKind + 2);
  EXPECT_TRUE(result.gaps.empty());
}

TEST(LogReader, KnowsALogFromProseAndNoise) {
  EXPECT_TRUE(read(logged("02:00:00", "n1", "nothing of note")).is_recognised);
  EXPECT_TRUE(read("[    0.000000] Linux version 6.1\n").is_recognised);
  EXPECT_FALSE(read("").is_recognised);
  EXPECT_FALSE(read("Dear all,\nthe kernel: it was fine on\nMar 4 02:17:03, I think.\n").is_recognised);
  std::mt19937 random(1);
  std::string noise(100'000, ' ');
  for (char& byte : noise) byte = static_cast<char>(random());
  EXPECT_FALSE(read(noise).is_recognised);
}

TEST(LogReader, FoldsARealFieldByItsValueAndLeavesOutWhatIsNoNumber) {
  const Result result = read("Heat at 71.5\nHeat at 7.15e1\nHeat at 71.25\nHeat at nan\n");
  EXPECT_EQ(result.summary(), (Texts{"heat 2 degrees=71.5", "heat 1 degrees=71.25", "heat 1"}));
  EXPECT_EQ(result.observations.at(0).fields.all().at("degrees"), Fields::Value(71.5));
}

}  // namespace
}  // namespace ibwhy::logs

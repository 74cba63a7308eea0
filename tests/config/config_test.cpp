#include "config/config.hpp"

#include <gmock/gmock.h>

#include "config/site_files.hpp"
#include "support/complaint.hpp"

namespace ibwhy::config {
namespace {

using test::complaint;
using testing::ElementsAre;
using testing::HasSubstr;

std::string config_complaint(const std::string& text) {
  return complaint([&] { parse_config(text, "c.toml"); });
}

TEST(Config, VersionOneIsStillRead) {
  const Config config = parse_config(read_site_file("compatibility/site/ibwhy.toml"), "fixture");
  const Settings& settings = config.settings;
  const Thresholds& limits = settings.thresholds;
  EXPECT_THAT(
      (std::array{limits.undated_errors, limits.undated_recoveries, limits.undated_link_downs, limits.new_errors,
                  limits.new_recoveries, limits.new_link_downs, limits.corrected_pcie_errors, limits.memlock_bytes}),
      ElementsAre(1, 2, 3, 4, 5, 6, 7, 8000));
  EXPECT_EQ(limits.bit_error_rate, 1e-9);
  EXPECT_EQ(settings.adaptive_routing, true);
  EXPECT_THAT(settings.expected_ports.names, ElementsAre("mlx5_0", "mlx5_1:1"));
  EXPECT_THAT(settings.expected_hosts, ElementsAre("cn01", "cn02", "cn03"));
  EXPECT_EQ(settings.expected_rates.at(0).nodes, "store*");
  EXPECT_EQ(settings.expected_rates.at(0).rate, (Rate{2, Speed::HDR}));
  EXPECT_EQ(settings.racks.at(0).label, "row A");
  EXPECT_EQ(settings.acknowledgements.at(0).reason, "cable on order");
  EXPECT_EQ(settings.acknowledgements.at(0).expires, (Moment{Clock::Utc, civil_seconds(2026, 3, 31, 12, 0, 0)}));
  EXPECT_EQ(config.node_name_map, "names.map");
}

TEST(Config, AMistakeIsReportedWithItsLine) {
  EXPECT_THAT(config_complaint("\n[thresholds]\nnew_erors = 3"), HasSubstr("c.toml:3: unknown key 'new_erors'"));
  EXPECT_THAT(config_complaint("\ncolour = 1"), HasSubstr("c.toml:2: unknown key 'colour'"));
  EXPECT_THAT(config_complaint("[thresholds]\nnew_errors = -1"),
              HasSubstr("c.toml:2: 'new_errors' must be at least 1"));
  EXPECT_THAT(config_complaint("[thresholds]\nnew_errors = true"), HasSubstr("must be a whole number"));
  EXPECT_THAT(config_complaint("[[expected_rate]]\nrate = 'fast'"), HasSubstr("c.toml:2: rate: 'fast'"));
  EXPECT_THAT(config_complaint("\n\nbroken ="), HasSubstr("c.toml:3: "));
  EXPECT_THAT(config_complaint("version = 2\nnew_key = 1"), HasSubstr("reads version 1"));
}

TEST(Config, AnAcknowledgementNeedsAReasonAndAFixedExpiry) {
  const std::string start = "[[acknowledge]]\nkey = 'k'\n";
  EXPECT_THAT(config_complaint(start + "expires = 2026-01-01"), HasSubstr("c.toml:1: 'reason' is missing"));
  EXPECT_THAT(config_complaint(start + "reason = 'r'"), HasSubstr("'expires' is missing"));
  EXPECT_THAT(config_complaint(start + "reason = 'r'\nexpires = 'today'"),
              HasSubstr("c.toml:4: expires: write a full date"));
  EXPECT_EQ(config_complaint(start + "reason = 'r'\nexpires = '31 March 2026'"), "(none)");
}

TEST(Config, ACountOfPortsMayHaveARate) {
  for (const char* text : {"8@400", " 8 @ 400 Gb/s", "8@400G"}) {
    EXPECT_EQ(parse_expected_ports(text).count, 8) << text;
    EXPECT_EQ(parse_expected_ports(text).gigabits, 400) << text;
  }
  for (const char* text : {"8@", "@400", "0@400", "8@NDR", "8@400MB/s", "8@400,2@200", "8@99999999999"})
    EXPECT_THAT(complaint([&] { parse_expected_ports(text); }), HasSubstr("write 8@400")) << text;
}

}  // namespace
}  // namespace ibwhy::config

#include <gmock/gmock.h>

#include "app/site.hpp"
#include "base/error.hpp"
#include "config/config.hpp"
#include "config/dates.hpp"
#include "config/site_files.hpp"
#include "support/scratch_folder.hpp"

namespace ibwhy::app {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <typename Action>
std::string complaint(Action action) {
  try {
    action();
  } catch (const UserError& error) {
    return error.what();
  }
  return "(none)";
}

std::string config_complaint(const std::string& text) {
  return complaint([&] { config::parse_config(text, "c.toml"); });
}

class Dates : public testing::Test {
 protected:
  // Two hours east of Greenwich, where it is 14:00 on 10 March 2025.
  void SetUp() override { set_zone("EAST-2"); }
  void TearDown() override { set_zone("UTC"); }

  static void set_zone(const char* zone) {
    ::setenv("TZ", zone, 1);
    ::tzset();
  }

  static Moment when(std::string_view text, config::DayEdge edge = config::DayEdge::Start) {
    return config::parse_when(text, edge, static_cast<std::time_t>(civil_seconds(2025, 3, 10, 12, 0, 0)));
  }

  static Moment march(int day, int hour, int minute, Clock clock = Clock::Local) {
    return {clock, civil_seconds(clock == Clock::Yearless ? kYearOfYearless : 2025, 3, day, hour, minute, 0)};
  }
};

TEST_F(Dates, EverySpellingOfOneTimeAgrees) {
  for (const char* text : {"2025-03-14 14:17", "2025-03-14T14:17:00", " 2025/3/14  14:17:00.250", "14.03.2025 14:17",
                           "14 Mar 2025 14:17", "march 14, 2025 2:17 pm", "Fri Mar 14 14:17:00 2025",
                           "Fri, 14 Mar 2025 14:17:00", "14/03/2025 14:17", "3/14/2025 2:17PM", "14-Mar-2025 14:17"}) {
    EXPECT_EQ(when(text), march(14, 14, 17)) << text;
  }
}

TEST_F(Dates, ZonesAndMissingYearsAreKept) {
  EXPECT_EQ(when("2025-03-04T02:17:00+01:00"), march(4, 1, 17, Clock::Utc));
  EXPECT_EQ(when("2025-03-04 02:17 -0100"), march(4, 3, 17, Clock::Utc));
  EXPECT_EQ(when("2025-03-04 02:17 UTC"), march(4, 2, 17, Clock::Utc));
  EXPECT_EQ(when("Mar  4 02:17:00"), march(4, 2, 17, Clock::Yearless));
  EXPECT_EQ(when("4 March 12:17"), march(4, 12, 17, Clock::Yearless));
  EXPECT_EQ(config::to_utc(march(4, 2, 17)), march(4, 0, 17, Clock::Utc));
}

TEST_F(Dates, RelativeTimesFollowTheLocalClock) {
  for (const char* text :
       {"2h ago", "2 Hours ago", "-2h", "120 min ago", "1h60m", "12:00", "today 12:00", "@1741600800"}) {
    EXPECT_EQ(when(text), march(10, 12, 0)) << text;
  }
  EXPECT_EQ(when("yesterday 10pm"), march(9, 22, 0));
  EXPECT_EQ(when("1 week ago"), march(3, 14, 0));
}

TEST_F(Dates, ADayAloneIncludesAllOfIt) {
  EXPECT_EQ(when("2025-03-04"), march(4, 0, 0));
  EXPECT_NEAR(when("2025-03-04", config::DayEdge::End).seconds, march(5, 0, 0).seconds, 0.01);
}

TEST_F(Dates, NothingIsGuessed) {
  EXPECT_THAT(complaint([] { when("03/04/2025"); }), HasSubstr("day/month or month/day"));
  for (const char* text :
       {"soon", "2025-02-30", "25-03-04", "2 months ago", "12", " ", "2025-03-04 25:00", "March 2025"}) {
    EXPECT_THAT(complaint([&] { when(text); }), HasSubstr("is not a time")) << text;
  }
}

TEST(Config, VersionOneIsStillRead) {
  const config::Config config =
      config::parse_config(config::read_site_file("compatibility/site/ibwhy.toml"), "fixture");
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

TEST(SiteFiles, ANodeNameMapIsReadAsPeopleSaveIt) {
  const auto map =
      config::parse_node_name_map("Switches\r\n# note\r\n\r\n0x00A1 \"leaf #1\" # top\r\n  0000000000000b02;leaf2\r\n");
  EXPECT_EQ(map.entries, (std::map<Guid, std::string>{{Guid{0xa1}, "leaf #1"}, {Guid{0xb02}, "leaf2"}}));
  EXPECT_THAT(map.bad_lines, ElementsAre(1));
}

TEST(SiteFiles, AHostsFileMapsEveryAliasToThePlainName) {
  const auto hosts = config::parse_hosts_file("127.0.0.1 localhost\n10.1.0.7\tcn7-ib0 cn7 # rail 0\ncn8,10.1.0.8\n");
  EXPECT_THAT(hosts.entries,
              ElementsAre(HostAlias{"10.1.0.7", "cn7"}, HostAlias{"cn7-ib0", "cn7"}, HostAlias{"10.1.0.8", "cn8"}));
  EXPECT_TRUE(hosts.bad_lines.empty());
}

TEST(Site, OptionsOutrankTheConfigurationWhoseFilesLieBesideIt) {
  const test::ScratchFolder folder;
  folder.write("names", "0x1 \"leaf\"");
  const std::string config =
      folder.write("c.toml", "node_name_map = 'names'\nexpect_ports = 2\n[expected_rate]\nrate = 'EDR'");
  const Settings settings =
      load_site({.config = config, .expected_ports = "4", .link_width = "4X", .link_speed = "50"}).settings;
  EXPECT_EQ(settings.node_names.at(Guid{1}), "leaf");
  EXPECT_EQ(settings.expected_ports.count, 4);
  ASSERT_EQ(settings.expected_rates.size(), 1);
  EXPECT_EQ(settings.expected_rates[0].rate, (Rate{4, Speed::HDR}));
}

TEST(Site, ACountOfPortsMayHaveARate) {
  for (const char* text : {"8@400", " 8 @ 400 Gb/s", "8@400G"}) {
    EXPECT_EQ(config::parse_expected_ports(text).count, 8) << text;
    EXPECT_EQ(config::parse_expected_ports(text).gigabits, 400) << text;
  }
  for (const char* text : {"8@", "@400", "0@400", "8@NDR", "8@400MB/s", "8@400,2@200", "8@99999999999"})
    EXPECT_THAT(complaint([&] { config::parse_expected_ports(text); }), HasSubstr("write 8@400")) << text;
}

TEST(Site, SeveritiesNameKnownFindingsWithOrWithoutQuotes) {
  const knowledge::Catalog catalog = knowledge::Catalog::load();
  const auto read = [&](const std::string& lines) {
    const Settings settings = config::parse_config("[severity]\n" + lines, "c.toml").settings;
    check_finding_ids(settings, catalog);
    return settings.severities;
  };
  for (const char* line : {"'link.down' = 'warning'", "link.down = 'Warning'"}) {
    EXPECT_EQ(read(line).at(0).finding, "link.down");
    EXPECT_EQ(read(line).at(0).severity, Severity::Warning);
  }
  EXPECT_THAT(complaint([&] { read("link.dwon = 'info'"); }), HasSubstr("c.toml:2: there is no finding 'link.dwon'"));
  EXPECT_THAT(complaint([&] { read("link.down = 2"); }), HasSubstr("c.toml:2: 'link.down' must be"));
}

TEST(Site, ABadOptionIsNamed) {
  const auto complaint_about = [](Request request) {
    request.config = "/dev/null";
    return complaint([&] { load_site(request); });
  };
  EXPECT_THAT(complaint_about({.from = "2025-03-05", .until = "2025-03-04"}), HasSubstr("is later than --until"));
  EXPECT_THAT(complaint_about({.expected_ports = "1,2"}), HasSubstr("--expect-ports: "));
  EXPECT_THAT(complaint_about({.link_width = "3x"}), HasSubstr("--lw: "));
  EXPECT_THAT(complaint_about({.only_nodes = "cn[1-"}), HasSubstr("--nodes: "));
}

}  // namespace
}  // namespace ibwhy::app

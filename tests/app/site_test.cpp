#include "app/site.hpp"

#include <gmock/gmock.h>

#include "config/config.hpp"
#include "support/complaint.hpp"
#include "support/scratch_folder.hpp"

namespace ibwhy::app {
namespace {

using test::complaint;
using testing::HasSubstr;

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

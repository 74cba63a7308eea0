#include "config/site_files.hpp"

#include <gmock/gmock.h>

namespace ibwhy::config {
namespace {

using testing::ElementsAre;

TEST(SiteFiles, ANodeNameMapIsReadAsPeopleSaveIt) {
  const auto map =
      parse_node_name_map("Switches\r\n# note\r\n\r\n0x00A1 \"leaf #1\" # top\r\n  0000000000000b02;leaf2\r\n");
  EXPECT_EQ(map.entries, (std::map<Guid, std::string>{{Guid{0xa1}, "leaf #1"}, {Guid{0xb02}, "leaf2"}}));
  EXPECT_THAT(map.bad_lines, ElementsAre(1));
}

TEST(SiteFiles, AHostsFileMapsEveryAliasToThePlainName) {
  const auto hosts = parse_hosts_file("127.0.0.1 localhost\n10.1.0.7\tcn7-ib0 cn7 # rail 0\ncn8,10.1.0.8\n");
  EXPECT_THAT(hosts.entries,
              ElementsAre(HostAlias{"10.1.0.7", "cn7"}, HostAlias{"cn7-ib0", "cn7"}, HostAlias{"10.1.0.8", "cn8"}));
  EXPECT_TRUE(hosts.bad_lines.empty());
}

TEST(SiteFiles, AHostsFileKeepsBothTheFullAndTheShortName) {
  EXPECT_THAT(parse_hosts_file("10.1.0.7 cn7.example.org cn7\n").entries,
              ElementsAre(HostAlias{"10.1.0.7", "cn7.example.org"}, HostAlias{"cn7", "cn7.example.org"}));
}

}  // namespace
}  // namespace ibwhy::config

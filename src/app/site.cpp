#include "app/site.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "app/terminal.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/strings.hpp"
#include "config/config.hpp"
#include "config/dates.hpp"
#include "config/site_files.hpp"
#include "host/live.hpp"

namespace ibwhy::app {
namespace {

constexpr const char* kDefaultConfig = "/etc/ibwhy/ibwhy.toml";

// Puts the option's name before the parser's complaint.
template <typename Parser>
auto parse_option(std::string_view option, const std::string& value, Parser parser) {
  try {
    return parser(value);
  } catch (const UserError& error) {
    throw UserError(fmt::format("{}: {}", option, error.what()));
  }
}

config::Config load_config(std::string path) {
  if (path.empty() && ::access(kDefaultConfig, F_OK) != 0 && errno == ENOENT) return {};
  if (path.empty()) path = kDefaultConfig;
  config::Config config = config::parse_config(config::read_site_file(path), path);
  for (std::string* named : {&config.node_name_map, &config.hosts_file}) {
    if (!named->empty() && !named->starts_with('/')) named->insert(0, path.substr(0, path.rfind('/') + 1));
  }
  return config;
}

template <typename Entries>
Entries load_table(const std::string& path, config::SiteTable<Entries> (*parse)(std::string_view),
                   std::string_view line_form) {
  if (path.empty()) return {};
  config::SiteTable<Entries> table = parse(config::read_site_file(path));
  if (table.bad_lines.empty()) return std::move(table.entries);
  const std::string problem = fmt::format("{}:{}: expected {}", path, table.bad_lines.front(), line_form);
  if (table.entries.empty()) throw UserError(problem);
  say(fmt::format("{}; {} passed over", problem, counted(table.bad_lines.size(), "line")));
  return std::move(table.entries);
}

Window parse_window(const Request& request) {
  const std::time_t now = std::time(nullptr);
  const auto parse_edge = [&](std::string_view option, const std::string& value,
                              config::DayEdge edge) -> std::optional<Moment> {
    if (value.empty()) return std::nullopt;
    return parse_option(option, value, [&](std::string_view text) { return config::parse_when(text, edge, now); });
  };
  Window window{parse_edge("--from", request.from, config::DayEdge::Start),
                parse_edge("--until", request.until, config::DayEdge::End),
                Moment{Clock::Utc, static_cast<double>(now)}};
  if (window.from && window.until && seconds_between(*window.from, *window.until).value_or(0) < 0) {
    throw UserError(
        fmt::format("--from {} is later than --until {}", to_string(*window.from), to_string(*window.until)));
  }
  return window;
}

Rate parse_link_options(const Request& request) {
  Rate rate;
  if (const std::string& width = request.link_width; !width.empty()) {
    rate.lanes = parse_option("--lw", parse_number(width) ? width + "x" : width, config::parse_expected_rate).lanes;
    if (rate.lanes == 0) throw UserError("--lw takes a width: 1x, 2x, 4x, 8x or 12x");
  }
  if (!request.link_speed.empty()) {
    rate.speed = parse_option("--ls", request.link_speed, config::parse_expected_rate).speed;
    if (rate.speed == Speed::Unknown) throw UserError("--ls takes a speed, such as HDR or 50");
  }
  return rate;
}

void apply_options(const Request& request, Settings& settings) {
  if (!request.expected_ports.empty()) {
    settings.expected_ports = parse_option("--expect-ports", request.expected_ports, config::parse_expected_ports);
  }
  if (!request.expected_nodes.empty()) {
    settings.expected_hosts = parse_option("--expect-nodes", request.expected_nodes, expand_hostlist);
  }
  if (!request.only_nodes.empty()) settings.only_hosts = parse_option("--nodes", request.only_nodes, expand_hostlist);
  if (const Rate rate = parse_link_options(request); rate != Rate{}) settings.expected_rates = {{.rate = rate}};
}

}  // namespace

Site load_site(const Request& request) {
  config::Config config = load_config(request.config);
  std::vector<std::string> files{request.config.empty() ? kDefaultConfig : request.config, config.node_name_map,
                                 config.hosts_file};
  if (!request.node_name_map.empty()) config.node_name_map = request.node_name_map;
  if (!request.hosts_file.empty()) config.hosts_file = request.hosts_file;

  Site site{.settings = std::move(config.settings), .window = parse_window(request), .files = std::move(files)};
  site.settings.node_names =
      load_table(config.node_name_map, config::parse_node_name_map, "a GUID and a name in quotes");
  site.aliases = load_table(config.hosts_file, config::parse_hosts_file, "an IP address and a host name");
  apply_options(request, site.settings);
  site.settings.workplace = host::read_workplace();
  return site;
}

void check_finding_ids(const Settings& settings, const knowledge::Catalog& catalog) {
  for (const SiteSeverity& entry : settings.severities) {
    if (catalog.find_guide(entry.finding) != nullptr) continue;
    throw UserError(
        fmt::format("{}: there is no finding '{}'; 'ibwhy about' lists them all", entry.source, entry.finding));
  }
}

}  // namespace ibwhy::app

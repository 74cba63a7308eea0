// What a site writes: configuration, name maps, hosts files, option values and its own catalog. Every parser is
// given the same bytes. The kernel's log records, a scan's recording and the answers of a host check's child are
// small enough to come along.
#include <sstream>

#include "app/collect.hpp"
#include "app/scan_run.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "config/config.hpp"
#include "config/dates.hpp"
#include "config/site_files.hpp"
#include "host/answers.hpp"
#include "host/kernel_log.hpp"
#include "knowledge/signature.hpp"
#include "scan/wire/recording.hpp"
#include "targets/pipeline.hpp"
#include "targets/targets.hpp"

namespace ibwhy::fuzz {
namespace {

const Case& sample_case() {
  static const Case kCase = [] {
    Case sample;
    app::read_inputs({IBWHY_TEST_DATA "/snapshot-v1.json"}, built_in_log_reader(), sample);
    require(!sample.now.empty(), "the sample snapshot can be read");
    return sample;
  }();
  return kCase;
}

void use_as_config(std::string_view text) {
  const Settings settings = config::parse_config(text, "config").settings;
  if (!settings.acknowledgements.empty()) judge(sample_case(), settings);
}

void use_as_name_map(std::string_view text) {
  const Settings settings{.node_names = config::parse_node_name_map(text).entries};
  if (!settings.node_names.empty()) judge(sample_case(), settings);
}

void use_as_hostlist(std::string_view text) {
  constexpr std::size_t kMostFolded = 1'000;
  const std::vector<std::string> hosts = expand_hostlist(text);
  if (hosts.size() <= kMostFolded) fold_hostlist(hosts);
}

void use_as_time(std::string_view text) {
  constexpr std::time_t kNow = 1'750'000'000;
  const Moment moment = config::parse_when(text, config::DayEdge::End, kNow);
  this_zone_at(moment);
  to_string(moment);
}

// Loading the built-in files takes far longer than the rest, so only a file that stands on its own gets that far.
void use_as_catalog(std::string_view text) {
  const std::string path = as_file(text);
  const auto alone = knowledge::Catalog::load_alone(path);
  if (!alone.mistakes().empty() || alone.signatures().signatures.empty()) return;
  const auto catalog = knowledge::Catalog::load({path});
  std::string samples;
  for (const knowledge::Signature& signature : alone.signatures().signatures) {
    for (const knowledge::Sample& sample : signature.samples) samples += sample.lines + '\n';
  }
  logs::LogReader log_reader(catalog, {});
  Case evidence;
  app::read_inputs({as_file(samples)}, log_reader, evidence);
  judge(evidence, {}, catalog);
}

void use_as_recording(std::string_view text) {
  std::istringstream recording{std::string(text)};
  Case evidence;
  app::scan_fabric({}, {}, {}, {*scan::replay_adapters(recording), {}, "cn1", Moment{}}, evidence.now);
  judge(evidence);
}

void use_as_answers(std::string_view text) {
  host::RememberedTree tree;
  host::AnswerStream stream;
  stream.feed(text.substr(0, text.size() / 2), tree);
  stream.feed(text.substr(text.size() / 2), tree);
  stream.open_path();
}

template <typename... Parsers>
void try_each(std::string_view text, Parsers... parsers) {
  const auto attempt = [&](auto parser) {
    try {
      parser(text);
    } catch (const UserError& refusal) {
      require(*refusal.what() != '\0', "a refusal says why");
    }
  };
  (attempt(parsers), ...);
}

}  // namespace

void fuzz_site(std::string_view bytes) {
  try_each(bytes, use_as_config, use_as_name_map, use_as_catalog, use_as_recording, use_as_answers,
           config::parse_hosts_file, host::as_dmesg);
  const std::string_view option = bytes.substr(0, bytes.find('\n'));
  try_each(option, use_as_hostlist, use_as_time, config::parse_expected_ports, config::parse_expected_rate);
}

}  // namespace ibwhy::fuzz

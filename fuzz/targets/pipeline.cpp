#include "targets/pipeline.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "diagnose/diagnose.hpp"
#include "report/gaps.hpp"
#include "report/render.hpp"
#include "snapshot/snapshot.hpp"
#include "support/scratch_folder.hpp"
#include "targets/targets.hpp"

namespace ibwhy::fuzz {
namespace {

void require_inert(const std::string& output, std::string_view format) {
  require(!contains(output, "\x1b"), "no terminal escape reaches the output");
  if (format == "json") require(nlohmann::json::accept(output), "the JSON is valid");
  if (format == "html") require(!contains(output, "<injected"), "no tag of the input reaches the page");
}

void render_all(const Report& diagnosis) {
  for (const report::Renderer& renderer : report::all_renderers()) {
    std::ostringstream out;
    renderer.render(diagnosis, {.width = 60, .is_verbose = true}, out);
    require_inert(out.str(), renderer.name);
  }
}

void list_all(const Topology& topology) {
  using Format = report::InventoryFormat;
  using enum report::Inventory;
  for (const auto what : {Hosts, Switches, Links, Cables, Ports}) {
    for (const Format format : {Format::Table, Format::Csv, Format::Json, Format::Ibnetdiscover}) {
      std::ostringstream out;
      report::render_inventory(topology, what, format, out);
      require_inert(out.str(), format == Format::Json ? "json" : "text");
    }
  }
}

}  // namespace

const knowledge::Catalog& built_in_catalog() {
  static const knowledge::Catalog kCatalog = knowledge::Catalog::load();
  return kCatalog;
}

logs::LogReader& built_in_log_reader() {
  static logs::LogReader reader(built_in_catalog(), {});
  return reader;
}

std::string as_file(std::string_view bytes) {
  static const test::ScratchFolder kFolder;
  std::filesystem::remove(kFolder / "input");  // some file systems flush a file that is overwritten
  return kFolder.write("input", std::string(bytes));
}

void judge(const Case& evidence, Settings settings, const knowledge::Catalog& catalog) {
  settings.wants_topology = true;
  const Report diagnosis = diagnose::diagnose(evidence, settings, catalog);
  require(evidence.now.gaps.empty() || diagnosis.verdict() != Verdict::Healthy, "a gap is never healthy");
  render_all(diagnosis);
  const auto& nodes = diagnosis.topology.nodes;
  if (nodes.empty()) return;
  list_all(diagnosis.topology);
  try {
    render_all(diagnose::trace(evidence, settings, catalog, to_string(nodes.front().identity.guid),
                               to_string(nodes.back().identity.guid)));
  } catch (const UserError& refusal) {
    require(*refusal.what() != '\0', "a refusal says why");
  }
}

void save_and_replay(const Case& evidence) {
  std::ostringstream saved;
  snapshot::write_snapshot(evidence, saved);
  input::MemoryStream stream("saved", saved.str());
  Case replayed;
  snapshot::read_snapshots(stream, replayed);
  const bool has_new_gap = replayed.now.gaps.size() > evidence.now.gaps.size();
  require(!has_new_gap,
          "a snapshot can be read back: " + (has_new_gap ? report::describe(replayed.now.gaps.back()) : ""));
}

}  // namespace ibwhy::fuzz

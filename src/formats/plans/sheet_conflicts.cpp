#include "formats/plans/sheet_conflicts.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <unordered_map>

#include "base/strings.hpp"
#include "formats/plans/plan_switches.hpp"
#include "formats/plans/plan_words.hpp"
#include "model/address.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::formats {
namespace {

// "Leaf-03", "leaf3.example.org" and "leaf3 (new)" are one.
std::string plain_name(std::string_view name) {
  static const RE2 kSpelling(R"([-_ ]|\(.*)");
  static const RE2 kLeadingZeros(R"((\D)0+(\d))");
  std::string plain = host_key(name);
  RE2::GlobalReplace(&plain, kLeadingZeros, R"(\1\2)");
  RE2::GlobalReplace(&plain, kSpelling, "");
  return plain;
}

class Conflicts {
 public:
  explicit Conflicts(const std::vector<SheetPlan>& sheets) : switches_(find_planned_switches(sheets)) {
    for (std::size_t sheet = 0; sheet < sheets.size(); ++sheet) {
      for (const PlannedCable& cable : sheets[sheet].cables) {
        claim(cable.ends[0], cable.ends[1], sheet);
        claim(cable.ends[1], cable.ends[0], sheet);
      }
    }
  }

  // The other sheet, if the port is in dispute.
  std::optional<std::size_t> rival_at(const PlanEnd& end, std::size_t sheet) const {
    const auto found = claims_.find(key_of(end));
    if (found == claims_.end() || !found->second.rival) return std::nullopt;
    return found->second.sheet == sheet ? found->second.rival : found->second.sheet;
  }

 private:
  struct Claim {
    std::size_t sheet = 0;
    PlanEnd peer;
    std::optional<std::size_t> rival;
  };

  bool is_switch_port(const PlanEnd& end) const { return end.port != 0 && switches_.contains(end.name); }

  // One sheet may say more of a peer than another.
  bool differ(const PlanEnd& one, const PlanEnd& other) const {
    if (plain_name(one.name) != plain_name(other.name)) return true;
    if (is_switch_port(one) && is_switch_port(other)) return one.port != other.port;
    return is_verbs_device(one.device) && is_verbs_device(other.device) &&
           to_lower(one.device) != to_lower(other.device);
  }

  // Port 1 of a host may be on any of its cards, and an mlx4 device has two ports.
  void claim(const PlanEnd& end, const PlanEnd& peer, std::size_t sheet) {
    if (!is_switch_port(end) && !to_lower(end.device).starts_with("mlx5_")) return;
    Claim& first = claims_.try_emplace(key_of(end), Claim{sheet, peer, {}}).first->second;
    if (first.sheet != sheet && !first.rival && differ(first.peer, peer)) first.rival = sheet;
  }

  std::unordered_set<std::string> switches_;
  std::unordered_map<std::string, Claim> claims_;
};

}  // namespace

void drop_conflicting_cables(std::vector<SheetPlan>& sheets, Evidence& evidence) {
  if (sheets.size() < 2) return;
  const Conflicts conflicts(sheets);
  for (std::size_t sheet = 0; sheet < sheets.size(); ++sheet) {
    FlawedRows rows;
    std::vector<std::string> other;
    keep_cables(sheets[sheet], [&](const PlannedCable& cable) {
      for (const PlanEnd& end : cable.ends) {
        const std::optional<std::size_t> rival = conflicts.rival_at(end, sheet);
        if (!rival) continue;
        if (rows.count++ > 0) return false;
        rows.line = cable.line;
        rows.cell = end.name + " " + (end.device.empty() ? fmt::format("port {}", end.port) : end.device);
        other = {sheets[*rival].source};
        return false;
      }
      return true;
    });
    if (rows.count == 0) continue;
    evidence.gaps.push_back(
        make_gap<GapKind::PlanSheetsDisagree>({sheets[sheet].source, rows.line}, rows.count, rows.cell, other));
  }
}

}  // namespace ibwhy::formats

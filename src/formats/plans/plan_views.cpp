#include "formats/plans/plan_views.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/strings.hpp"
#include "formats/plans/plan_switches.hpp"
#include "formats/plans/plan_words.hpp"
#include "formats/plans/port_numbering.hpp"
#include "formats/plans/sheet_conflicts.hpp"
#include "formats/plans/stray_rows.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::formats {
namespace {

std::string key_of(const PlannedCable& cable) {
  const std::string one = key_of(cable.ends[0]);
  const std::string other = key_of(cable.ends[1]);
  return std::min(one, other) + std::max(one, other);
}

void drop_flawed_cables(SheetPlan& sheet) {
  keep_cables(sheet, [&](const PlannedCable& cable) {
    if (cable.flaw) sheet.leave_out(cable.flaw->first, cable.line, cable.flaw->second);
    return !cable.flaw;
  });
}

// If the sheets number ports differently, each is left to its own labels.
void settle_ports(std::vector<SheetPlan>& sheets) {
  PortNumbering in_file;
  for_each_end(sheets, [&](const PlanEnd& end) { in_file.learn(end); });
  for (SheetPlan& sheet : sheets) {
    PortNumbering in_sheet;
    for (const PlannedCable& cable : sheet.cables) {
      for (const PlanEnd& end : cable.ends) in_sheet.learn(end);
    }
    const PortNumbering& numbering = in_file.is_mixed() ? in_sheet : in_file;
    keep_cables(sheet, [&](PlannedCable& cable) {
      const auto* const bad = std::ranges::find_if(cable.ends, [&](PlanEnd& end) { return !numbering.settle(end); });
      if (bad != cable.ends.end())
        sheet.leave_out(bad->date ? RowFlaw::Date : RowFlaw::Decimal, cable.line, bad->label);
      return bad == cable.ends.end();
    });
  }
}

// Any word passes for the name of a host's adapter. On a switch it would stand for any port, and hide a moved cable.
// "0" and "mlx5_0" are kept, as a host whose adapters are counted as ports looks like a switch.
void drop_words_for_switch_ports(std::vector<SheetPlan>& sheets) {
  constexpr std::size_t kMostAdapters = 20;
  std::unordered_set<std::string> switches;
  std::unordered_map<std::string, std::unordered_set<std::string>> devices;
  for_each_end(sheets, [&](const PlanEnd& end) {
    if (end.device.empty() && !end.is_on_switch()) return;
    auto& own = devices[end.name];
    if (end.port == 0) own.insert(end.device);
    if (end.is_on_switch() || own.size() > kMostAdapters) switches.insert(end.name);
  });
  const auto is_bad = [&](const PlanEnd& end) {
    return end.port == 0 && !end.device.empty() && end.device != "0" && !is_verbs_device(end.device) &&
           switches.contains(end.name);
  };
  for (SheetPlan& sheet : sheets) {
    keep_cables(sheet, [&](const PlannedCable& cable) {
      const auto* const bad = std::ranges::find_if(cable.ends, is_bad);
      if (bad != cable.ends.end()) sheet.leave_out(RowFlaw::Port, cable.line, bad->device);
      return bad == cable.ends.end();
    });
  }
}

// A blank name is no repeat if that port has a cable already, as where a form has "1" for the port of every host.
void drop_doubtful_repeats(SheetPlan& sheet) {
  const auto has_assumed_name = [](const PlannedCable& cable) {
    return cable.is_name_assumed != std::array{false, false};
  };
  if (std::ranges::none_of(sheet.cables, has_assumed_name)) return;
  std::unordered_map<std::string, std::string> peers;
  keep_cables(sheet, [&](const PlannedCable& cable) {
    bool is_doubtful = cable.is_repeat_doubtful;
    for (std::size_t end = 0; end < cable.ends.size(); ++end) {
      const std::string peer = key_of(cable.ends[1 - end]);
      const bool is_taken = peers.try_emplace(key_of(cable.ends[end]), peer).first->second != peer;
      is_doubtful |= is_taken && cable.is_name_assumed[end];
    }
    if (is_doubtful) sheet.leave_out(RowFlaw::Repeat, cable.line, "");
    return !is_doubtful;
  });
}

void drop_cables_with_one_end(SheetPlan& sheet) {
  keep_cables(sheet, [&](const PlannedCable& cable) {
    const bool has_two = key_of(cable.ends[0]) != key_of(cable.ends[1]);
    if (!has_two) sheet.leave_out(RowFlaw::Name, cable.line, cable.ends[0].name);
    return has_two;
  });
}

// Before a cluster is handed over all of its cables may be "Planned", and then they are what is meant.
void drop_cables_not_in_use(std::vector<SheetPlan>& sheets, Evidence& evidence) {
  const auto has_one_in_use = [](const SheetPlan& sheet) {
    return std::ranges::any_of(sheet.cables, &PlannedCable::is_in_use);
  };
  if (std::ranges::none_of(sheets, has_one_in_use)) return;
  for (SheetPlan& sheet : sheets) {
    const std::size_t dropped = keep_cables(sheet, [](const PlannedCable& cable) { return cable.is_in_use; });
    if (dropped > 0) evidence.not_checked.push_back(make_gap<GapKind::PlanCablesNotInUse>({sheet.source}, dropped));
  }
}

// People hide the last version of a sheet rather than delete it.
void drop_outdated_sheets(std::vector<SheetPlan>& sheets, Evidence& evidence) {
  if (std::ranges::none_of(sheets, &SheetPlan::is_hidden)) return;
  std::unordered_set<std::string> cables;
  std::unordered_set<std::string> ends;
  for (const SheetPlan& sheet : sheets) {
    if (sheet.is_hidden) continue;
    for (const PlannedCable& cable : sheet.cables) {
      cables.insert(key_of(cable));
      for (const PlanEnd& end : cable.ends) ends.insert(key_of(end));
    }
  }
  const auto is_taken = [&](const PlanEnd& end) { return end.says_where() && ends.contains(key_of(end)); };
  const auto differs = [&](const PlannedCable& cable) {
    return !cables.contains(key_of(cable)) && std::ranges::any_of(cable.ends, is_taken);
  };
  std::erase_if(sheets, [&](const SheetPlan& sheet) {
    const bool is_outdated = sheet.is_hidden && std::ranges::any_of(sheet.cables, differs);
    if (is_outdated) evidence.not_checked.push_back(make_gap<GapKind::HiddenSheetOutdated>({sheet.source}));
    return is_outdated;
  });
}

Gap gap_for(RowFlaw flaw, const FlawedRows& rows, const std::string& sheet) {
  const Source first{sheet, rows.line};
  switch (flaw) {
    case RowFlaw::Date: return make_gap<GapKind::PlanPortsAreDates>(first, rows.count, rows.cell);
    case RowFlaw::Decimal: return make_gap<GapKind::PlanPortsAreDecimals>(first, rows.count, rows.cell);
    case RowFlaw::Name: return make_gap<GapKind::PlanNamesUnreadable>(first, rows.count, rows.cell);
    case RowFlaw::Repeat: return make_gap<GapKind::PlanRepeatsUnclear>(first, rows.count);
    case RowFlaw::Panel: return make_gap<GapKind::PlanRowsEndAtPanels>(first, rows.count, rows.cell);
    case RowFlaw::NoHeadings: return make_gap<GapKind::PlanRowsOutsideTables>(first, rows.count, rows.cell);
    case RowFlaw::Formula: return make_gap<GapKind::PlanFormulasUnsaved>(first, rows.count);
    case RowFlaw::NoTitle: return make_gap<GapKind::PlanRowsWithoutSwitch>(first, rows.count);
    case RowFlaw::Comment: return make_gap<GapKind::PlanRowsMayBeComments>(first, rows.count, rows.cell);
    case RowFlaw::Port: break;
  }
  return make_gap<GapKind::PlanRowsUnreadable>({sheet}, rows.count, limits::kPorts, rows.line, rows.cell);
}

void add_gaps(const SheetPlan& sheet, Evidence& evidence) {
  for (const auto& [flaw, rows] : sheet.flaws) evidence.gaps.push_back(gap_for(flaw, rows, sheet.source));
  if (sheet.lacks_devices) evidence.gaps.push_back(make_gap<GapKind::PlanWithoutDevices>({sheet.source}));
  if (sheet.cables_of_other_kinds > 0) {
    evidence.not_checked.push_back(
        make_gap<GapKind::PlanCablesOfOtherKinds>({sheet.source}, sheet.cables_of_other_kinds));
  }
}

// A workbook with a sheet for each switch lists the cables between them twice.
void add_view(const SheetPlan& sheet, std::unordered_set<std::string>& earlier_cables, Evidence& evidence) {
  ViewBuilder plan("cabling plan");
  for (const PlannedCable& cable : sheet.cables) {
    if (!earlier_cables.insert(key_of(cable)).second) continue;
    plan.set_line(cable.line);
    add_planned_cable(plan, cable.ends[0], cable.ends[1]);
  }
  for (View& view : plan.take_views()) evidence.views.emplace_back(std::move(view)).source = sheet.source;
}

}  // namespace

bool add_plan_views(const std::string& file, std::vector<SheetPlan> sheets, Evidence& evidence) {
  if (std::ranges::none_of(sheets, &SheetPlan::is_plan)) return false;
  if (std::ranges::all_of(sheets, [](const SheetPlan& sheet) {
        return sheet.cables.empty() && !sheet.lacks_devices && !sheet.has_unread_cables;
      })) {
    evidence.gaps.push_back(make_gap<GapKind::PlanWithoutInfiniBand>({file}));
  }
  std::ranges::for_each(sheets, drop_flawed_cables);
  settle_ports(sheets);
  settle_ends_by_kind(sheets);
  drop_words_for_switch_ports(sheets);
  std::ranges::for_each(sheets, drop_doubtful_repeats);
  std::ranges::for_each(sheets, drop_cables_with_one_end);
  judge_stray_rows(sheets);
  drop_cables_not_in_use(sheets, evidence);
  drop_outdated_sheets(sheets, evidence);
  drop_conflicting_cables(sheets, evidence);
  if (std::ranges::any_of(sheets, &SheetPlan::has_too_many_cables)) {
    evidence.gaps.push_back(make_gap<GapKind::PlanTooManyCables>({file}, limits::kNodes));
  }
  std::unordered_set<std::string> cables;
  for (const SheetPlan& sheet : sheets) {
    add_view(sheet, cables, evidence);
    add_gaps(sheet, evidence);
  }
  return true;
}

}  // namespace ibwhy::formats

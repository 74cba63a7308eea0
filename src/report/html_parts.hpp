// The parts of the HTML page that have files of their own. A section with nothing to show writes nothing.
#pragma once

#include <ostream>
#include <string_view>

#include "report/rail_groups.hpp"
#include "report/render.hpp"

namespace ibwhy::report {

std::string_view style_sheet();
void write_map_section(const Report& report, std::ostream& out);
void write_rails_section(const Report& report, const std::vector<RailGroup>& groups, std::ostream& out);
void write_rates_section(const Report& report, std::ostream& out);
void write_offenders_section(const Report& report, const Style& style, std::ostream& out);
void write_timeline_section(const Report& report, const Style& style, std::ostream& out);

}  // namespace ibwhy::report

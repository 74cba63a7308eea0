#include "formats/plans/plan_titles.hpp"

#include <re2/re2.h>

#include "formats/plans/plan_words.hpp"

namespace ibwhy::formats {

std::string device_in_title(std::string_view title) {
  static const RE2 kTitle(R"((?i)(?:(?:ib|infiniband|leaf|spine|core|switch|host|node|device|name|ports|of):? +)*?)"
                          R"(((?:leaf|spine|core|switch) \d+|[a-z][\w.-]*)(?: ports| cabling)?:?(?: *\(.*\))? *)");
  static const RE2 kNoDevice(R"((?i)(sheet|tabelle|feuil|hoja|foglio|blad|planilha|table|page|rack|row|hall|room|)"
                             R"(pod|su|rail|rev|v|p|port)[-_]?[a-z]?[\d._-]+)");
  std::string name;
  return RE2::FullMatch(title, kTitle, &name) && has_digit(name) && !RE2::FullMatch(name, kNoDevice) ? name : "";
}

std::string device_in_title(const Cells& row, const PlanColumns& table) {
  std::string title;
  for (std::size_t column = table.first; column <= table.last && column < row.size(); ++column) {
    if (!row[column].empty()) title.append(row[column]).append(" ");
  }
  return device_in_title(title);
}

}  // namespace ibwhy::formats

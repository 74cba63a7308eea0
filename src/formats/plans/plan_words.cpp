#include "formats/plans/plan_words.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "base/strings.hpp"

namespace ibwhy::formats {

bool has_digit(std::string_view cell) {
  return std::ranges::any_of(cell, [](unsigned char letter) { return std::isdigit(letter) != 0; });
}

bool has_letter(std::string_view cell) {
  return std::ranges::any_of(cell, [](unsigned char letter) { return std::isalpha(letter) != 0; });
}

bool is_like_host_name(std::string_view cell) {
  return has_digit(cell) && has_letter(cell) && cell.find(' ') == std::string_view::npos;
}

bool may_start_comment(std::string_view cell) {
  return cell.starts_with('#') && !parse_number(cell.substr(1)) && !is_formula_error(cell);
}

bool is_ditto(std::string_view cell) {
  // Quotes of any shape, also between dashes as in -"-, and the words of several languages.
  static const RE2 kDitto(
      R"((?i)[-–— ]*(["'`´„“”‘’″〃»]{1,3}|,,|\|\||//)[-–— ]*|\^+|↑|↓|⋮|…|\.{3}|v|同上|)"
      R"((ditto|dito|dto|do|idem|id|same|(same as|same|as|see) (above|before|prev(ious)?)( row| line)?|s\. ?o|s\. ?a)\.?)");
  return RE2::FullMatch(cell, kDitto);
}

bool means_no_cable(std::string_view cell) {
  static const RE2 kNothing(
      R"((?i)[-–—:]+|[(<\[]?(n/?a|n\.?/?c\.?|none|null|empty|spare|unused|free|open|reserved|tbd|)"
      R"(not (used|connected|cabled))[)>\]]?)");
  return RE2::FullMatch(cell, kNothing);
}

bool may_hide_name(std::string_view cell) {
  static const RE2 kOpen(R"((?i)[-–—:]+|[(<\[]?tbd[)>\]]?)");
  return RE2::FullMatch(cell, kOpen);
}

bool is_verbs_device(std::string_view cell) {
  static const RE2 kDevice(R"((?i)mlx[45]_\d+)");
  return RE2::FullMatch(cell, kDevice);
}

bool is_formula_error(std::string_view cell) {
  static const RE2 kError(R"(=.*|#[A-Z/0]+[!?]|#N/?[AV]|#{3,}|Err:\d+)");
  return RE2::FullMatch(cell, kError);
}

// NetBox and Nautobot have Connected, Planned and Decommissioning.
bool means_not_in_use(std::string_view status) {
  static const RE2 kNotInUse(
      "(?i)planned|future|decom(mission(ing|ed))?|removed|retired|disconnected|not (connected|installed)");
  return RE2::FullMatch(status, kNotInUse);
}

bool is_other_kind(std::string_view type) {
  static const RE2 kOther(
      R"((?i)(\w+\.)?(cat ?-?[3-8]|(power|console|usb|serial|coax|mrj21|rj-?45|rg-\d|lmr-\d|ethernet|circuit)).*|)"
      R"(eth|roce.*|.*\b(cat ?-?[5-8][ae]?|rj-?45|\d*g?base-?t)\b.*)");
  static const RE2 kInfiniBand(R"((?i)infiniband|\bib\b)");
  return RE2::FullMatch(type, kOther) && !RE2::PartialMatch(type, kInfiniBand);
}

// Not Linux's names for Ethernet, such as ens1f0, which an adapter with both kinds of port may go by.
bool is_other_kind_of_port(std::string_view label) {
  static const RE2 kOther(
      R"((?i)(psu?|pwr|power( ?(supply|port|inlet))?|outlet|inlet|con(sole)?( port)?|serial|tty\w*|usb|)"
      R"(mgmt|management|bmc|ipmi|i?drac|ilo|xcc|cimc|oob|lom|eth|eno|\w*ethernet|gi|te|fa|ge|xe|et))"
      R"([-_ ]?(\d[\d/:.]*)?( [ab])?)");
  return RE2::FullMatch(label, kOther);
}

bool is_patch_panel(std::string_view type_or_label) {
  static const RE2 kPanel(R"((?i)(\w+\.)?(front|rear)[-_ ]?(port)?[-_ ]?\d*)");
  return RE2::FullMatch(type_or_label, kPanel);
}

}  // namespace ibwhy::formats

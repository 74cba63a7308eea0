#include "diagnose/rules/cabling/name_key.hpp"

#include <algorithm>
#include <cctype>

#include "base/strings.hpp"
#include "model/description.hpp"

namespace ibwhy::diagnose::cabling {
namespace {

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

}  // namespace

std::string name_key(std::string_view name) {
  const std::string lower = to_lower(switch_name_in_description(name));
  const std::size_t slash = std::min(lower.find('/'), lower.size());
  std::string board = lower.substr(slash);
  if (board.ends_with("/u1")) board.resize(board.size() - 3);
  if (board.starts_with("/leaf") || board.starts_with("/spine")) board.erase(2, board[1] == 'l' ? 3 : 4);
  // A dot before a digit is part of the name, as in "sw1.2".
  const std::size_t dot = lower.find('.');
  const bool has_domain = dot < slash && dot + 1 < lower.size() && !is_digit(lower[dot + 1]);
  const std::string text = lower.substr(0, has_domain ? dot : slash) + board;

  std::string key;
  bool is_in_number = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool is_leading_zero = letter == '0' && !is_in_number && at + 1 < text.size() && is_digit(text[at + 1]);
    if (is_leading_zero) continue;
    if (is_digit(letter) && !is_in_number && !key.empty() && is_digit(key.back())) key += '-';
    is_in_number = is_digit(letter);
    if (letter != '-' && letter != '_' && letter != ' ' && letter != '.') key += letter;
  }
  return key;
}

}  // namespace ibwhy::diagnose::cabling

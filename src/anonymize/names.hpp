// Stand-ins for names, and for the names inside texts.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "anonymize/addresses.hpp"

namespace ibwhy::anonymize {

// A name is rewritten run by run: equal letters get equal letters, and short numbers and punctuation stay. So
// "cn012.site.org" becomes "hosta012.xc.xb", and is still the host that "CN012" is, of the family of "cn013".
//
// It is shown every text once, then settled. Only its answers after that count.
class StandIns {
 public:
  void settle();

  Guid guid(Guid original) { return addresses_.guid(original); }
  std::string host(std::string_view name_or_address);
  std::string hostlist(std::string_view list);
  std::string description(std::string_view text, bool is_switch);
  std::string device(std::string_view name) { return respell(name, Role::Detail); }
  std::string pattern(std::string_view glob) { return respell(glob, Role::Pattern); }
  std::string source(std::string_view name);
  std::string system_path(std::string_view path);
  std::string identifier(std::string_view text);
  std::string cable(std::string_view text);
  // Words that a signature captured. Diagnosis depends on them, so only what may be a name is replaced.
  std::string message(std::string_view text);

 private:
  enum class Role : std::uint8_t { Host, Switch, Pattern, Detail };  // all but the last always lose their first letters

  std::string name(std::string_view word, Role role);
  std::string file(std::string_view name);
  std::string respell(std::string_view word, Role role);
  std::string respell_run(std::string_view run, Role& role);
  std::string respell_plain(std::string_view run, Role& role);
  std::string letters(std::string_view run, Role role);
  template <typename Rest>
  std::string replace_hardware(std::string_view text, std::string_view (*find)(std::string_view), Rest replace_rest);
  std::string rewrite_token(std::string_view token);
  std::string rewrite_piece(std::string_view piece);
  std::string rewrite_word(std::string_view word);
  bool is_known_name(std::string_view word) const;

  AddressStandIns addresses_;
  std::set<std::string> families_;  // of the names seen
  std::set<std::string> host_stems_;
  std::set<std::string> switch_stems_;
  Numbering<std::string> hosts_;
  Numbering<std::string> switches_;
  Numbering<std::string> details_;
  Numbering<std::string> long_numbers_;
  Numbering<std::string> identifiers_;
  Numbering<std::string> files_;
  bool is_settled_ = false;
};

}  // namespace ibwhy::anonymize

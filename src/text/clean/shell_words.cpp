#include "text/clean/shell_words.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "text/clean/cursor.hpp"
#include "text/clean/launcher_prefixes.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

constexpr bool is_quote(char letter) { return letter == '\'' || letter == '"'; }
constexpr bool is_among_letters(char letter, std::string_view letters) { return letters.find(letter) != kNowhere; }

// At the start of a word, of the value in "name='...'", or after a short option.
bool opens_quote(std::string_view word, std::size_t at) {
  return is_quote(word[at]) && (at == 0 || is_among_letters(word[at - 1], "=$\\") || (at == 2 && word[0] == '-'));
}

bool is_searcher(std::string_view name) {
  return name.ends_with("grep") || name == "rg" || name == "awk" || name == "gawk" || name == "sed" ||
         name == "journalctl";
}

// These are ordinary words too, so what follows must look like an argument.
bool is_printer(std::string_view name, Cursor after) {
  if (name != "echo" && name != "printf" && name != "logger") return false;
  after.take_blanks();
  return is_quote(after.peek()) || (after.peek() == '-' && is_letter(after.peek(1))) ||
         starts_with_pci_device(after.rest());
}

bool starts_with_prompt(std::string_view text) {
  constexpr std::size_t kLongestPrompt = 120;  // a user, a host and a path
  constexpr int kMostBlanks = 4;               // as in "(env) [root@cn1 my folder]#"; with more it is prose
  if (text.starts_with("\u276f ") || text.starts_with("\u279c ")) return true;
  int blanks = 0;
  for (std::size_t at = 0; at + 1 < std::min(text.size(), kLongestPrompt) && blanks <= kMostBlanks; ++at) {
    const char letter = text[at];
    if (letter == ' ') ++blanks;
    if (letter != '$' && letter != '#' && letter != '%' && letter != '>') continue;
    if (text[at + 1] == ' ' || (at > 0 && is_among_letters(text[at - 1], "]~"))) return true;
  }
  return false;
}

}  // namespace

std::size_t find_closing_quote(std::string_view text, char quote) {
  for (std::size_t at = text.find(quote); at != kNowhere; at = text.find(quote, at + 1)) {
    if (at + 1 == text.size() || is_among_letters(text[at + 1], " \t|;&>)]`,.") ||
        (is_quote(text[at + 1]) && text[at + 1] != quote)) {
      return at;
    }
  }
  return kNowhere;
}

ShellWord take_shell_word(std::string_view& rest) {
  while (!rest.empty() && is_blank(rest.front())) rest.remove_prefix(1);
  ShellWord word;
  std::size_t end = 0;
  for (; end < rest.size() && !is_blank(rest[end]); ++end) {
    if (rest.substr(end).starts_with("\\ ")) {
      ++end;
    } else if (!word.is_quoted && opens_quote(rest, end)) {
      word.is_quoted = true;
      const std::size_t size = find_closing_quote(rest.substr(end + 1), rest[end]);
      if (size == kNowhere) word.open_quote = rest[end];
      end = size == kNowhere ? rest.size() - 1 : end + 1 + size;
    }
  }
  word.text = rest.substr(0, end);
  rest.remove_prefix(end);
  return word;
}

std::size_t find_text_tool(std::string_view text) {
  for (Cursor at(text); !at.is_at_end();) {
    const std::size_t start = text.size() - at.rest().size();
    const std::string_view name = at.take_while<is_name_letter>();
    if (name.empty()) {
      at.skip(1);
    } else if (at.is_at_word_end() && (is_searcher(name) || is_printer(name, at))) {
      return start;
    }
  }
  return kNowhere;
}

bool is_typed_command(std::string_view text) {
  if (starts_with_prompt(text)) return true;
  Cursor at(text);
  if (at.take(": ")) at.take_through(';', Cursor::kLongestWord);  // zsh's ": 1709518623:0;"
  if (at.take_digits()) at.take_blanks();
  at.take("sudo ");
  const std::string_view name = at.take_while<is_lower>();
  return is_blank(at.peek()) && (is_searcher(name) || (name == "dmesg" && trim(at.rest()).starts_with('|')));
}

bool is_traced_command(std::string_view text) {
  if (!text.starts_with('+')) return false;
  text = trim(text.substr(std::min(text.find_first_not_of('+'), text.size())));
  // A diff marks its new lines in the same way. The messages among them start with their sender's name and a colon.
  if (text.empty() || starts_with_pci_device(text)) return false;
  if (find_text_tool(text) != kNowhere) return true;
  if (is_upper(text.front()) && !contains(Cursor(text).take_word(), "=")) return false;
  for (ShellWord word = take_shell_word(text); !word.text.empty(); word = take_shell_word(text)) {
    if (word.is_quoted) return true;
    if (word.text.ends_with(':')) return false;
  }
  return false;
}

}  // namespace ibwhy::text

#include "anonymize/names.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "anonymize/codes.hpp"
#include "anonymize/hardware.hpp"
#include "anonymize/products.hpp"
#include "base/strings.hpp"
#include "model/description.hpp"
#include "model/interface_names.hpp"
#include "model/observation.hpp"

namespace ibwhy::anonymize {
namespace {

constexpr std::string_view kManagedSwitch = "MF0;";
constexpr std::size_t kLongestPlainNumber = 5;  // digits; a longer one may be a serial number
constexpr std::size_t kGuidDigits = 16;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_capital(char byte) { return byte >= 'A' && byte <= 'Z'; }
bool is_letter(char byte) { return is_capital(byte) || (byte >= 'a' && byte <= 'z') || (byte & 0x80) != 0; }
bool is_letter_or_digit(char byte) { return is_letter(byte) || is_digit(byte); }
bool is_in_word(char byte) { return is_letter_or_digit(byte) || byte == '_' || byte == '-' || byte == '.'; }
bool is_in_piece(char byte) { return is_in_word(byte) || byte == '/'; }
bool is_in_token(char byte) { return is_in_piece(byte) || byte == ':'; }
bool is_not_comma(char byte) { return byte != ','; }
bool is_not_slash(char byte) { return byte != '/'; }
bool is_not_space(char byte) { return byte != ' '; }

// Replaces each longest run of bytes that belong, and keeps the others.
template <typename Replace>
std::string replace_runs(std::string_view text, bool (*belongs)(char), Replace replace) {
  std::string out;
  for (auto start = text.begin(); start != text.end();) {
    const auto end = std::find_if_not(start, text.end(), belongs);
    const auto next = std::find_if(end, text.end(), belongs);
    if (end != start) out += replace(std::string_view(start, end));
    out.append(end, next);
    start = next;
  }
  return out;
}

// "a" to "z", then "aa" and so on.
std::string in_letters(std::uint64_t number) {
  constexpr std::uint64_t kLetters = 26;
  std::string text;
  for (; number > 0; number = (number - 1) / kLetters)
    text.insert(0, 1, static_cast<char>('a' + (number - 1) % kLetters));
  return text;
}

// As in "n17", "gpu-03" or "store.example.org", and not in "0x1f", "ffff0000" or "INIT2RTR_QP".
bool looks_like_name(std::string_view word) {
  static const RE2 kName(R"([a-z][a-z_-]*[0-9].*|.*[A-Za-z].*\.[A-Za-z].*)", RE2::Latin1);
  return !parse_hex(word) && RE2::FullMatch(re2::StringPiece(word.data(), word.size()), kName);
}

// "n17" and "node3" are made of harmless words, and are names all the same. "x16" is a width.
bool is_plainly_numbered_host(std::string_view word) {
  static const RE2 kHost(R"((?:[a-wyz]|node|host|switch)-?[0-9]{1,5})");
  return RE2::FullMatch(re2::StringPiece(word.data(), word.size()), kHost) && (word.size() != 2 || !parse_hex(word));
}

bool is_system_path(std::string_view piece) {
  return piece.starts_with("/sys/") || piece.starts_with("/proc/") || piece.starts_with("/dev/");
}

// A plain number, such as a count of bytes, starts with no zero.
bool holds_hardware_address(std::string_view word) {
  if (std::ranges::all_of(word, is_digit) && !word.starts_with('0')) return false;
  return !find_plain_hardware_address(word).empty() || !find_grouped_hardware_address(word).empty();
}

// The others lie within one word, and are respelt with it.
std::string_view find_address_with_colons(std::string_view token) {
  while (contains(token, ":")) {
    const std::string_view address = find_grouped_hardware_address(token);
    if (address.empty() || contains(address, ":")) return address;
    token.remove_prefix(static_cast<std::size_t>(address.data() - token.data()) + address.size());
  }
  return {};
}

}  // namespace

template <typename Rest>
std::string StandIns::replace_hardware(std::string_view text, std::string_view (*find)(std::string_view),
                                       Rest replace_rest) {
  std::string out;
  for (std::string_view address = find(text); !address.empty(); address = find(text)) {
    const auto start = static_cast<std::size_t>(address.data() - text.data());
    out += replace_rest(text.substr(0, start));
    out += addresses_.hardware(address);
    text.remove_prefix(start + address.size());
  }
  return out + replace_rest(text);
}

void StandIns::settle() {
  addresses_.settle();
  for (const std::string& stem : host_stems_) hosts_(stem);
  for (const std::string& stem : switch_stems_) {
    if (!host_stems_.contains(stem)) switches_(stem);
  }
  long_numbers_.settle();
  files_.settle();
  is_settled_ = true;
}

std::string StandIns::host(std::string_view name_or_address) {
  const std::size_t zone = std::min(name_or_address.find_first_of("%@"), name_or_address.size());
  if (auto address = addresses_.address(name_or_address.substr(0, zone))) {
    return *address + respell(name_or_address.substr(zone), Role::Detail);
  }
  if (auto guid = addresses_.hex_guid(name_or_address)) return *guid;
  if (name_or_address.empty() || host_key(name_or_address) == "localhost")
    return respell(name_or_address, Role::Detail);
  // "mgmt-cn012" must still read as a name of cn012.
  const std::size_t dash = name_or_address.find_first_of("-_");
  const bool has_prefix = dash < name_or_address.size() - 1 && is_letter(name_or_address[dash + 1]) &&
                          is_interface_word(to_lower(name_or_address.substr(0, dash)));
  const std::size_t start = has_prefix ? dash + 1 : 0;
  return std::string(name_or_address.substr(0, start)) + name(name_or_address.substr(start), Role::Host);
}

std::string StandIns::hostlist(std::string_view list) {
  return replace_runs(list, is_not_comma, [&](std::string_view part) {
    return is_letter(part.front()) ? name(part, Role::Host) : respell(part, Role::Detail);  // else, inside brackets
  });
}

std::string StandIns::description(std::string_view text, bool is_switch) {
  if (text.starts_with(kManagedSwitch)) {
    const std::size_t colon = std::min(text.rfind(':'), text.size());
    const std::string_view own_name = text.substr(kManagedSwitch.size(), colon - kManagedSwitch.size());
    return std::string(kManagedSwitch) + name(own_name, Role::Switch) + respell(text.substr(colon), Role::Detail);
  }
  bool is_name = !is_factory_description(text);
  return replace_runs(text, is_not_space, [&](std::string_view word) {
    if (std::exchange(is_name, false)) return is_switch ? name(word, Role::Switch) : host(word);
    if (auto address = addresses_.address(word)) return *address;
    if (is_vendor_code(word) && !is_known_name(word)) return std::string(word);
    return respell(word, is_known_name(word) ? Role::Pattern : Role::Detail);
  });
}

std::string StandIns::source(std::string_view name) {
  std::string out;
  for (std::size_t end = name.find(kCiting); end != std::string_view::npos; end = name.find(kCiting)) {
    const std::string_view carrier = file_of(name);
    out += file(carrier);
    out += name.substr(carrier.size(), end + kCiting.size() - carrier.size());  // with the carrier's line
    name.remove_prefix(end + kCiting.size());
  }
  return out + file(name);
}

std::string StandIns::file(std::string_view name) {
  // The readings that ibwhy takes itself are named for what was done.
  static const RE2 kOfHost(R"(((?:sysfs|dmesg) of )([^ /]+))", RE2::Latin1);
  static const RE2 kScan(R"(scan from ([^ /]+)( port \d{1,3}))", RE2::Latin1);
  std::string text(name);
  std::string first;
  std::string second;
  if (text.empty() || text == "standard input" || text == "job output") return text;
  if (RE2::FullMatch(text, kOfHost, &first, &second)) return first + host(second);
  if (RE2::FullMatch(text, kScan, &first, &second)) return "scan from " + device(first) + second;
  return fmt::format("input-{}", files_(text));
}

std::string StandIns::identifier(std::string_view text) {
  return text.empty() ? "" : fmt::format("id{}", identifiers_(std::string(text)));
}

std::string StandIns::cable(std::string_view text) {
  const std::string_view model = model_of_cable(text);
  if (model.size() == trim(text).size()) return std::string(model);
  const std::string shown =
      replace_hardware(model, find_plain_hardware_address, [](auto rest) { return std::string(rest); });
  return shown + (model.empty() ? "" : " ") + identifier(text);
}

// The kernel names all but the devices and interfaces.
std::string StandIns::system_path(std::string_view path) {
  if (!is_system_path(path)) return source(path);
  std::string_view folder;
  return replace_runs(path, is_not_slash, [&](std::string_view part) {
    const std::string_view parent = std::exchange(folder, part);
    return parent == "infiniband" || parent == "net" ? device(part) : message(part);
  });
}

std::string StandIns::name(std::string_view word, Role role) {
  // Clouds and Kubernetes name a host after its address.
  static const RE2 kDashedAddress(R"((.*?)\b(\d{1,3}-\d{1,3}-\d{1,3}-\d{1,3})\b(.*))", RE2::Latin1);
  std::string text(word);
  std::string before;
  std::string address;
  std::string after;
  if (find_grouped_hardware_address(word).empty() && RE2::FullMatch(text, kDashedAddress, &before, &address, &after)) {
    std::ranges::replace(address, '-', '.');
    address = addresses_.address(address).value_or(address);
    std::ranges::replace(address, '.', '-');
    text = before + address + after;
  }
  if (!is_settled_) families_.insert(name_family(word));
  return respell(text, role);
}

std::string StandIns::respell(std::string_view word, Role role) {
  // Tools call a node "S-" or "H-" and its GUID.
  if (word.size() == kGuidDigits + 2 && word[1] == '-' && parse_hex(word.substr(2))) role = Role::Detail;
  const bool needs_letters = role == Role::Host && std::ranges::none_of(word, is_letter);
  const std::string out = replace_hardware(word, find_grouped_hardware_address, [&](std::string_view rest) {
    return replace_runs(rest, is_letter_or_digit, [&](std::string_view run) { return respell_run(run, role); });
  });
  return needs_letters ? "host" + out : out;
}

// After the first letters, `role` becomes Detail.
std::string StandIns::respell_run(std::string_view run, Role& role) {
  if (auto guid = addresses_.hex_guid(run)) return *guid;
  if (run.size() == kGuidDigits + 1) {  // ibdiagnet's "S0002c9..."
    if (auto guid = addresses_.hex_guid(run.substr(1))) return run.front() + *guid;
  }
  return replace_hardware(run, find_plain_hardware_address,
                          [&](std::string_view rest) { return respell_plain(rest, role); });
}

std::string StandIns::respell_plain(std::string_view run, Role& role) {
  const auto digits = static_cast<std::size_t>(std::ranges::count_if(run, is_digit));
  // A model such as "MCX653106A" has fewer digits than a serial number such as "MT2012X04567".
  constexpr std::size_t kMostDigitsOfModel = 7;
  if (role == Role::Detail && digits > kMostDigitsOfModel) return identifier(to_lower(run));
  const std::string numbered = replace_runs(run, is_digit, [&](std::string_view number) {
    const std::string_view significant = number.substr(std::min(number.find_first_not_of('0'), number.size()));
    if (significant.size() <= kLongestPlainNumber) return std::string(number);
    return fmt::format("1{:06}", long_numbers_(std::string(significant)));
  });
  return replace_runs(numbered, is_letter,
                      [&](std::string_view part) { return letters(part, std::exchange(role, Role::Detail)); });
}

std::string StandIns::letters(std::string_view run, Role role) {
  const std::string stem = to_lower(run);
  if (role == Role::Detail && (is_product_name(stem) || is_interface_word(stem))) return std::string(run);
  if (role == Role::Host) host_stems_.insert(stem);
  if (role == Role::Switch) switch_stems_.insert(stem);
  if (!is_settled_) return {};
  std::string out = host_stems_.contains(stem)     ? "host" + in_letters(hosts_(stem))
                    : switch_stems_.contains(stem) ? "switch" + in_letters(switches_(stem))
                                                   : "x" + in_letters(details_(stem));
  if (is_capital(run.front())) out[0] = static_cast<char>(out[0] - 'a' + 'A');
  return out;
}

bool StandIns::is_known_name(std::string_view word) const {
  // A hostlist has the number apart from the letters.
  return is_settled_ && std::ranges::any_of(word, is_letter) &&
         (families_.contains(name_family(word)) || families_.contains(to_lower(word) + '#'));
}

std::string StandIns::message(std::string_view text) {
  std::string_view label;
  return replace_runs(text, is_in_token, [&](std::string_view token) {
    const std::string_view word = token.substr(0, token.find_last_not_of(".:") + 1);
    const bool is_code = is_labelled_code(std::exchange(label, word), word) && !is_known_name(word);
    return is_code ? std::string(token) : rewrite_token(token);
  });
}

std::string StandIns::rewrite_token(std::string_view token) {
  const std::size_t end = token.find_last_not_of(".:") + 1;
  const std::size_t label = token.find(':') + 1;  // as in "gid:fe80::1"
  const auto rest = [&](std::string_view text) {
    return replace_hardware(text, find_address_with_colons, [&](std::string_view part) {
      return replace_runs(part, is_in_piece, [&](std::string_view piece) { return rewrite_piece(piece); });
    });
  };
  for (const std::size_t start : {std::size_t{0}, std::min(label, end)}) {
    const std::size_t stop = std::min(token.find('/', start), end);
    const std::string_view hardware = find_address_with_colons(token.substr(0, stop));
    if (!hardware.empty() && hardware.data() < token.data() + start) break;  // its first pair is no label
    if (const auto address = addresses_.address(token.substr(start, stop - start))) {
      return rest(token.substr(0, start)) + *address + rest(token.substr(stop));
    }
  }
  return parse_pci_address(token.substr(0, end)) ? std::string(token) : rest(token);
}

std::string StandIns::rewrite_piece(std::string_view piece) {
  const std::string bare(piece.substr(0, piece.find_last_not_of('.') + 1));
  const bool is_path = bare.starts_with('/') && std::ranges::any_of(bare, is_letter) && !is_system_path(bare);
  if (is_path || (files_.contains(bare) && !is_known_name(bare))) return source(bare).append(piece.substr(bare.size()));
  return replace_runs(piece, is_in_word, [&](std::string_view word) {
    const std::size_t end = word.find_last_not_of('.') + 1;
    return rewrite_word(word.substr(0, end)).append(word.substr(end));
  });
}

std::string StandIns::rewrite_word(std::string_view word) {
  if (auto address = addresses_.address(word)) return *address;
  if (auto guid = addresses_.hex_guid(word)) return *guid;
  if (is_known_name(word) || is_plainly_numbered_host(word)) return name(word, Role::Pattern);
  if (is_vendor_code(word)) return std::string(word);
  if (holds_hardware_address(word)) return respell(word, Role::Detail);
  if (std::ranges::none_of(word, is_letter) || (word.size() <= 2 && parse_hex(word))) return std::string(word);
  // With a dot, it may be a file or a domain.
  if (!contains(word, ".") && is_product_name(word)) return respell(word, Role::Detail);
  if (looks_like_name(word)) return respell(word, Role::Pattern);
  // A name may hide in a longer word, such as that of a storage target.
  return replace_runs(word, is_letter_or_digit, [&](std::string_view run) {
    return is_known_name(run) || addresses_.hex_guid(run) ? respell(run, Role::Pattern) : std::string(run);
  });
}

}  // namespace ibwhy::anonymize

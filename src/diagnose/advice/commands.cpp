#include "diagnose/advice/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "base/strings.hpp"
#include "diagnose/advice/placeholders.hpp"

namespace ibwhy::diagnose {
namespace {

// In MFT, and in mstflint.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kVendorPrograms{
    {{"mlxlink", "mstlink"}, {"mget_temp", "mstmget_temp"}, {"mlxconfig", "mstconfig"}, {"flint", "mstflint"}}};

// Hosts of one cluster tend to have the same tools, so ours stand in for those of a host that was not read.
VendorTools tools_on(const std::string& name, const Context& context) {
  const View* check = context.cluster.host_check_of(name);
  return check != nullptr ? check->machine.vendor_tools : context.settings.workplace.vendor_tools;
}

std::string word_for(std::string_view word, const Fields& values, VendorTools tools) {
  if (word == "{mlxlink_target}")
    return values.has("mlxlink_label") ? "-d {mlxlink_device|DEVICE} -p {mlxlink_label}" : "-d {mlxlink_device|DEVICE}";
  for (const auto& [mft, mstflint] : kVendorPrograms) {
    if (word == mft && tools == VendorTools::Mstflint) return std::string(mstflint);
    if (word == mstflint && tools == VendorTools::Mft) return std::string(mft);
  }
  return std::string(word);
}

// What to give ssh; empty if the command runs here. `on` is a field, perhaps with a placeholder: "peer|PEER".
std::string destination(std::string_view on, const Fields& values, const Context& context, const HostNames& names) {
  const std::size_t bar = std::min(on.find('|'), on.size());
  const std::string host = values.text(on.substr(0, bar));
  if (host.empty()) return std::string(on.substr(std::min(bar + 1, on.size())));
  if (host_key(host) == host_key(context.settings.workplace.host) || host_key(host) == "localhost") return "";
  if (!is_plain_host(host)) return "HOST";
  return names.is_pod(host) ? "NODE_OF_THE_POD" : host;
}

// One word for the local shell, with as little quoting as will do.
std::string quoted_for_ssh(const std::string& command) {
  std::string bare = command;
  std::erase(bare, ' ');
  if (shell_quoted(bare) == bare) return command;
  const bool fits_double_quotes = contains(command, "'") && command.find_first_of("\"$`\\!") == std::string::npos;
  return fits_double_quotes ? '"' + command + '"' : shell_quoted(command);
}

std::string through_ssh(const std::string& host, const std::string& command) {
  // What is piped into ibwhy is read here, beside the other inputs.
  const std::size_t end = std::min(command.find(" | ibwhy "), command.size());
  const std::string remote = command.substr(0, end);
  const char* terminal = contains(remote, "sudo ") ? " -t" : "";  // for its password
  return fmt::format("ssh {}{} {}{}", host, terminal, quoted_for_ssh(remote), command.substr(end));
}

}  // namespace

std::string command_for(const knowledge::NextStep& step, const Fields& values, const Context& context,
                        const HostNames& names) {
  if (step.command.empty()) return "";
  const std::string host = destination(step.on, values, context, names);
  const VendorTools tools = host.empty() ? context.settings.workplace.vendor_tools : tools_on(host, context);
  std::vector<std::string> words;
  for (const std::string_view word : split(step.command, ' ')) words.push_back(word_for(word, values, tools));
  const std::string command = filled_command(fmt::format("{}", fmt::join(words, " ")), values);
  return host.empty() ? command : through_ssh(host, command);
}

}  // namespace ibwhy::diagnose

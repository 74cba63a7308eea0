#include "app/fleet.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <map>

#include "app/remote_copy.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/strings.hpp"
#include "model/gap_kinds.hpp"
#include "os/helper_program.hpp"
#include "os/own_program.hpp"
#include "snapshot/snapshot.hpp"

namespace ibwhy::app {
namespace {

constexpr int kFanout = 64;                     // nodes at once; each is an ssh process on this machine
constexpr double kConnectSeconds = 10;          // a node that is up answers ssh well within this
constexpr double kStartSeconds = 5;             // for ClusterShell itself
constexpr double kCopySeconds = 20;             // a wave of copies takes this long at 100 Mb/s
constexpr std::size_t kLongestComplaint = 200;  // it is quoted in the report

void run_clustershell(const std::vector<std::string>& command, double seconds, const os::LineHandler& on_output,
                      const os::LineHandler& on_error, std::string_view input = {}) {
  try {
    if (!os::run_helper(command, seconds, on_output, on_error, input))
      on_error(command[0] + " was ended at its deadline");
  } catch (const UserError& error) {
    throw UserError(fmt::format(
        "{}. --nodes needs ClusterShell; without it, use: pdsh -w NODES ibwhy host --save - | ibwhy explain",
        error.what()));
  }
}

// Only ClusterShell knows its groups, such as "@compute".
std::vector<std::string> expand_groups(const std::string& list) {
  std::vector<std::string> names;
  std::string complaint = "it names no node";
  run_clustershell(
      {"nodeset", "--expand", "--", list}, kConnectSeconds,
      [&](std::string_view line) {
        for (const std::string_view name : split_words(line)) names.emplace_back(name);
      },
      [&](std::string_view line) { complaint = line; });
  if (names.empty()) throw UserError(fmt::format("--nodes {}: {}", list, complaint));
  return names;
}

// The names reach ssh, which would take "-oProxyCommand=..." for an option.
std::vector<std::string> node_names(const std::string& list) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
  std::vector<std::string> names = list.starts_with('@') ? expand_groups(list) : expand_hostlist(list);
  if (names.empty()) throw UserError("--nodes names no node");
  for (const std::string& name : names) {
    if (name.starts_with('-') || name.find_first_not_of(kLetters) != std::string::npos) {
      throw UserError(fmt::format("--nodes: {} is not a host name", shell_quoted(name)));
    }
  }
  return names;
}

// A shell on each node reads this.
std::string remote_command(const std::string& program, const HostOptions& options) {
  std::string command = fmt::format("{} host --save - --deadline {}", program, options.deadline_seconds);
  if (!options.root.empty()) command += " --root " + shell_quoted(options.root);
  for (const std::string& name : options.excluded) command += " --exclude " + shell_quoted(name);
  if (!options.reads_registers) command += " --no-registers";
  return command;
}

// A node goes by the name under which it was asked, which is the one that the operator's other tools take.
void rename(Evidence& evidence, const std::string& name) {
  for (View& view : evidence.views) {
    view.host = name;
    for (NodeReading& node : view.nodes) node.identity.host = name;
  }
  for (Observation& observation : evidence.observations) observation.fields.set("host", name);
}

class FleetAnswers {
 public:
  FleetAnswers(const std::vector<std::string>& names, Evidence& evidence) : evidence_(evidence) {
    for (const std::string& name : names) unanswered_[name];
  }

  // "cn001: {...}". A login script may print other lines.
  void read_output_line(std::string_view line) {
    const std::size_t colon = line.find(": ");
    const auto node = unanswered_.find(line.substr(0, colon));
    if (colon == std::string_view::npos || node == unanswered_.end()) return;
    input::MemoryStream stream(node->first, std::string(line.substr(colon + 2)));
    if (!snapshot::starts_with_snapshot(stream)) return;
    Case answer;
    snapshot::read_snapshots(stream, answer);
    if (!answer.now.views.empty()) asked_as_[answer.now.views.front().host].push_back(node->first);
    rename(answer.now, node->first);
    evidence_.append(std::move(answer.now));
    unanswered_.erase(node);
  }

  // "cn002: ssh: connect to host ...", "clush: cn002: command timeout", or ClusterShell's own trouble.
  void read_error_line(std::string_view line) {
    if (line.starts_with("clush: ")) line.remove_prefix(line.find(' ') + 1);
    const auto node = unanswered_.find(line.substr(0, line.find(": ")));
    if (node == unanswered_.end()) {
      last_complaint_ = line.substr(0, kLongestComplaint);
    } else if (line.substr(node->first.size()).starts_with(fmt::format(": {}", kCopyComplaint))) {
      node->second.refusal = line.substr(node->first.size() + 2, kLongestComplaint);
    } else if (node->second.complaint.empty()) {
      node->second.complaint = line.substr(0, kLongestComplaint);
    }
  }

  void finish(std::size_t asked) {
    // Logs name a node as it names itself.
    for (const auto& [own_name, names] : asked_as_) {
      if (names.size() == 1 && !own_name.empty() && own_name != names[0])
        evidence_.aliases.push_back({own_name, names[0]});
    }
    for (const auto& [refusal, names] : by_refusal()) {
      const std::string example = refusal.empty() ? first_complaint(names) : refusal;
      evidence_.gaps.push_back(make_gap<GapKind::NodesDidNotAnswer>({}, names.size(), asked, names, example));
    }
  }

  std::vector<std::string> awaited() const {
    std::vector<std::string> names;
    names.reserve(unanswered_.size());
    for (const auto& [name, silence] : unanswered_) names.push_back(name);
    return names;
  }

  // The nodes that are still awaited. Each reason for refusing a copy has its own remedy.
  std::map<std::string, std::vector<std::string>> by_refusal() const {
    std::map<std::string, std::vector<std::string>> groups;
    for (const auto& [name, silence] : unanswered_) groups[silence.refusal].push_back(name);
    return groups;
  }

  void set_refusal(const std::vector<std::string>& names, const std::string& refusal) {
    for (const std::string& name : names) unanswered_[name] = {.refusal = refusal};
  }

 private:
  struct Silence {
    std::string complaint;  // the first line about the node
    std::string refusal;    // why it cannot run a copy
  };

  std::string first_complaint(const std::vector<std::string>& names) const {
    for (const std::string& name : names) {
      if (const std::string& complaint = unanswered_.at(name).complaint; !complaint.empty()) return complaint;
    }
    return last_complaint_;
  }

  Evidence& evidence_;
  std::map<std::string, Silence, std::less<>> unanswered_;
  std::map<std::string, std::vector<std::string>> asked_as_;
  std::string last_complaint_;
};

void ask_nodes(const HostOptions& options, const std::vector<std::string>& names, const std::string& program,
               std::string_view input, FleetAnswers& answers) {
  const double node_seconds = kConnectSeconds + (input.empty() ? 0 : kCopySeconds) + options.deadline_seconds;
  std::vector<std::string> command{"clush",
                                   "--color=never",
                                   fmt::format("--fanout={}", kFanout),
                                   fmt::format("--connect_timeout={}", kConnectSeconds),
                                   fmt::format("--command_timeout={}", node_seconds),
                                   "-w",
                                   fold_hostlist(names)};
  if (input.empty()) command.emplace_back("--nostdin");
  command.insert(command.end(), options.clush_arguments.begin(), options.clush_arguments.end());
  command.push_back(remote_command(program, options));
  const double waves = std::ceil(static_cast<double>(names.size()) / kFanout);
  run_clustershell(
      command, kStartSeconds + waves * node_seconds, [&](std::string_view line) { answers.read_output_line(line); },
      [&](std::string_view line) { answers.read_error_line(line); }, input);
}

// A wave at a time, as ClusterShell keeps a copy of its input for each node that it is given.
void send_program(const HostOptions& options, const std::vector<std::string>& names, const os::PackedProgram& program,
                  FleetAnswers& answers) {
  for (auto first = names.begin(); first != names.end();) {
    const auto last = std::ranges::next(first, kFanout, names.end());
    ask_nodes(options, {first, last}, command_to_run_copy(program), program.gzipped, answers);
    first = last;
  }
}

void ask_with_copies(const HostOptions& options, FleetAnswers& answers) {
  send_program(options, answers.awaited(), os::pack_own_program(), answers);
  for (const auto& [refusal, names] : answers.by_refusal()) {
    const std::optional<std::string> processor = processor_in_complaint(refusal);
    if (!processor) continue;
    if (const std::optional<os::PackedProgram> program = os::pack_program_beside(*processor)) {
      answers.set_refusal(names, "");
      send_program(options, names, *program, answers);
    } else {
      answers.set_refusal(names, fmt::format("{}, so put {} beside this program, with the same owner", refusal,
                                             os::release_file_name(*processor)));
    }
  }
}

}  // namespace

void check_fleet(const HostOptions& options, Evidence& evidence) {
  FleetAnswers answers(node_names(options.nodes), evidence);
  const std::vector<std::string> names = answers.awaited();
  if (options.copies_program) {
    ask_with_copies(options, answers);
  } else {
    ask_nodes(options, names, shell_quoted(options.remote_program), {}, answers);
  }
  answers.finish(names.size());
}

}  // namespace ibwhy::app

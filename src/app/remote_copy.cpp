#include "app/remote_copy.hpp"

#include <fmt/format.h>

#include "base/strings.hpp"

namespace ibwhy::app {
namespace {

constexpr std::string_view kOtherProcessor = "its processor is ";

// The file loses its name while it is still empty, and lives on as a descriptor. So it vanishes with the last process,
// however that ends. Filling it with zeros tries the folder's room, as the input can be read only once.
// A login shell may be csh, so this becomes one line and has no "!". ClusterShell may take "%" for its own.
constexpr std::string_view kScript = R"(
refuse() {{ echo "{complaint}$*" >&2; exit 126; }};
processor=$(uname -m);
[ "$processor" = {processor} ] || refuse "{other_processor}$processor";
copy=/proc/self/fd/4; name=;
trap "exit 1" HUP INT PIPE TERM; trap "rm -f -- \"\$name\"" EXIT;
make_room() {{
 name=$(mktemp "$1/ibwhy.XXXXXXXXXX") && exec 4<"$name" && rm -f -- "$name" && name= &&
 chmod 700 $copy && [ -x $copy ] && head -c {bytes} /dev/zero >$copy;
}};
find_room() {{
 for folder in "$TMPDIR" /dev/shm /tmp "$XDG_RUNTIME_DIR" /var/tmp "$HOME"; do
  [ -d "$folder" ] && make_room "$folder" 2>/dev/null && return;
 done;
}};
find_room || refuse "no temporary or home folder has room for a program and lets it run";
trouble=$(gzip -dc 2>&1 >$copy) || refuse "it could not be unpacked:" $trouble;
trouble=$($copy --version 2>&1) || refuse "this build does not start there, so use a release file:" ${{trouble#$copy:}};
exec $copy "$@"
)";

}  // namespace

std::string command_to_run_copy(const os::PackedProgram& program) {
  std::string script =
      fmt::format(kScript, fmt::arg("complaint", kCopyComplaint), fmt::arg("other_processor", kOtherProcessor),
                  fmt::arg("processor", shell_quoted(program.processor)), fmt::arg("bytes", program.bytes));
  std::erase(script, '\n');
  return fmt::format("sh -c {} ibwhy", shell_quoted(script));
}

std::optional<std::string> processor_in_complaint(std::string_view complaint) {
  const std::string start = fmt::format("{}{}", kCopyComplaint, kOtherProcessor);
  if (!complaint.starts_with(start)) return std::nullopt;
  return std::string(complaint.substr(start.size()));
}

}  // namespace ibwhy::app

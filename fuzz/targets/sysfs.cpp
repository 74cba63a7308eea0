// A copy of sys and proc, written as lines of PATH=CONTENT, with "|" for a line end, and LINK>TARGET. A path that
// starts with "+" lies in the folder of the one before.
#include "host/sysfs.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "input/memory_tree.hpp"
#include "targets/pipeline.hpp"
#include "targets/targets.hpp"

namespace ibwhy::fuzz {

void fuzz_sysfs(std::string_view bytes) {
  input::MemoryTree tree;
  std::string folder;
  for (const std::string_view line : split(bytes, '\n')) {
    const std::size_t mark = line.find_first_of("=>");
    if (mark == 0 || mark == std::string_view::npos) continue;
    std::string path(line.substr(0, mark));
    if (path.starts_with('+')) path.replace(0, 1, folder);
    folder = path.substr(0, path.rfind('/') + 1);
    std::string value(line.substr(mark + 1));
    std::ranges::replace(value, '|', '\n');
    if (line[mark] == '>') {
      tree.add_link(path, value);
    } else {
      tree.add_file(path, value + '\n');
    }
  }
  Case evidence;
  host::read_saved_tree(tree, "copy", evidence.now);
  judge(evidence);
  save_and_replay(evidence);
}

}  // namespace ibwhy::fuzz

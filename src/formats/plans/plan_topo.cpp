// ibdiagnet's topology file. Under each system's type and name stand its cables:
//   P7 -4x-25G-> MSB7700 spine1 P3
#include "base/strings.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/plans/formats.hpp"
#include "formats/plans/plan_end.hpp"

namespace ibwhy::formats {
namespace {

constexpr std::size_t kLongestLine = 4096;  // a longer line is no cable, and not worth splitting

bool is_arrow(std::string_view word) { return word.starts_with('-') && word.ends_with("->"); }

class TopoReader final : public FabricReader {
 public:
  TopoReader() : FabricReader("ibdiagnet topology") {}

 private:
  bool read_line(const text::Line& line) override {
    if (line.text.size() > kLongestLine || line.text.starts_with('#')) return false;
    const auto words = split_words(line.text.substr(0, line.text.find('#')));
    if (words.size() >= 2 && words[1].starts_with('-')) return read_cable(words, line.number);
    const bool is_system = words.size() == 2 || (words.size() > 2 && words[2].starts_with("CFG:"));
    system_ = is_system ? words[1] : "";
    return false;
  }

  bool read_cable(const std::vector<std::string_view>& words, std::uint64_t line) {
    constexpr std::size_t kWords = 5;  // port, arrow, type, name, port
    const auto near = parse_plan_end(system_, words[0]);
    const auto far = words.size() == kWords && is_arrow(words[1]) ? parse_plan_end(words[3], words[4]) : std::nullopt;
    const bool is_own = !system_.empty() && near && near->port != 0 && contains(words[0], "P");
    if (is_own && far && far->port != 0) {
      add_planned_cable(views_, *near, *far);
      return true;
    }
    if (!is_own || views_.view().nodes.empty()) return false;
    report_damaged(line);
    return true;
  }

  std::string system_;
};

}  // namespace

Format plan_topo_format() {
  return {.name = "ibdiagnet topology",
          .anchors = {"IBDM"},
          .make_reader = make_reader<TopoReader>,
          .reads_top_of_input = true};
}

}  // namespace ibwhy::formats

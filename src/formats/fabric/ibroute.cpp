// Unicast forwarding tables: ibroute, dump_fts, OpenSM's lfts dump, and the fdbs files of OpenSM and ibdiagnet.

#include <utility>

#include "base/limits.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"
#include "model/gap_kinds.hpp"

namespace ibwhy::formats {
namespace {

struct Table {
  ViewBuilder::Index node = 0;
  Lid first;
  Lid last;
  bool has_range = false;  // and so a closing line; an fdbs file has neither
  bool counts_rows = false;
  std::uint64_t rows = 0;
};

class TableReader final : public FabricReader {
 public:
  TableReader() : FabricReader("ibroute") {}

 private:
  bool read_line(const text::Line& line) override {
    Cursor text(line.text);
    if (text.at("0x") && title_.empty()) return read_entry(text, line.number);
    if (text.at("Unicast lids [") || (!title_.empty() && !text.at("Lid Out"))) return read_title(line);
    if (text.at("Multicast mlids [")) {
      end_table();
      is_in_multicast_ = true;
      return true;
    }
    if (const std::size_t at = line.text.find("dump_ucast_routes:"); at != std::string_view::npos) {
      return read_fdbs_title(Cursor(line.text.substr(at)));
    }
    const std::uint64_t count = text.number();
    text.skip("valid");
    if (!text.at("lids dumped")) return false;
    // The routes that are not printed are those that the table lacks. OpenSM's count is its highest LID.
    if (table_ && table_->has_range && (table_->counts_rows ? count == table_->rows : !has_marked_omission()))
      mark_unlisted_as_unrouted();
    table_.reset();
    return true;
  }

  // "Unicast lids [0x0-0x132] of switch Lid 1 guid 0x0002c90300a1b2c0 (leaf1):", which mail may have wrapped.
  bool read_title(const text::Line& line) {
    const bool is_continued = !title_.empty();
    const std::string title = std::exchange(title_, {}) + " " + std::string(line.text);
    end_table();
    Cursor text(title);
    Table table{.has_range = true, .counts_rows = text.expect("Unicast lids [").at("0x")};
    table.first = text.lid();
    table.last = text.expect("-").lid();
    const auto lid = text.expect("] of switch").skip("Lid") ? std::optional(text.lid()) : std::nullopt;
    text.until("guid");
    const Guid guid = text.guid();
    if (!text.ok() || !text.at("(")) {
      if (is_continued) report_damaged(line.number);
      if (!is_continued) title_ = title;
      return true;
    }
    start_table(table, guid);
    if (lid) views_.set_lid({table_->node, 0}, *lid);
    const std::string name = text.skip("('") ? text.until("'):") : text.expect("(").until("):");
    views_.describe(table_->node, name);
    return true;
  }

  bool read_fdbs_title(Cursor text) {
    const Guid guid = text.expect("dump_ucast_routes: Switch").guid();
    if (!text.ok()) return false;
    end_table();
    start_table({}, guid);
    return true;
  }

  void start_table(Table table, Guid guid) {
    if (views_.find(to_string(guid))) end_run();
    table.node = views_.node(guid);
    views_[table.node].identity.type = NodeType::Switch;
    is_any_partial_ = is_any_partial_ || table.first.value > 1;
    table_ = table;
  }

  // "0x0002 019 : (Switch ...)", or "0x0002 : 019 : 01 : yes", or "0x0002 : UNREACHABLE"
  bool read_entry(Cursor text, std::uint64_t line) {
    if (!table_) return is_in_multicast_;
    const std::size_t length = text.rest().size();
    const Lid lid = text.lid();
    if (!text.ok() || length - text.rest().size() > 16) return false;  // a GUID, on a wrapped line
    text.skip(":");
    const std::size_t digits = Cursor(text).word().size();
    const std::uint64_t port = text.skip("UNREACHABLE") ? ForwardingTable::kNoRoute : text.number();
    if (!text.ok() || digits < 3 || port > ForwardingTable::kNoRoute) {
      report_damaged(line);
    } else {
      ++table_->rows;
      set(lid, static_cast<std::uint8_t>(port));
    }
    return true;
  }

  void set(Lid lid, std::uint8_t port) {
    ForwardingTable& table = views_[table_->node].table;
    if (!lid.is_assigned() || entries_ > limits::kTableEntries) return;
    const std::size_t size = table.size();
    table.set(lid, port);
    entries_ += table.size() - size;
  }

  void mark_unlisted_as_unrouted() {
    const ForwardingTable& table = views_[table_->node].table;
    for (unsigned value = table_->first.value; value <= table_->last.value && entries_ <= limits::kTableEntries;
         ++value) {
      const Lid lid{static_cast<std::uint16_t>(value)};
      if (!table.exit_port(lid)) set(lid, ForwardingTable::kNoRoute);
    }
  }

  // A table that another follows before its closing line was picked from. One that ends the input was cut.
  void end_table() {
    if (table_ && table_->has_range) {
      report_excerpt();
      is_any_partial_ = true;
    }
    table_.reset();
    is_in_multicast_ = false;
  }

  void end_run() {
    views_.view().has_all_tables = !std::exchange(is_any_partial_, false);
    views_.end_view();
  }

  void end_input() override {
    if ((table_ && table_->has_range) || !title_.empty()) report_cut_short();
    if (entries_ > limits::kTableEntries) {
      report_gap(make_gap<GapKind::TooManyTableEntries>({}, limits::kTableEntries));
    }
    end_table();
    end_run();
  }

  std::optional<Table> table_;
  std::string title_;  // the first half of one that was wrapped
  std::size_t entries_ = 0;
  bool is_any_partial_ = false;
  bool is_in_multicast_ = false;
};

}  // namespace

Format ibroute_format() {
  return {.name = "ibroute",
          .anchors = {"Unicast lids", "Multicast mlids", "dump_ucast_routes:"},
          .make_reader = make_reader<TableReader>};
}

}  // namespace ibwhy::formats

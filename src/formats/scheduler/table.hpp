// The tables of sinfo and sacct, whose columns and separators the user chooses, and whose cells are not quoted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/lines.hpp"

namespace ibwhy::formats::scheduler {

// A table that starts further down is taken for part of a job's log, and what it lacks is no gap.
inline constexpr std::uint64_t kLastLineOfOwnTable = 10;

// A column that a reader knows. `fits` tells where a cell ends that holds the separator.
struct Column {
  std::string_view heading;                            // in lower case
  bool (*fits)(std::string_view cell) = nullptr;       // none: it holds no separator
  bool (*fits_well)(std::string_view cell) = nullptr;  // a stricter test, which is tried first
};

bool is_any_text(std::string_view cell);

class Table {
 public:
  using Row = std::vector<std::string>;

  // Nothing unless the line is made of headings, of which at least two are known.
  static std::optional<Table> from_headings(std::string_view line, std::span<const Column> known);

  bool has(std::string_view heading) const;
  std::string_view cell(const Row& row, std::string_view heading) const;  // empty if there is no such column

  // The dashes under the headings, which show where each column stands. Returns whether the line is those.
  bool take_ruler(const text::Line& line);
  // Nothing if the line cannot be divided so that each known column has a cell that fits it.
  std::optional<Row> row_of(const text::Line& line) const;
  // The line cut at every separator, for telling a damaged row from other text.
  std::vector<std::string_view> pieces_of(std::string_view line) const;
  std::size_t width() const { return columns_.size(); }

 private:
  class Alignment;

  struct Place {
    std::string heading;
    Column tests;
  };

  bool fits(const Row& row) const;
  std::optional<Row> row_under_ruler(const text::Line& line) const;
  std::size_t separator_at(std::string_view text) const;  // its length; zero if the text starts with none

  std::vector<Place> columns_;
  std::vector<std::string> separators_;  // besides blanks; the longest first
  bool is_parted_by_blanks_ = false;
  bool is_framed_ = false;           // a separator stands before the first column too
  std::vector<std::size_t> starts_;  // of the ruler's runs of dashes
};

}  // namespace ibwhy::formats::scheduler

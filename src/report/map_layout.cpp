#include "report/map_layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "base/utf8.hpp"
#include "report/escape.hpp"

namespace ibwhy::report {
namespace {

// In pixels.
constexpr double kLetterWidth = 7.3;
constexpr double kNoteLetterWidth = 5.4;
constexpr double kPadding = 10;
constexpr double kGap = 5;
constexpr double kPageWidth = 1040;

constexpr std::size_t kLongestLine = 24;  // bytes
constexpr std::size_t kShortestLine = 8;

// Breaks at punctuation where there is some.
std::vector<std::string> in_lines(std::string_view label, std::size_t longest) {
  std::vector<std::string> lines;
  while (label.size() > longest) {
    std::size_t end = label.find_last_of("-_.,:/ [", longest - 1);
    if (end == std::string_view::npos || end < 2) {
      end = longest;
      while (end > 1 && continues_character(label[end])) --end;
    } else if (label[end] != '[') {
      ++end;
    }
    lines.emplace_back(label.substr(0, end));
    label.remove_prefix(end);
  }
  lines.emplace_back(label);
  return lines;
}

void size_box(FabricMap::Box& box, std::size_t longest_line) {
  box.lines = in_lines(box.label, longest_line);
  double width = std::max(static_cast<double>(columns(box.rail)) * kLetterWidth,
                          static_cast<double>(columns(box.note)) * kNoteLetterWidth);
  for (const std::string& line : box.lines) width = std::max(width, static_cast<double>(columns(line)) * kLetterWidth);
  box.width = width + kPadding;
}

using Boxes = std::vector<FabricMap::Box*>;

double span_of(const Boxes& boxes) {
  return std::accumulate(boxes.begin(), boxes.end(), 0.0,
                         [](double sum, const FabricMap::Box* box) { return sum + box->width + kGap; });
}

// Switches that stand together, and below leaves the boxes of their adapters.
struct BoxColumn {
  Boxes top;
  Boxes below;

  double width() const { return std::max(span_of(top), span_of(below)); }
};
using Band = std::map<std::size_t, BoxColumn>;

double width_of(const Band& band) {
  return std::accumulate(band.begin(), band.end(), 0.0,
                         [](double sum, const auto& column) { return sum + column.second.width(); });
}

// Lines are shortened only while that gains something.
void size_boxes(const Band& band) {
  const auto width_with = [&](std::size_t longest_line) {
    for (const auto& [order, column] : band) {
      for (FabricMap::Box* box : column.top) size_box(*box, longest_line);
      for (FabricMap::Box* box : column.below) size_box(*box, longest_line);
    }
    return width_of(band);
  };
  const double wanted = std::max(kPageWidth, width_with(kShortestLine));
  for (std::size_t line = kLongestLine; width_with(line) > wanted;) --line;
}

// A bar takes the room that is left over. With none, that room goes between the boxes.
void spread(const Boxes& boxes, double left, double width) {
  double spare = width - span_of(boxes);
  if (const auto bar = std::ranges::find_if(boxes, &FabricMap::Box::is_bar); bar != boxes.end()) {
    FabricMap::Box& wide = **bar;
    wide.width += std::exchange(spare, 0);
    wide.lines = in_lines(
        wide.label,
        std::max(kShortestLine, static_cast<std::size_t>(std::lround((wide.width - kPadding) / kLetterWidth))));
  }
  for (FabricMap::Box* box : boxes) {
    const double share = box->width + kGap + spare / static_cast<double>(boxes.size());
    box->x = left + share / 2;
    left += share;
  }
}

void place(const Band& band, double page_width) {
  const double scale = page_width / width_of(band);
  double left = 0;
  for (const auto& [order, column] : band) {
    const double width = column.width() * scale;
    const double margin = std::min(2 * kGap, (width - column.width()) / 2);
    spread(column.top, left + margin, width - 2 * margin);
    spread(column.below, left + margin, width - 2 * margin);
    left += width;
  }
}

}  // namespace

void lay_out(FabricMap& map) {
  std::map<int, Band> bands;
  for (FabricMap::Box& box : map.boxes) {
    BoxColumn& column = bands[std::max(box.row, 1)][box.column];
    (box.row == 0 ? column.below : column.top).push_back(&box);
  }
  map.width = kPageWidth;
  for (const auto& [row, band] : bands) {
    size_boxes(band);
    map.width = std::max(map.width, width_of(band));
  }
  for (const auto& [row, band] : bands) place(band, map.width);
}

}  // namespace ibwhy::report

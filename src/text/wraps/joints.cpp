#include "text/wraps/joints.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <unordered_set>

#include "text/clean/log_prefixes.hpp"
#include "text/wraps/line_starts.hpp"

namespace ibwhy::text {
namespace {

constexpr std::size_t kNarrowest = 20;
constexpr std::size_t kWidest = 1000;     // more than any screen shows
constexpr std::size_t kLongWord = 12;     // wrapping between words leaves a row up to about so much short
constexpr std::size_t kContext = 600;     // bytes on either side of a seam, which hold any one message
constexpr std::size_t kMostWeighed = 64;  // seams of one stretch, each unlike the others
constexpr int kProof = 3;                 // points, which the seams of a stretch add up to
constexpr std::size_t kMostMailRows = 2;  // on either side of a line, which may hold more of its message

int points_for(Look look) { return look == Look::InsideLine ? 2 : static_cast<int>(look == Look::InsideWord); }

int points_for(Sign sign) {
  switch (sign) {
    case Sign::ReadsWorse:
    case Sign::ReadsWorseNearby: return -kProof - 1;
    case Sign::PartsWords:
    case Sign::StartsMessage: return -2;
    case Sign::None: return 0;
    case Sign::ReadsFurther: return 1;
    case Sign::MendsWord: return 2;
    case Sign::ReadsBetter: return 2 * kProof;
  }
  return 0;
}

bool forbids_joining(Sign sign) { return sign == Sign::ReadsWorse || sign == Sign::PartsWords; }

// Rows from `begin` up to `end`, none longer than `width`.
struct Stretch {
  std::size_t width = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<std::size_t> seams;  // its full rows
  std::size_t indent = 0;          // that was added to each row after wrapping
};

// The widest first.
std::vector<Stretch> stretches_in(const std::vector<std::size_t>& lengths) {
  std::vector<Stretch> open;
  std::vector<Stretch> closed;
  for (std::size_t row = 0; row <= lengths.size(); ++row) {
    const std::size_t length = row < lengths.size() ? lengths[row] : SIZE_MAX;
    if (length < kNarrowest) continue;
    for (; !open.empty() && open.back().width < length; open.pop_back()) {
      closed.push_back(std::move(open.back()));
      closed.back().end = row;
    }
    if (open.empty() || open.back().width > length)
      open.push_back({.width = length, .begin = open.empty() ? 0 : open.back().seams.back() + 1});
    open.back().seams.push_back(row);
  }
  std::ranges::stable_sort(closed, std::greater(), &Stretch::width);
  return closed;
}

class JointFinder {
 public:
  JointFinder(std::span<const Row> rows, const FitOf& fit_of, int needed_points)
      : rows_(rows), starts_(rows), judge_(rows, fit_of), needed_points_(needed_points), joints_(rows.size()) {}

  void search(Ruler ruler, Widths& widths) {
    lengths_.clear();
    for (const Row& row : rows_) lengths_.push_back(length_of(row, ruler));
    std::vector<Stretch> doubtful;
    const Widths known = widths;
    for (Stretch& stretch : stretches_in(lengths_)) {
      if (!keep_possible_seams(stretch)) continue;
      const int points = known.contains(stretch.width) ? needed_points_ : points_of(stretch);
      if (points >= needed_points_) {
        widths.insert(stretch.width);
        join(stretch);
      } else if (points >= 0) {
        doubtful.push_back(std::move(stretch));
      }
    }
    // Longer lines of prose may stand between the pastes from one terminal.
    for (const Stretch& stretch : doubtful) {
      if (widths.contains(stretch.width)) join(stretch);
    }
  }

  Joints take() { return std::move(joints_); }

 private:
  bool may_go_on(std::size_t row) { return row + 1 < rows_.size() && !starts_.starts_line(row + 1); }

  // Returns whether any is left.
  bool keep_possible_seams(Stretch& stretch) {
    if (stretch.width > kWidest) return false;
    std::erase_if(stretch.seams,
                  [&](std::size_t row) { return joints_[row] || row + 1 >= stretch.end || !may_go_on(row); });
    drop_quoted_starts(stretch);
    if (stretch.seams.empty()) return false;
    stretch.indent = indent_of(stretch);
    return rows_[stretch.seams.front()].bytes.size() >= stretch.indent + kNarrowest;  // else it is mostly tabs
  }

  // If the text was quoted first and wrapped afterwards, only the first row of each line has all the marks.
  void drop_quoted_starts(Stretch& stretch) const {
    const auto loses_marks = [&](std::size_t row) { return rows_[row + 1].quoting < rows_[row].quoting; };
    std::size_t outer = SIZE_MAX;
    for (const std::size_t row : stretch.seams) {
      if (loses_marks(row)) outer = std::min(outer, rows_[row + 1].quoting);
    }
    const auto has_marks = [&](std::size_t row) {
      return rows_[row + 1].quoting > outer && rows_[row].quoting > outer;
    };
    if (std::ranges::count_if(stretch.seams, loses_marks) >= std::ranges::count_if(stretch.seams, has_marks))
      std::erase_if(stretch.seams, has_marks);
  }

  std::size_t shared_quoting(std::size_t row) const {
    return rows_[row + 1].quoting > 0 ? std::min(rows_[row].quoting, rows_[row + 1].quoting) : 0;
  }

  std::size_t blanks_after_quoting(std::size_t row, std::size_t quoting) const {
    return rows_[row].bytes.find_first_not_of(" \t", quoting) - quoting;
  }

  // The blanks that start both rows of every seam. A stray row of prose with none does not count.
  std::size_t indent_of(const Stretch& stretch) const {
    std::map<std::size_t, std::size_t> counts;
    for (const std::size_t row : stretch.seams) {
      const std::size_t quoting = shared_quoting(row);
      ++counts[std::min(blanks_after_quoting(row, quoting), blanks_after_quoting(row + 1, quoting))];
    }
    if (2 * counts[0] < stretch.seams.size()) counts.erase(0);
    return counts.begin()->first;
  }

  std::size_t margin_below(std::size_t row, const Stretch& stretch) const {
    const std::size_t quoting = shared_quoting(row);
    return quoting + std::min(stretch.indent, blanks_after_quoting(row + 1, quoting));
  }

  std::string_view rest_below(std::size_t row, const Stretch& stretch) const {
    return rows_[row + 1].bytes.substr(margin_below(row, stretch));
  }

  bool is_full(std::size_t row, const Stretch& stretch) { return lengths_[row] == stretch.width && may_go_on(row); }

  // Whether the row may hold more of the message above it, as when mail has wrapped that.
  bool may_continue_message(std::size_t row) const {
    return row > 0 && row < rows_.size() && !rows_[row].is_empty() && !rows_[row - 1].is_empty() &&
           !starts_unmistakable_log_prefix(rows_[row].words());
  }

  std::string joined_rows(std::size_t first, std::size_t last, std::string_view start, const Stretch& stretch) {
    std::string text(start);
    for (std::size_t row = first; row < last; ++row)
      text += is_full(row, stretch) ? std::string(rest_below(row, stretch)) : '\n' + std::string(rows_[row + 1].bytes);
    return text;
  }

  std::string given_rows(std::size_t first, std::size_t last, std::string_view start) const {
    std::string text(start);
    for (std::size_t row = first + 1; row <= last; ++row) text.append("\n").append(rows_[row].bytes);
    return text;
  }

  Sign sign_at(std::size_t row, const Stretch& stretch) {
    const std::size_t reach = 1 + (kContext / stretch.width);
    std::size_t first = row;
    std::size_t last = row + 1;
    for (std::size_t lines = 0; first > stretch.begin && row - first < reach && may_continue_message(first); --first) {
      if (!is_full(first - 1, stretch) && lines++ == kMostMailRows) break;
    }
    for (std::size_t lines = 0; last + 1 < stretch.end && last - row < reach && may_continue_message(last + 1);
         ++last) {
      if (!is_full(last, stretch) && lines++ == kMostMailRows) break;
    }
    return judge_.sign_at({.before = joined_rows(first, row, rows_[first].bytes, stretch),
                           .after = joined_rows(row + 1, last, rest_below(row, stretch), stretch),
                           .given_before = given_rows(first, row, rows_[first].bytes),
                           .given_after = given_rows(row + 1, last, rest_below(row, stretch))});
  }

  // The next row's first word would not have fitted.
  bool is_wrapped_between_words(std::size_t row, const Stretch& stretch) {
    const std::size_t length = lengths_[row];
    if (length + kLongWord < stretch.width || length + 1 >= stretch.width || !may_go_on(row)) return false;
    const std::string_view word = Cursor(rows_[row + 1].words()).take_word();
    return length + 1 + word.size() > stretch.width && !is_upper(word.front());
  }

  // As the rows of a table are.
  bool is_whole_above_full_row(std::size_t row, const Stretch& stretch) {
    return row + 1 < stretch.end && lengths_[row] == stretch.width && lengths_[row + 1] == stretch.width &&
           !may_go_on(row);
  }

  int points_of(const Stretch& stretch) {
    int points = stretch.begin == 0 && stretch.end == rows_.size() ? 1 : 0;  // no row at all is longer
    std::unordered_set<std::string> shapes;
    std::size_t end = stretch.end;
    for (const std::size_t row : stretch.seams) {
      if (!shapes.insert(shape_of(rows_[row].bytes) + shape_of(rest_below(row, stretch).substr(0, 1))).second) continue;
      points += points_for(sign_at(row, stretch)) + points_for(look_of(rows_[row].bytes, rest_below(row, stretch)));
      if (shapes.size() < kMostWeighed) continue;
      end = row;
      break;
    }
    for (std::size_t row = stretch.begin; row < end && points >= 0; ++row) {
      const bool speaks_against = is_wrapped_between_words(row, stretch) || is_whole_above_full_row(row, stretch);
      if (speaks_against && shapes.insert(shape_of(rows_[row].bytes)).second) --points;
    }
    return points;
  }

  void join(const Stretch& stretch) {
    for (const std::size_t row : stretch.seams) {
      if (!judge_.can_read() || !forbids_joining(sign_at(row, stretch))) joints_[row] = {margin_below(row, stretch)};
    }
    if (std::ranges::any_of(stretch.seams, [&](std::size_t row) { return rows_[row].bytes.ends_with(' '); })) return;
    for (std::size_t row = stretch.begin; row < stretch.end; ++row) {
      if (lengths_[row] + 1 == stretch.width && !joints_[row] && may_go_on(row))
        joints_[row] = {.margin = margin_below(row, stretch), .has_lost_blank = true};
    }
  }

  std::span<const Row> rows_;
  LineStarts starts_;
  SeamJudge judge_;
  int needed_points_;
  std::vector<std::size_t> lengths_;  // by the ruler in hand
  Joints joints_;
};

}  // namespace

Joints find_joints(std::span<const Row> rows, std::span<const Ruler> rulers, const FitOf& fit_of, Proof proof,
                   Widths& widths) {
  JointFinder finder(rows, fit_of, proof == Proof::Strong ? 2 * kProof : kProof);
  for (const Ruler ruler : rulers) finder.search(ruler, widths);
  return finder.take();
}

}  // namespace ibwhy::text

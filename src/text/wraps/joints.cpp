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
constexpr std::size_t kLongWord = 12;     // wrapping between words leaves a row up to about so much short
constexpr std::size_t kContext = 600;     // bytes on either side of a seam, which hold any one message
constexpr std::size_t kMostWeighed = 64;  // seams of one stretch, each unlike the others
constexpr int kProof = 3;                 // points, which the seams of a stretch add up to
constexpr std::size_t kMostMailRows = 2;  // on either side of a line, which may hold more of its message

int points_for(Look look) { return look == Look::InsideLine ? 2 : static_cast<int>(look == Look::InsideWord); }

int points_for(Sign sign) {
  switch (sign) {
    case Sign::ReadsWorse: return -2 * kProof;
    case Sign::PartsWords:
    case Sign::StartsMessage: return -2;
    case Sign::None: return 0;
    case Sign::ReadsFurther: return 1;
    case Sign::MendsWord: return 2;
    case Sign::ReadsBetter: return 2 * kProof;
  }
  return 0;
}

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
  JointFinder(std::span<const Row> rows, const FitOf& fit_of)
      : rows_(rows), starts_(rows), judge_(rows, fit_of), joints_(rows.size()) {}

  void search(Ruler ruler, Widths& widths) {
    lengths_.clear();
    for (const Row& row : rows_) lengths_.push_back(length_of(row, ruler));
    std::vector<std::pair<Stretch, int>> doubtful;
    const Widths known = widths;
    for (Stretch& stretch : stretches_in(lengths_)) {
      std::erase_if(stretch.seams, [&](std::size_t row) { return joints_[row] || !may_go_on(row); });
      drop_quoted_starts(stretch);
      if (stretch.seams.empty()) continue;
      stretch.indent = indent_of(stretch);
      if (rows_[stretch.seams.front()].bytes.size() < stretch.indent + kNarrowest) continue;  // it is mostly tabs
      const int points = known.contains(stretch.width) ? kProof : points_of(stretch);
      if (points >= kProof) {
        widths.insert(stretch.width);
        join(stretch);
      } else if (points >= 0) {
        doubtful.emplace_back(std::move(stretch), points);
      }
    }
    // Longer lines of prose may stand between the pastes from one terminal.
    for (const auto& [stretch, points] : doubtful) {
      if (widths.contains(stretch.width)) join(stretch);
    }
  }

  Joints take() { return std::move(joints_); }

 private:
  bool may_go_on(std::size_t row) { return row + 1 < rows_.size() && !starts_.starts_line(row + 1); }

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

  std::string text_below(std::size_t row, const Stretch& stretch) const {
    return (lengths_[row] == stretch.width ? "" : " ") + std::string(rest_below(row, stretch));
  }

  Sign sign_at(std::size_t row, const Stretch& stretch) {
    std::size_t first = row;
    while (first > stretch.begin && (row - first) * stretch.width < kContext &&
           lengths_[first - 1] + kLongWord >= stretch.width && may_go_on(first - 1)) {
      --first;
    }
    const std::string earlier = text_before(first);
    std::string before(rows_[first].bytes);
    for (; first < row; ++first) before += text_below(first, stretch);
    before.erase(0, before.size() - std::min(before.size(), 2 * kContext));
    return judge_.sign_at(
        {earlier, before, rest_below(row, stretch).substr(0, kContext), text_after(row + 1, stretch)});
  }

  bool may_continue_message(std::size_t row) const {
    return row > 0 && row < rows_.size() && !rows_[row].is_empty() && !rows_[row - 1].is_empty() &&
           !starts_unmistakable_log_prefix(rows_[row].words());
  }

  std::string text_before(std::size_t row) const {
    std::string text;
    for (std::size_t rows = 0; rows < kMostMailRows && may_continue_message(row); ++rows)
      text.insert(0, std::string(rows_[--row].words().substr(0, kContext)) + " ");
    return text;
  }

  std::string text_after(std::size_t row, const Stretch& stretch) {
    std::string text;
    for (std::size_t rows = 0; text.size() < kContext && may_continue_message(row + 1); ++row) {
      const bool is_joined = lengths_[row] == stretch.width && may_go_on(row);
      if (!is_joined && rows++ == kMostMailRows) break;
      text.append(is_joined ? "" : " ").append(is_joined ? rest_below(row, stretch) : rows_[row + 1].words());
    }
    return text.substr(0, kContext);
  }

  // The next row's first word would not have fitted.
  bool is_wrapped_between_words(std::size_t row, const Stretch& stretch) {
    const std::size_t length = lengths_[row];
    if (length + kLongWord < stretch.width || length + 1 >= stretch.width || !may_go_on(row)) return false;
    const std::string_view word = Cursor(rows_[row + 1].words()).take_word();
    return length + 1 + word.size() > stretch.width && !is_upper(word.front());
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
      if (is_wrapped_between_words(row, stretch) && shapes.insert(shape_of(rows_[row].bytes)).second) --points;
    }
    return points;
  }

  void join(const Stretch& stretch) {
    for (const std::size_t row : stretch.seams) {
      if (!judge_.can_read() || sign_at(row, stretch) > Sign::PartsWords) joints_[row] = {margin_below(row, stretch)};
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
  std::vector<std::size_t> lengths_;  // by the ruler in hand
  Joints joints_;
};

}  // namespace

Joints find_joints(std::span<const Row> rows, std::span<const Ruler> rulers, const FitOf& fit_of, Widths& widths) {
  JointFinder finder(rows, fit_of);
  for (const Ruler ruler : rulers) finder.search(ruler, widths);
  return finder.take();
}

}  // namespace ibwhy::text

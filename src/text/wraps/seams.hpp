// A seam is where a row ends and the next may go on with the same line. This weighs one seam by itself.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "text/lines.hpp"
#include "text/wraps/rows.hpp"

namespace ibwhy::text {

using FitOf = std::function<Fit(std::string_view)>;

// What speaks for joining two rows with nothing in between.
enum class Sign : std::uint8_t {
  ReadsWorse,        // a message, or a value in it, is known only with the rows apart
  ReadsWorseNearby,  // the rows around it read better with none of them joined
  PartsWords,        // the text has the words on either side elsewhere, and not what they make together
  StartsMessage,     // the next row is a known message by itself
  None,              // nothing either way
  ReadsFurther,      // a value in a known message grows
  MendsWord,         // the text has the joined word elsewhere
  ReadsBetter,       // only so is a message known, or a value in it
};

// The text on either side of a seam.
struct Seam {
  std::string before;        // a few lines, up to the end of the row, with the other seams joined
  std::string after;         // likewise, from the start of the next row
  std::string given_before;  // the same two with no seam joined
  std::string given_after;
};

enum class Look : std::uint8_t {
  Anything,
  InsideWord,  // or between two, where mail has wrapped the line
  InsideLine,  // no line starts or ends so, wrapped by mail or not
};

Look look_of(std::string_view before, std::string_view after);

class SeamJudge {
 public:
  // `fit_of` may be empty.
  SeamJudge(std::span<const Row> rows, FitOf fit_of) : rows_(rows), fit_of_(std::move(fit_of)) {}

  Sign sign_at(const Seam& seam);
  bool can_read() const { return static_cast<bool>(fit_of_); }

 private:
  Sign sign_by_reading(const Seam& seam);
  bool is_real_gain(const Seam& seam, const Fit& joined, const Fit& apart) const;
  Sign compare_readings(const Seam& seam) const;
  Sign sign_by_words(std::string_view before, std::string_view after);
  void learn_words();

  std::span<const Row> rows_;
  FitOf fit_of_;
  std::unordered_map<std::string, Sign> readings_;  // by the shape of the text around the seam
  std::unordered_set<std::string_view> words_;
  bool has_learned_words_ = false;
};

}  // namespace ibwhy::text

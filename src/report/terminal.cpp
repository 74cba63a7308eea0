#include "report/terminal.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "report/escape.hpp"

namespace ibwhy::report {
namespace {

// Longer lines are hard to read, and shorter ones leave no room beside the labels.
constexpr int kWidest = 120;
constexpr int kNarrowest = 40;

constexpr std::array<std::string_view, 8> kInkCodes{"", "1", "2", "36", "1;32", "1;33", "1;31", "1;35"};

}  // namespace

Terminal::Terminal(const Style& style, std::ostream& out)
    : out_(out),
      has_colour_(style.has_colour),
      width_(style.width <= 0 ? 0 : static_cast<std::size_t>(std::clamp(style.width, kNarrowest, kWidest))) {}

void Terminal::line(const std::vector<Span>& spans) {
  for (const Span& span : spans) write(plain(span.text), span.ink);
  out_ << '\n';
}

void Terminal::paragraph(const Span& lead, const std::vector<Span>& body, std::size_t hang) {
  const std::string lead_text = plain(lead.text);
  const std::size_t margin = columns(lead_text);
  write(lead_text, lead.ink);
  std::size_t column = margin;
  bool is_first_word = true;
  for (const Span& span : body) {
    const std::string text = plain(span.text);
    std::string run;
    for (const std::string_view word : split_words(text)) {
      if (!is_first_word && !fits(column + 1 + columns(word))) {
        write(run, span.ink);
        run.clear();
        column = margin + hang;
        out_ << '\n' << std::string(column, ' ');
      } else if (!is_first_word) {
        run += ' ';
        ++column;
      }
      run += word;
      column += columns(word);
      is_first_word = false;
    }
    write(run, span.ink);
  }
  out_ << '\n';
}

void Terminal::write(std::string_view plain_text, Ink ink) {
  if (!has_colour_ || ink == Ink::Plain || trim(plain_text).empty()) {
    out_ << plain_text;
  } else {
    out_ << "\033[" << kInkCodes.at(static_cast<std::size_t>(ink)) << 'm' << plain_text << "\033[0m";
  }
}

std::string padded(std::string_view text, std::size_t width) {
  return std::string(text).append(width - std::min(width, columns(text)), ' ');
}

std::vector<std::string> aligned(std::vector<std::vector<std::string>> rows) {
  constexpr std::size_t kWidestColumn = 72;  // one huge cell must not widen every row
  std::vector<std::size_t> widths;
  for (auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = plain(row[column]);
      widths[column] = std::max(widths[column], std::min(columns(row[column]), kWidestColumn));
    }
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (widths[column] > 0) line += padded(row[column], widths[column]) + "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

}  // namespace ibwhy::report

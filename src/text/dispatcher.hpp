#pragma once

#include <algorithm>
#include <cctype>
#include <span>
#include <string>
#include <vector>

#include "text/clean/line_cleaner.hpp"
#include "text/lines.hpp"
#include "text/read_ahead.hpp"
#include "text/search/anchor_filter.hpp"

namespace ibwhy::text {

inline constexpr Audience kEveryone = ~Audience{0};

// Cleans the lines that it is given, and hands each to the consumers that want it.
class Dispatcher {
 public:
  Dispatcher(std::span<LineConsumer* const> consumers, std::string_view start_of_input)
      : consumers_(consumers), cleaner_(start_of_input, [this](Line& line) { deliver(line); }) {}

  LineCleaner& cleaner() { return cleaner_; }
  std::span<LineConsumer* const> consumers() const { return consumers_; }

  std::vector<Anchor> anchors() const {
    std::vector<Anchor> anchors;
    for (std::string& word : LineCleaner::anchors()) anchors.push_back({std::move(word), bit_of(consumers_.size())});
    for (std::size_t consumer = 0; consumer < consumers_.size(); ++consumer) {
      const std::vector<std::string> chatter = consumers_[consumer]->chatter();
      const std::vector<std::string> first_words = consumers_[consumer]->first_words();
      for (const std::string& word : consumers_[consumer]->anchors()) {
        const bool is_first = std::ranges::find(first_words, word) != first_words.end();
        add_anchor({word, bit_of(consumer), exceptions_to(word, chatter), is_first}, anchors);
      }
    }
    cleaner_.records().add_spellings(anchors);
    return anchors;
  }

  bool wants_next_line() const {
    return cleaner_.needs_next_line() || std::any_of(consumers_.begin(), consumers_.end(),
                                                     [](const LineConsumer* one) { return one->is_in_block(); });
  }

  bool is_rest_refused() const { return std::ranges::any_of(consumers_, &LineConsumer::has_refused_rest); }

  void feed(const RawLine& raw, Audience audience) {
    move_to(raw.number);
    audience_ = cleaner_.needs_next_line() ? audience_ | audience : audience;
    cleaner_.feed(raw);
  }

  // Returns false if the lines before it have a say in how it is cleaned. It must then be fed.
  bool take(ReadyLine& ready, std::uint64_t number, Audience audience) {
    move_to(number);
    if (!cleaner_.is_at_rest()) return false;
    audience_ = audience;
    ready.line.number = number;
    ready.line.prompt = cleaner_.prompt();
    deliver(ready.line, &ready);
    return true;
  }

 private:
  void move_to(std::uint64_t number) {
    if (number > last_number_ + 1) {
      cleaner_.flush();
      has_missed_ = kEveryone;
    }
    last_number_ = number;
  }

  // Two letters alone would take the filter more entries than a hundred longer words, and slow it by a fifth.
  static void add_anchor(const Anchor& anchor, std::vector<Anchor>& anchors) {
    const auto is_letter = [](unsigned char byte) { return std::isalpha(byte) != 0; };
    if (anchor.word.size() != 2 || !std::ranges::all_of(anchor.word, is_letter)) return anchors.push_back(anchor);
    for (const char space : {' ', '\t'}) anchors.emplace_back(anchor).word += space;
  }

  static std::vector<Anchor::Exception> exceptions_to(const std::string& word,
                                                      const std::vector<std::string>& chatter) {
    std::vector<Anchor::Exception> exceptions;
    for (const std::string& phrase : chatter) {
      if (const std::size_t lead = phrase.find(word); lead != std::string::npos) exceptions.push_back({phrase, lead});
    }
    return exceptions;
  }

  void deliver(Line& line, const ReadyLine* ready = nullptr) {
    for (std::size_t consumer = 0; consumer < consumers_.size(); ++consumer) {
      const Audience bit = bit_of(consumer);
      if ((audience_ & bit) == 0 && !consumers_[consumer]->is_in_block()) {
        has_missed_ |= bit;
        continue;
      }
      line.follows_unseen_lines = (has_missed_ & bit) != 0;
      has_missed_ &= ~bit;
      if (ready != nullptr && (ready->prepared_for & bit) != 0) {
        ready->preparers[consumer]->consume(line, ready->place);
      } else {
        consumers_[consumer]->consume(line);
      }
    }
  }

  std::span<LineConsumer* const> consumers_;
  LineCleaner cleaner_;
  Audience audience_ = kEveryone;
  Audience has_missed_ = 0;
  std::uint64_t last_number_ = 0;
};

}  // namespace ibwhy::text

// Finds the catalog's messages in the lines of one input. For each passage, the first of these that fits settles it:
//   1. Signatures that match in its head give messages. In a long line there may be several.
//   2. It is a later line of an open message.
//   3. A fallback signature matches.
//   4. A producer knows it for one of its own, and it reads like a failure: that is an unknown failure.
// A match that starts after the head waits for the passage of its own line.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "logs/fit.hpp"
#include "logs/message.hpp"
#include "logs/open_messages.hpp"
#include "logs/passages.hpp"
#include "logs/signature_index.hpp"
#include "text/clean/quoted_commands.hpp"
#include "text/lines.hpp"

namespace ibwhy::logs {

class MessageFinder final : public text::LineConsumer {
 public:
  MessageFinder(SignatureIndex& index, std::unique_ptr<MessageSink> sink);

  const std::vector<std::string>& anchors() const override { return anchors_; }
  void consume(const text::Line& line) override;
  bool is_in_block() const override { return (queue_.holds_anchor() || !open_.empty()) && !sink_->is_full(); }
  void finish() override;
  bool has_recognised_input() const override { return is_recognised_ || commands_.has_seen_record(); }
  text::Fit fit(std::string_view text) override { return fit_to_signatures(text, index_); }

 private:
  struct SignatureMatch {
    const knowledge::Signature* signature = nullptr;
    Match match;
  };

  // Whether the input is a log at all, which tells a quiet log from a file of no known kind.
  void recognise(const text::Line& line);
  void read(const Passage& passage);
  void watch_for_boot(const QueuedLine& line);
  void collect_matches(const knowledge::Signature& signature, const Passage& passage);
  // A fallback yields to any other match in an ordinary line, and to one that it overlaps in a long line.
  bool is_claimed(const Match& match, const Passage& passage) const;
  void report_head_matches(const Passage& passage);
  void fill_message(const SignatureMatch& found, const Passage& passage);
  void report_unknown_failure(const Passage& passage, const SignatureIndex::Candidates& candidates);

  SignatureIndex& index_;
  std::vector<std::string> anchors_;
  std::unique_ptr<MessageSink> sink_;
  text::QuotedCommands commands_;
  PassageQueue queue_;
  OpenMessages open_;
  std::map<std::string, double, std::less<>> uptimes_;  // by host
  bool is_recognised_ = false;
  int stamped_lines_ = 0;

  // For the passage in hand.
  std::vector<SignatureMatch> head_matches_;
  std::size_t first_match_after_head_ = 0;  // where it starts
  Message message_;
};

}  // namespace ibwhy::logs

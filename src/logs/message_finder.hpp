// Finds the catalog's messages in the lines of one input.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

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

 private:
  struct Found {
    const knowledge::Signature* signature = nullptr;
    Match match;
  };

  void recognise(const text::Line& line);
  void read(const Passage& passage);
  void watch_for_boot(const QueuedLine& line);
  void find(const knowledge::Signature& signature, const Passage& passage);
  bool is_taken(const Match& match, const Passage& passage) const;
  void report_found(const Passage& passage);
  void fill_message(const Found& found, const Passage& passage);
  void report_unknown_failure(const Passage& passage, const SignatureIndex::Candidates& candidates);

  SignatureIndex& index_;
  std::vector<std::string> anchors_;
  std::unique_ptr<MessageSink> sink_;
  text::QuotedCommands commands_;
  PassageQueue queue_;
  OpenMessages open_;
  std::map<std::string, double, std::less<>> uptimes_;  // by host
  bool is_recognised_ = false;
  int prefixed_lines_ = 0;

  // For the passage in hand.
  std::vector<Found> found_;     // those that start in its head
  std::size_t later_begin_ = 0;  // of the first match that starts after its head
  Message message_;
};

}  // namespace ibwhy::logs

// Log lines become observations, by signature. Each line comes from `text` with its prefix taken off, and then passes:
//
//   PassageQueue          Holds it back until the lines that may continue it are known, and joins them to a passage.
//   SignatureIndex        Picks the few signatures whose anchors the passage holds.
//   search                Finds each one's matches, leaving out text that a match from an earlier line has claimed.
//   PassageMatcher        Drives those two steps. In a large input it works ahead on every core, on each line alone.
//   MessageFinder         Makes a message of each match that starts in the line itself.
//   OpenMessages          Keeps a message with `follow` patterns until its later lines have added their fields.
//   ObservationCollector  Notes addresses, boots and unknown failures.
//   MessageStore          Folds repeats, thins out what a long log has too much of, and makes observations.
//
// docs/signatures.md follows an example through them.
#pragma once

#include <memory>
#include <string>

#include "knowledge/catalog.hpp"
#include "model/evidence.hpp"
#include "text/lines.hpp"

namespace ibwhy::logs {

// One for a whole run: it keeps compiled patterns from input to input.
class LogReader {
 public:
  // Messages outside the window are passed over.
  LogReader(const knowledge::Catalog& catalog, Window window);
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;
  ~LogReader();

  // Reads one input. `default_host` is for lines that name none, as in this machine's own kernel log.
  std::unique_ptr<text::LineConsumer> make_consumer(const std::string& source, const std::string& default_host,
                                                    Evidence& evidence);
  // Those of all inputs since the last call. Past a limit, what one input holds decides what is kept of another.
  void add_observations_to(Evidence& evidence);

  struct Shared;

 private:
  std::unique_ptr<Shared> shared_;
};

}  // namespace ibwhy::logs

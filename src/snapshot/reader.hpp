#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "input/stream.hpp"
#include "model/evidence.hpp"
#include "snapshot/slots.hpp"
#include "snapshot/snapshot.hpp"

namespace ibwhy::snapshot {

// Adds the snapshots of one input to a Case.
class SnapshotReader {
 public:
  SnapshotReader(Case& into, SavedGaps saved_gaps) : into_(into), saved_gaps_(saved_gaps) {}

  // Their sources will cite `carrier`. `host` is the one that sent them, if a prefix says so. Gaps bear the stream's
  // name.
  void read(input::Stream& stream, const std::string& carrier, std::string_view host = {});
  void add_gap(std::string gap);
  bool is_past_limit() const;

  void note_other_text() { has_other_text_ = true; }
  bool has_other_text() const { return has_other_text_; }
  // Only at the end of the input is it known whether its snapshots are hearsay.
  void finish();

 private:
  struct Delivery {
    Case read;
    std::string carrier;
  };

  void keep(Delivery delivery, std::string_view host);

  Case& into_;
  SavedGaps saved_gaps_;
  SlotContext context_;
  std::deque<Delivery> deliveries_;
  bool has_other_text_ = false;
};

}  // namespace ibwhy::snapshot

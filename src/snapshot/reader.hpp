#pragma once

#include <deque>
#include <string>

#include "input/stream.hpp"
#include "model/evidence.hpp"
#include "snapshot/slots.hpp"
#include "snapshot/snapshot.hpp"

namespace ibwhy::snapshot {

// Where snapshots were read, and who sent them if a prefix says so.
struct Arrival {
  Source place;
  std::string host;
  std::string task;
};

// Adds the snapshots of one input to a Case.
class SnapshotReader {
 public:
  SnapshotReader(Case& into, SavedGaps saved_gaps) : into_(into), saved_gaps_(saved_gaps) {}

  // Their sources will cite the place of their arrival.
  void read(input::Stream& stream, const Arrival& arrival);
  void add_gap(Gap gap, const Arrival& arrival);
  bool is_past_limit() const;

  void note_other_text() { has_other_text_ = true; }
  bool has_other_text() const { return has_other_text_; }
  // Only at the end of the input is it known whether its snapshots are hearsay.
  void finish();

 private:
  struct Delivery {
    Case read;
    Source carrier;
  };

  void keep(Case read, const Arrival& arrival);

  Case& into_;
  SavedGaps saved_gaps_;
  SlotContext context_;
  std::deque<Delivery> deliveries_;
  bool has_other_text_ = false;
};

}  // namespace ibwhy::snapshot

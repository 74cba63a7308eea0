// A snapshot is a Case as versioned JSON, on one line.
#pragma once

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>

#include "input/stream.hpp"
#include "model/evidence.hpp"
#include "text/lines.hpp"

namespace ibwhy::snapshot {

void write_snapshot(const Case& saved, std::ostream& out);
// For views that have no time, so that of two saved pastes the later is believed.
void note_time_of_saving(Evidence& evidence, Moment time);

// Whether the stream starts with a snapshot. It only peeks.
bool starts_with_snapshot(input::Stream& stream);

// What becomes of the gaps of the run that saved a snapshot.
enum class SavedGaps : std::uint8_t { Keep, Drop };

// Adds the snapshots of a stream that starts with one to `into`, whose time becomes the newest of theirs. Each source
// in them gets the stream's name before it. Damage, or a version newer than this program's, is a gap in `into.now`.
// If the stream holds other text too, the snapshots are hearsay: they set no time and bring no aliases.
void read_snapshots(input::Stream& stream, Case& into, SavedGaps saved_gaps = SavedGaps::Keep);
// The same for snapshots among other lines, such as pdsh and srun deliver them.
std::unique_ptr<text::LineConsumer> make_snapshot_consumer(const std::string& source, Case& into,
                                                           SavedGaps saved_gaps = SavedGaps::Keep);

// Once all evidence is in: hearsay does not say what other evidence is to be compared with.
void drop_hearsay_comparisons(Case& a_case);

}  // namespace ibwhy::snapshot

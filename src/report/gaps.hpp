// Gaps as sentences. None is escaped yet.
#pragma once

#include <string>
#include <vector>

#include "model/gap.hpp"

namespace ibwhy::report {

std::string describe(const Gap& gap);

// Those that read differently: a snapshot of version 1 may hold, as a sentence, a gap that this run has too.
std::vector<const Gap*> distinct_gaps(const std::vector<Gap>& gaps);
std::vector<std::string> describe(const std::vector<Gap>& gaps);  // the distinct ones

// "cannot scan: " and the reason, without the advice. Empty unless the gap kept this machine from scanning.
std::string describe_scan_refusal(const Gap& gap);

// "mlx5_0 port 1"
std::string describe(const GapItem& item);

}  // namespace ibwhy::report

#include "model/counters.hpp"

#include <algorithm>

namespace ibwhy {

void Counters::set(Counter counter, std::uint64_t value) {
  read_.set(static_cast<std::size_t>(counter));
  std::erase_if(non_zero_, [&](const auto& entry) { return entry.first == counter; });
  if (value == 0) return;
  const std::pair entry{counter, value};
  non_zero_.insert(std::ranges::lower_bound(non_zero_, entry), entry);
}

std::optional<std::uint64_t> Counters::get(Counter counter) const {
  if (!read_[static_cast<std::size_t>(counter)]) return std::nullopt;
  for (const auto& [which, value] : non_zero_) {
    if (which == counter) return value;
  }
  return 0;
}

Aspects Counters::aspects() const {
  Aspects aspects;
  for (std::size_t index = 0; index < read_.size(); ++index)
    aspects.add_if(read_[index], quantity_of(static_cast<Counter>(index)).aspect);
  return aspects;
}

}  // namespace ibwhy

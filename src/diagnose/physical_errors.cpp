#include "diagnose/physical_errors.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace ibwhy::diagnose {

std::vector<join::Reading> physical_errors(const join::Port& port) {
  // A 64-bit counter cannot get this far by counting: firmware subtracted a larger value from a smaller.
  constexpr std::uint64_t kUnderflow = std::uint64_t{1} << 63U;
  std::vector<join::Reading> errors;
  if (!port.has_counted()) return errors;
  for (const Meaning meaning : {Meaning::Error, Meaning::ErrorBurst}) {
    for (int index = 0; index < kStandardCounterCount; ++index) {
      const auto counter = static_cast<Counter>(index);
      const auto reading = quantity_of(counter).meaning == meaning ? port.reading(counter) : std::nullopt;
      if (reading && reading->value > 0 && reading->value < kUnderflow) errors.push_back(*reading);
    }
  }
  return errors;
}

std::string describe(const std::vector<join::Reading>& errors) {
  std::vector<std::string> texts(errors.size());
  std::ranges::transform(errors, texts.begin(), [](const join::Reading& error) {
    return counted(error.value, quantity_of(error.counter).noun) + (error.is_saturated() ? " (counter full)" : "");
  });
  return listed(texts);
}

}  // namespace ibwhy::diagnose

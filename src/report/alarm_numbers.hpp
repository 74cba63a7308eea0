#pragma once

#include <vector>

#include "report/wording.hpp"

namespace ibwhy::report {

// Turns the findings that mark a part of the topology into the number that a page shows. Zero stands for no alarm.
class AlarmNumbers {
 public:
  explicit AlarmNumbers(const Report& report) : alarms_(alarms_of(report)), numbers_(report.findings.size()) {
    for (const Numbered& alarm : alarms_) {
      numbers_[static_cast<std::size_t>(alarm.finding - report.findings.data())] = alarm.number;
    }
  }

  static std::size_t earlier(std::size_t one, std::size_t other) {
    return one == 0 || (other != 0 && other < one) ? other : one;
  }

  std::size_t first_of(const std::vector<std::size_t>& findings) const {
    std::size_t first = 0;
    for (const std::size_t finding : findings) first = earlier(first, numbers_.at(finding));
    return first;
  }

  std::string_view severity_of(std::size_t number) const {
    return number == 0 ? "" : to_string(alarms_.at(number - 1).finding->severity);
  }

 private:
  std::vector<Numbered> alarms_;
  std::vector<std::size_t> numbers_;
};

}  // namespace ibwhy::report

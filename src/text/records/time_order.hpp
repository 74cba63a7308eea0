// Dashboards export their newest record first. Messages of several lines need the order in which they were printed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "text/records/record.hpp"

namespace ibwhy::text {

// Tells from the times of records which way they run.
class TimeTrend {
 public:
  void add(const Record& record);
  // Nothing if the times do not tell.
  std::optional<bool> is_newest_first() const;
  // So far all records are of one whole second, and later ones may tell.
  bool is_too_coarse() const { return is_coarse_ && last_ && overall_.falls + overall_.rises == 0; }

 private:
  struct Steps {
    std::size_t rises = 0;
    std::size_t falls = 0;

    void add(double from, double to);
  };

  std::map<std::string, double> last_of_host_;
  std::optional<double> last_;
  Steps within_hosts_;
  Steps overall_;
  bool is_coarse_ = true;
};

// Holds records back, and hands them over oldest first. A long export is turned round a part at a time.
class TimeOrder {
 public:
  TimeOrder(RecordSink sink, bool expects_newest_first)
      : sink_(std::move(sink)), expects_newest_first_(expects_newest_first) {}

  bool is_empty() const { return held_.empty(); }
  void add(Record record);
  void flush() { release(held_.size()); }

 private:
  struct Held {
    Record record;
    double seconds = 0;  // its own time, or that of the record before it
    std::size_t bytes = 0;
  };

  std::size_t longest_pause() const;
  void release(std::size_t count);

  RecordSink sink_;
  bool expects_newest_first_;
  std::vector<Held> held_;
  std::size_t bytes_ = 0;
};

}  // namespace ibwhy::text

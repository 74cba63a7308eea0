#pragma once

#include "app/request.hpp"
#include "app/site.hpp"
#include "input/stream.hpp"
#include "knowledge/catalog.hpp"
#include "logs/log_reader.hpp"
#include "model/evidence.hpp"

namespace ibwhy::app {

// Builds up the case that one request calls for.
class Investigation {
 public:
  // Reads every file that the request names.
  Investigation(const Request& request, const Site& site, const knowledge::Catalog& catalog);

  // One more input, which is in memory.
  void read(input::Stream& stream);

  bool has_topology() const;

  // Each reads twice if an interval was asked for.
  void scan_fabric(const Settings& settings);
  void check_hosts();
  // Reads before and after the request's job, and returns the job's exit status.
  int watch_job();

  Case finish();

 private:
  // The first of two readings is only for its counters and error rates.
  enum class Pass : std::uint8_t { First, Final };

  bool scan(Pass pass, const Settings& settings, Evidence& evidence);
  // Keeps the first reading as Case::before and waits, or makes it the only one and returns false.
  bool wait_after(Evidence first, bool is_usable);

  const Request& request_;
  const Site& site_;
  const knowledge::Catalog& catalog_;
  logs::LogReader log_reader_;
  Case case_;
  bool is_live_ = false;
};

}  // namespace ibwhy::app

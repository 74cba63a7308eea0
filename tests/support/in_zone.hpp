#pragma once

#include <cstdlib>
#include <ctime>
#include <optional>
#include <string>

namespace ibwhy::test {

// Written as rules, so that no test needs the machine's zone files.
inline constexpr const char* kBerlin = "CET-1CEST,M3.5.0,M10.5.0/3";
inline constexpr const char* kLosAngeles = "PST8PDT,M3.2.0,M11.1.0";
inline constexpr const char* kAdelaide = "ACST-9:30ACDT,M10.1.0,M4.1.0/3";

// Sets this process's time zone for as long as it lives.
class InZone {
 public:
  explicit InZone(const char* zone) {
    if (const char* earlier = std::getenv("TZ")) earlier_ = earlier;
    set(zone);
  }
  InZone(const InZone&) = delete;
  InZone& operator=(const InZone&) = delete;
  ~InZone() { set(earlier_ ? earlier_->c_str() : nullptr); }

 private:
  static void set(const char* zone) {
    zone != nullptr ? ::setenv("TZ", zone, 1) : ::unsetenv("TZ");
    ::tzset();
  }

  std::optional<std::string> earlier_;
};

}  // namespace ibwhy::test

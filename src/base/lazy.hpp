#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace ibwhy {

// Made on first use, by whichever thread comes first.
template <typename Value>
class Lazy {
 public:
  template <typename Origin>
  const Value& of(const Origin& origin) const {
    if (!is_made_.load(std::memory_order_acquire)) make(origin);
    return *value_;
  }

 private:
  template <typename Origin>
  void make(const Origin& origin) const {
    std::call_once(once_, [&] { value_ = std::make_unique<Value>(origin); });
    is_made_.store(true, std::memory_order_release);
  }

  mutable std::atomic<bool> is_made_ = false;  // far cheaper to ask than `once_`
  mutable std::once_flag once_;
  mutable std::unique_ptr<Value> value_;
};

}  // namespace ibwhy

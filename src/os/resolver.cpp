#include "os/resolver.hpp"

#include <netdb.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

namespace ibwhy::os {
namespace {

constexpr std::size_t kThreads = 8;

struct Lookups {
  std::mutex mutex;
  std::condition_variable on_finished;
  std::vector<std::string> waiting;
  std::size_t unfinished = 0;
  std::vector<HostAlias> found;
};

void work(const std::shared_ptr<Lookups>& lookups, const Resolver& resolver) {
  std::unique_lock lock(lookups->mutex);
  while (!lookups->waiting.empty()) {
    const std::string address = std::move(lookups->waiting.back());
    lookups->waiting.pop_back();
    lock.unlock();
    const std::optional<std::string> name = resolver(address);
    lock.lock();
    if (name) lookups->found.push_back({address, *name});
    --lookups->unfinished;
    lookups->on_finished.notify_one();
  }
}

}  // namespace

std::optional<std::string> ask_system_resolver(const std::string& address) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST};
  addrinfo* parsed = nullptr;
  if (getaddrinfo(address.c_str(), nullptr, &hints, &parsed) != 0) return std::nullopt;
  std::array<char, NI_MAXHOST> name{};
  const int error = getnameinfo(parsed->ai_addr, parsed->ai_addrlen, name.data(), name.size(), nullptr, 0, NI_NAMEREQD);
  freeaddrinfo(parsed);
  return error == 0 ? std::optional<std::string>(name.data()) : std::nullopt;
}

std::vector<HostAlias> resolve_addresses(const std::vector<std::string>& addresses, const Resolver& resolver,
                                         std::chrono::milliseconds deadline) {
  const auto lookups = std::make_shared<Lookups>();
  lookups->waiting = addresses;
  lookups->unfinished = addresses.size();
  for (std::size_t count = 0; count < std::min(kThreads, addresses.size()); ++count) {
    std::thread(work, lookups, resolver).detach();
  }
  std::unique_lock lock(lookups->mutex);
  lookups->on_finished.wait_for(lock, deadline, [&] { return lookups->unfinished == 0; });
  lookups->waiting.clear();
  std::ranges::sort(lookups->found);
  return lookups->found;
}

}  // namespace ibwhy::os

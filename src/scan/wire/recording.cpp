#include "scan/wire/recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <istream>
#include <map>
#include <ostream>
#include <span>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "scan/wire/datagram.hpp"

namespace ibwhy::scan {
namespace {

constexpr std::string_view kFirstLine = "ibwhy recording 1";

// Leaves out what differs from run to run, and what is secret.
std::string to_hex(Mad mad, const Header& asked) {
  set_transaction(mad, 0);
  erase_keys(mad, asked);
  std::span<const std::uint8_t> bytes(mad);
  while (bytes.size() > 1 && bytes.back() == 0) bytes = bytes.first(bytes.size() - 1);
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string name_of_request(const Mad& mad, const Address& address) {
  return fmt::format("{:x}:{:x}:{}", address.lid, address.queue_pair, to_hex(mad, header_of(mad)));
}

class RecordingTransport : public Transport {
 public:
  RecordingTransport(std::unique_ptr<Transport> real, std::string heading, std::ostream& out, const void*& last_writer)
      : real_(std::move(real)), heading_(std::move(heading)), out_(out), last_writer_(last_writer) {}
  RecordingTransport(const RecordingTransport&) = delete;
  RecordingTransport& operator=(const RecordingTransport&) = delete;
  ~RecordingTransport() override { last_writer_ = nullptr; }

  Duration now() override { return real_->now(); }

  bool send(const Mad& mad, const Address& address, Duration timeout) override {
    const Header header = header_of(mad);
    pending_[header.transaction] = {header, name_of_request(mad, address)};
    return real_->send(mad, address, timeout);
  }

  bool receive(Arrival& arrival, Duration longest_wait) override {
    if (!real_->receive(arrival, longest_wait)) return false;
    const auto request = pending_.extract(header_of(arrival.mad).transaction);
    if (request.empty()) return true;
    if (std::exchange(last_writer_, this) != this) out_ << heading_ << '\n';
    const auto& [header, name] = request.mapped();
    out_ << name
         << (arrival.has_timed_out ? " 0 00" : fmt::format(" {:x} {}", arrival.size, to_hex(arrival.mad, header)))
         << '\n';
    return true;
  }

 private:
  std::unique_ptr<Transport> real_;
  std::string heading_;
  std::ostream& out_;
  const void*& last_writer_;  // several ports take turns in one file
  std::map<std::uint32_t, std::pair<Header, std::string>> pending_;
};

class RecordingAdapters : public Adapters {
 public:
  RecordingAdapters(Adapters& real, std::ostream& out) : real_(real), out_(out) { out_ << kFirstLine << '\n'; }

  std::vector<LocalPort> list_ports() override { return real_.list_ports(); }

  std::unique_ptr<Transport> open(const Outlet& outlet) override {
    std::vector<std::uint16_t> partitions = outlet.data.partitions;
    std::erase(partitions, 0);
    std::string heading =
        fmt::format("port {} {:x} {:x}", outlet.smps.device, outlet.smps.number, fmt::join(partitions, " "));
    return std::make_unique<RecordingTransport>(real_.open(outlet), std::move(heading), out_, last_writer_);
  }

 private:
  Adapters& real_;
  std::ostream& out_;
  const void* last_writer_ = nullptr;
};

using Exchanges = std::map<std::string, std::deque<Arrival>, std::less<>>;

class ReplayTransport : public Transport {
 public:
  explicit ReplayTransport(Exchanges exchanges) : exchanges_(std::move(exchanges)) {}

  Duration now() override { return now_; }

  // A request that is made more often than it was gets its last answer again.
  bool send(const Mad& mad, const Address& address, Duration /*timeout*/) override {
    Arrival arrival;
    if (const auto entry = exchanges_.find(name_of_request(mad, address)); entry != exchanges_.end()) {
      arrival = entry->second.front();
      if (entry->second.size() > 1) entry->second.pop_front();
    }
    if (arrival.size == 0) arrival = {mad, Header::kBytes, true};
    set_transaction(arrival.mad, header_of(mad).transaction);
    due_.push_back(arrival);
    return true;
  }

  bool receive(Arrival& arrival, Duration longest_wait) override {
    if (due_.empty()) {
      now_ += longest_wait;
      return false;
    }
    arrival = due_.front();
    due_.pop_front();
    return true;
  }

 private:
  Exchanges exchanges_;
  std::deque<Arrival> due_;
  Duration now_{};
};

class ReplayAdapters : public Adapters {
 public:
  explicit ReplayAdapters(std::istream& in) {
    std::string line;
    if (!std::getline(in, line) || trim(line) != kFirstLine) throw UserError("this is not a recording of a scan");
    while (std::getline(in, line)) {
      ++line_number_;
      const std::vector<std::string_view> words = split_words(line);
      if (words.size() >= 3 && words[0] == "port") {
        read_port(words);
      } else if (!words.empty()) {
        read_exchange(words);
      }
    }
  }

  std::vector<LocalPort> list_ports() override { return ports_; }

  std::unique_ptr<Transport> open(const Outlet& outlet) override {
    return std::make_unique<ReplayTransport>(exchanges_[outlet.smps.name()]);
  }

 private:
  void require(bool is_sound) const {
    if (!is_sound) throw UserError(fmt::format("line {} of the recording is damaged", line_number_));
  }

  std::uint16_t number(std::string_view hex, std::uint16_t most) const {
    const std::optional<std::uint64_t> value = parse_hex(hex);
    require(value && *value <= most);
    return static_cast<std::uint16_t>(*value);
  }

  void read_port(const std::vector<std::string_view>& words) {
    LocalPort port{.device = std::string(words[1]), .number = number(words[2], UINT8_MAX)};
    for (const std::string_view key : std::span(words).subspan(3)) port.partitions.push_back(number(key, UINT16_MAX));
    const auto [entry, is_new] = exchanges_.try_emplace(port.name());
    current_ = &entry->second;
    if (is_new) ports_.push_back(std::move(port));
  }

  void read_exchange(const std::vector<std::string_view>& words) {
    require(current_ != nullptr && words.size() == 3 && words[2].size() <= 2 * kMadBytes);
    Arrival arrival{.size = number(words[1], kMadBytes)};
    for (std::size_t at = 0; at < words[2].size(); at += 2) {
      arrival.mad[at / 2] = static_cast<std::uint8_t>(number(words[2].substr(at, 2), UINT8_MAX));
    }
    (*current_)[std::string(words[0])].push_back(arrival);
  }

  std::vector<LocalPort> ports_;
  std::map<std::string, Exchanges> exchanges_;
  Exchanges* current_ = nullptr;
  std::size_t line_number_ = 1;
};

}  // namespace

std::unique_ptr<Adapters> record_adapters(Adapters& adapters, std::ostream& out) {
  return std::make_unique<RecordingAdapters>(adapters, out);
}

std::unique_ptr<Adapters> replay_adapters(std::istream& in) { return std::make_unique<ReplayAdapters>(in); }

}  // namespace ibwhy::scan

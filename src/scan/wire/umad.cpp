// The real adapters, through libibumad. Agents are registered with no method mask, so they only ever get replies to
// their own requests and cannot get in a subnet manager's way.
#include <endian.h>
#include <infiniband/umad.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>

#include "model/gap_kinds.hpp"
#include "model/port_codes.hpp"
#include "scan/adapters.hpp"
#include "scan/cards.hpp"
#include "scan/wire/datagram.hpp"

namespace ibwhy::scan {
namespace {

constexpr std::uint32_t kSmpsDisabled = 0x400;

class OpenPort {
 public:
  explicit OpenPort(const LocalPort& port) : descriptor_(umad_open_port(port.device.c_str(), port.number)) {
    if (descriptor_ < 0) throw CannotScan(why_not_opened(port, descriptor_, errno));
  }
  OpenPort(const OpenPort&) = delete;
  OpenPort& operator=(const OpenPort&) = delete;
  ~OpenPort() { umad_close_port(descriptor_); }

  int descriptor() const { return descriptor_; }

  int agent_for(MadClass kind) {
    const auto [entry, is_new] = agents_.try_emplace(kind);
    if (is_new) entry->second = umad_register(descriptor_, static_cast<int>(kind), version_of(kind), 0, nullptr);
    return entry->second;
  }

 private:
  int descriptor_;
  std::map<MadClass, int> agents_;
};

// Management agents are members of the default partition, which need not be first in the table.
int default_partition_index(const std::vector<std::uint16_t>& partitions) {
  for (const std::uint16_t key : {0xffff, 0x7fff}) {
    const auto place = std::ranges::find(partitions, key);
    if (place != partitions.end()) return static_cast<int>(place - partitions.begin());
  }
  return 0;
}

int whole_milliseconds(Duration duration) {
  return static_cast<int>(std::max<std::int64_t>(1, std::chrono::ceil<std::chrono::milliseconds>(duration).count()));
}

class UmadTransport : public Transport {
 public:
  explicit UmadTransport(const Outlet& outlet)
      : smps_(outlet.smps), partition_index_(default_partition_index(outlet.data.partitions)) {
    if (outlet.data.device != outlet.smps.device) data_ = std::make_unique<OpenPort>(outlet.data);
    if (smps_.agent_for(MadClass::SubnetDirected) < 0) {
      throw CannotScan(make_gap<GapKind::UmadRefusesDatagrams>({}, outlet.smps.gap_item()));
    }
    buffer_.resize(umad_size() + kMadBytes);  // the size is right only once a port is open
  }

  Duration now() override {
    return std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now().time_since_epoch());
  }

  bool send(const Mad& mad, const Address& address, Duration timeout) override {
    const auto kind = static_cast<MadClass>(mad[1]);
    OpenPort& port = data_ && !is_smp(kind) ? *data_ : smps_;
    const int agent = port.agent_for(kind);
    if (agent < 0) return false;
    std::ranges::fill(buffer_, 0);
    void* umad = buffer_.data();
    std::memcpy(umad_get_mad(umad), mad.data(), mad.size());
    umad_set_addr(umad, address.lid, static_cast<int>(address.queue_pair), address.service_level,
                  static_cast<int>(address.q_key));
    umad_set_pkey(umad, is_smp(kind) ? 0 : partition_index_);
    return umad_send(port.descriptor(), agent, umad, kMadBytes, whole_milliseconds(timeout), 0) == 0;
  }

  bool receive(Arrival& arrival, Duration longest_wait) override {
    const int wait = whole_milliseconds(longest_wait);
    if (!data_) return receive_from(smps_.descriptor(), arrival, wait);
    std::array<pollfd, 2> ports{{{smps_.descriptor(), POLLIN, 0}, {data_->descriptor(), POLLIN, 0}}};
    if (poll(ports.data(), ports.size(), wait) <= 0) return false;
    return receive_from(ports[0].revents != 0 ? ports[0].fd : ports[1].fd, arrival, 1);
  }

 private:
  bool receive_from(int descriptor, Arrival& arrival, int wait) {
    int length = kMadBytes;
    if (umad_recv(descriptor, buffer_.data(), &length, wait) < 0) return false;
    arrival.size = std::min<std::size_t>(length, kMadBytes);
    arrival.has_timed_out = umad_status(buffer_.data()) != 0;
    std::memcpy(arrival.mad.data(), umad_get_mad(buffer_.data()), arrival.size);
    return true;
  }

  OpenPort smps_;
  std::unique_ptr<OpenPort> data_;
  int partition_index_;
  std::vector<std::uint8_t> buffer_;
};

LocalPort to_local_port(const umad_port_t& port) {
  return {.device = port.ca_name,
          .number = port.portnum,
          .guid = {be64toh(port.port_guid)},
          .layer = std::string_view(port.link_layer) == "Ethernet" ? LinkLayer::Ethernet : LinkLayer::InfiniBand,
          .physical = physical_state_from_code(port.phys_state),
          .sends_smps = (be32toh(port.capmask) & kSmpsDisabled) == 0,
          .partitions = {port.pkeys, port.pkeys + port.pkeys_size}};
}

void add_ports_of(const char* device, std::vector<LocalPort>& ports) {
  umad_ca_t adapter{};
  if (umad_get_ca(device, &adapter) < 0) {
    ports.push_back({.device = device, .layer = LinkLayer::Unknown});
    return;
  }
  for (const umad_port_t* port : adapter.ports) {
    if (port != nullptr) ports.push_back(to_local_port(*port));
  }
  umad_release_ca(&adapter);
}

class UmadAdapters : public Adapters {
 public:
  UmadAdapters() { umad_init(); }

  std::vector<LocalPort> list_ports() override {
    std::vector<LocalPort> ports;
    umad_device_node* devices = umad_get_ca_device_list();
    for (const umad_device_node* device = devices; device != nullptr; device = device->next) {
      add_ports_of(device->ca_name, ports);
    }
    umad_free_ca_device_list(devices);
    std::ranges::stable_sort(ports, {}, &LocalPort::device);
    look_up_cards(SYS_INFINIBAND, ports);
    return ports;
  }

  std::unique_ptr<Transport> open(const Outlet& outlet) override { return std::make_unique<UmadTransport>(outlet); }
};

}  // namespace

std::unique_ptr<Adapters> umad_adapters() { return std::make_unique<UmadAdapters>(); }

}  // namespace ibwhy::scan

// ibcheckerrors, ibchecknet and the scripts that they call. They know a port by its LID alone.
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/formats.hpp"

namespace ibwhy::formats {
namespace {

struct Address {
  Lid lid;
  std::optional<int> port;  // none: the sum of a switch's ports
};

std::optional<int> read_checked_port(Cursor& text) {
  if (text.skip("all") || text.skip("255")) return std::nullopt;
  return text.port();
}

Address read_address(Cursor& text) {
  const Lid lid = text.expect("lid").lid();
  return {.lid = lid, .port = read_checked_port(text.expect("port"))};
}

class CheckReader final : public RecordReader {
 public:
  CheckReader() : RecordReader("ibcheckerrors") {}

 private:
  bool starts_record(Cursor line) const override {
    return line.at("#warn:") || line.at("#error: Physical") || line.at("Error check on lid") ||
           line.at("Port check lid") || line.at("Node check lid") || line.at("# Checking Switch:") ||
           line.at("# Checking Ca:");
  }

  bool read_record(Cursor record) override {
    if (record.skip("#warn: counter")) return read_counter(record);
    if (record.skip("Error check on lid")) return read_verdict(record);
    PortStatus status;
    if (record.skip("#warn: Logical link state is")) {
      status.state = parse_port_state(record.word());
      status.physical = PhysicalState::LinkUp;  // it is checked first
    } else if (record.skip("#error: Physical link state is")) {
      status.physical = parse_physical_state(record.word());
    } else if (record.skip("#warn: Link configured as 1X")) {
      status.rate.lanes = 1;
    } else {
      return true;
    }
    const Address address = read_address(record);
    if (record.ok() && address.port) add_status(port_at(address).status, status);
    return record.ok();
  }

  static void add_status(PortStatus& known, const PortStatus& read) {
    if (read.state != PortState::Unknown) known.state = read.state;
    if (read.physical != PhysicalState::Unknown) known.physical = read.physical;
    if (read.rate.lanes != 0) known.rate.lanes = read.rate.lanes;
  }

  // "SymbolErrors = 36905 (threshold 10) lid 193 port 14". Old versions name the port only in the verdict.
  bool read_counter(Cursor record) {
    const std::optional<Counter> counter = parse_counter(record.until("="));
    const std::uint64_t value = record.number();
    record.expect("(threshold").until(")");
    const auto address = record.at("lid") ? std::optional(read_address(record)) : std::nullopt;
    if (!record.ok()) return false;
    if (counter && !address) counters_awaiting_port_.set(*counter, value);
    if (counter && address && address->port) add_counter(*address, *counter, value);
    return true;
  }

  // "193 (ISR9288 Voltaire sLB-24) port 14: FAILED"
  bool read_verdict(Cursor record) {
    Address address{.lid = record.lid()};
    const std::string description = record.skip("(") ? record.until(") port") : record.until("port");
    address.port = read_checked_port(record);
    if (!record.ok()) return false;
    if (address.port) {
      for (const auto& [counter, value] : counters_awaiting_port_.non_zero()) add_counter(address, counter, value);
    } else {
      views_[views_.node(address.lid)].identity.type = NodeType::Switch;
    }
    views_.set_lid({views_.node(address.lid), address.port.value_or(0)}, address.lid);
    views_.describe(views_.node(address.lid), description);
    counters_awaiting_port_ = {};
    return true;
  }

  void add_counter(const Address& address, Counter counter, std::uint64_t value) {
    if (port_at(address).counters.get(counter)) views_.end_view();  // another run
    port_at(address).counters.set(counter, value);
  }

  PortReading& port_at(const Address& address) {
    const PortRef where{views_.node(address.lid), *address.port};
    views_.set_lid(where, address.lid);
    return views_.port(where);
  }

  void end_records() override {
    if (!counters_awaiting_port_.empty()) report_cut_short();
  }

  Counters counters_awaiting_port_;
};

}  // namespace

Format ibcheckerrors_format() {
  return {.name = "ibcheckerrors",
          .anchors = {"#warn:", "#error:", "check on lid", "check lid", "nodeguid"},
          .make_reader = make_reader<CheckReader>};
}

}  // namespace ibwhy::formats

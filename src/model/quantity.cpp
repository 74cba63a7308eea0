#include "model/quantity.hpp"

#include <algorithm>
#include <span>
#include <string>

#include "base/strings.hpp"

namespace ibwhy {
namespace {

using Spellings = decltype(Quantity::spellings);

constexpr Quantity counter(std::string_view name, int bits, Meaning meaning, std::string_view noun,
                           Spellings spellings) {
  const bool is_load = meaning == Meaning::Waiting || meaning == Meaning::Volume;
  return {name, noun, "", bits, is_load ? Aspect::Traffic : Aspect::Counters, meaning, spellings};
}

constexpr Quantity own_counter(std::string_view name, Aspect aspect, std::string_view noun, Spellings spellings) {
  return {name, noun, "", 64, aspect, aspect == Aspect::Traffic ? Meaning::Volume : Meaning::Symptom, spellings};
}

constexpr Quantity gauge(std::string_view name, std::string_view unit, Meaning meaning, std::string_view label) {
  return {name, "", unit, 0, meaning == Meaning::Error ? Aspect::Signal : Aspect::Module, meaning, {label}};
}

// The counters and then the gauges, each in the order of their enum.
constexpr auto kQuantities = std::to_array<Quantity>({
    counter("SymbolErrorCounter", 16, Meaning::Error, "symbol error", {"symbolerror", "symbolerrors"}),
    counter("LinkErrorRecoveryCounter", 8, Meaning::ErrorBurst, "link recovery", {"linkerrorrecovery", "linkrecovers"}),
    counter("LinkDownedCounter", 8, Meaning::LinkDown, "link-down", {"linkdowned", "linkdown"}),
    counter("PortRcvErrors", 16, Meaning::Error, "receive error", {"rcverrors"}),
    counter("PortRcvRemotePhysicalErrors", 16, Meaning::Symptom, "damaged packet",
            {"rcvremotephysicalerrors", "rcvremotephyserrors"}),
    counter("PortRcvSwitchRelayErrors", 16, Meaning::Symptom, "relay error",
            {"rcvswitchrelayerrors", "rcvswrelayerrors"}),
    counter("PortXmitDiscards", 16, Meaning::Symptom, "discard", {"xmitdiscards", "xmtdiscards", "xmitdiscard"}),
    counter("PortXmitConstraintErrors", 8, Meaning::Symptom, "refused packet",
            {"xmitconstrainterrors", "xmtconstrainterrors"}),
    counter("PortRcvConstraintErrors", 8, Meaning::Symptom, "refused packet", {"rcvconstrainterrors"}),
    counter("LocalLinkIntegrityErrors", 4, Meaning::ErrorBurst, "link integrity error",
            {"locallinkintegrityerrors", "linkintegrityerrors"}),
    counter("ExcessiveBufferOverrunErrors", 4, Meaning::ErrorBurst, "buffer overrun",
            {"excessivebufferoverrunerrors", "excbufoverrunerrors", "excessivebuffererrors"}),
    counter("VL15Dropped", 16, Meaning::Symptom, "dropped management packet", {"vl15dropped"}),
    counter("PortXmitWait", 32, Meaning::Waiting, "tick", {"xmitwait", "xmtwait"}),
    counter("PortXmitData", 32, Meaning::Volume, "word", {"xmitdata", "xmtdata"}),
    counter("PortRcvData", 32, Meaning::Volume, "word", {"rcvdata"}),
    own_counter("AckTimeouts", Aspect::Transport, "timeout",
                {"local_ack_timeout_err", "to_retransmits", "completer_retry_err"}),
    own_counter("RetriesExceeded", Aspect::Transport, "failed connection",
                {"req_transport_retries_exceeded", "max_retry_exceeded", "retry_exceeded_err", "sq_num_tree"}),
    own_counter("SequenceErrorsSent", Aspect::Transport, "sequence error in sending",
                {"packet_seq_err", "seq_err_naks_rcvd", "rcvd_seq_err", "sq_num_oos"}),
    own_counter("SequenceErrorsReceived", Aspect::Transport, "sequence error in receiving",
                {"out_of_sequence", "oos_drop_count", "out_of_seq_request", "rq_num_oos"}),
    own_counter("EarlyRetransmissions", Aspect::Transport, "retransmission", {"roce_adp_retrans", "retranssegs"}),
    own_counter("CongestionNotices", Aspect::Transport, "congestion notice",
                {"rp_cnp_handled", "rx_cnp_pkts", "cnphandled"}),
    own_counter("IgnoredCongestionNotices", Aspect::Transport, "ignored congestion notice",
                {"rp_cnp_ignored", "cnpignored"}),
    own_counter("RdmaPacketsSent", Aspect::Traffic, "packet", {"tx_pkts", "sent_pkts", "ip4outpkts"}),
    own_counter("DamagedFrames", Aspect::Frames, "damaged frame",
                {"rx_crc_errors", "rx_crc_errors_phy", "rx_fcs_err_frames", "rx_crc_errors.nic"}),
    own_counter("DiscardedFrames", Aspect::Frames, "discarded frame", {"rx_discards_phy", "rx_total_discard_pkts"}),
    own_counter("CarrierLosses", Aspect::Frames, "link-down",
                {"carrier_down_count", "link_down_events_phy", "link_down_events"}),
    gauge("raw bit error rate", "", Meaning::Error, "raw physical ber"),
    gauge("effective bit error rate", "", Meaning::Error, "effective physical ber"),
    gauge("symbol bit error rate", "", Meaning::Error, "symbol ber"),
    gauge("temperature", "C", Meaning::Supply, "temperature [c]"),
    gauge("voltage", "mV", Meaning::Supply, "voltage [mv]"),
    gauge("bias current", "mA", Meaning::Light, "bias current [ma]"),
    gauge("rx power", "dBm", Meaning::Light, "rx power current [dbm]"),
    gauge("tx power", "dBm", Meaning::Light, "tx power current [dbm]"),
});
static_assert(kQuantities.size() == kCounterCount + kGaugeCount);

template <typename Enum>
std::optional<Enum> find_spelling(std::span<const Quantity> rows, std::string_view spelling) {
  const auto found =
      std::ranges::find_if(rows, [&](const Quantity& row) { return std::ranges::count(row.spellings, spelling) > 0; });
  if (spelling.empty() || found == rows.end()) return std::nullopt;
  return static_cast<Enum>(found - rows.begin());
}

}  // namespace

const Quantity& quantity_of(Counter counter) { return kQuantities.at(static_cast<std::size_t>(counter)); }
const Quantity& quantity_of(Gauge gauge) { return kQuantities.at(kCounterCount + static_cast<std::size_t>(gauge)); }

std::optional<Counter> parse_counter(std::string_view name) {
  std::string bare = to_lower(name);
  std::erase(bare, '_');
  if (bare.starts_with("port")) bare.erase(0, 4);
  if (bare.ends_with("counter")) bare.resize(bare.size() - 7);
  return find_spelling<Counter>(std::span(kQuantities).first(kStandardCounterCount), bare);
}

std::optional<Counter> parse_driver_counter(std::string_view file) {
  const auto counter = find_spelling<Counter>(std::span(kQuantities).first(kCounterCount), to_lower(file));
  return counter > Counter::RcvData && quantity_of(*counter).aspect != Aspect::Frames ? counter : std::nullopt;
}

std::optional<Counter> parse_interface_counter(std::string_view name) {
  const auto counter = find_spelling<Counter>(std::span(kQuantities).first(kCounterCount), to_lower(name));
  return counter && quantity_of(*counter).aspect == Aspect::Frames ? counter : std::nullopt;
}

std::optional<Gauge> parse_gauge(std::string_view label) {
  return find_spelling<Gauge>(std::span(kQuantities).last(kGaugeCount), label);
}

std::uint64_t saturation_value(Counter counter) { return UINT64_MAX >> (64 - quantity_of(counter).bits); }

}  // namespace ibwhy

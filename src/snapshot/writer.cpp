#include <fmt/format.h>
#include <glib.h>

#include <cmath>
#include <concepts>
#include <utility>

#include "base/utf8.hpp"
#include "model/gap_kinds.hpp"
#include "snapshot/schema.hpp"
#include "snapshot/snapshot.hpp"
#include "snapshot/table.hpp"

namespace ibwhy::snapshot {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{1} << 16U;  // what a pipe holds

// srun may cut the line anywhere, and each piece is then cleaned as a line of a log would be. So a text holds no
// space, and nothing that looks like quoting, markup or a prefix.
bool is_harmless(gunichar character) {
  constexpr std::string_view kPunctuation = "_-+.,:/()";
  return character < 0x80 &&
         (g_ascii_isalnum(character) || kPunctuation.find(static_cast<char>(character)) != std::string_view::npos);
}

class Writer {
 public:
  explicit Writer(std::ostream& out) : out_(out) {}

  void write_case(const Case& saved) {
    buffer_ = fmt::format(R"({{"{}":"{}","version":{})", schema::kMarkerKey, schema::kMarker, schema::kSnapshotVersion);
    write_members(saved);
    out_ << buffer_ << "}\n";
  }

 private:
  void separate() {
    if (buffer_.back() != '{' && buffer_.back() != '[') buffer_ += ',';
  }

  template <typename Value>
  void write_member(std::string_view name, const Value& value) {
    separate();
    write(name);
    buffer_ += ':';
    write(value);
  }

  template <schema::Record Type>
  void write_members(const Type& record) {
    const Type blank{};
    schema::fields(schema::Of<Type>(), [&](std::string_view name, auto member, auto... /*holds*/) {
      if (record.*member != blank.*member) this->write_member(name, record.*member);
    });
  }

  template <schema::Record Type>
  void write(const Type& record) {
    buffer_ += '{';
    write_members(record);
    buffer_ += '}';
    if (buffer_.size() < kBufferBytes) return;
    out_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size() - 1));
    buffer_ = "}";  // `separate` looks at it
  }

  template <typename Item>
  void write(const std::vector<Item>& items) {
    buffer_ += '[';
    for (const Item& item : items) {
      separate();
      write(item);
    }
    buffer_ += ']';
  }

  template <typename Value, typename Order>
  void write(const std::map<std::string, Value, Order>& values) {
    buffer_ += '{';
    for (const auto& [name, value] : values) write_member(name, value);
    buffer_ += '}';
  }

  template <typename Value>
  void write(const std::optional<Value>& value) {
    write(*value);
  }

  template <typename Enum>
    requires std::is_enum_v<Enum>
  void write(Enum value) {
    write(schema::names(schema::Of<Enum>()).at(static_cast<std::size_t>(value)));
  }

  template <std::integral Integer>
  void write(Integer number) {
    const bool is_exact = std::cmp_less_equal(number, schema::kLargestExactNumber);
    buffer_ += is_exact ? std::to_string(number) : '"' + std::to_string(number) + '"';
  }

  void write(bool value) { buffer_ += value ? "true" : "false"; }
  void write(double number) { buffer_ += std::isfinite(number) ? fmt::to_string(number) : "null"; }
  void write(GapKind kind) { write(info_of(kind).name); }
  void write(Lid lid) { write(lid.value); }
  void write(Guid guid) { write(to_string(guid)); }
  void write(Rate rate) { buffer_.append(1, '"').append(to_string(rate)).append(1, '"'); }
  void write(const ForwardingTable& table) { write(pack_table(table)); }

  void write(const Fields& values) {
    buffer_ += '{';
    for (const auto& [name, value] : values.all()) write_member(name, value);
    buffer_ += '}';
  }

  // A field may be a text of digits, so a number that is written as text gets brackets.
  void write(const Fields::Value& value) {
    const auto* number = std::get_if<std::uint64_t>(&value);
    if (const auto* real = std::get_if<double>(&value)) {
      write(*real);
    } else if (number == nullptr) {
      write(std::get<std::string>(value));
    } else if (*number <= schema::kLargestExactNumber) {
      write(*number);
    } else {
      write(std::vector{*number});
    }
  }

  void write(const Counters& counters) {
    std::uint64_t mask = 0;
    for (std::size_t bit = 0; bit < schema::kCounterBits.size(); ++bit) {
      if (counters.get(schema::kCounterBits[bit])) mask |= std::uint64_t{1} << bit;
    }
    buffer_ += '{';
    write_member(schema::kReadCountersKey, mask);
    for (const auto& [counter, value] : counters.non_zero()) write_member(to_string(counter), value);
    buffer_ += '}';
  }

  void write(const std::string& text) { write(std::string_view(text)); }

  void write(std::string_view text) {
    buffer_ += '"';
    while (!text.empty()) write_character(take_character(text));
    buffer_ += '"';
  }

  void write_character(gunichar character) {
    if (is_harmless(character)) {
      buffer_ += static_cast<char>(character);
    } else if (character <= UINT16_MAX) {
      buffer_ += fmt::format("\\u{:04x}", character);
    } else {  // a surrogate pair
      buffer_ += fmt::format("\\u{:04x}\\u{:04x}", 0xd7c0 + (character >> 10U), 0xdc00 + (character & 0x3ffU));
    }
  }

  std::ostream& out_;
  std::string buffer_;
};

}  // namespace

void write_snapshot(const Case& saved, std::ostream& out) { Writer(out).write_case(saved); }

}  // namespace ibwhy::snapshot

#include "snapshot/slots.hpp"

#include <algorithm>
#include <concepts>
#include <limits>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "model/gap_kinds.hpp"
#include "snapshot/schema.hpp"
#include "snapshot/table.hpp"

namespace ibwhy::snapshot {
namespace {

constexpr std::size_t kMapEntryBytes = 128;  // roughly a map's node with a key and a value

template <typename Value>
Value required(std::optional<Value> value, const SlotContext& context) {
  if (!value) context.refuse();
  return std::move(*value);
}

template <typename Wanted>
Wanted& as(Scalar& value, const SlotContext& context) {
  if (!std::holds_alternative<Wanted>(value)) context.refuse();
  return std::get<Wanted>(value);
}

// No number of a Case is negative.
template <std::integral Integer>
void assign(Integer& target, Scalar& value, SlotContext& context) {
  const auto* text = std::get_if<std::string>(&value);
  const std::uint64_t number = text ? required(parse_number(*text), context) : as<std::uint64_t>(value, context);
  if (number > static_cast<std::uint64_t>(std::numeric_limits<Integer>::max())) context.refuse();
  target = static_cast<Integer>(number);
}

template <typename Enum>
  requires std::is_enum_v<Enum>
void assign(Enum& target, Scalar& value, SlotContext& context) {
  constexpr auto kNames = schema::names(schema::Of<Enum>());
  const auto found = std::find(kNames.begin(), kNames.end(), as<std::string>(value, context));
  if (found == kNames.end()) context.refuse();
  target = static_cast<Enum>(found - kNames.begin());
}

void assign(GapKind& /*target*/, Scalar& /*value*/, SlotContext& context) { context.refuse(); }  // see Kind<Gap>
void assign(bool& target, Scalar& value, SlotContext& context) { target = as<bool>(value, context); }
void assign(Lid& target, Scalar& value, SlotContext& context) { assign(target.value, value, context); }

void assign(double& target, Scalar& value, SlotContext& context) {
  const auto* whole = std::get_if<std::uint64_t>(&value);
  target = whole != nullptr ? static_cast<double>(*whole) : as<double>(value, context);
}

void assign(std::string& target, Scalar& value, SlotContext& context) {
  target = as<std::string>(value, context);
  context.hold(target.size());
}

void assign(Guid& target, Scalar& value, SlotContext& context) {
  target = required(parse_guid(as<std::string>(value, context)), context);
}

void assign(Rate& target, Scalar& value, SlotContext& context) {
  const std::vector<std::string_view> halves = split(as<std::string>(value, context), 'x');
  if (halves.size() != 2) context.refuse();
  const std::uint64_t lanes = halves[0] == "?" ? 0 : required(parse_number(halves[0]), context);
  if (lanes > UINT8_MAX) context.refuse();
  target.lanes = static_cast<std::uint8_t>(lanes);
  target.speed = halves[1] == "?" ? Speed::Unknown : required(parse_speed(halves[1]), context);
}

void assign(ForwardingTable& target, Scalar& value, SlotContext& context) {
  target = required(unpack_table(as<std::string>(value, context)), context);
  context.hold(target.size() + target.size() / 8);  // a byte for each entry, and a bit for whether it was read
}

std::uint64_t number_in(Scalar& value, SlotContext& context) {
  std::uint64_t number = 0;
  assign(number, value, context);
  return number;
}

template <typename Type>
struct Kind;

template <typename Type>
Slot slot_of(Type& target) {
  return {&target, &Kind<Type>::kKind};
}

template <typename Value>
Slot slot_of(std::optional<Value>& target) {
  return slot_of(target.emplace(Value{}));
}

template <typename Type>
struct Kind {
  static void set(void* target, Scalar& value, SlotContext& context) {
    assign(*static_cast<Type*>(target), value, context);
  }
  static constexpr SlotKind kKind{.set = set};
};

template <schema::Record Type>
Slot member_of(void* target, SlotContext& context) {
  Slot slot;
  schema::fields(schema::Of<Type>(), [&](const char* name, auto field, auto... /*holds*/) {
    if (slot.kind == nullptr && context.key == name) slot = slot_of(static_cast<Type*>(target)->*field);
  });
  return slot;
}

template <schema::Record Type>
struct Kind<Type> {
  static constexpr SlotKind kKind{.member = member_of<Type>};
};

template <typename Item>
struct Kind<std::vector<Item>> {
  static Slot append(void* target, SlotContext& context) {
    context.hold(sizeof(Item) * 3 / 2);  // with the room that a vector keeps
    return slot_of(static_cast<std::vector<Item>*>(target)->emplace_back());
  }
  static void drop_last(void* target) { static_cast<std::vector<Item>*>(target)->pop_back(); }
  static constexpr SlotKind kKind{.append = append, .drop_last = drop_last};
};

template <>
struct Kind<Gap> {
  // Version 1 holds a gap as a sentence.
  static void set_sentence(void* target, Scalar& value, SlotContext& context) {
    const std::string& sentence = as<std::string>(value, context);
    context.hold(kMapEntryBytes + sentence.size());
    *static_cast<Gap*>(target) = make_gap<GapKind::Sentence>({}, sentence);
  }
  // A kind from a later release is still a gap, and keeps its name as an argument.
  static void set_kind(void* target, Scalar& value, SlotContext& context) {
    Gap& gap = *static_cast<Gap*>(target);
    const std::string& name = as<std::string>(value, context);
    gap.kind = parse_gap_kind(name).value_or(GapKind::Unknown);
    if (gap.kind != GapKind::Unknown) return;
    context.hold(kMapEntryBytes + name.size());
    gap.arguments.push_back(make_gap<GapKind::Unknown>({}, name).arguments.front());
  }
  static constexpr SlotKind kKindName{.set = set_kind};
  static Slot member(void* target, SlotContext& context) {
    return context.key == "kind" ? Slot{target, &kKindName} : member_of<Gap>(target, context);
  }
  static constexpr SlotKind kKind{.set = set_sentence, .member = member};
};

template <typename Value>
struct Kind<std::map<std::string, Value>> {
  static Slot member(void* target, SlotContext& context) {
    context.hold(kMapEntryBytes + context.key.size());
    return slot_of((*static_cast<std::map<std::string, Value>*>(target))[context.key]);
  }
  static constexpr SlotKind kKind{.member = member};
};

template <>
struct Kind<Counters> {
  static void set(void* target, Scalar& value, SlotContext& context) {
    Counters& counters = *static_cast<Counters*>(target);
    const std::uint64_t number = number_in(value, context);
    const bool is_mask = context.key == schema::kReadCountersKey;
    for (std::size_t bit = 0; bit < schema::kCounterBits.size(); ++bit) {
      const Counter counter = schema::kCounterBits[bit];
      if (is_mask ? ((number >> bit) & 1U) != 0 && !counters.get(counter) : context.key == to_string(counter)) {
        counters.set(counter, is_mask ? 0 : number);
      }
    }
    if (!is_mask) context.hold(2 * sizeof(counters.non_zero().front()));
  }
  static constexpr SlotKind kValue{.set = set};
  static Slot member(void* target, SlotContext& /*context*/) { return {target, &kValue}; }
  static constexpr SlotKind kKind{.member = member};
};

template <>
struct Kind<Fields> {
  static void set_number(void* target, Scalar& value, SlotContext& context) {
    context.hold(kMapEntryBytes + context.key.size());
    static_cast<Fields*>(target)->set(context.key, number_in(value, context));
  }
  static void set(void* target, Scalar& value, SlotContext& context) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      context.hold(kMapEntryBytes + context.key.size() + text->size());
      static_cast<Fields*>(target)->set(context.key, *text);
    } else if (const auto* real = std::get_if<double>(&value)) {
      context.hold(kMapEntryBytes + context.key.size());
      static_cast<Fields*>(target)->set(context.key, *real);
    } else {
      set_number(target, value, context);
    }
  }
  static constexpr SlotKind kLargeNumber{.set = set_number};
  static Slot in_brackets(void* target, SlotContext& /*context*/) { return {target, &kLargeNumber}; }
  static constexpr SlotKind kValue{.set = set, .append = in_brackets};
  static Slot member(void* target, SlotContext& /*context*/) { return {target, &kValue}; }
  static constexpr SlotKind kKind{.member = member};
};

}  // namespace

void SlotContext::hold(std::size_t bytes) {
  bytes_held += bytes;
  if (bytes_held > limits::kSnapshotBytes) {
    throw SnapshotDamage(make_gap<GapKind::SnapshotTooLarge>({}, limits::kSnapshotBytes / limits::kMebibyte));
  }
}

void SlotContext::refuse() const {
  // Longer than any of ours; the key comes from the file, and goes into the report.
  constexpr std::size_t kLongestKey = 40;
  throw SnapshotDamage(make_gap<GapKind::SnapshotBadValue>({}, key.substr(0, kLongestKey)));
}

Slot slot_of_case(Case& target) { return slot_of(target); }

}  // namespace ibwhy::snapshot
